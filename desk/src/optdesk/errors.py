"""Errors that a user can act on. Each names the rule under which it blocks an order."""


class DeskError(Exception):
    """A missing or malformed policy, key, book or argument."""

    exit_status = 2

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class BrokerError(DeskError):
    """No usable answer. If an order was being sent, it may or may not have arrived."""

    exit_status = 3

    def __init__(self, message: str) -> None:
        super().__init__("broker", message)


class OrderRefusedError(BrokerError):
    """The order certainly was not taken."""
