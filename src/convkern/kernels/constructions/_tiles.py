"""Matrices that are put together from tiles, so that working memory does not grow with them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ... import _values
from ..._batch import Batch, Indices, first_equal
from ..._run import Run
from ..._values import Values


def select(values: Values, pick: Callable[[np.ndarray], np.ndarray]) -> Values:
    """Return a copy of the entries that `pick` takes from an array."""

    def own(array: np.ndarray) -> np.ndarray:
        part = pick(array)
        return part.copy() if np.may_share_memory(part, array) or not part.size else part

    negative = None if values.negative is None else own(values.negative)
    return Values(own(values.data), values.is_log, negative)


def grid(values: Values, rows: Indices, columns: Indices) -> Values:
    """Return a copy of some rows and columns."""
    return select(values, lambda array: array[np.ix_(rows, columns)])


class Canvas:
    """Zeros to be written over. They turn into logarithms when the first of those arrives."""

    def __init__(self, *shape: int) -> None:
        self.values = Values(np.zeros(shape), False)

    def put(self, where: Any, new: Values) -> None:
        """Set the entries at a NumPy index."""
        if new.is_log or self.values.is_log:
            self.values, new = self.values.logs(), new.logs()
        self.values.data[where] = new.data
        if new.negative is not None and self.values.negative is None:
            self.values.negative = np.zeros(self.values.data.shape, dtype=bool)
        if self.values.negative is not None:
            self.values.negative[where] = False if new.negative is None else new.negative

    def add(self, where: Any, new: Values) -> None:
        """Add to the entries at a NumPy index."""
        self.put(where, _values.add(select(self.values, lambda array: array[where]), new))


def runs(count: int, size: int) -> list[slice]:
    """Cut range(count) into runs of at most `size`."""
    return [slice(start, min(count, start + size)) for start in range(0, count, size)]


def once_each(
    rows: Batch, columns: Batch | None, matrix: Callable[[Batch, Batch | None], Values]
) -> Values:
    """Call `matrix` on the distinct items, and copy values so that equal items get equal bits."""
    x, x_codes = np.unique(first_equal(rows), return_inverse=True)
    y, y_codes = x, x_codes
    if columns is not None:
        y, y_codes = np.unique(first_equal(columns), return_inverse=True)
    if len(x) == len(x_codes) and len(y) == len(y_codes):
        return matrix(rows, columns)
    return grid(matrix(rows[x], None if columns is None else columns[y]), x_codes, y_codes)


def tiled(
    rows: Batch,
    columns: Batch | None,
    run: Run,
    tile: Callable[[Batch, Batch | None], Values],
    side: int,
) -> Values:
    """Do the work of `Kernel._matrix` by calls of `tile` for at most side² pairs.

    A tile on the diagonal has None for columns, and only its upper triangle is used.
    """

    def matrix(rows: Batch, columns: Batch | None) -> Values:
        n, m = len(rows), len(rows if columns is None else columns)
        height = max(side, side**2 // max(m, 1))
        width = max(side, side**2 // max(n, 1))
        canvas = Canvas(n, m)
        with run.bar(n * (n + 1) // 2 if columns is None else n * m, "pair") as bar:
            for a in runs(n, height):
                for b in runs(m, width):
                    if columns is None and a == b:
                        canvas.put((a, b), select(tile(rows[a], None), _mirrored))
                        bar.update((a.stop - a.start) * (a.stop - a.start + 1) // 2)
                    elif columns is not None or a.start < b.start:
                        values = tile(rows[a], (rows if columns is None else columns)[b])
                        if columns is None:
                            canvas.put((b, a), select(values, np.transpose))
                        canvas.put((a, b), values)
                        bar.update(values.data.size)
        return canvas.values

    return once_each(rows, columns, matrix)


def _mirrored(square: np.ndarray) -> np.ndarray:
    return np.where(np.tri(len(square), dtype=bool), square.T, square)
