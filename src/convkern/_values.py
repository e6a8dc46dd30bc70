"""Arrays of kernel values, held as they are or as logarithms, and arithmetic that keeps range.

Every operation may overwrite its operands.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Values:
    """`data` is K itself, which keeps counts exact, or log |K|, which keeps any range."""

    data: np.ndarray
    is_log: bool
    negative: NDArray[np.bool_] | None = None
    """With `is_log`, where K is negative. None if it is nowhere."""

    def logs(self) -> "Values":
        """Return these values as logarithms and signs."""
        if self.is_log:
            return self
        negative = self.data < 0 if self.data.min(initial=0) < 0 else None
        with np.errstate(divide="ignore"):
            np.log(np.abs(self.data, out=self.data), out=self.data)
        return Values(self.data, True, negative)

    def plain(self) -> np.ndarray:
        """Return K itself, which is infinite where it overflows."""
        if self.is_log:
            with np.errstate(over="ignore", under="ignore"):
                np.exp(self.data, out=self.data)
            if self.negative is not None:
                np.negative(self.data, out=self.data, where=self.negative)
        return self.data

    def positive_logs(self, purpose: str) -> np.ndarray:
        """Return log K, or raise because `purpose` needs it and K is negative somewhere."""
        logs = self.logs()
        if logs.negative is not None and logs.negative.any():
            where = np.unravel_index(logs.negative.argmax(), logs.negative.shape)
            raise ValueError(
                f"{purpose} needs the logarithm of the kernel, but its value at "
                f"{list(map(int, where))} is negative; use the values as they are, "
                "or normalized() at width 1"
            )
        return logs.data

    def signs(self) -> Any:
        """With `is_log`, return the factors ±1."""
        return 1.0 if self.negative is None else np.where(self.negative, -1.0, 1.0)

    def astype(self, dtype: Any) -> "Values":
        """Return these values stored in `dtype`, as logarithms if they would not fit otherwise."""
        try:
            with np.errstate(over="ignore" if self.is_log else "raise", under="ignore"):
                return Values(self.data.astype(dtype, copy=False), self.is_log, self.negative)
        except FloatingPointError:
            return self.logs().astype(dtype)


def add(a: Values, b: Values) -> Values:
    """Return a + b. `b` may be of a shape that broadcasts to that of `a`."""
    if (exact := _without_logs(np.add, a, b)) is not None:
        return exact
    a, b = a.logs(), b.logs()
    if a.negative is None and b.negative is None:
        return Values(np.logaddexp(a.data, b.data, out=a.data), True)
    top = np.maximum(a.data, b.data)
    top[top == -np.inf] = 0
    total = Values(
        a.signs() * np.exp(a.data - top) + b.signs() * np.exp(b.data - top), False
    ).logs()
    total.data += top
    return total


def multiply(a: Values, b: Values) -> Values:
    """Return a · b. `b` may be of a shape that broadcasts to that of `a`."""
    if (exact := _without_logs(np.multiply, a, b)) is not None:
        return exact
    a, b = a.logs(), b.logs()
    _in_range(np.add, a.data, b.data)
    if a.negative is None and b.negative is None:
        return a
    return Values(a.data, True, (a.signs() * b.signs() < 0) & (a.data > -np.inf))


def power(a: Values, exponent: float) -> Values:
    """Return a ** exponent, for a positive exponent."""
    if not float(exponent).is_integer():
        a = Values(a.positive_logs(f"the power {exponent:g}"), True)
    elif (exact := _without_logs(np.power, a, Values(np.array(exponent), False))) is not None:
        return exact
    a = a.logs()
    _in_range(np.multiply, a.data, exponent)
    return Values(a.data, True, a.negative if exponent % 2 == 1 else None)


def _in_range(operation: np.ufunc, logs: np.ndarray, operand: Any) -> None:
    """Apply `operation` in place. An infinite logarithm would become NaN in normalising."""
    try:
        with np.errstate(over="raise"):
            operation(logs, operand, out=logs)
    except FloatingPointError:
        raise OverflowError(
            "even the logarithm of a value is out of range; use a smaller exponent"
        ) from None


def _without_logs(operation: np.ufunc, a: Values, b: Values) -> Values | None:
    """Apply `operation` to plain values, unless they are not plain or would leave the range."""
    if a.is_log or b.is_log:
        return None
    try:
        with np.errstate(over="raise", under="raise"):
            return Values(operation(a.data, b.data), False)
    except FloatingPointError:
        return None


def row_blocks(matrix: np.ndarray) -> Iterator[slice]:
    """Yield runs of rows small enough that temporaries of their size stay in the cache."""
    step = max(1, 2**15 // max(1, matrix.shape[1]))
    return (slice(start, start + step) for start in range(0, len(matrix), step))


def subtract_outer(matrix: np.ndarray, of_rows: np.ndarray, of_columns: np.ndarray) -> None:
    """Subtract of_rows[i] + of_columns[j] in place. Adding those first keeps exact symmetry."""
    for rows in row_blocks(matrix):
        matrix[rows] -= of_rows[rows, None] + of_columns
