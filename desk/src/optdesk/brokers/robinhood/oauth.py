"""Signing in and out. The SDK does the code flow, PKCE, registration and each refresh."""

from functools import partial

import anyio
from mcp.client.oauth import OAuthApp, OAuthError, ServerSettings, UserAuth, authorize_in_browser

from optdesk.brokers.robinhood.failures import as_desk_error
from optdesk.brokers.robinhood.keychain import KeychainStore
from optdesk.errors import DeskError
from optdesk.home import Home

_BROWSER_SECONDS = 300


def stored_auth(url: str, home: Home) -> UserAuth:
    """It refreshes tokens but never opens a browser: only `sign_in` does."""
    settings = {url: ServerSettings(scopes=["internal"])}
    app = OAuthApp("optdesk", store=KeychainStore(home), server_settings=settings)
    return app.auth(url, user_id="local")


def sign_in(url: str, home: Home) -> None:
    try:
        anyio.run(partial(authorize_in_browser, stored_auth(url, home), timeout=_BROWSER_SECONDS))
    except OAuthError as error:
        if error.reason == "access_denied":
            raise DeskError("key", "the sign-in was declined. Nothing was changed.") from None
        raise as_desk_error(error, "the sign-in") from None


def sign_out(url: str, home: Home) -> bool:
    """Delete the tokens. True if Robinhood also confirmed that it has revoked them."""
    try:
        return anyio.run(stored_auth(url, home).delete_tokens)
    except OAuthError as error:
        raise as_desk_error(error, "the sign-out") from None
