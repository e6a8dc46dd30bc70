"""Dividing a background out of a pair-HMM, as the lanes of `PairHMM` do with its gap weights.

Every path takes each letter once. So dividing each emission by g(a) for each letter a that it takes
divides K by a factor for x and one for y. The states whose table was g then need none.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .program import Program

_MOST_GROWTH = 8


class Gauge(NamedTuple):
    """Weights are logarithms."""

    background: NDArray[np.float64]
    emissions: NDArray[np.float64]
    """Those of the program, divided."""
    bare: NDArray[np.bool_]
    """The states whose table is now all ones."""
    growth: int
    """No emission is above 2 to this power for each letter that it takes."""


def gauge(program: Program) -> Gauge:
    """Divide out the commonest table of one letter, or if that cannot be done, nothing."""
    size, axes = program.letters, program.steps.sum(axis=1)
    nothing = Gauge(np.zeros(size), program.emissions, np.zeros(len(axes), dtype=bool), 0)
    if not (axes == 1).any():
        return nothing
    chosen = Counter(program.tables[axes == 1].tolist()).most_common(1)[0][0]
    background = program.emissions[chosen : chosen + size]
    emissions, growth = program.emissions.copy(), 0.0
    for start, count in set(zip(program.tables.tolist(), axes.tolist(), strict=True)):
        divisor = (background if count == 1 else background[:, None] + background).ravel()
        place = slice(start, start + size**count)
        # Where g(a) = 0 the growth is infinite, unless no state takes a. Then K is indeed 0.
        table = program.emissions[place]
        np.subtract(table, divisor, out=emissions[place], where=table > -np.inf)
        growth = max(growth, emissions[place].max() / count / math.log(2))
    if growth > _MOST_GROWTH:
        return nothing
    return Gauge(background, emissions, (program.tables == chosen) & (axes == 1), math.ceil(growth))
