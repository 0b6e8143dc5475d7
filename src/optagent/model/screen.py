"""A screen: what was asked, and what came of it."""

from datetime import date
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, Field

from optagent.model.backtest import TrackRecord
from optagent.model.base import Frozen
from optagent.model.signal import SignalDirection, StrategySignal
from optagent.model.snapshot import Origin
from optagent.model.universe import LeftOut, UniverseRequest


class ScreenRequest(UniverseRequest):
    strategy: str
    limit: int = Field(default=5, ge=1)
    min_market_cap: float | None = Field(default=None, ge=0)
    min_avg_volume: float | None = Field(default=None, ge=0)
    horizon_days: int = Field(default=14, ge=1, le=365)
    chains: Path | None = None  # a folder of chain files, each named for its ticker


class NearMiss(Frozen):
    ticker: str
    spot: float
    unmet: tuple[str, ...]  # each a figure against its threshold


class ShownRecord(TrackRecord):
    own: bool  # the user's last back-test, not the one shipped
    same_thresholds: bool


class Screen(Frozen):
    strategy: str
    rule: str
    direction: SignalDirection
    thresholds: dict[str, Any]
    universe: str
    origin: Origin
    as_of: AwareDatetime
    session: date  # whose close was screened
    universe_size: int
    evaluated: int
    triggered: int
    signals: tuple[StrategySignal, ...]  # the top `limit`, best first
    also_triggered: tuple[str, ...]
    nearest_misses: tuple[NearMiss, ...]  # when nothing triggered
    left_out: tuple[LeftOut, ...]
    track_record: ShownRecord | None
    warnings: tuple[str, ...]
    notices: tuple[str, ...]
