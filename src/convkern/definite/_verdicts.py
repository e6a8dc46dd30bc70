"""The three tests, and the report that each returns."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _matrix
from ._matrix import Symmetric, Triple


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """The outcome of a test. It is true if ``least_eigenvalue >= -tolerance``.

    Attributes
    ----------
    least_eigenvalue : float
        The least value of cᵀAc over the unit vectors c that the test allows, where A is K, -N or
        log K. It is ``inf`` if there is no such vector, and ``-inf`` if there is a `triple`.
    witness : ndarray
        A unit vector that attains it, or zeros if there is none.
    tolerance : float
        How far below 0 rounding in the entries could have taken it.
    classes : ndarray or None
        In the tests that allow infinite entries, the number of each item's class. An item
        with no finite entry has -1.
    triple : (i, j, k) or None
        If the finite entries do not form classes: [i, j] and [j, k] are finite, and [i, k] is not.

    Examples
    --------
    >>> from convkern.definite import is_positive_definite
    >>> report = is_positive_definite([[1, 2], [2, 1]])
    >>> bool(report), round(report.least_eigenvalue, 6), report.witness.round(3)
    (False, -1.0, array([ 0.707, -0.707]))
    """

    least_eigenvalue: float
    witness: NDArray[np.float64]
    tolerance: float
    classes: NDArray[np.intp] | None = None
    triple: Triple | None = None

    def __bool__(self) -> bool:
        return self.least_eigenvalue >= -self.tolerance

    def __repr__(self) -> str:
        if self.triple is not None:
            return f"<Report False: the finite entries form no classes at {self.triple}>"
        return (
            f"<Report {bool(self)}: least eigenvalue {self.least_eigenvalue:.6g}, "
            f"tolerance {self.tolerance:.2g}>"
        )


def is_positive_definite(K: ArrayLike, *, tolerance: float | None = None) -> Report:
    """Test whether cᵀKc ≥ 0 for every c. As in the paper, eigenvalues of 0 are allowed.

    A matrix with a very uneven diagonal is also tested after normalising, so that large items
    cannot hide a fault among small ones. If only that fails, the report describes the vector
    found there, whose value is an upper bound on the least eigenvalue.

    Parameters
    ----------
    K : array of shape (n, n)
    tolerance : float, optional
        The relative error to allow for in an entry: by default 1e-11, or 1e-6 for float32.
        The report's tolerance is this times the Frobenius norm.

    Examples
    --------
    >>> is_positive_definite([[2, 1], [1, 2]])
    <Report True: least eigenvalue 1, tolerance 3.2e-11>
    """
    return positive(_matrix.symmetric("K", K, tolerance))


def is_negative_definite(N: ArrayLike, *, tolerance: float | None = None) -> Report:
    """Test whether cᵀNc ≤ 0 for every c that sums to 0 (Haussler §6.2 and §6.3).

    Entries may be ``inf``. The finite ones must then form classes, each of which is tested.
    The report gives the least eigenvalue of -N, so that a negative one is a failure here too.

    Parameters
    ----------
    N : array of shape (n, n)
    tolerance : float, optional
        As for `is_positive_definite`.

    Examples
    --------
    >>> points = np.array([0.0, 1.0, 3.0])
    >>> bool(is_negative_definite(np.abs(points[:, None] - points) ** 2))
    True
    >>> bool(is_negative_definite(np.abs(points[:, None] - points) ** 3))
    False
    """
    return conditional(_matrix.symmetric("N", N, tolerance, absent=np.inf), sign=-1, floor=0)


def is_infinitely_divisible(log_K: ArrayLike, *, tolerance: float | None = None) -> Report:
    """Test whether every entrywise power of K is positive definite (Haussler Theorem 4).

    That holds if and only if -log K is negative definite. Every `width` is then safe on these
    items. Normalising does not change the answer.

    Parameters
    ----------
    log_K : array of shape (n, n)
        As from ``k.gram(X, log=True)``, with ``-inf`` where K is 0.
    tolerance : float, optional
        The error to allow for in an entry, relative to 1 + abs(log K). The defaults are those
        of `is_positive_definite`.

    Examples
    --------
    >>> n = np.arange(1, 4)
    >>> bool(is_infinitely_divisible(np.log(1 + 0.1 * np.outer(n, n))))
    False
    """
    return conditional(_matrix.symmetric("log_K", log_K, tolerance, absent=-np.inf), 1, 1)


def positive(K: Symmetric) -> Report:
    """Test a checked matrix for positive definiteness."""
    if not len(K):
        return Report(least_eigenvalue=np.inf, witness=np.zeros(0), tolerance=0.0)
    report = _least(K.copy(), K.unit)
    if abs(report.least_eigenvalue) > report.tolerance or not _matrix.is_uneven(K.data):
        return report
    matrix = K.copy()
    scales = _matrix.equilibrate(matrix)
    if finer := _least(matrix, K.unit):
        return report
    witness = finer.witness / scales
    length = _matrix.rescale(witness) * float(np.linalg.norm(witness))
    return Report(
        least_eigenvalue=finer.least_eigenvalue / length / length,
        witness=_tidy(witness),
        tolerance=finer.tolerance / length / length,
    )


def conditional(A: Symmetric, sign: int, floor: int) -> Report:
    """Test sign·A on the vectors that sum to 0. An entry may err by unit·(floor + |entry|)."""
    labels, triple = _matrix.classes(A.data)
    witness = np.zeros(len(A))
    if labels is None:
        np.add.at(witness, np.array(triple), [1, -2, 1])
        return Report(
            least_eigenvalue=-np.inf, witness=_tidy(witness), tolerance=0.0, triple=triple
        )
    worst = Report(least_eigenvalue=np.inf, witness=witness, tolerance=0.0, classes=labels)
    for members in _matrix.members_of(labels):
        report = _least_centred(A.copy(members), sign, A.unit, floor)
        # Each class has its own tolerance, so one that fails comes before any that passes.
        if (bool(report), report.least_eigenvalue) < (bool(worst), worst.least_eigenvalue):
            witness = np.zeros(len(A))
            witness[members] = report.witness
            worst = replace(report, witness=witness, classes=labels)
    return worst


def _least(matrix: NDArray[np.float64], unit: float) -> Report:
    scale = _matrix.rescale(matrix)
    tolerance = unit * float(np.linalg.norm(matrix)) * scale
    value, vector = _matrix.least_pair(matrix)
    return Report(least_eigenvalue=value * scale, witness=_tidy(vector), tolerance=tolerance)


def _least_centred(matrix: NDArray[np.float64], sign: int, unit: float, floor: int) -> Report:
    matrix *= sign
    scale = _matrix.rescale(matrix)
    norm = float(np.linalg.norm(matrix))
    _matrix.centre(matrix)
    # The constant vector now has the eigenvalue 0. Lift it above all the others.
    matrix += (2 * norm or 1.0) / len(matrix)
    value, vector = _matrix.least_pair(matrix)
    return Report(
        least_eigenvalue=value * scale if norm else 0.0,
        witness=_tidy(vector - vector.mean()),
        tolerance=unit * norm * scale + unit * floor * len(matrix),
    )


def _tidy(vector: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the unit vector whose first large entry is positive."""
    sizes = np.abs(vector)
    return np.asarray(
        vector / np.linalg.norm(vector) * np.sign(vector[np.argmax(sizes > sizes.max() / 2)]) + 0.0
    )
