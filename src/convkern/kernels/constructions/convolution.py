"""R-convolution, W-convolution and their simplest cases (Haussler §2.1, §2.2 and §7)."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._batch import Packed, pack
from ..._items import Items, collect
from ..._run import Run
from ..._values import Values
from ...algebra import check_kernel
from ...kernel import Kernel
from . import _convolve, _decompositions, _fields, _objects
from ._convolve import Factor
from ._fields import Kernels
from ._tiles import once_each


class _OverDecompositions(Kernel):
    @abstractmethod
    def _decompose(self, items: Items) -> tuple[Packed, list[tuple[Kernel, Items]]]:
        """Return the items' (number, weight) rows, and each kernel with its part of each number."""

    def _prepare(self, items: Items, run: Run) -> Packed:
        items, places = _objects.distinct(items)
        batch, fields = self._decompose(items)
        factors = []
        for kernel, field in fields:
            parts, codes = _objects.distinct(field)
            factors.append(Factor(kernel, kernel._prepare(parts, run), codes))
        return replace(batch[places], shared=factors)

    def _matrix(self, rows: Packed, columns: Packed | None, run: Run) -> Values:
        return once_each(rows, columns, lambda x, y: _convolve.matrix(x, y, run))

    def _diagonal(self, batch: Packed, run: Run) -> Values:
        return _convolve.diagonal(batch, run)

    def _error(self, batch: Packed, run: Run) -> NDArray[np.float64]:
        return _convolve.errors(batch, run)


class Convolution(_OverDecompositions):
    """K(x, y) = Σ W(u,x)·W(v,y)·Π K_d(u_d, v_d) over decompositions u of x and v of y (eq. 2, §7).

    It is positive definite if the kernels are, whatever the weights. Each kernel is evaluated by
    one Gram call over its distinct parts, or in tiles if there are more than about 4,000. The
    time grows with the square of the number of distinct decompositions.

    Parameters
    ----------
    parts : callable
        ``parts(x)`` yields the decompositions of an item, at most a million. Each is a tuple with
        one part for each kernel. Its weight is 1 unless it is wrapped in `Weighted`, and a repeat
        counts again. `parts` may also return a dict from decompositions to weights.
    kernels : kernel, or list or dict of kernels
        As for `TensorProduct`. With a single kernel, a decomposition is just its one part.

    Examples
    --------
    Count the ways to cut two strings so that the heads are equal and the tails equally long:

    >>> import convkern as ck
    >>> def cuts(x):
    ...     return ((x[:i], len(x[i:])) for i in range(len(x) + 1))
    >>> ck.Convolution(cuts, [ck.Identity(), ck.Identity()]).pair("ABC", "ABD")
    3.0
    """

    def __init__(self, parts: Callable[[Any], Iterable[Any]], kernels: Kernels | Kernel) -> None:
        self.parts = parts
        self.kernels = kernels
        self._check()

    def _check(self) -> None:
        _objects.check_function("parts", self.parts)
        if not isinstance(self.kernels, Kernel):
            _fields.check_kernels(self.kernels)

    def _decompose(self, items: Items) -> tuple[Packed, list[tuple[Kernel, Items]]]:
        batch, found = _decompositions.read(self.parts, items)
        if isinstance(self.kernels, Kernel):
            return batch, [(self.kernels, found)]
        fields = _fields.split(found, self.kernels, _decompositions.COUNT_HINT)
        return batch, list(zip(_fields.members(self.kernels), fields, strict=True))


class SetKernel(_OverDecompositions):
    """K(A, B) = Σ kernel(a, b) over the members a of A and b of B (Haussler Lemma 1).

    An item is a set, a list, in which a repeat counts again, or a dict from members to weights.

    Parameters
    ----------
    kernel : Kernel
        The kernel on members.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.SetKernel(ck.Identity()).pair({"kinase", "SH2", "SH3"}, {"SH2", "SH3", "PH"})
    2.0
    """

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self._check()

    def _check(self) -> None:
        check_kernel("kernel", self.kernel)

    def _decompose(self, items: Items) -> tuple[Packed, list[tuple[Kernel, Items]]]:
        batch, found = _decompositions.read(lambda item: item, items)
        return batch, [(self.kernel, found)]


class ZeroExtension(_OverDecompositions):
    """K(x, y) = kernel(x, y) if both items are in a domain, and 0 otherwise (Haussler §2.1).

    The inner kernel never sees the other items, so they can be of any kind.

    Parameters
    ----------
    kernel : Kernel
    domain : callable or collection
        A function that says whether an item is in the domain, or the items that are, which are
        compared as `Identity` compares them.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.ZeroExtension(ck.RadialBasis(), lambda x: x is not None).gram([1.5, None])
    array([[1., 0.],
           [0., 0.]])
    """

    def __init__(self, kernel: Kernel, domain: Callable[[Any], bool] | Collection[Any]) -> None:
        self.kernel = kernel
        self.domain = domain
        self._check()

    def _check(self) -> None:
        check_kernel("kernel", self.kernel)
        listed = isinstance(self.domain, Collection)
        if isinstance(self.domain, str | bytes | dict) or not (listed or callable(self.domain)):
            raise TypeError(
                f"domain must be a function, or a list or set of items, not {self.domain!r:.60}"
            )

    def _decompose(self, items: Items) -> tuple[Packed, list[tuple[Kernel, Items]]]:
        if callable(domain := self.domain):
            inside = _objects.applied(lambda item: bool(domain(item)), items)
        else:
            known = set(_objects.value_keys(collect(domain, "domain")))
            inside = [key in known for key in _objects.value_keys(items)]
        count = sum(inside)
        batch = pack(np.column_stack([np.arange(count), np.ones(count)]), inside)
        return batch, [(self.kernel, items.take(np.flatnonzero(inside)))]
