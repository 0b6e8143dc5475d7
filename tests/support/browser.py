"""Headless Chromium. Import both fixtures into a test module or conftest, and use `tab`."""

import os
import shutil

import pytest

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1200, "height": 900}
_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


def find_chromium():
    return next(filter(None, map(shutil.which, _NAMES)), None)


def launch(playwright):
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    return playwright.chromium.launch(
        executable_path=find_chromium(), args=[offline, "--disable-gpu", "--disable-quic"]
    )


# Not for the session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def tab(browser):
    """A Playwright page. `requests` lists the URLs it asked for, `errors` what it complained of."""
    context = browser.new_context(viewport=DESKTOP)
    page = context.new_page()
    page.requests, page.errors = [], []
    page.on("request", lambda request: page.requests.append(request.url))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("console", lambda said: said.type == "error" and page.errors.append(said.text))
    yield page
    context.close()
