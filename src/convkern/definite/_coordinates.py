"""Points that have given inner products or given distances."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _matrix
from ._verdicts import positive


class Embedding(NamedTuple):
    """What `embed` returns.

    Attributes
    ----------
    coordinates : ndarray of shape (n, dimensions)
        Each class has a space of its own, so only rows of one class can be compared.
    classes : ndarray of shape (n,)
        The number of each item's class, or -1 if it is infinitely far even from itself.
    """

    coordinates: NDArray[np.float64]
    classes: NDArray[np.intp]


def features(K: ArrayLike, *, tolerance: float | None = None) -> NDArray[np.float64]:
    """Return Φ with Φ·Φᵀ = K: a row for each item, and as many columns as the rank (Theorem 5).

    Each entry is reproduced relative to √(K(x,x)·K(y,y)), however uneven the diagonal is.
    `tolerance` is that of `is_positive_definite`.

    Raises
    ------
    ValueError
        If K is not positive definite.

    Examples
    --------
    >>> np.abs(features([[1, 2], [2, 4]])).round(6)
    array([[1.],
           [2.]])
    """
    checked = _matrix.symmetric("K", K, tolerance)
    if not (report := positive(checked)):
        raise ValueError(
            f"K is not positive definite (its least eigenvalue is {report.least_eigenvalue:.4g}), "
            "so it has no features; see repair"
        )
    matrix = checked.copy()
    scales = _matrix.equilibrate(matrix)
    factor = _matrix.roots(matrix, checked.unit * float(np.linalg.norm(matrix)))[1]
    factor *= scales[:, None]
    return factor


def embed(squared_distances: ArrayLike, *, tolerance: float | None = None) -> Embedding:
    """Return points with the given squared Euclidean distances, a class at a time (Theorem 4).

    Items at a finite distance form a class. Each class is centred, with its axes in order of
    variance, and is padded with zeros to the dimensions of the largest. `tolerance` is that of
    `is_negative_definite`.

    Raises
    ------
    ValueError
        If there are no such points, that is, if the matrix is not negative definite.

    Examples
    --------
    >>> points, classes = embed([[0, 4, np.inf], [4, 0, np.inf], [np.inf, np.inf, 0]])
    >>> np.abs(points).round(6).tolist(), classes.tolist()
    ([[1.0], [1.0], [0.0]], [0, 0, 1])
    """
    checked = _matrix.symmetric("squared_distances", squared_distances, tolerance, absent=np.inf)
    labels, triple = _matrix.classes(checked.data)
    if labels is None:
        raise ValueError(
            f"the finite distances do not form classes at the triple {triple}: the second item "
            "is at a finite distance from the other two, but they are infinitely far apart"
        )
    top = np.max(checked.data, axis=1, initial=0, where=np.isfinite(checked.data))
    own = np.where(labels >= 0, np.abs(checked.data.diagonal()), 0)
    if len(off := np.flatnonzero(own > checked.unit * top)):
        i = off[0]
        raise ValueError(
            f"squared_distances[{i}, {i}] is {checked.data[i, i]}, but an item is at distance 0 "
            "from itself; for a kernel, pass k.distance(X) ** 2"
        )
    placed = [(members, _points(checked, members)) for members in _matrix.members_of(labels)]
    coordinates = np.zeros((len(checked), max((p.shape[1] for _, p in placed), default=0)))
    for members, points in placed:
        coordinates[members, : points.shape[1]] = points
    return Embedding(coordinates, labels)


def _points(squares: _matrix.Symmetric, members: NDArray[np.intp]) -> NDArray[np.float64]:
    matrix = squares.copy(members)
    scale = _matrix.rescale(matrix)
    threshold = squares.unit * float(np.linalg.norm(matrix))
    # Lemma 3 about the centroid: centring -d² gives twice the inner products of the points.
    _matrix.centre(np.negative(matrix, out=matrix))
    least, points = _matrix.roots(matrix, threshold)
    if least < -threshold:
        raise ValueError(
            "no points have these distances, since their squares are not negative definite "
            f"(least eigenvalue {least * scale:.4g}); for radial distances, see "
            "make_infinitely_divisible"
        )
    points *= np.sqrt(scale / 2)
    return points
