"""Kernels that are made from a user's own function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ... import _values
from ..._batch import Batch, Bundle, Packed, objects
from ..._items import Items
from ..._run import Run
from ..._values import Values
from ...algebra import _Unary, check_kernel
from ...kernel import Kernel, Shifts
from . import _objects
from ._tiles import tiled


class _FromFunction(Kernel):
    def __init__(self, function: Callable[..., float], *, log: bool = False) -> None:
        self.function = function
        self.log = log
        self._check()

    def _check(self) -> None:
        _objects.check_function("function", self.function)
        _objects.check_flag("log", self.log)

    def _of_each(self, items: Items) -> np.ndarray:
        """Return the values of a function of one item."""
        return _objects.reals(
            _objects.applied(self.function, items),
            lambda i: f"the function of {items.name(i)}",
            log=self.log,
        )


class FunctionKernel(_FromFunction):
    """K(x, y) = function(x, y), for items of any kind.

    The function is called in Python, once for each pair of distinct items. It has to be
    symmetric, which is checked on a few pairs, and may be negative. Whether it is positive
    definite is for `convkern.definite` to test.

    Parameters
    ----------
    function : callable
        Takes two items and returns a number.
    log : bool
        The function returns log K, or ``-inf`` for 0.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.FunctionKernel(min).gram([1, 2, 3])
    array([[1., 1., 1.],
           [1., 2., 2.],
           [1., 2., 3.]])
    """

    def _prepare(self, items: Items, run: Run) -> Packed:
        own, codes = _objects.distinct(items)
        names = [own.name(i) for i in range(len(own))]
        batch = Packed(objects(own.values), codes, np.ones_like(codes), names)
        self._check_symmetry(batch)
        return batch

    def _check_symmetry(self, batch: Packed) -> None:
        x = np.arange(1, len(batch.data), max(1, len(batch.data) // 4))
        there, back = self._call(batch, x - 1, x), self._call(batch, x, x - 1)
        uneven = np.flatnonzero(~np.isclose(there, back, rtol=1e-5, atol=1e-5 * self.log))
        for i, a, b in zip(x[uneven], there[uneven], back[uneven], strict=True):
            # A value that cancels to about 0 is rounded on the scale of the items' own values.
            own = np.abs(self._call(batch, np.array([i - 1, i]), np.array([i - 1, i])))
            if self.log or abs(a - b) > 1e-5 * np.sqrt(own).prod():
                raise ValueError(
                    f"the function gives {a:.6g} for {batch.shared[i - 1]} and {batch.shared[i]}, "
                    f"but {b:.6g} in the other order; a kernel must be symmetric"
                )

    def _call(self, batch: Packed, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the function of the distinct items x[i] and y[i]."""

        def name(i: int) -> str:
            return f"{batch.shared[x[i]]} and {batch.shared[y[i]]}"

        pairs = Items(list(zip(batch.data[x], batch.data[y], strict=True)), name)
        values = _objects.applied(lambda pair: self.function(*pair), pairs)
        return _objects.reals(values, lambda i: f"the function of {name(i)}", log=self.log)

    def _matrix(self, rows: Packed, columns: Packed | None, run: Run) -> Values:
        def tile(x: Packed, y: Packed | None) -> Values:
            other = x if y is None else y
            data = np.zeros((len(x), len(other)))
            i, j = np.triu_indices(len(x)) if y is None else np.nonzero(data == 0)
            data[i, j] = self._call(x, x.starts[i], other.starts[j])
            return Values(data, bool(self.log))

        return tiled(rows, columns, run, tile, 64)

    def _diagonal(self, batch: Packed, run: Run) -> Values:
        own, codes = np.unique(batch.starts, return_inverse=True)
        return Values(self._call(batch, own, own)[codes], bool(self.log))


class Transformed(_Unary):
    """K(x, y) = kernel(function(x), function(y)), which is positive definite if `kernel` is.

    Parameters
    ----------
    kernel : Kernel
    function : callable
        Takes an item and returns one that `kernel` accepts.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.Transformed(ck.RadialBasis(1.0), len).pair("ACGT", "AC", log=True)
    -2.0
    """

    def __init__(self, kernel: Kernel, function: Callable[[Any], Any]) -> None:
        self.kernel = kernel
        self.function = function
        self._check()

    def _check(self) -> None:
        check_kernel("kernel", self.kernel)
        _objects.check_function("function", self.function)

    def _prepare(self, items: Items, run: Run) -> Batch:
        images = _objects.applied(self.function, items)
        named = Items(images, lambda i: f"the function of {items.name(i)}")
        return self.kernel._prepare(named, run)

    def _apply(self, values: Values) -> Values:
        return values

    def _stored(
        self, rows: Batch, columns: Batch | None, run: Run, shifts: Shifts | None
    ) -> Values:
        return self.kernel._stored(rows, columns, run, shifts)

    def _review(self, values: Values) -> None:
        self.kernel._review(values)


class Independent(_FromFunction):
    """K(x, y) = g(x)·g(y) for any real function g (Haussler §3.3).

    Parameters
    ----------
    function : callable
        The function g of one item.
    log : bool
        The function returns log g.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.Independent(len).pair("ACGT", "AC")
    8.0
    """

    def _prepare(self, items: Items, run: Run) -> np.ndarray:
        return self._of_each(items)

    def _product(self, x: np.ndarray, y: np.ndarray) -> Values:
        x, y = np.broadcast_arrays(x, y)
        return _values.multiply(Values(x.copy(), bool(self.log)), Values(y.copy(), bool(self.log)))

    def _matrix(self, rows: np.ndarray, columns: np.ndarray | None, run: Run) -> Values:
        return tiled(
            rows, columns, run, lambda x, y: self._product(x[:, None], x if y is None else y), 256
        )

    def _diagonal(self, batch: np.ndarray, run: Run) -> Values:
        return self._product(batch, batch)


class Diagonal(_FromFunction):
    """K(x, y) = g(x) if x equals y and 0 otherwise, for g ≥ 0 (Haussler §3.3).

    Items are compared as `Identity` compares them.

    Parameters
    ----------
    function : callable
        The function g of one item.
    log : bool
        The function returns log g.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.Diagonal(len).gram(["ACGT", "AC"])
    array([[4., 0.],
           [0., 2.]])
    """

    def _prepare(self, items: Items, run: Run) -> Bundle:
        first, codes = _objects.number(_objects.value_keys(items))
        weights = self._of_each(items.take(first))
        if not self.log and weights.min(initial=0) < 0:
            raise ValueError(
                f"the function of {items.name(int(first[weights.argmin()]))} is {weights.min():g}, "
                "but a diagonal kernel is only positive definite with values of at least 0"
            )
        return Bundle(codes, weights[codes])

    def _matrix(self, rows: Bundle, columns: Bundle | None, run: Run) -> Values:
        codes, weights = rows.parts
        equal = codes[:, None] == (rows if columns is None else columns).parts[0]
        return Values(np.where(equal, weights[:, None], -np.inf if self.log else 0), bool(self.log))

    def _diagonal(self, batch: Bundle, run: Run) -> Values:
        return Values(batch.parts[1].copy(), bool(self.log))


class Identity(Kernel):
    """K(x, y) = 1 if x equals y and 0 otherwise (Haussler §3.3).

    Items are compared by value: a list equals the tuple or array with the same members, and bytes
    or a Biopython sequence equal the same text. Case matters.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.Identity().gram(["cod", "eel"], ["eel"])
    array([[0.],
           [1.]])
    """

    def _prepare(self, items: Items, run: Run) -> np.ndarray:
        return _objects.number(_objects.value_keys(items))[1]

    def _matrix(self, rows: np.ndarray, columns: np.ndarray | None, run: Run) -> Values:
        equal = rows[:, None] == (rows if columns is None else columns)
        return Values(equal.astype(np.float64), False)

    def _diagonal(self, batch: np.ndarray, run: Run) -> Values:
        return Values(np.ones(len(batch)), False)
