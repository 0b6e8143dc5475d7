"""A sharp, unbroken fall to well under the 20-day average, which is the target."""

from pydantic import Field

from optagent.strategies import Condition, Prices, Reading, Strategy
from optagent.strategies import indicators as ta


class OversoldRebound(Strategy):
    name = "oversold_rebound"
    direction = "long_call_observation"

    max_rsi: float = Field(ge=0, le=100)
    max_williams_r: float = Field(ge=-100, le=0)
    min_ema_gap: float = Field(ge=0, lt=1)
    min_lower_closes: int = Field(ge=0)

    @property
    def look_back(self) -> int:
        return 200  # the RSI's starting value then weighs a millionth

    def read(self, prices: Prices) -> Reading:
        close = prices.close
        rsi = ta.rsi(close, 14)
        williams_r = ta.williams_r(prices.high, prices.low, close, 14)
        ema = ta.ema(close, 20)
        gap = close / ema - 1
        falls = ta.streak(close < ta.lagged(close))
        return Reading(
            conditions=[
                Condition("RSI(14)", rsi, "<", self.max_rsi, 20, ".1f"),
                Condition("Williams %R(14)", williams_r, "<", self.max_williams_r, 15, ".1f"),
                Condition("gap to EMA20", gap, "<", -self.min_ema_gap, 0.1, "+.1%"),
                Condition("lower closes in a row", falls, ">=", self.min_lower_closes, 5, ".0f"),
            ],
            indicators={
                "rsi": rsi,
                "williams_r": williams_r,
                "ema20": ema,
                "ema_gap": gap,
                "lower_closes": falls,
            },
            target=ema,
        )
