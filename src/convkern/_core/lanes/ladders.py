"""For each recurrence, the engines to try in turn: float32 if asked for, float64, then wide."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._batch import Packed
from ..engine import Engine
from .engine import Lanes
from .plan import STRIP, Plan, build, for_number, numbers

_BITS = 1 / math.log(2)
# Dividing out the gap weights costs about 1e-16 of their logarithm a letter, which must stay
# within the accuracy bound of 1e-11 a letter.
_LARGEST_GAP_LOG = 1e4
# Above this many tokens, comparing them is cheaper than building a profile.
_LARGEST_PROFILE = 48


def _rung(plan: Plan, number: str, drop: float = 0.0, decay: float = 0.0) -> Iterable[Engine]:
    fitted = for_number(plan, number, drop, decay)
    return [] if fitted is None else [Lanes(f"{number} lanes", build(number).BUILD, fitted)]


def _ladder(
    plan: Plan, batch: Packed, dtype: np.dtype, drop: float = 0.0, decay: float = 0.0
) -> Iterable[Engine]:
    plan = replace(plan, codes=batch.data)
    return (e for n in numbers(dtype, batch.longest) for e in _rung(plan, n, drop, decay))


def _growth(logs: NDArray[np.float64]) -> float:
    """Return the bits that a row adds along a stretch where the two strings agree."""
    return float(np.logaddexp(np.sort(logs.diagonal())[3 * len(logs) // 4], 1) * _BITS)


def _tabled(kind: str, table: NDArray[np.float64]) -> Plan:
    """Return the plan for a table, with the letters among which it has just two weights."""
    match, mismatch = table[0, 0], table[0, min(1, len(table) - 1)]
    others = np.argwhere(table != np.where(np.eye(len(table), dtype=bool), match, mismatch))
    plain = int(others.max(axis=1).min(initial=len(table)))
    plan = Plan(kind, table=table, growth=_growth(table))
    return replace(plan, plain_letters=plain, match=match, mismatch=mismatch)


def soft_edit(
    batch: Packed, dtype: np.dtype, table: NDArray[np.float64] | None, mismatch: float, gap: float
) -> Iterable[Engine]:
    """The arguments are those of the recurrence in log space."""
    if -gap > _LARGEST_GAP_LOG:
        return []
    if table is None and batch.shared <= _LARGEST_PROFILE:
        table = mismatch * (1 - np.eye(batch.shared))
    if table is not None:
        return _ladder(_tabled("soft edit", table - 2 * gap), batch, dtype)
    plan = Plan("soft edit", match=-2 * gap, mismatch=mismatch - 2 * gap)
    plan = replace(plan, growth=_growth(np.array([[plan.match]])))
    # Tokens are compared as reals.
    return _ladder(plan, batch, dtype if batch.shared <= 2**24 else np.dtype(np.float64))


def pair_hmm(
    batch: Packed, dtype: np.dtype, match: NDArray[np.float64], insert: NDArray[np.float64]
) -> Iterable[Engine]:
    """The arguments are those of the recurrence in log space."""
    if insert.min() == -np.inf:  # A weight of 0 cannot be divided out.
        return []
    table = match - (insert[:, None] + insert)
    return _ladder(_tabled("pair hmm", table), batch, dtype)


def local_alignment(
    batch: Packed, dtype: np.dtype, match: NDArray[np.float64], open: float, extend: float
) -> Iterable[Engine]:
    """The arguments are those of the recurrence in log space."""
    plan = Plan("local alignment", table=match, open=open, extend=extend)
    plan = replace(plan, growth=_growth(match) - 2 * extend * _BITS)
    drop = -(2 * min(open, extend) + open + min(match.min(), 0)) * _BITS
    # Tilted cells do not decay, and `Wavefront` allows for the others.
    return _ladder(plan, batch, dtype, drop - 2 * STRIP * extend * _BITS)


def _band_bits(band: float) -> float:
    """Near its rim, a band's weight is about 1/band a step."""
    return 0.0 if band == math.inf else 1 + 0.7 * math.log2(1 + band)


def warp_symbols(
    batch: Packed, dtype: np.dtype, table: NDArray[np.float64], band: float
) -> Iterable[Engine]:
    """`table` is log λ."""
    plan = Plan("warp", table=table, band=band, growth=_growth(table) + _band_bits(band))
    # The guard of a tile needs λ to be neither large nor 0.
    unguarded = table.max() > 1 or table.min() == -np.inf
    decay = math.inf if unguarded else _band_bits(band) - min(table.mean(), 0) * _BITS
    return _ladder(plan, batch, dtype, 16, decay)


@dataclass(frozen=True)
class Cloud:
    """Where all the points of a batch lie."""

    center: NDArray[np.float64]
    radius: float
    spread: float
    """The root mean square distance between two points."""

    @classmethod
    def of(cls, points: NDArray[np.float64]) -> "Cloud":
        if not len(points):
            return cls(np.zeros(points.shape[1]), 0.0, 0.0)
        center = points.min(axis=0) / 2 + points.max(axis=0) / 2
        offsets = points - center
        unit = max(-offsets.min(), offsets.max(), 1e-300)  # No square then leaves the range.
        offsets /= unit
        squares = np.einsum("ij,ij->i", offsets, offsets)
        variance = max(0.0, squares.mean() - np.sum(offsets.mean(axis=0) ** 2))
        return cls(
            center, float(unit) * math.sqrt(squares.max()), float(unit) * math.sqrt(2 * variance)
        )


def warp_points(
    batch: Packed, dtype: np.dtype, sigma: float, gaussian: bool, band: float
) -> Iterable[Engine]:
    """`batch.shared` is the points' `Cloud`."""
    cloud: Cloud = batch.shared
    unit = sigma * math.sqrt(2)  # t is the squared distance in these units.
    if not 1e-300 < sigma < 1e300 or cloud.radius + np.abs(cloud.center).max() > 1e140 * unit:
        return
    radius, typical = cloud.radius / unit, (cloud.spread / unit) ** 2
    exact = Plan("warp", points=batch.data, gaussian=gaussian, band=band)
    decay = _band_bits(band) + 0.5 + 2.5 * typical * _BITS
    exact = replace(exact, growth=2 + _band_bits(band) + typical * _BITS)
    centered = replace(exact, center=cloud.center, scale=1 / unit)
    # Far from the center, rounding the points would swamp small distances. A power of two does not.
    power = 2.0 ** -math.frexp(unit)[1]
    exact = replace(exact, center=0 * cloud.center, scale=power, stretch=(unit * power) ** -2)

    for number in numbers(dtype, batch.longest):
        plan = centered if radius <= 2 else exact
        if number == "float32" and plan is exact:
            continue
        if number != "wide" and radius <= 2:
            # The bound is rounded up to one of a few, whose polynomials are remembered.
            bound = 2 ** (math.ceil(4 * math.log2(max(4 * radius**2, 1e-9))) / 4)
            plan = replace(
                plan,
                coefficients=_polynomial(bound, gaussian or band < math.inf, number),
                middle=bound / 2,
            )
        yield from _rung(plan, number, 12, decay)


@lru_cache(maxsize=256)
def _polynomial(bound: float, gaussian: bool, number: str) -> NDArray[np.float64] | None:
    """Return λ on [0, bound] as a polynomial in t - bound/2, if a short one is within rounding."""
    from numpy.polynomial import chebyshev

    def local(z: Any) -> Any:
        t = (z + 1) * (bound / 2)
        return np.exp(-t) if gaussian else 1 / (1 + 2 * np.expm1(t))

    tolerance, longest = (1e-7, 12) if number == "float32" else (5e-14, 18)
    grid = np.cos(np.linspace(0, np.pi, 257))
    for degree in range(1, longest + 1):
        powers = chebyshev.cheb2poly(chebyshev.chebinterpolate(local, degree))[::-1]
        if len(powers) < 2 or np.abs(np.polyval(powers, grid) / local(grid) - 1).max() > tolerance:
            continue
        # Terms that cancel would magnify the rounding of the lanes.
        if np.abs(powers).sum() > (3 if number == "float32" else 100) * local(np.ones(1))[0]:
            return None
        return np.ascontiguousarray(powers / (bound / 2) ** np.arange(len(powers))[::-1])
    return None
