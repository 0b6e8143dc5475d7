"""Realised volatility from closing prices, as annual fractions."""

import numpy as np
from numpy.typing import ArrayLike

from optagent.model.base import Floats

TRADING_DAYS = 252
_EWMA_DECAY = 0.94  # RiskMetrics' daily factor
_EWMA_LEAST_RETURNS = 20


def historical_volatility(close: ArrayLike, window: int = 20) -> float | None:
    """The sample deviation of the last `window` log returns; None with fewer."""
    returns = _log_returns(close)
    if not 2 <= window <= returns.size:
        return None
    return float(returns[-window:].std(ddof=1) * np.sqrt(TRADING_DAYS))


def ewma_volatility(close: ArrayLike) -> float | None:
    """Exponentially weighted, about a mean of zero; None with fewer than 20 returns."""
    returns = _log_returns(close)
    if returns.size < _EWMA_LEAST_RETURNS:
        return None
    weights = _EWMA_DECAY ** np.arange(returns.size)[::-1]
    return float(np.sqrt(TRADING_DAYS * np.average(returns**2, weights=weights)))


def _log_returns(close: ArrayLike) -> Floats:
    """Returns between usable closes: a missing or non-positive one is skipped."""
    prices = np.asarray(close, dtype=np.float64)
    return np.diff(np.log(prices[np.isfinite(prices) & (prices > 0)]))
