"""The MCP SDK's token store, on the OS keychain."""

import json
import re
import time

import keyring
from mcp.client.oauth import OAuthApp, ServerSettings, StoreKey, UserAuth

from optdesk.credentials import SERVICE, conceal, entry_name, has_keychain
from optdesk.errors import DeskError
from optdesk.home import Home

_TOKEN = re.compile(r'"(?:access_token|refresh_token|client_secret)"\s*:\s*"([^"]+)"')
_LOCK_SECONDS = 30


def keychain_auth(url: str, home: Home) -> UserAuth:
    """It refreshes tokens but never opens a browser: only `optdesk auth` does."""
    if not has_keychain():
        message = "Robinhood's tokens are kept only in an OS keychain, and none was found."
        raise DeskError("key", message)
    settings = {url: ServerSettings(scopes=["internal"])}
    app = OAuthApp("optdesk", store=KeychainStore(home), server_settings=settings)
    return app.auth(url, user_id="local")


class KeychainStore:
    """Each desk has entries of its own, because a refresh token works only once."""

    def __init__(self, home: Home) -> None:
        self._home = home

    async def get(self, key: StoreKey, /) -> str | None:
        stored = keyring.get_password(SERVICE, self._name(key))
        if stored is None:
            return None
        try:
            entry = json.loads(stored)
            value, expires = str(entry["value"]), entry["expires"]
        except (ValueError, LookupError, TypeError):
            return None  # signing in again replaces it
        _conceal_tokens(value)
        return value if expires is None or time.time() < expires else None

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        busy = "another process is holding the keychain."
        with self._home.lock("keychain", wait=_LOCK_SECONDS, busy=busy):
            if await self.get(key) != expected:
                return False
            if value is None:
                keyring.delete_password(SERVICE, self._name(key))
            else:
                _conceal_tokens(value)
                entry = {"format": 1, "value": value, "expires": ttl and time.time() + ttl}
                keyring.set_password(SERVICE, self._name(key), json.dumps(entry))
            return True

    def _name(self, key: StoreKey) -> str:
        return entry_name(f"robinhood/{key}", self._home)


def _conceal_tokens(value: str) -> None:
    for token in _TOKEN.findall(value):
        conceal(token)
