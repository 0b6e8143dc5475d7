"""Speed and accuracy of the pricers against QuantLib and pyvolr, on one thread.

Run `python benchmarks/pricing.py`. It needs the `dev` extra, and exits 1 if a target is missed.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"

import sys
import time

import numpy as np
import QuantLib as ql
from pyvolr import bs

from optagent.quant import american_iv, american_price, european_iv, european_price
from optagent.quant.greeks import american_greeks

CONTRACTS = 10_000
SPOT, RATE, YIELD = 100.0, 0.045, 0.015
ROUNDS = 3


def simulated_chain():
    rng = np.random.default_rng(0)
    strike, days = rng.uniform(50, 150, CONTRACTS), rng.integers(1, 701, CONTRACTS)
    return strike, days, rng.uniform(0.1, 1.2, CONTRACTS), np.arange(CONTRACTS) % 2 == 0


class QuantLibChain:
    """The instruments are built once, outside the timings, and share one engine."""

    def __init__(self, scheme, strike, days, is_call):
        today = ql.Settings.instance().evaluationDate = ql.Date(2, 1, 2026)
        year, self.vol = ql.Actual365Fixed(), ql.SimpleQuote(0.2)
        vol = ql.BlackConstantVol(today, ql.NullCalendar(), ql.QuoteHandle(self.vol), year)
        process = ql.BlackScholesMertonProcess(
            ql.QuoteHandle(ql.SimpleQuote(SPOT)),
            ql.YieldTermStructureHandle(ql.FlatForward(today, YIELD, year)),
            ql.YieldTermStructureHandle(ql.FlatForward(today, RATE, year)),
            ql.BlackVolTermStructureHandle(vol),
        )
        self.engine = ql.QdFpAmericanEngine(process, scheme)
        self.options = [
            ql.VanillaOption(
                ql.PlainVanillaPayoff(ql.Option.Call if call else ql.Option.Put, float(k)),
                ql.AmericanExercise(today, today + int(d)),
            )
            for k, d, call in zip(strike, days, is_call, strict=True)
        ]

    def _attached(self):
        """One option at a time, or each change of volatility would notify all of them."""
        idle = ql.DiscountingBondEngine(ql.YieldTermStructureHandle())
        for option in self.options:
            option.setPricingEngine(self.engine)
            yield option
            option.setPricingEngine(idle)

    def _price(self, option, vol):
        self.vol.setValue(vol)
        return option.NPV()

    def prices(self, vols):
        return np.array(list(map(self._price, self._attached(), vols.tolist())))

    def implied_vols(self, prices):
        def solve(option, price):
            return ql.Brent().solve(lambda v: self._price(option, v) - price, 1e-6, 0.5, 0.05, 2.0)

        return np.array(list(map(solve, self._attached(), prices.tolist())))


def race(*jobs, rounds=ROUNDS):
    """Each job's result and best CPU time. They take turns, so that they share any noise."""
    best, results = [np.inf] * len(jobs), [None] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = time.process_time()
            results[index] = job()
            best[index] = min(best[index], time.process_time() - start)
    return list(zip(results, best, strict=True))


def compare(title, peer, ours, theirs, *, truth, least_ratio, most_error, scale=1, rounds=ROUNDS):
    timed = race(ours, theirs, rounds=rounds)
    errors = [scale * np.abs(result - truth).max() for result, _ in timed]
    ratio = timed[1][1] / timed[0][1]
    met = bool(ratio >= least_ratio and errors[0] <= most_error)
    print(f"{title}, {truth.size:,} contracts")
    for name, (_, seconds), error in zip(("optagent", peer), timed, errors, strict=True):
        print(f"  {name:<26}{truth.size / seconds:>12,.0f} a second   largest error {error:.1e}")
    target = f"{least_ratio}x within {most_error:g}"
    print(f"  {ratio:.1f}x; target {target}: {'met' if met else 'MISSED'}\n")
    return met


def determined(price, floor, vega):
    """A cent of time value and a tenth of a cent of vega: below that a price fixes no IV."""
    return (price - floor >= 0.01) & (vega >= 0.001)


def main():
    strike, days, vol, is_call = simulated_chain()
    fast, precise = ql.QdFpAmericanEngine.fastScheme(), ql.QdFpAmericanEngine.highPrecisionScheme()

    def terms(rows=slice(None)):
        return SPOT, strike[rows], days[rows] / 365, RATE, YIELD

    true_price = QuantLibChain(precise, strike, days, is_call).prices(vol)
    chain = QuantLibChain(fast, strike, days, is_call)
    prices_met = compare(
        "American price (errors in dollars)",
        "QuantLib QdFp fast",
        lambda: american_price(*terms(), vol, is_call),
        lambda: chain.prices(vol),
        truth=true_price,
        least_ratio=4,
        most_error=0.001,
        rounds=7,
    )

    [(greeks, seconds)] = race(lambda: american_greeks(*terms(), vol, is_call))
    rows = determined(true_price, american_price(*terms(), 0, is_call), greeks.vega)
    solvable = QuantLibChain(fast, strike[rows], days[rows], is_call[rows])
    american_met = compare(
        "American IV (errors in points)",
        "QuantLib QdFp fast, Brent",
        lambda: american_iv(true_price[rows], *terms(rows), is_call[rows]),
        lambda: solvable.implied_vols(true_price[rows]),
        truth=vol[rows],
        least_ratio=10,
        most_error=0.02,
        scale=100,
    )

    price, floor, bumped = (european_price(*terms(), v, is_call) for v in (vol, 0, vol + 1e-4))
    rows = determined(price, floor, 100 * (bumped - price))
    price, contracts, calls = price[rows], terms(rows), is_call[rows]
    flags = np.where(calls, "c", "p")
    european_met = compare(
        "European IV (errors as fractions)",
        "pyvolr",
        lambda: european_iv(price, *contracts, calls),
        lambda: bs.implied_vol(price, flags, *contracts),
        truth=vol[rows],
        least_ratio=2,
        most_error=1e-10,
        rounds=30,
    )
    print(f"American Greeks: {CONTRACTS / seconds:,.0f} contracts a second")
    return prices_met and american_met and european_met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
