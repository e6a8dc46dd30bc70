"""A pair-HMM as the flat arrays that the engines read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

ROUNDING = 1e-13
"""Logarithms this close are one weight reached by two routes. It is 1% of the accuracy bound."""


@dataclass(frozen=True)
class Program:
    """Weights are logarithms.

    States that have the same future are only ever needed as a sum, and so share one *slot* of a
    cell. Slot 0 is the start, which no state adds to.
    """

    letters: int
    """The number of codes."""
    steps: NDArray[np.int32]
    """For each state, the letters that it takes from x and from y: (1, 1), (1, 0) or (0, 1)."""
    slots: NDArray[np.intp]
    """The slot that each state adds to. They ascend."""
    tables: NDArray[np.intp]
    """Where each state's table begins in `emissions`. It has an axis for each letter taken."""
    emissions: NDArray[np.float64]
    bounds: NDArray[np.intp]
    """The arcs into state s are those from bounds[s] up to bounds[s + 1]. There is at least one."""
    sources: NDArray[np.intp]
    """The slot that each arc leaves. They ascend within a state's arcs."""
    weights: NDArray[np.float64]
    last: NDArray[np.float64]
    """The weight of stopping in each slot."""

    @property
    def effort(self) -> float:
        """What a cell counts for with the driver, so that a large model too answers Ctrl-C."""
        return max(1.0, len(self.weights) / 8)
