"""The schemas that the stand-in for Robinhood lists and enforces.

They are the server's own, from OPTAGENT_REAL_DATA. Those of `get_equity_positions`, which was not
recorded, and all of them on a machine without that folder, are inferred from the stand-in.
"""

import json
import uuid
from functools import cache
from pathlib import Path

from desk.tests.support.robinhood_account import NUMBER, Brokerage
from optdesk.clocks import StillClock
from tests.conftest import REAL_DATA

RECORDING = "robinhood/robinhood-mcp-1.7.3.json"


@cache
def schemas_json():
    recorded = json.loads((Path(REAL_DATA) / RECORDING).read_text())["tools"] if REAL_DATA else {}
    return json.dumps(_inferred() | recorded)


def _inferred():
    account, symbols = {"account_number": NUMBER}, {"symbols": ["AAPL"]}
    terms = account | {"symbol": "AAPL", "side": "buy", "type": "limit", "quantity": "1"}
    terms |= {"limit_price": "100", "time_in_force": "gfd", "market_hours": "regular_hours"}
    filters = dict.fromkeys(("order_id", "symbol", "created_at_gte", "cursor"), "")

    brokerage = Brokerage(StillClock())
    brokerage.place_equity_order(**terms, ref_id=str(uuid.uuid4()))
    brokerage.needs_approval, (order,) = True, brokerage.orders
    approval = brokerage.place_equity_order(**terms, ref_id=str(uuid.uuid4()))
    positions = brokerage.get_equity_positions(NUMBER) | {"next": ""}
    return {
        "get_accounts": _tool({}, brokerage.get_accounts()),
        "get_portfolio": _tool(account, brokerage.get_portfolio(NUMBER)),
        "get_equity_positions": _tool(account, positions, {"cursor": ""}),
        "get_equity_quotes": _tool(symbols, brokerage.get_equity_quotes(**symbols)),
        "get_equity_tradability": _tool(
            account | symbols, brokerage.get_equity_tradability(**account, **symbols)
        ),
        "get_equity_orders": _tool(account, {"orders": [order], "next": ""}, filters),
        "review_equity_order": _tool(terms, brokerage.review_equity_order(**terms)),
        "place_equity_order": _tool(terms, approval | {"order": order}, {"ref_id": ""}),
        "cancel_equity_order": _tool(account | {"order_id": ""}, {"accepted": True}),
    }


def _tool(required, data, optional=None):
    strict = {"type": "object", "required": list(required), "additionalProperties": False}
    return {
        "inputSchema": _shape(required | (optional or {})) | strict,
        "outputSchema": _shape({"data": data, "guide": ""}) | {"type": "object"},
    }


def _shape(example):
    match example:
        case dict():
            fields = {name: _shape(value) for name, value in example.items()}
            return {"type": ["object", "null"], "properties": fields}
        case [first, *_]:
            return {"type": ["array", "null"], "items": _shape(first)}
    return {"type": ["boolean" if isinstance(example, bool) else "string", "null"]}
