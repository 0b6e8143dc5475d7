"""What the right to exercise early adds to a put.

Andersen, Lake and Offengelden, "High-performance American option pricing" (2016).
"""

import numpy as np
from scipy.special import ndtr

from optagent.model.base import Floats
from optagent.quant.puts import UnitPuts

_NODES, _INNER, _ITERATIONS, _OUTER, _BLOCK = 7, 5, 6, 20, 512


def _quadrature(points: int) -> tuple[Floats, Floats]:
    x, w = np.polynomial.legendre.leggauss(points)
    angle = np.pi / 4 * (x + 1)
    return np.sin(angle) ** 2, np.pi / 4 * w * np.sin(2 * angle)


_ROOTS = (1 - np.cos(np.pi * np.arange(_NODES + 1) / _NODES)) / 2


def _interpolation(left: Floats) -> Floats:
    basis = np.polynomial.chebyshev.chebvander
    at = basis(2 * np.sqrt(left.ravel()) - 1, _NODES)
    return np.asarray((at @ np.linalg.inv(basis(2 * _ROOTS - 1, _NODES)))[:, 1:])


_LEFT = _ROOTS[1:] ** 2
_IT, _IW = _quadrature(_INNER)
_OT, _OW = _quadrature(_OUTER)
_TO_INNER = _interpolation(np.outer(1 - _IT, _LEFT))
_TO_OUTER = _interpolation(1 - _OT)


def exercise_premium(puts: UnitPuts, vol: Floats) -> Floats:
    premium = np.zeros_like(vol)
    early = (puts.rate > 0) | ((puts.rate == 0) & (puts.dividend_yield < 0))
    rows = np.flatnonzero(early & (vol * puts.years > 0))
    for start in range(0, rows.size, _BLOCK):
        block = rows[start : start + _BLOCK]
        premium[block] = _premium(puts.take(block), vol[block])
    return premium


def _premium(puts: UnitPuts, vol: Floats) -> Floats:
    r, q = puts.rate * puts.years, puts.dividend_yield * puts.years
    s = vol * np.sqrt(puts.years)
    top = np.log(np.where(q > r, r / q, 1))
    t = (np.append(_IT, 1)[:, None] * _LEFT)[..., None]
    w = (_IW[:, None] * _LEFT)[..., None]
    cash, shares = np.exp(-r * t), np.exp(-q * t)
    cash[:-1] *= r * w
    shares[:-1] *= q * w
    dev = s * np.sqrt(t)
    drift = (r - q - s * s / 2) * t
    depth = s * _ROOTS[1:, None]
    for _ in range(_ITERATIONS):
        later = np.sqrt(np.abs(_TO_INNER @ depth**2)).reshape(_INNER, _NODES, -1)
        d = (np.concatenate([later, [top + 0 * depth]]) - depth + drift) / dev
        ratio = (cash * ndtr(d)).sum(0) / (shares * ndtr(d + dev)).sum(0)
        depth = np.fmax(top - np.log(ratio), 0)
    t = _OT[:, None]
    gap = np.log(puts.spot) - top
    dev = s * np.sqrt(t)
    d = (gap + np.sqrt(np.abs(_TO_OUTER @ depth**2)) + (r - q - s * s / 2) * t) / dev
    flow = r * np.exp(-r * t) * ndtr(-d) - q * puts.spot * np.exp(-q * t) * ndtr(-d - dev)
    return np.where(gap + depth[-1] <= 0, -np.inf, np.fmax(_OW @ flow, 0))
