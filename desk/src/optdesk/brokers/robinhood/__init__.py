"""Robinhood, through its trading MCP server. It has never been run against the real service."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import anyio
from mcp.client.oauth import OAuthError, authorize_in_browser

from optdesk.brokers.protocol import Connection
from optdesk.brokers.robinhood.broker import RobinhoodBroker, RobinhoodGateway
from optdesk.brokers.robinhood.keychain import keychain_auth
from optdesk.brokers.robinhood.session import Session, explain
from optdesk.brokers.robinhood.tools import ORDER_TOOLS, READ_TOOLS
from optdesk.clocks import Clock
from optdesk.errors import BrokerError
from optdesk.home import Home
from optdesk.policy import BrokerChoice


@contextmanager
def connect(choice: BrokerChoice, home: Home, clock: Clock) -> Iterator[Connection]:
    with ExitStack() as stack:
        session = Session(stack, choice, home, clock)
        yield Connection(
            RobinhoodBroker(session.limited_to(READ_TOOLS), choice, clock),
            RobinhoodGateway(session.limited_to(ORDER_TOOLS), choice),
        )


def sign_in(choice: BrokerChoice, home: Home) -> list[str]:
    """The code flow with PKCE and dynamic registration. Gives the accounts that allow an agent."""
    try:
        anyio.run(authorize_in_browser, keychain_auth(choice.url, home))
    except OAuthError as error:
        raise BrokerError(f"the sign-in failed: {explain(error)}") from None
    with connect(choice, home, Clock()) as connection:
        return connection.broker.account_numbers()
