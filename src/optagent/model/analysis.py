"""What `research.assess` makes of a snapshot."""

from dataclasses import dataclass, field
from datetime import date, datetime

from optagent.model.base import Bools, Floats
from optagent.model.candidate import Candidate, Position
from optagent.model.chain import Chain
from optagent.model.facts import Fact
from optagent.model.request import View
from optagent.model.verdict import Verdict


@dataclass(frozen=True, eq=False)
class PricedChain:
    """A chain with our own IV and Greeks, a row each, NaN where they are undetermined."""

    chain: Chain
    quote_time: datetime
    rate: float
    quoted_spot: float
    quotes_spot: float  # the spot that the option quotes imply, else the quoted one
    quotes_spot_slack: float  # how far their spreads leave it in doubt
    standard: Bools  # false for an adjusted root
    far: Bools  # a strike that is far off, or left from before a split
    central: Bools  # the few quotes nearest each expiry's forward
    dte: Floats
    years: Floats
    spot: Floats  # with `dividend_yield`, what gives the expiry's forward
    dividend_yield: Floats
    forward: Floats
    iv: Floats
    delta: Floats
    gamma: Floats
    theta: Floats
    vega: Floats


@dataclass(frozen=True)
class ExpiryVol:
    expiry: date
    dte: int
    years: float
    iv: float  # at the money


@dataclass(frozen=True)
class Earnings:
    day: date
    timing: str | None
    estimated: bool
    earliest: datetime  # the report comes between these two times
    latest: datetime
    move: float | None  # the implied standard deviation of the jump

    def falls_by(self, day: date) -> bool:
        """Whether the report may come before that day's close."""
        return day > self.earliest.date()

    def variance_by(self, day: date) -> float:
        return self.move**2 if self.move and self.falls_by(day) else 0.0


@dataclass(frozen=True)
class Volatility:
    """`atm` is the first expiry that is long enough to be screened."""

    term: tuple[ExpiryVol, ...]
    atm: ExpiryVol | None
    implied_move: float | None  # one standard deviation, to the horizon
    skew: float | None  # 25-delta put IV minus 25-delta call IV
    hv20: float | None
    ordinary_forecast: float | None  # to the horizon, without earnings
    forecast: float | None  # comparable with `atm`: with earnings, if they come before it expires
    forecast_method: str | None
    iv_rank: float | None
    iv_percentile: float | None
    iv_sessions: int


@dataclass(frozen=True)
class Rejection:
    symbol: str
    rule: str
    detail: str  # the contract's figure against the limit


@dataclass(frozen=True)
class Screening:
    contracts: int
    passed: int
    rejected: dict[str, int]  # in the order that the rules apply
    candidates: tuple[Candidate, ...]  # the best few of each right, best first
    nearest_miss: Rejection | None = None  # when nothing that suits the view passed
    best_uncapped: Candidate | None = None  # when --max-loss ruled out a better contract
    asked: Candidate | None = None  # --contract, if it could be priced
    asked_rejection: Rejection | None = None

    def of_right(self, right: str) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.right == right]

    def find(self, symbol: str | None) -> Candidate | None:
        return next((found for found in self.candidates if found.symbol == symbol), None)


@dataclass(frozen=True)
class Market:
    """What could be measured, given a chain and a spot."""

    priced: PricedChain
    spot_shift: float  # how the share has moved since its options were quoted: 1 for not at all
    ask_now: Floats  # each row's ask after that move
    exit_time: datetime
    earnings: Earnings | None
    ex_dividend: date | None
    iv_jump: tuple[ExpiryVol, ExpiryVol] | None  # suggests an event that no known date explains
    volatility: Volatility

    def exit_day(self, contract: Candidate) -> date:
        """The planned exit, or its expiry if that comes first."""
        return min(self.exit_time.date(), contract.expiry)


@dataclass(frozen=True)
class Analysis:
    view: View | None  # the user's, given or implied by the target
    market: Market | None
    screening: Screening
    facts: dict[str, Fact] = field(default_factory=dict)
    blocker: Verdict | None = None  # a SKIP that no rule or model could change
    position: Position | None = None

    def eligible(self) -> list[Candidate]:
        """The candidates that a verdict may name, best first."""
        asked, rights = self.screening.asked, [self.view.right] if self.view else ["call", "put"]
        return [
            candidate
            for candidate in self.screening.candidates
            if candidate.right in rights and asked in (None, candidate)
        ]
