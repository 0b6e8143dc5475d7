"""A close above the highest high of the days before it."""

from optagent.strategies import Prices, Reading
from optagent.strategies import indicators as ta
from optagent.strategies._channel import ChannelBreak


class MomentumBreakout(ChannelBreak):
    name = "momentum_breakout"
    direction = "long_call_observation"

    def read(self, prices: Prices) -> Reading:
        return self.break_of(ta.highest(prices.high, self.channel_days), prices)
