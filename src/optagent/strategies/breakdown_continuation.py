"""A close below the lowest low of the days before it."""

from optagent.strategies import Prices, Reading
from optagent.strategies import indicators as ta
from optagent.strategies._channel import ChannelBreak


class BreakdownContinuation(ChannelBreak):
    name = "breakdown_continuation"
    direction = "long_put_observation"

    def read(self, prices: Prices) -> Reading:
        return self.break_of(ta.lowest(prices.low, self.channel_days), prices)
