"""The distinct items on the two sides of a matrix, and how to spread their pairs over lanes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Shorter pairs have too few blocks on an anti-diagonal to gain from being split.
_SHORTEST_SPLIT = 1024
# Lanes across items need a vector of scratch for each letter of x, in every thread.
_LONGEST_SHARED = 400_000


@dataclass(frozen=True)
class Side:
    """Items, longest first. A pair's value plus the two `terms` goes to the sum of the `places`."""

    spans: NDArray[np.intp]
    """A start and a length for each item."""
    places: NDArray[np.intp]
    terms: NDArray[np.float64]

    @property
    def lengths(self) -> NDArray[np.intp]:
        return self.spans[:, 1]

    def __getitem__(self, part: slice) -> "Side":
        return Side(self.spans[part], self.places[part], self.terms[part])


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


def parts(
    x: Side, y: Side, shape: str, lanes: int, can_split: bool
) -> Iterator[tuple[Side, Side, str, bool]]:
    """Yield x, y and shape for parts that cover the matrix, and whether to split their pairs.

    The longest items are split into blocks if they are too few to fill the lanes, or too long to
    be shared by them. The number of threads plays no part, so that it cannot change a bit.
    """
    if not (len(x.spans) and len(y.spans)):
        return
    if can_split and shape == "diagonal":
        yield x, y, shape, True
        return
    i, j = (int(np.sum(s.lengths >= max(_SHORTEST_SPLIT, s.lengths[0] / 4))) for s in (x, y))
    if not (can_split and i and j and _better_split(x[:i], y[:j], shape, lanes)):
        yield *_oriented(x, y, shape, lanes), shape, False
        return
    yield x[:i], y[:j], shape, True
    yield from parts(x[:i], y[j:], "rectangle", lanes, can_split)
    yield from parts(x[i:], y[j:] if shape == "triangle" else y, shape, lanes, can_split)


def _oriented(x: Side, y: Side, shape: str, lanes: int) -> tuple[Side, Side]:
    """Return the sides so that the second is the better one to lay side by side."""

    def cost(sides: tuple[Side, Side]) -> tuple[bool, float]:
        too_long = lanes > 1 and sides[0].lengths[0] > _LONGEST_SHARED
        return bool(too_long), lane_cells(*sides, shape, lanes)

    return min((x, y), (y, x), key=cost) if shape == "rectangle" else (x, y)


def _better_split(x: Side, y: Side, shape: str, lanes: int) -> bool:
    x, y = _oriented(x, y, shape, lanes)
    # A cell costs about three times as much when the lanes do not share x.
    wasteful = lane_cells(x, y, shape, lanes) > 3 * lane_cells(x, y, shape, 1)
    return wasteful or bool(x.lengths[0] > _LONGEST_SHARED)
