"""The least changes that make a matrix pass."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks
from . import _matrix
from ._verdicts import conditional, positive


def repair(K: ArrayLike, method: str = "shift") -> np.ndarray:
    """Return a positive definite matrix close to K, or a copy of K if it is one already.

    Parameters
    ----------
    K : array of shape (n, n)
    method : "shift" or "clip"
        ``"shift"`` adds the least constant that suffices to the diagonal. Other entries stay as
        they are, so the values of new items against these need no change. ``"clip"`` sets the
        negative eigenvalues to 0, which gives the nearest such matrix in the Frobenius norm.

    Examples
    --------
    >>> repair([[1, 2], [2, 1]]).round(6)
    array([[2., 2.],
           [2., 2.]])
    >>> repair([[1, 2], [2, 1]], method="clip").round(6)
    array([[1.5, 1.5],
           [1.5, 1.5]])
    """
    _checks.choice("method", method, ["shift", "clip"])
    checked = _matrix.symmetric("K", K, None)
    report = positive(checked)
    matrix = checked.copy()
    if not report and method == "clip":
        scale = _matrix.rescale(matrix)
        factor = _matrix.roots(matrix, 0.0)[1]
        np.matmul(factor, factor.T, out=matrix)  # NumPy computes one triangle and mirrors it.
        matrix *= scale
    # One pass is enough, unless the diagonal is so uneven that the eigenvalue is only a bound.
    while not report and method == "shift":
        matrix[np.diag_indices(len(matrix))] -= report.least_eigenvalue
        if not _matrix.is_uneven(matrix):
            break
        report = positive(_matrix.Symmetric(matrix, checked.unit))
    return checked.result(matrix)


def make_infinitely_divisible(log_K: ArrayLike) -> np.ndarray:
    """Return log K after multiplying the diagonal of K by the least factor that suffices (§6.3).

    The logarithm of that factor is minus the least eigenvalue that `is_infinitely_divisible`
    reports. A matrix that passes comes back as a copy.

    Raises
    ------
    ValueError
        If the non-zero entries of K do not form classes, as with a band. No factor helps then.

    Examples
    --------
    >>> make_infinitely_divisible([[0.0, 1.0], [1.0, 0.0]]).round(6)
    array([[1., 1.],
           [1., 1.]])
    """
    checked = _matrix.symmetric("log_K", log_K, None, absent=-np.inf)
    report = conditional(checked, sign=1, floor=1)
    if report.triple is not None:
        i, j, k = report.triple
        raise ValueError(
            f"the non-zero entries do not form classes at the triple {report.triple}: K[{i}, {j}] "
            f"and K[{j}, {k}] are positive but K[{i}, {k}] is 0, so no factor on the diagonal "
            "helps; use a kernel without zeros, or a width of 1/integer"
        )
    matrix = checked.copy()
    if not report:
        matrix[np.diag_indices(len(matrix))] -= report.least_eigenvalue
    return checked.result(matrix)
