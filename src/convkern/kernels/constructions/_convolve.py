"""The sum over pairs of decompositions, as K = W·T·Wᵀ.

W is the sparse matrix of weights from items to distinct decompositions, and T is the product of
the part kernels between those. T is only ever held a tile at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _values
from ..._batch import Batch, Indices, Packed
from ..._run import Run
from ..._values import Values
from ...kernel import Kernel
from ._sums import weighted_sums
from ._tiles import Canvas, grid, runs, select

TILE = 1024
"""The most decompositions, and the most items, along the side of a tile."""
HELD = 2**24
"""The most entries of the parts' Gram matrices that are computed at once and kept."""
_GROUP = 64
"""For the diagonal, items share a call until they have this many decompositions."""


@dataclass(frozen=True)
class Factor:
    """One part of every distinct decomposition. A batch's `shared` is a list of these."""

    kernel: Kernel
    parts: Batch
    """The distinct parts, prepared."""
    codes: Indices
    """For each decomposition, the place of its part among those."""


class _Side:
    """The weights of some items, over just the decompositions that they use."""

    def __init__(self, batch: Packed) -> None:
        from scipy.sparse import csr_array

        bounds, rows = _rows(batch)
        self.used, columns = np.unique(rows[:, 0].astype(np.intp), return_inverse=True)
        shape = (len(batch), len(self.used))
        self.weights = csr_array((rows[:, 1], columns, bounds), shape=shape).tocsc()
        self.tiles = runs(len(self.used), TILE)

    def users(self, tile: slice) -> list[tuple[Indices, Any]]:
        """Return the items that use these decompositions, in groups, each with its weights."""
        weights = self.weights[:, tile].tocsr()
        items = np.flatnonzero(np.diff(weights.indptr))
        return [(items[group], weights[items[group]]) for group in runs(len(items), TILE)]


class _Gram:
    """A part kernel between two sets of decompositions, from one call on their distinct parts."""

    def __init__(self, factor: Factor, x: Indices, y: Indices | None, run: Run) -> None:
        rows, self.x = np.unique(factor.codes[x], return_inverse=True)
        columns, self.y = None, self.x
        if y is not None:
            chosen, self.y = np.unique(factor.codes[y], return_inverse=True)
            columns = factor.parts[chosen]
        self.values = factor.kernel._matrix(factor.parts[rows], columns, run)

    def tile(self, a: slice = slice(None), b: slice = slice(None)) -> Values:
        return grid(self.values, self.x[a], self.y[b])


def matrix(rows: Packed, columns: Packed | None, run: Run) -> Values:
    """Return the convolution between two batches."""
    x = _Side(rows)
    y = x if columns is None else _Side(columns)
    canvas = Canvas(x.weights.shape[0], y.weights.shape[0])
    if not x.tiles or not y.tiles:
        return canvas.values
    held = dict(_held(rows.shared, x.used, None if columns is None else y.used, run))
    y_users = [y.users(b) for b in y.tiles]
    total = (
        len(x.tiles) * (len(x.tiles) + 1) // 2 if columns is None else len(x.tiles) * len(y.tiles)
    )
    with run.bar(total, "tile") as bar:
        for i, a in enumerate(x.tiles):
            x_users = y_users[i] if columns is None else x.users(a)
            for j in range(i if columns is None else 0, len(y.tiles)):
                b, square = y.tiles[j], columns is None and i == j
                factors = (
                    held[d].tile(a, b)
                    if d in held
                    else _Gram(factor, x.used[a], None if square else y.used[b], run.quiet()).tile()
                    for d, factor in enumerate(rows.shared)
                )
                products = reduce(_values.multiply, factors)
                if square:  # Adding the transpose, below, counts this tile twice.
                    products = _values.multiply(products, Values(np.array(0.5), False))
                _spread(canvas, products, x_users, y_users[j])
                bar.update()
    if columns is None:
        _add_transpose(canvas)
    return canvas.values


def _held(
    factors: list[Factor], x: Indices, y: Indices | None, run: Run
) -> Iterator[tuple[int, _Gram]]:
    """Yield the whole Gram matrices that fit, smallest first. Others are made for each tile."""
    sizes = [
        len(np.unique(f.codes[x])) * len(np.unique(f.codes[x if y is None else y])) for f in factors
    ]
    order = np.argsort(sizes)
    for d in order[np.cumsum(np.sort(sizes)) <= HELD]:
        yield int(d), _Gram(factors[d], x, y, run)


def _spread(
    canvas: Canvas,
    products: Values,
    x_users: list[tuple[Indices, Any]],
    y_users: list[tuple[Indices, Any]],
) -> None:
    for y_items, y_weights in y_users:
        half = select(weighted_sums(y_weights, select(products, np.transpose)), np.transpose)
        for x_items, x_weights in x_users:
            canvas.add(np.ix_(x_items, y_items), weighted_sums(x_weights, select(half, np.copy)))


def _add_transpose(canvas: Canvas) -> None:
    blocks = runs(len(canvas.values.data), TILE)
    for i, a in enumerate(blocks):
        for b in blocks[i:]:
            canvas.add((a, b), _transposed(canvas, b, a))
            canvas.put((b, a), _transposed(canvas, a, b))


def _transposed(canvas: Canvas, a: slice, b: slice) -> Values:
    return select(canvas.values, lambda array: array[a, b].T)


def diagonal(batch: Packed, run: Run) -> Values:
    """Return the convolution of each item with itself."""
    canvas = Canvas(len(batch))
    single = np.flatnonzero(batch.lengths == 1)
    if len(single):
        used, weights = batch.data[batch.starts[single]].T
        factors = [Values(weights.copy(), False), Values(weights.copy(), False)]
        factors += [
            f.kernel._diagonal(f.parts[f.codes[used.astype(np.intp)]], run) for f in batch.shared
        ]
        canvas.put(single, reduce(_values.multiply, factors))
    # A kernel computes whole matrices, so small groups trade a few spare pairs for fewer calls.
    several = np.flatnonzero(batch.lengths > 1)
    labels = np.cumsum(batch.lengths[several]) // _GROUP
    with run.bar(len(several), "item") as bar:
        for group in np.split(several, np.flatnonzero(np.diff(labels)) + 1):
            canvas.put(group, select(matrix(batch[group], None, run.quiet()), np.diagonal))
            bar.update(len(group))
    return canvas.values


def errors(batch: Packed, run: Run) -> NDArray[np.float64]:
    """Return the error of each item's worst decomposition, which bounds that of their sum."""
    bounds, rows = _rows(batch)
    used = rows[:, 0].astype(np.intp)
    each = run.unit * np.abs(np.log(np.abs(rows[:, 1])))
    for factor in batch.shared:
        parts, places = np.unique(factor.codes[used], return_inverse=True)
        each += factor.kernel._error(factor.parts[parts], run)[places]
    return np.asarray(np.maximum.reduceat(np.append(each, 0), bounds[:-1]) + 10 * run.unit)


def _rows(batch: Packed) -> tuple[Indices, np.ndarray]:
    """Return the rows of all items in turn, after the bounds of each item among them."""
    bounds = np.concatenate([[0], np.cumsum(batch.lengths)])
    places = np.arange(bounds[-1]) + np.repeat(batch.starts - bounds[:-1], batch.lengths)
    return bounds, batch.data[places]
