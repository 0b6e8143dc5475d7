"""The tickers of a screen or a back-test, with their bars."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from pydantic import AwareDatetime

from optagent.model.bars import Bars
from optagent.model.base import Frozen
from optagent.model.request import Mode
from optagent.model.snapshot import Origin


class UniverseRequest(Frozen):
    universe: str | tuple[str, ...] | None = None  # "demo", a file's path, or the tickers
    prices: Path | None = None
    as_of: AwareDatetime | None = None
    offline: bool = False
    mode: Mode = Mode.PERSONAL_RESEARCH


class LeftOut(Frozen):
    ticker: str
    reason: str


@dataclass(frozen=True)
class Universe:
    """No bar is later than `as_of` or unfinished then."""

    name: str
    origin: Origin
    as_of: datetime
    bars: dict[str, Bars]
    left_out: tuple[LeftOut, ...] = ()
    market_caps: dict[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.bars) + len(self.left_out)
