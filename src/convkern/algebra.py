"""The closure operations on kernels (Haussler §2.1 and §5), done on whole matrices."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _checks, _values
from ._batch import Batch, Bundle, parts_of
from ._items import Items
from ._run import Run
from ._values import Values, row_blocks, subtract_outer
from ._warn import warn
from .kernel import Kernel, Shifts


def check_kernel(name: str, value: Any) -> None:
    """Raise unless the parameter `name` is a kernel."""
    if not isinstance(value, Kernel):
        raise TypeError(f"{name} must be a convkern kernel, not {value!r}")


class _Binary(Kernel):
    def __init__(self, k1: Kernel, k2: Kernel) -> None:
        self.k1 = k1
        self.k2 = k2
        self._check()

    @staticmethod
    @abstractmethod
    def _combine(a: Values, b: Values) -> Values: ...

    def _check(self) -> None:
        check_kernel("k1", self.k1)
        check_kernel("k2", self.k2)

    def _prepare(self, items: Items, run: Run) -> Bundle:
        return Bundle(self.k1._prepare(items, run), self.k2._prepare(items, run))

    def _matrix(self, rows: Bundle, columns: Bundle | None, run: Run) -> Values:
        (x1, x2), (y1, y2) = rows.parts, parts_of(columns, 2)
        return self._combine(self.k1._matrix(x1, y1, run), self.k2._matrix(x2, y2, run))

    def _diagonal(self, batch: Bundle, run: Run) -> Values:
        x1, x2 = batch.parts
        return self._combine(self.k1._diagonal(x1, run), self.k2._diagonal(x2, run))

    def _error(self, batch: Bundle, run: Run) -> NDArray[np.float64]:
        return self.k1._error(batch.parts[0], run) + self.k2._error(batch.parts[1], run)


class Sum(_Binary):
    """K₁(x, y) + K₂(x, y), written ``k1 + k2``."""

    _combine = staticmethod(_values.add)


class Product(_Binary):
    """K₁(x, y) · K₂(x, y), written ``k1 * k2``."""

    _combine = staticmethod(_values.multiply)


class _Unary(Kernel):
    kernel: Kernel

    @abstractmethod
    def _apply(self, values: Values) -> Values: ...

    def _prepare(self, items: Items, run: Run) -> Batch:
        return self.kernel._prepare(items, run)

    def _matrix(self, rows: Batch, columns: Batch | None, run: Run) -> Values:
        return self._apply(self.kernel._matrix(rows, columns, run))

    def _diagonal(self, batch: Batch, run: Run) -> Values:
        return self._apply(self.kernel._diagonal(batch, run))

    def _error(self, batch: Batch, run: Run) -> NDArray[np.float64]:
        return self.kernel._error(batch, run)


class Scaled(_Unary):
    """factor · K(x, y) for a factor of at least 0, written ``factor * k``."""

    def __init__(self, kernel: Kernel, factor: float) -> None:
        self.kernel = kernel
        self.factor = factor
        self._check()

    def _check(self) -> None:
        check_kernel("kernel", self.kernel)
        _checks.number("factor", self.factor, at_least=0)

    def _apply(self, values: Values) -> Values:
        return _values.multiply(values, Values(np.array(float(self.factor)), False))


class Power(_Unary):
    """K(x, y) to a positive power, written ``k ** exponent``.

    Only a whole exponent is certain to keep the kernel positive definite.
    """

    def __init__(self, kernel: Kernel, exponent: float) -> None:
        self.kernel = kernel
        self.exponent = exponent
        self._check()

    def _check(self) -> None:
        check_kernel("kernel", self.kernel)
        _checks.number("exponent", self.exponent, above=0)

    def _apply(self, values: Values) -> Values:
        return _values.power(values, float(self.exponent))

    def _error(self, batch: Batch, run: Run) -> NDArray[np.float64]:
        return self.kernel._error(batch, run) * float(self.exponent)


class Normalized(Kernel):
    """exp(-d²/width), written ``k.normalized(width)``; see `Kernel.normalized`."""

    def __init__(self, kernel: Kernel, width: float = 1.0) -> None:
        self.kernel = kernel
        self.width = width
        self._check()

    def _check(self) -> None:
        check_kernel("kernel", self.kernel)
        _checks.number("width", self.width, above=0)

    def _prepare(self, items: Items, run: Run) -> Bundle:
        """Bundle the items with ½·log K(x,x), so that blocks of a matrix need not recompute it."""
        batch = self.kernel._prepare(items, run)
        own = self.kernel._diagonal(batch, run.quiet()).logs()
        if own.negative is not None and own.negative.any():
            raise ValueError(
                f"K(x, x) is negative for {items.names(np.flatnonzero(own.negative))}, so the "
                "kernel is not positive definite and cannot be normalised"
            )
        if len(null := np.flatnonzero(own.data == -np.inf)):
            items.warn_once(
                f"K(x, x) is 0 for {items.names(null)}, so these get normalised values of 0 and "
                "infinite distances; leave them out, or use a kernel that sees shorter items"
            )
        return Bundle(batch, own.data / 2)

    def _matrix(self, rows: Bundle, columns: Bundle | None, run: Run) -> Values:
        return self._stored(rows, columns, run, None).astype(np.float64)

    def _stored(
        self, rows: Bundle, columns: Bundle | None, run: Run, shifts: Shifts | None
    ) -> Values:
        if shifts is not None:
            return super()._stored(rows, columns, run, shifts)
        sides = (rows, rows if columns is None else columns)
        # Taking +inf from the logarithms of an item with K(x,x) = 0 gives it its row of zeros.
        x_half, y_half = (np.where(s.parts[1] == -np.inf, np.inf, s.parts[1]) for s in sides)
        values = self.kernel._stored(rows.parts[0], parts_of(columns, 2)[0], run, (x_half, y_half))
        errors = [self._own_error(side, run) for side in sides]
        if columns is None:
            # What rounding left on the diagonal also stands wherever two items are equal.
            rest = np.nan_to_num(values.data.diagonal() / 2, neginf=0)
            if rest.any():
                subtract_outer(values.data, rest, rest)
        else:
            # The shifts are taken off in float64, whatever the precision of the kernel.
            rounding = np.minimum(errors[0] * (1e-13 / run.unit), 1e-6)
            self._match_copies(values.data, x_half, y_half, rounding)
        self._clip(values.data, *errors)
        if (width := np.float64(self.width)) != 1:
            logs = values.positive_logs(f"normalising at width {width:g}")
            with np.errstate(over="ignore", under="ignore"):
                np.divide(logs, width, out=logs, casting="same_kind")
        return values

    @staticmethod
    def _match_copies(
        logs: np.ndarray, x_half: np.ndarray, y_half: np.ndarray, rounding: np.ndarray
    ) -> None:
        """Set log K to 0 between an item and its copy, which has the same K(x,x) to the bit."""
        for rows in row_blocks(logs):
            block, limit = logs[rows], rounding[rows, None]
            if block.max(initial=-np.inf) >= -limit.max():
                block[(x_half[rows, None] == y_half) & (np.abs(block) <= limit)] = 0

    @staticmethod
    def _clip(logs: np.ndarray, row_error: np.ndarray, column_error: np.ndarray) -> None:
        for rows in row_blocks(logs):
            block = logs[rows]
            if block.max(initial=0) > 0:
                beyond = np.argwhere(block > row_error[rows, None] + column_error)
                if len(beyond):
                    i, j = beyond[0]
                    raise ValueError(
                        f"the normalised value at [{rows.start + i}, {j}] is above 1 (its "
                        f"logarithm is {block[i, j]:.4g}), so the kernel is not positive definite "
                        "on these items; check its parameters, or use it unnormalised"
                    )
                np.minimum(block, 0, out=block)

    def _diagonal(self, batch: Bundle, run: Run) -> Values:
        return Values(np.where(batch.parts[1] == -np.inf, -np.inf, 0.0), True)

    def _error(self, batch: Bundle, run: Run) -> NDArray[np.float64]:
        with np.errstate(over="ignore"):
            return self._own_error(batch, run) / float(self.width)

    def _own_error(self, batch: Bundle, run: Run) -> NDArray[np.float64]:
        """Return `_error` at width 1."""
        inner, half = batch.parts
        own = run.unit * np.abs(np.nan_to_num(half, neginf=0))
        return np.asarray(2 * (self.kernel._error(inner, run) + own))

    def _review(self, values: Values) -> None:
        sample = values.data[:: max(1, len(values.data) // 64)]
        # Exact zeros and copies of the item itself say nothing about the width.
        nearest = sample.max(axis=1, where=sample < 0, initial=-np.inf)
        nearest = nearest[nearest > -np.inf]
        if len(nearest) and np.median(nearest) < np.log(1e-8):
            warn(
                f"at width {float(self.width):g} the normalised Gram matrix is numerically the "
                "identity: most items have no other above 1e-8; use "
                "k.normalized(width=ck.median_width(k, X))"
            )
