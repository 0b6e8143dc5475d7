"""Volatility over the days ahead, and the odds of a move of a given size."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from optagent.model.base import Floats
from optagent.model.volatility import VolatilityModel
from optagent.quant.volatility import TRADING_DAYS, ewma_volatility


class Forecast(NamedTuple):
    vol: float
    method: Literal["HAR", "EWMA"]


def forecast_volatility(
    open: Floats,
    high: Floats,
    low: Floats,
    close: Floats,
    trading_days: int,
    model: VolatilityModel,
) -> Forecast | None:
    """Annualised volatility over the next `trading_days`, if none of them brings earnings."""
    with np.errstate(all="ignore"):
        gap = np.log(open[1:] / close[:-1])
        daily = gap**2 + (0.5 * np.log(high / low) ** 2 - 0.386 * np.log(close / open) ** 2)[1:]
    if daily.size < 63 or not np.isfinite(daily).all() or daily[-5:].min() <= 0:
        vol = ewma_volatility(close)
        return Forecast(vol, "EWMA") if vol else None
    fit = model.horizons[0]
    logs = np.log([daily[-window:].mean() for window in model.windows])
    return Forecast(float(np.sqrt(TRADING_DAYS * np.exp(fit.intercept + logs @ fit.slopes))), "HAR")


def move_cdf(z: ArrayLike, model: VolatilityModel) -> Floats:
    """The chance that the log move, in forecast standard deviations, is at most `z`."""
    chance: Floats = expit(_extend(z, np.array(model.move_quantiles), logit(model.move_levels)))
    return chance


def move_quantile(p: ArrayLike, model: VolatilityModel) -> Floats:
    """The inverse of `move_cdf`."""
    return _extend(logit(p), logit(model.move_levels), np.array(model.move_quantiles))


def _extend(at: ArrayLike, x: Floats, y: Floats) -> Floats:
    """Linear interpolation that carries the end segments on."""
    points = np.asarray(at, dtype=np.float64)
    left = np.clip(np.searchsorted(x, points) - 1, 0, x.size - 2)
    line: Floats = y[left] + (points - x[left]) * (np.diff(y) / np.diff(x))[left]
    return line
