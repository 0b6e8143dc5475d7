"""`optagent ledger show --html`: the page of a recorded run, which never alters what was said."""

from typing import TypeVar

from optagent.cli.output import note
from optagent.model.backtest import Backtest
from optagent.model.base import Frozen, Json
from optagent.model.record import RunRecord
from optagent.model.screen import Screen
from optagent.orchestrator.recording import FAILURES
from optagent.replay import rebuild, replay
from optagent.report import html

Result = TypeVar("Result", bound=Frozen)


def recorded_page(record: RunRecord) -> str:
    row, run_id, why = record.row, record.row["run_id"], ""
    match row:
        case {"kind": "screen", "signals": _}:
            return html.screen_page(_result(Screen, row), run_id)
        case {"kind": "backtest", "signals": _}:
            return html.backtest_page(_result(Backtest, row), run_id)
        case {"kind": "analyze", "verdict": {"skip_reason": reason}} if reason not in FAILURES:
            # The charts need the priced chain, which only running today's code gives back.
            if not replay(run_id).differences:
                return html.memo_page(rebuild(record), run_id)
            why = "This version gets other figures from this run, so this is the memo as recorded."
            note(f"{why} See `optagent replay {run_id}`.")
    return html.text_page(record.payloads["memo"], run_id, why)


def _result(kind: type[Result], row: Json) -> Result:
    return kind.from_json({key: row[key] for key in kind.model_fields if key in row})
