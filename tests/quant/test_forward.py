"""The implied forward, from simulated American quotes whose true forward is known."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from optagent.quant import american_iv, american_price
from optagent.quant.forward import implied_carry

RATE, VOL = 0.045, 0.35
GRID = product(np.arange(70, 131, 2.5), np.array([2, 30, 90, 365]) / 365, [True, False])
STRIKE, YEARS, IS_CALL = map(np.array, zip(*GRID, strict=True))


def mids(dividend_yield=0.0):
    return american_price(100, STRIKE, YEARS, RATE, dividend_yield, VOL, IS_CALL)


def carry_of(mid, quoted_spot=100.0, half_spread=0.02):
    bid, ask = mid - half_spread, mid + half_spread
    return implied_carry(STRIKE, YEARS, IS_CALL, bid, ask, quoted_spot, RATE)


def forwards(dividend_yield=0.0):
    return 100 * np.exp((RATE - dividend_yield) * YEARS)


@pytest.mark.parametrize(("dividend_yield", "within"), [(0, 0.01), (0.03, 0.01), (0.2, 0.1)])
def test_dividends_and_borrow_are_recovered(dividend_yield, within):
    assert_allclose(carry_of(mids(dividend_yield)).forward, forwards(dividend_yield), atol=within)


def test_a_spot_newer_than_the_quotes_leaves_calls_and_puts_on_one_iv():
    carry = carry_of(mids(), quoted_spot=102)
    assert carry.quotes_spot == pytest.approx(100, abs=0.005)
    iv = american_iv(mids(), carry.spot, STRIKE, YEARS, RATE, carry.dividend_yield, IS_CALL)
    assert_allclose(iv[np.abs(STRIKE - 100) < 3], VOL, atol=2e-4)


def test_one_stale_quote_does_not_move_the_forward():
    stale = mids() + 1.5 * ((STRIKE == 100) & IS_CALL)
    assert_allclose(carry_of(stale).forward, forwards(), atol=0.02)


def test_an_expiry_with_no_puts_takes_its_forward_from_its_neighbours():
    gapped = np.where((YEARS == 90 / 365) & ~IS_CALL, np.nan, mids(0.03))
    assert_allclose(carry_of(gapped).forward, forwards(0.03), atol=0.02)


def test_the_order_of_the_rows_does_not_matter():
    order = np.random.default_rng(0).permutation(STRIKE.size)
    columns = (column[order] for column in (STRIKE, YEARS, IS_CALL, mids() - 0.02, mids() + 0.02))
    assert_allclose(implied_carry(*columns, 100, RATE).forward, carry_of(mids()).forward[order])


@pytest.mark.parametrize(
    ("mid", "half_spread"),
    [(0 * STRIKE, 0), (np.where(IS_CALL, mids(), np.nan), 0.02), (mids(), -0.02), (mids(), 2)],
    ids=["zeroed", "calls only", "crossed", "too wide"],
)
def test_the_quoted_spot_stands_in_when_the_quotes_say_nothing(mid, half_spread):
    carry = carry_of(mid, quoted_spot=101, half_spread=half_spread)
    assert carry.quotes_spot is None
    assert_allclose(carry.forward, 1.01 * forwards())
