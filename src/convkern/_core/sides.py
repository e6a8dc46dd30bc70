"""The distinct items on one side of a matrix, longest first."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Side:
    """A pair's value, plus the two `terms`, belongs at the sum of the two `places`."""

    spans: NDArray[np.intp]
    """A start and a length for each item."""
    places: NDArray[np.intp]
    terms: NDArray[np.float64]

    @property
    def lengths(self) -> NDArray[np.intp]:
        return self.spans[:, 1]


def rank(starts: np.ndarray, lengths: np.ndarray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the first index of each distinct item, longest first, and each item's rank there."""
    keys = np.where(lengths > 0, starts, -1)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = np.lexsort((first, -lengths[first]))
    return first[order], np.argsort(order)[inverse]


def lane_cells(x: Side, y: Side, shape: str, lanes: int) -> float:
    """Return the cells that are swept, with padding, when `lanes` y's go side by side."""
    widths = y.lengths.astype(np.float64)
    if shape == "diagonal":
        return lanes * float(np.sum(widths * widths))
    rows = np.cumsum(x.lengths)
    if shape == "triangle":
        rows = rows[np.minimum(np.arange(lanes, len(rows) + lanes, lanes), len(rows)) - 1]
    else:
        rows = rows[-1]
    return lanes * float(np.sum(widths[::lanes] * rows))
