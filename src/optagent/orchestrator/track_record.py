"""The measured record to print beside a strategy's signals."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from optagent.model.backtest import TrackRecord
from optagent.model.base import Frozen
from optagent.model.screen import ShownRecord
from optagent.store.config import load_config
from optagent.store.home import home
from optagent.store.ledger import Ledger
from optagent.strategies import Strategy


class ShippedRecords(Frozen):
    records: tuple[TrackRecord, ...]


def latest_record(strategy: Strategy, *, simulated: bool) -> ShownRecord | None:
    """The newest with these thresholds, else the newest. A simulated one vouches for no market."""
    newest = None
    for record, own in _records(strategy.name):
        if simulated or not record.simulated:
            same = record.thresholds == strategy.to_json()
            shown = ShownRecord(**dict(record), own=own, same_thresholds=same)
            if same:
                return shown
            newest = newest or shown
    return newest


def _records(name: str) -> Iterator[tuple[TrackRecord, bool]]:
    for run in Ledger(home()).records(newest_first=True, mentioning=["backtest", name]):
        row = run.row
        if (row["kind"], row.get("strategy")) == ("backtest", name) and "replay_of" not in row:
            with suppress(KeyError, ValidationError):  # a run that failed
                fields = {field: row[field] for field in TrackRecord.model_fields}
                yield TrackRecord.from_json(fields), True
    shipped = load_config("track_records", ShippedRecords).records
    yield from ((record, False) for record in shipped if record.strategy == name)
