"""Choices made from data, as steps of their own: the width, and σ for series."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ._items import Items, collect
from ._run import Run
from ._series import pack_series
from .algebra import check_kernel
from .kernel import Kernel

_ITEMS = 200
_POINTS = 1000


def _sample(count: int, size: int) -> np.ndarray:
    # Unlike Generator, RandomState promises the same stream in every version of NumPy.
    return np.sort(np.random.RandomState(0).permutation(count)[:size])


def median_width(kernel: Kernel, X: Iterable[Any], *, threads: int | None = None) -> float:
    """Return the median squared radial distance d², as a width for `Kernel.normalized`.

    It is taken over the finite, positive d² among a fixed-seed sample of 200 items.

    Examples
    --------
    >>> import convkern as ck
    >>> k, X = ck.SoftEdit(gamma=3.0), ["kitten", "mitten", "sitting"]
    >>> K = k.normalized(width=ck.median_width(k, X)).gram(X)
    >>> round(float(sorted(K[[0, 0, 1], [1, 2, 2]])[1]), 4)  # The median pair is at 1/e.
    0.3679
    """
    check_kernel("kernel", kernel)
    items = collect(X)
    run = Run.of(threads=threads)
    sample: Items = items.take(_sample(len(items), _ITEMS))
    batch = kernel._prepare(sample, run)
    logs = kernel._matrix(batch, None, run).positive_logs("median_width")
    own = np.flatnonzero(logs.diagonal() > -np.inf)
    logs, error = logs[np.ix_(own, own)], kernel._error(batch, run)[own]
    i, j = np.triu_indices(len(own), 1)
    squares = (logs[i, i] + logs[j, j]) / 2 - logs[i, j]
    squares = squares[np.isfinite(squares) & (squares > error[i] + error[j])]
    if not len(squares):
        raise ValueError(
            f"there is no median width: among {len(sample)} items, no two are at a finite, "
            "positive distance (they are all equal, or share nothing); give the width as a number"
        )
    return float(np.median(squares))


def median_sigma(X: Iterable[Any]) -> float:
    """Return a σ for `GlobalAlignment`: the median distance between points × √(median length).

    The distances are the positive ones among a fixed-seed sample of 1,000 points.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.median_sigma([[0, 0, 0, 0], [3, 3, 3, 3]])
    6.0
    """
    from scipy.spatial.distance import pdist

    batch = pack_series(collect(X))
    points = batch.data[_sample(len(batch.data), _POINTS)]
    if len(points) and (points == points[0]).all():
        # In sparse signals the sample can miss every event.
        others = batch.data[(batch.data != points[0]).any(axis=1)]
        points = np.concatenate([points, others[_sample(len(others), _POINTS)]])
    scale = 2.0 ** np.frexp(np.abs(points).max(initial=0) / 2)[1]
    distances = pdist(points / scale) * scale
    if not distances.any():
        raise ValueError(
            f"there is no median sigma: the points of the {len(batch)} series are all equal; "
            "give sigma as a number"
        )
    return float(np.median(distances[distances > 0]) * np.sqrt(np.median(batch.lengths)))
