"""A pair-HMM as the flat arrays that the engines read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Program:
    """Weights are logarithms. State 0 is the start: it takes no letter, and no arc enters it."""

    letters: int
    """The number of codes."""
    steps: NDArray[np.int32]
    """For each state, the letters that it takes from x and from y: (1, 1), (1, 0) or (0, 1)."""
    tables: NDArray[np.intp]
    """Where each state's table begins in `emissions`. It has an axis for each letter taken."""
    emissions: NDArray[np.float64]
    bounds: NDArray[np.intp]
    """The arcs into state s are those from bounds[s] up to bounds[s + 1]."""
    sources: NDArray[np.intp]
    """The state that each arc leaves. They ascend within a state's arcs."""
    weights: NDArray[np.float64]
    last: NDArray[np.float64]
    """The weight of stopping in each state."""
