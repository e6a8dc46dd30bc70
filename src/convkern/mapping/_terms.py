"""Sums of κ over listed pairs of parts, in chunks of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._batch import Batch, Indices
from .._items import Items
from .._run import Run
from .._values import Values
from ..kernel import Kernel
from ..kernels.constructions._objects import distinct, reals
from ..kernels.constructions._sums import weighted_sums
from ..kernels.constructions._tiles import Canvas, select

_CHUNK = 2**14
# A block of κ is computed whole if it has at most this many entries, or this many for each term.
_SMALL_BLOCK, _ENTRIES_PER_TERM = 1024, 8


def sums(
    kernel: Any, terms: Iterable[tuple[int, Any]], count: int, name: Callable[[int], str], run: Run
) -> tuple[Values, NDArray[np.float64]]:
    """Return `count` sums, and the logarithms of the sums of absolute values.

    A term is the number of its sum, with the two arguments of a `Kernel` or the value of a
    function. `name` says which items a sum belongs to.
    """
    from scipy.sparse import csr_array

    totals, sizes = Canvas(count), Canvas(count)
    for owners, arguments in _chunks(terms):
        values = _values(kernel, arguments, owners, name, run)
        present, rows = np.unique(owners, return_inverse=True)
        ones = csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))))
        absolute = Values(values.data.copy() if values.is_log else abs(values.data), values.is_log)
        for canvas, part in ((totals, values), (sizes, absolute)):
            column = select(part, lambda array: array[:, None])
            canvas.add(present, select(weighted_sums(ones, column), np.ravel))
    return totals.values, sizes.values.logs().data


def _chunks(terms: Iterable[tuple[int, Any]]) -> Iterator[tuple[Indices, list[Any]]]:
    stream = iter(terms)
    while chunk := list(islice(stream, _CHUNK)):
        yield np.array([owner for owner, _ in chunk], dtype=np.intp), [term for _, term in chunk]


def _values(
    kernel: Any, terms: list[Any], owners: Indices, name: Callable[[int], str], run: Run
) -> Values:
    def owner(term: int) -> str:
        return name(int(owners[term]))

    if not isinstance(kernel, Kernel):
        return Values(reals(terms, lambda t: f"the kernel of parts of {owner(t)}"), False)
    parts = [part for pair in terms for part in pair]
    own, codes = distinct(
        Items(parts, lambda p: f"the part {parts[p]!r:.40} (from {owner(p // 2)})")
    )
    batch, canvas = kernel._prepare(own, run), Canvas(len(terms))
    _fill(canvas, kernel, batch, codes.reshape(-1, 2), np.argsort(codes[::2]), run)
    return canvas.values


def _fill(
    canvas: Canvas, kernel: Kernel, batch: Batch, codes: Indices, terms: Indices, run: Run
) -> None:
    """Kernels compute whole blocks, so halve the terms until they use a fair share of theirs."""
    (rows, i), (columns, j) = (np.unique(side, return_inverse=True) for side in codes[terms].T)
    if len(rows) * len(columns) <= max(_SMALL_BLOCK, _ENTRIES_PER_TERM * len(terms)):
        block = kernel._matrix(batch[rows], batch[columns], run)
        canvas.put(terms, select(block, lambda array: array[i, j]))
    else:
        for half in np.array_split(terms, 2):
            _fill(canvas, kernel, batch, codes, half, run)
