"""One MCP session, behind a blocking call that only takes allow-listed tools."""

import logging
from collections.abc import Collection
from contextlib import ExitStack, suppress
from datetime import timedelta
from typing import Any

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client
from mcp.client.oauth import AuthorizationRequiredError
from mcp.types import CallToolResult, TextContent

from optagent.toolkit import Json
from optdesk.brokers.protocol import MAX_PAGES, Parsed, parse
from optdesk.brokers.robinhood.keychain import keychain_auth
from optdesk.brokers.robinhood.tools import Tool, mismatches
from optdesk.clocks import Clock
from optdesk.credentials import safe
from optdesk.errors import BrokerError, DeskError
from optdesk.home import Home
from optdesk.policy import BrokerChoice

_GAP = timedelta(seconds=0.25)  # the server holds four calls a second

# Otherwise the SDK's tracebacks, with the server's words in them, go to stderr unredacted.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Session:
    def __init__(self, stack: ExitStack, choice: BrokerChoice, home: Home, clock: Clock) -> None:
        self._choice, self._home, self._clock = choice, home, clock
        self._open: tuple[BlockingPortal, Client] | None = None
        self._resources, self._next_call = ExitStack(), clock.now()
        stack.callback(self._close)

    def limited_to(self, tools: Collection[Tool[Any]]) -> "Caller":
        return Caller(self, tools)

    def _call(self, name: str, arguments: Json) -> CallToolResult:
        try:
            portal, client = self._open or self._connect()
            self._clock.sleep(max((self._next_call - self._clock.now()).total_seconds(), 0))
            self._next_call = self._clock.now() + _GAP
            return portal.call(self._within_deadline, client, name, arguments)
        except Exception as error:  # the SDK raises many kinds, often in groups
            self._close()  # the next call starts afresh; this one is never repeated
            cause = _root(error)
            if isinstance(cause, DeskError):
                raise cause from None
            if isinstance(cause, AuthorizationRequiredError):
                message = "Robinhood wants a sign-in: run `optdesk auth robinhood`."
                raise DeskError("key", message) from None
            raise BrokerError(f"Robinhood's {name} failed: {explain(cause)}") from None

    async def _within_deadline(self, client: Client, name: str, arguments: Json) -> CallToolResult:
        with anyio.fail_after(self._choice.timeout_seconds):
            return await client.call_tool(name, arguments)

    def _connect(self) -> tuple[BlockingPortal, Client]:
        client = Client(
            self._choice.url,
            auth=keychain_auth(self._choice.url, self._home),
            mode="legacy",  # the handshake that the server is known to answer
            read_timeout_seconds=self._choice.timeout_seconds,
            validate_tool_results=False,  # a field that the desk does not use must not block
        )
        portal = self._resources.enter_context(start_blocking_portal())
        self._resources.enter_context(portal.wrap_async_context_manager(client))
        if problems := list(mismatches(portal.call(_schemas, client))):
            raise BrokerError(f"Robinhood's tools have changed: {safe('; '.join(problems[:3]))}.")
        self._open = portal, client
        return self._open

    def _close(self) -> None:
        self._open = None
        with suppress(Exception):
            self._resources.close()


class Caller:
    def __init__(self, session: Session, allowed: Collection[Tool[Any]]) -> None:
        self._session, self._allowed = session, allowed

    def __call__(self, tool: Tool[Parsed], **arguments: object) -> Parsed:
        if tool not in self._allowed:
            raise DeskError("capability", f"{tool.name} is not on this caller's allow-list.")
        result = self._session._call(tool.name, arguments)
        if result.is_error:
            said = " ".join(each.text for each in result.content if isinstance(each, TextContent))
            raise BrokerError(f"Robinhood's {tool.name} answered: {safe(said, 200)}")
        # Only `data` goes further. `guide` is the server's prose, aimed at a model.
        content = result.structured_content
        data = content.get("data") if isinstance(content, dict) else None
        return parse(tool.reply, data, f"Robinhood's reply to {tool.name}")


def explain(error: BaseException) -> str:
    if isinstance(cause := _root(error), TimeoutError):
        return "it did not answer in time."
    return safe(f"{type(cause).__name__}: {cause}", 200)


def _root(error: BaseException) -> BaseException:
    return _root(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


async def _schemas(client: Client) -> dict[str, tuple[Json, Json]]:
    listed, cursor = {}, None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        listed |= {each.name: (each.input_schema, each.output_schema or {}) for each in page.tools}
        if not (cursor := page.next_cursor):
            break
    return listed
