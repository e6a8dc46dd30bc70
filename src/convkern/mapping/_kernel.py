"""The mapping kernel (Shin §1 and §2)."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._batch import Indices, Packed, objects
from .._items import Items
from .._run import Run
from .._values import Values
from ..kernel import Kernel
from ..kernels.constructions._objects import check_function, distinct, working_on
from ..kernels.constructions._tiles import Canvas, select, tiled
from . import _terms
from ._systems import ROUNDING, Between, Levels, Pair, Summation, System, check_system


class MappingKernel(Kernel):
    """K(x, y) = Σ κ(γₓ(x'), γᵧ(y')), over the pairs of parts (x', y') in M(x, y).

    It is positive definite if κ is and the system M is transitive (Theorems 3 and 6); see
    `is_transitive`, and `Covering` for a system that is not. Items may be of any kind. The terms
    are listed one by one in Python, in bounded memory.

    Parameters
    ----------
    mappings : callable or Levels
        ``mappings(x, y)`` yields M(x, y), a finite number of pairs. `Levels` is an infinite one.
    kernel : Kernel or callable
        κ. A function is called on the two evaluated parts of each pair. A `Kernel` computes blocks
        of parts at once, and so brings its own speed and range.
    evaluate : callable, optional
        ``evaluate(x, part)`` is γₓ(part). By default it is the part itself.

    Examples
    --------
    The number of positions at which two strings agree:

    >>> from operator import eq, getitem
    >>> from convkern.mapping import MappingKernel
    >>> def same_place(x, y):
    ...     return [(i, i) for i in range(min(len(x), len(y)))]
    >>> MappingKernel(same_place, eq, getitem).gram(["ACGT", "AGG"])
    array([[4., 2.],
           [2., 3.]])
    """

    def __init__(
        self,
        mappings: System,
        kernel: Kernel | Callable[[Any, Any], float],
        evaluate: Callable[[Any, Any], Any] | None = None,
    ) -> None:
        self.mappings = mappings
        self.kernel = kernel
        self.evaluate = evaluate
        self._check()

    def _check(self) -> None:
        check_system(self.mappings)
        if isinstance(self.mappings, Levels) and self.mappings.tail is None:
            raise ValueError("a sum over Levels needs their tail, to know where it may stop")
        check_function("kernel", self.kernel)
        if self.evaluate is not None:
            check_function("evaluate", self.evaluate)

    def _prepare(self, items: Items, run: Run) -> Packed:
        own, codes = distinct(items)
        names = [own.name(i) for i in range(len(own))]
        return Packed(objects(own.values), codes, np.ones_like(codes), names)

    def _matrix(self, rows: Packed, columns: Packed | None, run: Run) -> Values:
        items = _items(rows)
        if columns is None:
            self._check_symmetry(items, np.unique(rows.starts), run)

        def tile(x: Packed, y: Packed | None) -> Values:
            other = x if y is None else y
            canvas = Canvas(len(x), len(other))
            i, j = np.triu_indices(len(x)) if y is None else np.nonzero(canvas.values.data == 0)
            canvas.put((i, j), self._sums(items, x.starts[i], other.starts[j], run)[0])
            return canvas.values

        return tiled(rows, columns, run, tile, 16)

    def _diagonal(self, batch: Packed, run: Run) -> Values:
        own, codes = np.unique(batch.starts, return_inverse=True)
        return select(self._sums(_items(batch), own, own, run)[0], lambda array: array[codes])

    def _error(self, batch: Packed, run: Run) -> NDArray[np.float64]:
        return np.full(len(batch), max(ROUNDING, 10 * run.unit) + self._tolerance())

    def _tolerance(self) -> float:
        return float(self.mappings.tolerance) if isinstance(self.mappings, Levels) else 0.0

    def _evaluated(self, x: Any, part: Any) -> Any:
        return part if self.evaluate is None else self.evaluate(x, part)

    def _listed(
        self, between: Between, pairs: Iterable[tuple[int, Pair]]
    ) -> Iterator[tuple[int, Any]]:
        """Turn numbered pairs of parts into the terms that `_terms.sums` takes."""
        (x, y), kernel = between.ends, self.kernel
        batched = isinstance(kernel, Kernel)
        with working_on(between.name):
            for number, (a, b) in pairs:
                both = self._evaluated(x, a), self._evaluated(y, b)
                yield number, both if batched else kernel(*both)

    def _sums(
        self, items: Items, x: Indices, y: Indices, run: Run
    ) -> tuple[Values, NDArray[np.float64]]:
        """Return K of items x[p] and y[p], and the logarithms of the absolute sums."""
        run = replace(run.quiet(), dtype=np.dtype(np.float64))
        sums = [Summation(Between(self.mappings, items, i, j)) for i, j in zip(x, y, strict=True)]
        totals = Canvas(len(sums))

        def pairs(p: int) -> Iterator[tuple[int, Pair]]:
            for pair in sums[p].between.level(sums[p].levels):
                yield p, pair

        while active := [p for p, summation in enumerate(sums) if not summation.finished]:
            terms = (term for p in active for term in self._listed(sums[p].between, pairs(p)))
            level, sizes = _terms.sums(
                self.kernel, terms, len(sums), lambda p: sums[p].between.name(), run
            )
            totals.add(slice(None), level)
            for p in active:
                sums[p].add(sizes[p])
        return totals.values, np.array([summation.size for summation in sums])

    def _check_symmetry(self, items: Items, present: Indices, run: Run) -> None:
        """One triangle is about to stand for both, so try a few pairs both ways."""
        at = np.arange(1, len(present), len(present) // 3 + 1)
        x, y = present[at - 1], present[at]
        values, sizes = self._sums(items, np.append(x, y), np.append(y, x), run)
        there, back = relative(values, np.tile(sizes.reshape(2, -1).max(0), 2)).reshape(2, -1)
        for p in np.flatnonzero(np.abs(there - back) > 1e-6 + 2 * self._tolerance()):
            raise ValueError(
                f"K of {items.name(x[p])} and {items.name(y[p])} depends on their order, but a "
                "kernel must be symmetric; is_transitive shows if the mappings are the cause"
            )


def relative(values: Values, sizes: Any) -> np.ndarray:
    """Return `values` divided by exp(sizes), which may overwrite them."""
    logs = values.logs()
    logs.data -= np.nan_to_num(sizes, neginf=0)
    return logs.plain()


def _items(batch: Packed) -> Items:
    return Items(list(batch.data), batch.shared.__getitem__)
