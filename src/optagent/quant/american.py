"""American prices and their inverse."""

import numpy as np
from numpy.typing import ArrayLike

from optagent.model.base import Floats
from optagent.quant.european import european_put, european_put_vol
from optagent.quant.exercise import exercise_premium
from optagent.quant.puts import UnitPuts, over_unit_puts

_MAX_VOL = 20.0
_VOL_TOLERANCE = 1e-6
_MAX_STEPS = 50
_LEAST_TIME_VALUE = 5e-5  # of the price; less is lost in the pricer's own error


def american_price(
    spot: ArrayLike,
    strike: ArrayLike,
    years: ArrayLike,
    rate: ArrayLike,
    dividend_yield: ArrayLike,
    vol: ArrayLike,
    is_call: ArrayLike,
) -> Floats:
    """The value a share of an option that can be exercised at any time."""
    return over_unit_puts(
        lambda puts, vol, unit: unit * american_put(puts, vol),
        *(vol, spot, strike, years, rate, dividend_yield, is_call),
    )


def american_iv(
    price: ArrayLike,
    spot: ArrayLike,
    strike: ArrayLike,
    years: ArrayLike,
    rate: ArrayLike,
    dividend_yield: ArrayLike,
    is_call: ArrayLike,
) -> Floats:
    """The volatility at which `american_price` is `price`; NaN where that is undetermined."""
    return over_unit_puts(
        lambda puts, price, unit: _american_put_vol(puts, price / unit),
        *(price, spot, strike, years, rate, dividend_yield, is_call),
    )


def american_put(puts: UnitPuts, vol: Floats) -> Floats:
    return np.fmax(european_put(puts, vol) + exercise_premium(puts, vol), _riskless_value(puts))


def _riskless_value(puts: UnitPuts) -> Floats:
    """The put's value at zero volatility: exercise on the best day, known in advance."""
    spot, years, rate, dividend_yield = puts
    turning = np.log(dividend_yield * spot / rate) / (dividend_yield - rate)
    days = np.stack([years, np.fmin(np.fmax(turning, 0), years)])
    later = np.exp(-rate * days) - spot * np.exp(-dividend_yield * days)
    return np.maximum(np.maximum(later[0], later[1]), np.maximum(1 - spot, 0))


def _american_put_vol(puts: UnitPuts, price: Floats) -> Floats:
    result = np.full_like(price, np.nan)
    solvable = price - _riskless_value(puts) > _LEAST_TIME_VALUE * price
    rows = np.flatnonzero(solvable & (price < 1) & (puts.years > 0))
    puts, price = puts.take(rows), price[rows]
    high = np.fmin(european_put_vol(puts, price), _MAX_VOL)
    low, vol, last_vol, last_miss = np.zeros_like(high), high, high, np.full_like(high, np.nan)
    for _ in range(_MAX_STEPS):
        if not rows.size:
            break
        value = american_put(puts, vol)
        miss = european_put_vol(puts, value) - european_put_vol(puts, price)
        low, high = np.where(value < price, vol, low), np.where(value < price, high, vol)
        slope = (miss - last_miss) / (vol - last_vol)
        guess = vol - miss / np.where(np.isnan(slope), 1, slope)
        guess = np.where((guess >= low) & (guess <= high), guess, (low + high) / 2)
        done = np.abs(guess - vol) < _VOL_TOLERANCE
        result[rows[done]] = guess[done]
        puts = puts.take(~done)
        rows, price, low, high, last_vol, last_miss, vol = (
            x[~done] for x in (rows, price, low, high, vol, miss, guess)
        )
    return np.where(result < _MAX_VOL - 1e-3, result, np.nan)
