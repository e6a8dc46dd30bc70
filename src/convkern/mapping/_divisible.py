"""Geometrically divisible tables: the local kernels that make time warping positive definite."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _checks, definite
from .._warn import warn
from ..definite._matrix import symmetric


def is_geometrically_divisible(
    table: ArrayLike, *, tolerance: float | None = None
) -> definite.Report:
    """Test whether λ/(1+λ) is positive definite, for a table λ with entries above -1/2 (§4.2.2).

    If so, ``GlobalAlignment(local=table, ...)`` is positive definite. That λ itself is positive
    definite is not enough. The report and `tolerance` are those of
    `convkern.definite.is_positive_definite`.

    Examples
    --------
    >>> from convkern.mapping import is_geometrically_divisible
    >>> bool(is_geometrically_divisible([[1, 0.5], [0.5, 1]]))
    True
    >>> bool(is_geometrically_divisible([[1, 3], [3, 10]]))
    False
    """
    local = symmetric("table", table, tolerance).data
    if local.min(initial=0) <= -0.5:
        raise ValueError(
            f"table holds {local.min():g}, but λ is the geometric series of λ/(1+λ) only above -1/2"
        )
    return definite.is_positive_definite(local / (1 + local), tolerance=tolerance)


def geometric_table(table: ArrayLike, t: float = 1.0) -> NDArray[np.float64]:
    """Return λ̄ᵗ/(1-λ̄ᵗ), entry by entry, as a table for ``GlobalAlignment(local=...)`` (Lemma 13).

    If λ̄ is infinitely divisible, the result is geometrically and infinitely divisible for every t.
    A warning says so if λ̄ᵗ is not positive definite.

    Parameters
    ----------
    table : array of shape (n, n)
        λ̄, symmetric, with entries of at least 0 and below 1.
    t : float
        t > 0. A smaller t brings the entries closer together, and so works against a Gram matrix
        whose diagonal dominates.

    Examples
    --------
    >>> from convkern.mapping import geometric_table
    >>> geometric_table([[0.25, 0.04], [0.04, 0.25]], t=0.5).round(6)
    array([[1.  , 0.25],
           [0.25, 1.  ]])
    """
    t = _checks.number("t", t, above=0)
    base = symmetric("table", table, None).copy()
    if len(outside := np.argwhere((base < 0) | (base >= 1))):
        i, j = outside[0]
        raise ValueError(
            f"table[{i}, {j}] is {base[i, j]:g}, but entries must be at least 0 and below 1; "
            "a normalised table can be halved"
        )
    with np.errstate(divide="ignore", over="ignore"):
        logs = t * np.log(base / 2 + base.T / 2)
        result = np.exp(logs) / (0.0 - np.expm1(logs))
    if not np.isfinite(result).all():
        raise ValueError(f"at t={t:g} the table overflows; use a larger t")
    if not (report := definite.is_positive_definite(np.exp(logs))):
        warn(
            f"the table to the power {t:g} has the negative eigenvalue "
            f"{report.least_eigenvalue:.4g}, so the result is not geometrically divisible; "
            "start from an infinitely divisible table, such as exp(-squared distances)/2"
        )
    return np.asarray(result)
