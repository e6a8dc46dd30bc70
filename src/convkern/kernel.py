"""The interface that every kernel has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from numbers import Real
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _checks
from ._batch import Batch
from ._items import Items, collect, join
from ._params import Parameterized
from ._run import Run, check_fits
from ._values import Values, row_blocks, subtract_outer

Shifts = tuple[NDArray[np.float64], NDArray[np.float64]]


class Kernel(Parameterized, ABC):
    """A symmetric function K(x, y) of two items, computed for whole collections at once.

    A kernel is its parameters: it holds no fitted state. Kernels combine as ``k1 + k2``,
    ``k1 * k2``, ``2.0 * k`` and ``k ** t``.

    Examples
    --------
    >>> import convkern as ck
    >>> k = ck.SoftEdit(gamma=3.0).normalized(width=4.0)
    >>> k.gram(["kitten", "mitten", "sitting"]).shape
    (3, 3)
    """

    # NumPy then leaves `np.float64(2) * k` to __rmul__.
    __array_ufunc__ = None

    def gram(
        self,
        X: Iterable[Any],
        Y: Iterable[Any] | None = None,
        *,
        log: bool = False,
        dtype: DTypeLike = "float64",
        threads: int | None = None,
        progress: bool = False,
    ) -> np.ndarray:
        """Return the ``len(X)`` by ``len(Y)`` matrix of K(x, y).

        Parameters
        ----------
        X, Y : iterables of items
            With `Y` omitted or ``Y is X``, one triangle is computed and mirrored.
        log : bool
            Return log K, which is in range at any length.
        dtype : "float64" or "float32"
            The precision of the computation and of the result.
        threads : int, optional
            By default ``info()["threads"]``. It never changes a bit of the result.
        progress : bool
            Show a progress bar on standard error.

        Raises
        ------
        OverflowError
            Without `log`, if a value overflows or a K(x, x) underflows.
        MemoryError
            At once, if the result is larger than the machine's memory.
        """
        run = Run.of(dtype, threads, progress)
        rows, columns = self._operands(X, Y, run)
        values = self._stored(rows, columns, run, None)
        if columns is None and not log:
            self._review(values)
        return self._finish(values, rows, columns, run, log)

    def __call__(self, X: Iterable[Any], Y: Iterable[Any] | None = None) -> np.ndarray:
        """Return ``gram(X, Y)``, so that a kernel can be given to ``SVC(kernel=k)``."""
        return self.gram(X, Y)

    def diag(
        self,
        X: Iterable[Any],
        *,
        log: bool = False,
        dtype: DTypeLike = "float64",
        threads: int | None = None,
        progress: bool = False,
    ) -> np.ndarray:
        """Return K(x, x) for each item. The options are those of `gram`."""
        run = Run.of(dtype, threads, progress)
        values = self._diagonal(self._prepare(collect(X), run), run)
        if log:
            return _checked_logs(values.logs().astype(run.dtype))
        _refuse_underflow(values, run.dtype)
        return _refuse_overflow(values.astype(run.dtype).plain())

    def pair(self, x: Any, y: Any, *, log: bool = False) -> float:
        """Return K(x, y), or its logarithm, for two items."""
        return float(self.gram(Items([x], lambda _: "x"), Items([y], lambda _: "y"), log=log)[0, 0])

    def normalized(self, width: float = 1.0) -> "Kernel":
        """Return the kernel exp(-d²/width), where d² = ½(log K(x,x) + log K(y,y)) - log K(x,y).

        At width 1 this is K(x,y) / √(K(x,x)·K(y,y)), which is close to 0 for any two long items;
        `median_width` gives a useful width. Only 1/integer is certain to stay positive definite.
        """
        return _algebra().Normalized(self, width)

    def distance(
        self,
        X: Iterable[Any],
        Y: Iterable[Any] | None = None,
        *,
        kind: str = "radial",
        dtype: DTypeLike = "float64",
        threads: int | None = None,
        progress: bool = False,
    ) -> np.ndarray:
        """Return the matrix of distances. The other options are those of `gram`.

        ``kind="radial"`` is the d of `normalized`, and ``kind="feature"`` is
        √(K(x,x) - 2·K(x,y) + K(y,y)).
        """
        run = Run.of(dtype, threads, progress)
        if _checks.choice("kind", kind, ["radial", "feature"]) == "radial":
            unit = self.normalized()
            logs = unit._stored(*unit._operands(X, Y, run), run, None)
            squares = logs.positive_logs("the radial distance")
            np.subtract(0.0, squares, out=squares)
        else:
            squares = self._feature_squares(*self._operands(X, Y, run), run)
        return np.sqrt(squares, out=squares)

    def __add__(self, other: "Kernel") -> "Kernel":
        return _algebra().Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        if isinstance(other, Kernel):
            return _algebra().Product(self, other)
        return _algebra().Scaled(self, other) if isinstance(other, Real) else NotImplemented

    __rmul__ = __mul__

    def __pow__(self, exponent: float) -> "Kernel":
        return _algebra().Power(self, exponent)

    # A new kernel defines the next three methods, and may refine the three after them.

    @abstractmethod
    def _prepare(self, items: Items, run: Run) -> Batch:
        """Check the items and return them as a batch. X and Y come together, in one call."""

    @abstractmethod
    def _matrix(self, rows: Batch, columns: Batch | None, run: Run) -> Values:
        """Return new float64 values for two parts of one prepared batch. Either may be empty.

        Without `columns` the result is exactly symmetric. Equal items get equal bits.
        """

    @abstractmethod
    def _diagonal(self, batch: Batch, run: Run) -> Values:
        """Return K(x, x) for each item, as new float64 values."""

    def _error(self, batch: Batch, run: Run) -> NDArray[np.float64]:
        """Return e such that log K(x,y) errs by at most e[x] + e[y] + run.unit·|log K(x,y)|."""
        return np.full(len(batch), 10 * run.unit)

    def _stored(
        self, rows: Batch, columns: Batch | None, run: Run, shifts: Shifts | None
    ) -> Values:
        """Return `_matrix` in `run.dtype`, after taking shifts[0][i] + shifts[1][j] from log K.

        A kernel overrides this if it can do so without a float64 copy of the result.
        """
        values = self._matrix(rows, columns, run)
        if shifts is not None:
            values = values.logs()
            subtract_outer(values.data, *shifts)
        elif run.dtype != values.data.dtype and _underflows(values, run.dtype).any():
            values = values.logs()
        return values.astype(run.dtype)

    def _review(self, values: Values) -> None:
        """Warn if a symmetric matrix that is about to be returned is of no use."""

    def _operands(
        self, X: Iterable[Any], Y: Iterable[Any] | None, run: Run, *, whole: bool = True
    ) -> tuple[Batch, Batch | None]:
        """Prepare rows and columns. `whole` says that their matrix has to fit in memory."""
        symmetric = Y is None or Y is X
        first = collect(X, "" if symmetric else "X")
        second = first if Y is None or symmetric else collect(Y, "Y")
        if whole:
            check_fits(len(first), len(second), run.dtype)
        if symmetric:
            return self._prepare(first, run), None
        batch = self._prepare(join(first, second), run)
        return batch[: len(first)], batch[len(first) :]

    def _finish(
        self, values: Values, rows: Batch, columns: Batch | None, run: Run, log: bool
    ) -> np.ndarray:
        """Turn what `_stored` gave into the array that the user asked for, in place."""
        if log:
            return _checked_logs(values)
        if columns is None:
            _refuse_underflow(Values(values.data.diagonal(), values.is_log), run.dtype)
        elif values.is_log and any(
            _underflows(Values(values.data[block], True), run.dtype).any()
            for block in row_blocks(values.data)
        ):
            # Only now can it matter whether the items' own values are in range.
            for batch in (rows, columns):
                _refuse_underflow(self._diagonal(batch, run.quiet()), run.dtype)
        return _refuse_overflow(values.plain())

    def _feature_squares(self, rows: Batch, columns: Batch | None, run: Run) -> np.ndarray:
        matrix = self._finish(self._stored(rows, columns, run, None), rows, columns, run, False)
        if columns is None:
            own = [matrix.diagonal().astype(np.float64)] * 2
        else:
            # Rounded in the same steps as the matrix, these cancel it where two items are equal.
            diagonals = (self._diagonal(b, run.quiet()).astype(run.dtype) for b in (rows, columns))
            own = [_refuse_overflow(d.plain()).astype(np.float64) for d in diagonals]
        slack = [
            np.abs(k)
            * (4 * self._error(b, run) + 2 * run.unit * np.abs(np.log(np.abs(k) + (k == 0))))
            for k, b in zip(own, (rows, rows if columns is None else columns), strict=True)
        ]
        for block in row_blocks(matrix):
            halves = own[0][block, None] / 2 + own[1] / 2 - matrix[block]
            if (halves < -(slack[0][block, None] + slack[1])).any():
                raise ValueError(
                    f"a squared feature distance is {2 * halves.min():.4g}, so the kernel is "
                    "not positive definite on these items; check its parameters"
                )
            with np.errstate(over="ignore"):
                matrix[block] = 2 * np.maximum(halves, 0)
        return _refuse_overflow(matrix)


def _algebra() -> ModuleType:
    """The closure operations are kernels themselves, so they can only be imported on use."""
    from . import algebra

    return algebra


_WAY_OUT = "use log=True, or normalise with k.normalized(width=ck.median_width(k, X))"


def _underflows(values: Values, dtype: np.dtype) -> NDArray[np.bool_]:
    tiny = float(np.finfo(dtype).tiny)
    if values.is_log:
        return np.asarray((values.data < np.log(tiny)) & (values.data > -np.inf))
    return np.asarray((np.abs(values.data) < tiny) & (values.data != 0))


def _checked_logs(values: Values) -> np.ndarray:
    logs = values.positive_logs("log=True")
    if logs.dtype == np.float32 and logs.max(initial=0) == np.inf:
        raise OverflowError("log K is too large for float32; use dtype='float64'")
    return logs


def _refuse_underflow(diagonal: Values, dtype: np.dtype) -> None:
    if (lost := _underflows(diagonal, dtype)).any():
        raise OverflowError(f"K(x, x) of item {lost.argmax()} is too small for {dtype}; {_WAY_OUT}")


def _refuse_overflow(values: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        suspect = not np.isfinite(values.sum())  # This takes one pass, and no memory.
    if suspect and np.isinf(values).any():
        where = list(map(int, np.unravel_index(np.isinf(values).argmax(), values.shape)))
        raise OverflowError(f"the value at {where} is too large for {values.dtype}; {_WAY_OUT}")
    return values
