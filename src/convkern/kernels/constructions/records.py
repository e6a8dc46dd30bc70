"""Kernels over the fields of a record, from the direct sum to the tensor product (§2.1, §2.4)."""

import math
from abc import abstractmethod
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ... import _checks, _values
from ..._batch import Batch, Bundle, parts_of
from ..._items import Items
from ..._run import Run
from ..._values import Values
from ...kernel import Kernel
from . import _fields
from ._fields import Kernels
from ._objects import check_flag
from ._tiles import select, tiled


class _Products(Kernel):
    """The sum, over all choices of `_order` components, of the product of their kernels."""

    kernels: Kernels | Kernel

    @abstractmethod
    def _order(self, count: int) -> int:
        """Return the number of factors in a term, given the number of components."""

    def _check(self) -> None:
        _fields.check_kernels(self.kernels)

    def _components(self, items: Items) -> list[Items]:
        return _fields.split(items, self.kernels)

    def _members(self, count: int) -> list[Kernel]:
        if isinstance(self.kernels, Kernel):
            return [self.kernels] * count
        return _fields.members(self.kernels)

    def _each(self, batch: Bundle) -> Iterable[tuple[Kernel, Batch]]:
        return zip(self._members(len(batch.parts)), batch.parts, strict=True)

    def _prepare(self, items: Items, run: Run) -> Bundle:
        components = self._components(items)
        pairs = zip(self._members(len(components)), components, strict=True)
        return Bundle(*(kernel._prepare(component, run) for kernel, component in pairs))

    def _matrix(self, rows: Bundle, columns: Bundle | None, run: Run) -> Values:
        count = len(rows.parts)
        order = self._order(count)

        def tile(rows: Bundle, columns: Bundle | None) -> Values:
            pairs = zip(self._each(rows), parts_of(columns, count), strict=True)
            return _elementary((k._matrix(x, y, run.quiet()) for (k, x), y in pairs), count, order)

        held = min(order, count - order) + 4
        return tiled(rows, columns, run, tile, max(16, math.isqrt(2**22 // held)))

    def _diagonal(self, batch: Bundle, run: Run) -> Values:
        count = len(batch.parts)
        own = (kernel._diagonal(part, run) for kernel, part in self._each(batch))
        return _elementary(own, count, self._order(count))

    def _error(self, batch: Bundle, run: Run) -> NDArray[np.float64]:
        return np.asarray(sum(kernel._error(part, run) for kernel, part in self._each(batch)))


def _elementary(terms: Iterable[Values], count: int, order: int) -> Values:
    """Return e(count, order), where e(i, j) = e(i-1, j) + Kᵢ·e(i-1, j-1) and e(i, 0) = 1.

    Unlike Newton's identities this never subtracts, so small values keep their digits.
    """
    sums: dict[int, Values] = {}
    for i, term in enumerate(terms, 1):
        if 1 < order < count and term.is_log and np.abs(term.data).max(initial=0) < 100:
            term = Values(term.plain(), False)  # Far quicker, and logs return if the range ends.
        # A sum of fewer factors could no longer reach the order.
        fewest = max(1, order - (count - i))
        for j in range(min(i, order), fewest - 1, -1):
            new = term if j == fewest else select(term, np.copy)
            if j > 1:
                shorter = sums.pop(j - 1) if j == fewest else select(sums[j - 1], np.copy)
                new = _values.multiply(new, shorter)
            sums[j] = _values.add(sums[j], new) if j in sums else new
    return sums[order]


class TensorProduct(_Products):
    """K(x, y) = Π K_d(x_d, y_d) over the fields d of two records (Haussler §2.1).

    Parameters
    ----------
    kernels : list or dict of kernels
        A list has one kernel for each field of a tuple, list or row. The keys of a dict choose
        fields by position or by name, from dicts and objects too, and other fields are ignored.
        A tuple of keys gives its kernel those fields together.

    Examples
    --------
    >>> import convkern as ck
    >>> k = ck.TensorProduct({"host": ck.Identity(), ("pH", "salt"): ck.RadialBasis(1.0)})
    >>> k.pair({"host": "cod", "pH": 7, "salt": 3}, {"host": "cod", "pH": 8, "salt": 3}, log=True)
    -0.5
    """

    def __init__(self, kernels: Kernels) -> None:
        self.kernels = kernels
        self._check()

    def _order(self, count: int) -> int:
        return count


class DirectSum(_Products):
    """K(x, y) = Σ K_d(x_d, y_d) over the fields d of two records (Haussler §2.1).

    Parameters
    ----------
    kernels : list or dict of kernels
        As for `TensorProduct`.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.DirectSum([ck.Identity(), 2.0 * ck.Identity()]).pair(("a", "b"), ("c", "b"))
    2.0
    """

    def __init__(self, kernels: Kernels) -> None:
        self.kernels = kernels
        self._check()

    def _order(self, count: int) -> int:
        return 1


class ANOVA(_Products):
    """K(x, y) = Σ Π K_i(x_i, y_i), over all sets of `order` fields i (Haussler §2.4).

    Order 1 is `DirectSum`, and the order of all fields is `TensorProduct`. The time is
    proportional to the order times the number of fields.

    Parameters
    ----------
    order : int
    kernels : kernel, or list or dict of kernels
        As for `TensorProduct`. A single kernel serves every field.
    diagonal : bool
        Take the diagonal projection: every kernel is given the whole item. The family then runs
        from the sum of the kernels to their product.

    Examples
    --------
    Three fields agree, which makes three pairs of fields:

    >>> import convkern as ck
    >>> ck.ANOVA(2, ck.Identity()).pair([1, 2, 3, 4], [1, 2, 3, 0])
    3.0
    """

    def __init__(self, order: int, kernels: Kernels | Kernel, *, diagonal: bool = False) -> None:
        self.order = order
        self.kernels = kernels
        self.diagonal = diagonal
        self._check()

    def _check(self) -> None:
        _checks.integer("order", self.order, at_least=1)
        check_flag("diagonal", self.diagonal)
        if self.diagonal or not isinstance(self.kernels, Kernel):
            super()._check()
            self._check_order(len(_fields.members(self.kernels)))

    def _check_order(self, count: int) -> None:
        if self.order > count:
            raise ValueError(
                f"order must be at most the number of components, {count}, not {self.order}"
            )

    def _order(self, count: int) -> int:
        return min(int(self.order), count)  # Only an empty batch has fewer components.

    def _components(self, items: Items) -> list[Items]:
        if not isinstance(self.kernels, Kernel):
            return [items] * len(self.kernels) if self.diagonal else super()._components(items)
        if not len(items):
            return [items]
        self._check_order(count := _fields.count(items, 0))
        return _fields.split(items, self._members(count), f" (as in {items.name(0)})")
