"""Which builds of the lanes suit a recurrence's weights, and with what tiles."""

import math
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from .. import simd

STRIP = 8
"""The most columns in a strip of the recurrences whose cells can fall."""

_HEIGHTS = (128, 96, 64, 48, 32, 24, 20, 16, 12, 8)
# Exponents in float32 are whole numbers only up to 2^24.
_LONGEST_FLOAT32 = 500_000


@dataclass(frozen=True)
class Plan:
    """A recurrence with its data and weights. Single weights are natural logarithms."""

    kind: str

    codes: NDArray[np.int32] | None = None
    table: np.ndarray | None = None
    """Log weights of letter pairs, which `for_number` converts to what the lanes load."""
    plain_letters: int = 0
    """Between the first so many letters, `match` and `mismatch` say all that the table does."""
    match: float = 0.0
    mismatch: float = 0.0
    open: float = 0.0
    extend: float = 0.0

    points: NDArray[np.float64] | None = None
    center: NDArray[np.float64] | None = None
    scale: float = 1.0
    """The lanes compare (point - center)·scale, and t is `stretch` times their squared distance."""
    stretch: float = 1.0
    coefficients: NDArray[np.float64] | None = None
    """Those of λ, or with a band of exp(-t), as a polynomial in t - `middle`, highest first."""
    middle: float = 0.0
    gaussian: bool = False
    band: float = math.inf

    growth: float = 0.0
    """The bits that cells are expected to gain in a row. Too low a guess only causes redoing."""
    height: int = 64
    """The most rows in a tile."""
    floor: float = 0.0
    """The least exponent that a tile's corner is scaled to."""
    slack: float = 0.0
    """Half of how much higher it may be, if that saves scaling the tile's edge."""
    headroom: float = math.inf
    """The bits between the highest corner and overflow."""


def build(number: str) -> ModuleType:
    """Return the lanes for "float32", "float64" or "wide" on the chosen instruction set."""
    return import_module(f"{__package__}.{simd.chosen()}_{number}")


def numbers(dtype: np.dtype, longest: int) -> list[str]:
    """Return the types of number to try, in order. With CONVKERN_SIMD=none there are none."""
    if simd.chosen() == "none":
        return []
    single = dtype == np.float32 and longest <= _LONGEST_FLOAT32
    return ["float32"] * single + ["float64", "wide"]


def for_number(plan: Plan, number: str, drop: float = 0.0, decay: float = 0.0) -> Plan | None:
    """Return the plan with tiles and a table for a type of number, or None if no tile would fit.

    A cell may be `drop` bits below its tile's corner, and `decay` more for each row and column.
    """
    if number != "wide":
        bias = np.finfo(number).maxexp - 1
        single = [plan.match, plan.mismatch, plan.open, plan.extend]
        logs = np.append(single, [] if plan.table is None else plan.table)
        if np.abs(logs).max(where=logs > -np.inf, initial=0) > 0.8 * bias * math.log(2):
            return None
        for height in _HEIGHTS:
            # Errors of underflow stay 26 bits below whatever matters.
            floor = math.ceil(min(26 - bias + drop + decay * (height + STRIP), bias))
            headroom = bias - floor - 16
            # The second test is for the powers of e that tilt a tile of local alignment.
            tilt = -plan.extend * (height + STRIP) / math.log(2)
            if height * plan.growth <= headroom and tilt < 0.8 * bias:
                break
        else:
            return None
        spare = max(0, headroom - height * (plan.growth + 3))
        slack = spare // 2 if number == "float64" else 0
        plan = replace(plan, height=height, floor=floor, slack=slack, headroom=headroom - 2 * slack)
    if plan.table is None:
        return plan
    return replace(plan, table=loadable(plan.table, number, build(number).LANE_COUNT))


def loadable(logs: NDArray[np.float64], number: str, lanes: int) -> np.ndarray:
    """Return a table of weights as the lanes load it.

    There is one more letter, for padding, whose weights are 0. A wide weight is a mantissa and an
    exponent, and a row fills whole vectors.
    """
    size = len(logs) + 1
    weights = np.full((size, size), -np.inf)
    weights[:-1, :-1] = logs
    if number == "wide":
        exponents = np.maximum(np.floor(weights / math.log(2)), -1e300)
        mantissas = np.exp(np.clip(weights - exponents * math.log(2), -1, 1))
        weights = np.stack([mantissas, exponents], axis=2).reshape(size, -1)
    else:
        weights = np.exp(weights)
    table = np.zeros(
        (size, -(-weights.shape[1] // lanes) * lanes), number.replace("wide", "float64")
    )
    table[:, : weights.shape[1]] = weights
    return table
