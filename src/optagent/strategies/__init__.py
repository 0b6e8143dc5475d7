"""Rules that pick tickers worth analysing. Each is one module here, or an entry point.

The names below are public: they are what a strategy is written with.
"""

from optagent.model.prices import Prices
from optagent.model.signal import StrategySignal
from optagent.quant import indicators
from optagent.strategies._base import Condition, Reading, Strategy

__all__ = ["Condition", "Prices", "Reading", "Strategy", "StrategySignal", "indicators"]
