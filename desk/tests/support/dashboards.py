"""The real dashboard, served from a thread of this process."""

import re
import threading
import time
from urllib.parse import urlsplit

import requests

from optdesk.dashboard.server import Dashboard


class Served:
    def __init__(self, home):
        self.home, self._dashboard = home, Dashboard(home, 0)
        self._thread = threading.Thread(target=self._dashboard.serve, daemon=True)
        self.url = self._dashboard.url
        parts = urlsplit(self.url)
        self.origin, self.port = f"http://{parts.netloc}", parts.port
        self.token = parts.path.strip("/")

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._dashboard.stop()
        self._thread.join()

    def page(self, name=""):
        reply = requests.get(self.url + name, timeout=60)
        reply.raise_for_status()
        return reply.text

    def post(self, name, /, **form):
        """As the page's own form would."""
        origin = {"Origin": self.origin}
        return requests.post(self.url + name, form, headers=origin, timeout=60)

    def policy_hash(self):
        """The one in the run button's form."""
        return re.search(r'name="policy" value="(\w+)"', self.page())[1]

    def settled(self, name=""):
        """The page, once the job is over."""
        for _ in range(2400):
            if 'id="doing"' not in (page := self.page(name)):
                return page
            time.sleep(0.05)
        raise TimeoutError("the dashboard's job did not end")
