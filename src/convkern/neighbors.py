"""Exact nearest neighbours, from blocks of a matrix that is never held."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from . import _checks
from ._batch import Batch, Indices, first_equal
from ._blocks import MAX_SIDE, collect_both, each_warning_once, even_step, placed, sizes
from ._items import Items
from ._run import Run, check_fits
from .algebra import check_kernel
from .kernel import Kernel

_NOBODY = np.iinfo(np.intp).max
_GROUPS = 128


class Neighbors(NamedTuple):
    """For each query, the `indices` of its neighbours and their `log_values`, best first."""

    indices: Indices
    log_values: np.ndarray


def nearest(
    kernel: Kernel,
    X: Iterable[Any],
    Y: Iterable[Any] | None = None,
    *,
    k: int,
    dtype: Any = "float64",
    threads: int | None = None,
    progress: bool = False,
) -> Neighbors:
    """Return, for each item of `X`, the `k` items of `Y` with the largest K(x, y).

    The result is that of sorting each row of ``kernel.gram(X, Y, log=True)``, with equal values
    in the order of their indices. Memory is proportional to ``len(X) * k``, plus one block.

    Parameters
    ----------
    kernel : Kernel
        Mostly ``k.normalized()``, since a raw kernel favours items for their length. The width
        changes no rank.
    X, Y : iterables of items
        With `Y` omitted, the neighbours of an item are the other items of `X`.
    k : int
    dtype, threads, progress
        As for `Kernel.gram`.

    Returns
    -------
    indices, log_values : arrays of shape (len(X), k)

    Examples
    --------
    >>> import convkern as ck
    >>> words = ["kitten", "sitting", "mitten", "fitting"]
    >>> ck.nearest(ck.SoftEdit(gamma=3.0).normalized(), words, k=1).indices.ravel().tolist()
    [2, 3, 0, 1]
    """
    check_kernel("kernel", kernel)
    run, k = Run.of(dtype, threads, progress), _checks.integer("k", k, at_least=1)
    queries, database = collect_both(X, Y)
    candidates, skip_self = len(queries if database is None else database), Y is None
    if len(queries) and k > candidates - skip_self:
        raise ValueError(f"k is {k}, but an item has only {candidates - skip_self} neighbours")
    check_fits(len(queries), 2 * k, np.float64)
    rows, columns = kernel._operands(queries, database, run, whole=False)
    if not len(rows):
        return Neighbors(np.empty((0, k), np.intp), np.empty((0, k), run.dtype))

    # Equal items are computed once, which also makes them tie to the last bit.
    row_first = first_equal(rows)
    column_first = row_first if columns is None else first_equal(columns)
    best = _Best(len(rows), k + skip_self, run.dtype)
    distinct = _by_size(row_first, queries)
    others = None if database is None else _by_size(column_first, database)
    _search(kernel, (rows, columns), (distinct, others), best, run)
    best.add_copies(distinct, column_first)
    indices, logs = best.indices[row_first], best.logs[row_first]
    if not skip_self:
        return Neighbors(indices, logs)
    keep = indices != np.arange(len(rows))[:, None]
    keep[keep.all(axis=1), -1] = False
    return Neighbors(indices[keep].reshape(-1, k), logs[keep].reshape(-1, k))


def _by_size(first: Indices, items: Items) -> Indices:
    """Return the distinct items by length, so that those of a block fill the lanes evenly."""
    distinct = np.flatnonzero(first == np.arange(len(first)))
    return distinct[np.argsort(sizes(items)[distinct], kind="stable")]


def _groups(indices: Indices, at_most: int) -> list[Indices]:
    step = even_step(len(indices), at_most)
    return [np.sort(indices[start : start + step]) for start in range(0, len(indices), step)]


def _pairs(rows: Indices, columns: Indices | None) -> Iterator[tuple[Indices, Indices | None]]:
    """Yield the blocks. A symmetric one, whose columns are None, comes before its neighbours."""
    if columns is None:
        groups = _groups(rows, MAX_SIDE)
        for apart in range(len(groups)):
            for i in range(len(groups) - apart):
                yield groups[i], groups[i + apart] if apart else None
    else:
        groups = _groups(rows, MAX_SIDE**2 // min(MAX_SIDE, len(columns)))
        for right in _groups(columns, MAX_SIDE**2 // len(groups[0])):
            yield from ((left, right) for left in groups)


def _search(
    kernel: Kernel,
    batches: tuple[Batch, Batch | None],
    distinct: tuple[Indices, Indices | None],
    best: "_Best",
    run: Run,
) -> None:
    rows, columns = batches[0], batches[0] if batches[1] is None else batches[1]
    symmetric = distinct[1] is None
    total = len(distinct[0]) * len(distinct[0] if distinct[1] is None else distinct[1])
    with run.bar(total, "pair") as bar, each_warning_once():
        for left, right in _pairs(*distinct):
            part = None if right is None else columns[right]
            with placed(left, left if right is None else right):
                logs = kernel._stored(rows[left], part, run.quiet(), None).positive_logs("nearest")
            best.offer(left, left if right is None else right, logs)
            if symmetric and right is not None:
                best.offer(right, left, logs.T)
                bar.update(logs.size)
            bar.update(logs.size)
            del logs  # Otherwise two blocks would be held while the next is computed.


class _Best:
    """Each row's best columns so far, by falling value and then by rising index."""

    def __init__(self, count: int, k: int, dtype: np.dtype) -> None:
        self.k = k
        self.indices = np.full((count, k), _NOBODY)
        self.logs = np.full((count, k), -np.inf, dtype)

    def offer(self, rows: Indices, columns: Indices, logs: np.ndarray) -> None:
        """Take in a block whose `columns` rise. Most of its entries cost one comparison."""
        step = max(1, 2**18 // len(columns))
        for start in range(0, len(rows), step):
            part, owners = logs[start : start + step], rows[start : start + step]
            wanted = part >= self.logs[owners, -1:]
            if np.count_nonzero(wanted) > 3 * self.k * len(part):
                wanted = self._top(part)
            i, j = np.divmod(np.flatnonzero(wanted), len(columns))
            self._merge(owners, i, columns[j], part[i, j])

    def _top(self, logs: np.ndarray) -> np.ndarray:
        """Mark the k best of each row, and few others."""
        # The k-th largest of the maxima of 8k groups is a floor under the k-th largest value,
        # mostly a close one, and is found several times as fast.
        groups = min(max(8 * self.k, _GROUPS), logs.shape[1])
        whole = logs[:, : logs.shape[1] // groups * groups]
        maxima = whole.reshape(len(logs), -1, groups).max(axis=1)
        least = np.partition(maxima, -self.k, axis=1)[:, -self.k, None]
        wanted = logs >= least
        if np.count_nonzero(wanted) > 2 * self.k * len(logs):
            tied = logs == least
            wanted &= ~tied | (np.cumsum(tied, axis=1, dtype=np.int32) <= self.k)
        return wanted

    def _merge(self, rows: Indices, owners: Indices, indices: Indices, logs: np.ndarray) -> None:
        """Add candidates. `owners`, which rises, says to which of `rows` each belongs."""
        counts = np.bincount(owners, minlength=len(rows))
        rows, counts = rows[counts > 0], counts[counts > 0]
        new = np.arange(counts.max(initial=0)) < counts[:, None]
        more_indices = np.full(new.shape, _NOBODY)
        more_logs = np.full(new.shape, -np.inf, logs.dtype)
        more_indices[new], more_logs[new] = indices, logs
        indices = np.hstack([self.indices[rows], more_indices])
        logs = np.hstack([self.logs[rows], more_logs])
        order = np.lexsort((indices, -logs))[:, : self.k]
        self.indices[rows] = np.take_along_axis(indices, order, axis=1)
        self.logs[rows] = np.take_along_axis(logs, order, axis=1)

    def add_copies(self, rows: Indices, first: Indices) -> None:
        """Let the later copies of each column in, where `first` names each column's first copy.

        No copy is missed: whatever precedes a column also precedes its copies.
        """
        copies = np.flatnonzero(first != np.arange(len(first)))
        if not len(copies):
            return
        copies = copies[np.argsort(first[copies], kind="stable")]
        counts = np.bincount(first[copies], minlength=len(first) + 1)
        starts = np.cumsum(counts) - counts
        step = max(1, 2**18 // (self.k * min(self.k, counts.max())))
        for start in range(0, len(rows), step):
            owners = rows[start : start + step]
            found = np.minimum(self.indices[owners], len(first))
            room = np.minimum(counts[found], np.arange(self.k)[::-1]).ravel()
            places = np.repeat(np.arange(len(room)), room)
            nth = np.arange(len(places)) - (np.cumsum(room) - room)[places]
            indices = copies[starts[found.ravel()[places]] + nth]
            self._merge(owners, places // self.k, indices, self.logs[owners].ravel()[places])
