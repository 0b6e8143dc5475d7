"""Small rows, for tests of the ledger itself."""

from datetime import datetime

from optagent.store.ledger import Ledger


def verdict_row(action="SKIP", **extra):
    return {"kind": "analyze", "ticker": "DEMO", "verdict": {"action": action}, **extra}


def ledger_on(home, day):
    return Ledger(home, lambda: datetime.fromisoformat(f"{day}T15:00Z"))
