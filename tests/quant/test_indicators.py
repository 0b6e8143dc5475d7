import numpy as np
import pytest
import talib

from optagent.quant import indicators

# Ours, TA-Lib's, and which of (high, low, close) both take.
PAIRS = {
    "sma": (indicators.sma, talib.SMA, slice(2, 3)),
    "ema": (indicators.ema, talib.EMA, slice(2, 3)),
    "rsi": (indicators.rsi, talib.RSI, slice(2, 3)),
    "highest": (indicators.highest, talib.MAX, slice(0, 1)),
    "lowest": (indicators.lowest, talib.MIN, slice(1, 2)),
    "williams_r": (indicators.williams_r, talib.WILLR, slice(0, 3)),
    "atr": (indicators.atr, talib.ATR, slice(0, 3)),
}


def prices(shape):
    random = np.random.default_rng(1)
    close = 80 * np.exp(np.cumsum(random.normal(0, 0.02, shape), axis=0))
    reach = random.uniform(0, 0.02, (2, *shape))
    return close * (1 + reach[0]), close * (1 - reach[1]), close


@pytest.mark.parametrize("period", [2, 14, 16, 55])
@pytest.mark.parametrize("name", PAIRS)
def test_agrees_with_talib_from_the_first_value(name, period):
    ours, theirs, used = PAIRS[name]
    columns = prices((300,))[used]
    np.testing.assert_allclose(ours(*columns, period), theirs(*columns, period), atol=1e-9)


@pytest.mark.parametrize("name", PAIRS)
def test_each_column_starts_from_its_own_first_bar(name):
    ours, theirs, used = PAIRS[name]
    columns = prices((120, 3))[used]
    for column in columns:
        column[:37, 1] = column[:115, 2] = np.nan
    together = ours(*columns, 14)
    for ticker in range(3):
        alone = theirs(*(column[:, ticker].copy() for column in columns), 14)
        np.testing.assert_allclose(together[:, ticker], alone, atol=1e-9)


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize("rows", [0, 5, 14, 60])
def test_later_rows_change_nothing(name, rows):
    ours, _, used = PAIRS[name]
    columns = prices((100,))[used]
    early = ours(*(column[:rows] for column in columns), 14)
    np.testing.assert_array_equal(early, ours(*columns, 14)[:rows])


def test_a_price_that_never_moves_is_neither_oversold_nor_overbought():
    flat = np.full(40, 10.0)
    assert np.isnan(indicators.rsi(flat)).all()
    assert np.isnan(indicators.williams_r(flat, flat, flat)).all()


def test_an_average_restarts_after_a_gap():
    values = np.array([1, 2, 3, np.nan, 4, 6, 8.0])
    np.testing.assert_allclose(indicators.ema(values, 2)[3:], [np.nan, np.nan, 5, 7])


def test_streak_counts_unbroken_runs():
    held = np.array([1, 1, 0, 1, 1, 1, 0], dtype=bool)
    assert indicators.streak(held).tolist() == [1, 2, 0, 1, 2, 3, 0]


def test_a_lag_cannot_look_ahead():
    with pytest.raises(ValueError, match="look ahead"):
        indicators.lagged(np.ones(3), -1)
