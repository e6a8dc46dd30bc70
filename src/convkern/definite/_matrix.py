"""A user's symmetric matrix, checked, and the linear algebra that the tests share."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _checks, _machine
from .._run import Run
from .._values import row_blocks, subtract_outer

Triple = tuple[int, int, int]


@dataclass(frozen=True)
class Symmetric:
    """`data` is the user's own array, so it is never written to."""

    data: np.ndarray
    unit: float
    """The relative error that is allowed for in an entry."""

    def __len__(self) -> int:
        return len(self.data)

    def copy(self, members: NDArray[np.intp] | None = None) -> NDArray[np.float64]:
        """Return the matrix, or its rows and columns `members`, as a new float64 array."""
        if members is None or len(members) == len(self):
            return np.array(self.data, dtype=np.float64, order="C")
        return self.data[np.ix_(members, members)].astype(np.float64, copy=False)

    def result(self, matrix: np.ndarray) -> np.ndarray:
        """Return a changed copy in the precision that the matrix came in."""
        return matrix.astype(self.data.dtype, copy=False)


def symmetric(
    name: str, value: ArrayLike, tolerance: float | None, *, absent: float | None = None
) -> Symmetric:
    """Check a matrix. `absent` is the infinity, if any, that stands where the kernel is 0."""
    try:
        data = np.asarray(value)
        if data.dtype != np.float32:
            data = data.astype(np.float64, copy=False, casting="same_kind")
    except (TypeError, ValueError):
        raise TypeError(
            f"{name} must be a square array of real numbers, as k.gram(X) gives, not {value!r:.60}"
        ) from None
    if data.ndim != 2 or data.shape[0] != data.shape[1]:
        raise ValueError(
            f"{name} must be square, with the same items as rows and columns, "
            f"but its shape is {data.shape}"
        )
    if (size := 3 * 8 * data.size) > _machine.memory_limit():
        raise MemoryError(
            f"the eigenvalues of {len(data):,} rows take {size / 1e9:,.1f} GB, which is more "
            "memory than there is; use a sample of the items"
        )
    unit = Run.of(data.dtype, threads=1).unit
    if tolerance is not None:
        unit = _checks.number("tolerance", tolerance, at_least=0, below=1)
    top = 0.0
    for rows in row_blocks(data):
        finite = np.isfinite(data[rows])
        if len(bad := np.argwhere(~finite & (data[rows] != absent) if absent else ~finite)):
            i, j = rows.start + bad[0, 0], bad[0, 1]
            allowed = f" or {absent}, where the kernel is 0" if absent else ""
            raise ValueError(f"{name}[{i}, {j}] is {data[i, j]}; entries must be finite{allowed}")
        top = max(top, float(np.abs(data[rows]).max(initial=0, where=finite)))
    _check_symmetry(name, data, max(unit, 1e-11) * (top + (absent is not None)))
    return Symmetric(data, unit)


def _check_symmetry(name: str, data: np.ndarray, slack: float) -> None:
    for start in range(0, len(data), 256):
        rows = slice(start, start + 256)
        with np.errstate(over="ignore", invalid="ignore"):  # Equal infinities differ by NaN.
            uneven = np.abs(data[rows, start:] - data[start:, rows].T) > slack
        if uneven.any():
            i, j = start + np.argwhere(uneven)[0]
            raise ValueError(
                f"{name} must be symmetric, but [{i}, {j}] is {data[i, j]} and [{j}, {i}] is "
                f"{data[j, i]}; if that is rounding, pass ({name} + {name}.T) / 2"
            )


def classes(data: np.ndarray) -> tuple[NDArray[np.intp] | None, Triple | None]:
    """Number the classes of the finite entries, or find i ~ j ~ k where [i, k] is infinite.

    An item without any finite entry has the number -1.
    """
    finite = np.isfinite(data)
    if finite.all():
        return np.zeros(len(data), dtype=np.intp), None
    present = finite.any(axis=1)
    first = np.where(present, finite.argmax(axis=1), np.arange(len(data)))
    # The relation is transitive if and only if each row equals the first that it is related to.
    for rows in row_blocks(finite):
        if len(unlike := np.argwhere(finite[rows] != finite[first[rows]])):
            i, k = rows.start + int(unlike[0, 0]), int(unlike[0, 1])
            return None, (int(first[i]), i, k) if finite[i, k] else (i, int(first[i]), k)
    labels = np.full(len(data), -1, dtype=np.intp)
    labels[present] = np.unique(first[present], return_inverse=True)[1]
    return labels, None


def members_of(labels: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """Yield the items of each class that has at least two."""
    for label in np.flatnonzero(np.bincount(labels[labels >= 0]) > 1):
        yield np.flatnonzero(labels == label)


def rescale(matrix: np.ndarray) -> float:
    """Divide in place by a power of two, so that squares stay in range, and return it."""
    top = max(matrix.max(initial=0), -matrix.min(initial=0))
    scale = math.ldexp(1.0, math.frexp(top)[1] - 1)
    matrix /= scale
    return scale


def is_uneven(matrix: np.ndarray) -> bool:
    """Say whether the positive entries of the diagonal span more than three orders of magnitude."""
    own = matrix.diagonal()
    return bool(own.min(initial=np.inf, where=own > 0) < own.max(initial=0) / 1e3)


def equilibrate(matrix: np.ndarray) -> NDArray[np.float64]:
    """Divide [i, j] in place by s[i]·s[j], so that positive diagonal entries are 1. Return s."""
    own = matrix.diagonal()
    scales = np.sqrt(np.where(own > 0, own, own.max(initial=0) or 1.0))
    for rows in row_blocks(matrix):
        with np.errstate(over="ignore"):
            matrix[rows] /= scales[rows, None] * scales
    np.clip(matrix, -1e300, 1e300, out=matrix)
    return scales


def centre(matrix: np.ndarray) -> None:
    """Project in place onto the vectors that sum to 0."""
    terms = matrix.mean(axis=1)
    terms -= terms.mean() / 2
    subtract_outer(matrix, terms, terms)


def least_pair(matrix: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    """Return the least eigenvalue and its vector. This overwrites the matrix."""
    from scipy.linalg import eigh

    # The transpose is the same matrix in LAPACK's order, which saves a copy.
    values, vectors = eigh(
        matrix.T, subset_by_index=(0, 0), driver="evx", overwrite_a=True, check_finite=False
    )
    return float(values[0]), vectors[:, 0]


def roots(matrix: NDArray[np.float64], threshold: float) -> tuple[float, NDArray[np.float64]]:
    """Return the least eigenvalue, and √λ·v for those above `threshold`, largest first.

    This overwrites the matrix.
    """
    from scipy.linalg import eigh

    values, vectors = eigh(matrix.T, driver="evd", overwrite_a=True, check_finite=False)
    start = np.searchsorted(values, threshold, "right")
    vectors = vectors[:, start:]
    vectors *= np.sqrt(values[start:])
    return float(values.min(initial=np.inf)), np.ascontiguousarray(vectors[:, ::-1])
