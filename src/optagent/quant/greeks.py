"""Sensitivities of the American price."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from optagent.model.base import Floats
from optagent.quant.american import american_price


class Greeks(NamedTuple):
    """Each is for one share: theta for a calendar day, vega for a volatility point."""

    delta: Floats
    gamma: Floats
    theta: Floats
    vega: Floats


def american_greeks(
    spot: ArrayLike,
    strike: ArrayLike,
    years: ArrayLike,
    rate: ArrayLike,
    dividend_yield: ArrayLike,
    vol: ArrayLike,
    is_call: ArrayLike,
) -> Greeks:
    """NaN where the volatility is."""
    s, t, v = (np.asarray(x, dtype=np.float64) for x in (spot, years, vol))

    def price(s: Floats, t: Floats, v: Floats) -> Floats:
        return american_price(s, strike, t, rate, dividend_yield, v, is_call)

    with np.errstate(all="ignore"):
        step = 0.01 * s * v * np.sqrt(t)
        here, up, down = price(s, t, v), price(s + step, t, v), price(s - step, t, v)
        return Greeks(
            delta=(up - down) / (2 * step),
            gamma=(up - 2 * here + down) / step**2,
            theta=(price(s, t * 0.9999, v) - here) / (1e-4 * t * 365),
            vega=(price(s, t, v + 1e-5) - here) * 1e3,
        )
