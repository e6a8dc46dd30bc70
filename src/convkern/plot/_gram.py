"""Pictures of a Gram matrix."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray
from scipy.cluster import hierarchy
from scipy.sparse.linalg import LinearOperator, eigsh

from .._values import row_blocks
from . import _canvas

MAX_ITEMS = 50_000
_PIXELS = 1000
_SMALL = 300
"""Up to this many items, methods whose time is cubic are used."""


def heatmap(
    K: ArrayLike,
    labels: Iterable[Any] | None = None,
    *,
    ids: Iterable[Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a Gram matrix with its items ordered by Ward's clustering in feature space.

    The colours span the values off the diagonal, from the 1st to the 99th percentile. Above
    1,000 items, a pixel is the mean of a block.

    Parameters
    ----------
    K : array
        A symmetric matrix of up to 50,000 items, best a normalised one.
    labels : iterable, optional
        The class of each item, drawn as strips of colour. It plays no part in the order.
    ids : iterable, optional
        The name of each item, written beside its row if there are at most 50. By default the
        labels, if they all differ, and otherwise the items' numbers.
    ax : Axes, optional
        By default those of a new figure.

    Examples
    --------
    >>> import convkern as ck
    >>> from convkern import plot
    >>> X = ["kitten", "flaw", "mitten", "flaws"]
    >>> ax = plot.heatmap(ck.SoftEdit(gamma=3.0).normalized(10).gram(X), ids=X)
    >>> names = [text.get_text() for text in ax.get_yticklabels()]
    >>> abs(names.index("kitten") - names.index("mitten"))
    1
    """
    matrix, scale = _checked(K)
    n = len(matrix)
    classes = None if labels is None else _canvas.texts("labels", labels, n)
    names = _canvas.texts("ids", range(n) if ids is None else ids, n)
    if ids is None and classes and len(set(classes)) == n <= _canvas.MAX_TICKS:
        names, classes = classes, None
    ax = _canvas.axes(ax)
    order = _clustered(matrix, scale)
    pixels = _block_means(matrix, order)
    low, high = _color_range(pixels)
    ends = (-0.5, n - 0.5)
    image = ax.imshow(pixels, vmin=low, vmax=high, extent=(*ends, *ends[::-1]))
    beyond = ["neither", "min", "max", "both"][(pixels.min() < low) + 2 * (pixels.max() > high)]
    ax.figure.colorbar(image, ax.inset_axes((1.03, 0, 0.035, 1)), extend=beyond, label="K(x, y)")
    ax.set_xticks([])
    if n <= _canvas.MAX_TICKS:
        _canvas.name_ticks(ax.yaxis, range(n), [names[i] for i in order])
    else:
        ax.set_yticks([])
    ax.set_xlabel(f"{n:,} item{'s' * (n > 1)}, in clustered order")
    ax.set_frame_on(False)
    if classes:
        key = _canvas.Classes(classes)
        strip, far, near = key.colors[key.codes[order]], -0.5 - 0.04 * n, -0.5 - 0.008 * n
        ax.imshow(strip[:, None], extent=(far, near, *ends[::-1]), interpolation="nearest")
        ax.imshow(strip[None], extent=(*ends, near, far), interpolation="nearest")
        ax.set(xlim=(far, ends[1]), ylim=(ends[1], far))
        key.legend(ax, 2.5, "s")
    return ax


def kernel_pca(
    K: ArrayLike, labels: Iterable[Any] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw the items on the two leading principal components of their feature space.

    The coordinates are √λ·u for the two largest eigenvalues of the centred matrix, and each axis
    gives its share of the variance.

    Parameters
    ----------
    K : array
        A symmetric matrix of up to 50,000 items, best a normalised one.
    labels : iterable, optional
        The class of each item. The 18 most common get a colour of their own.
    ax : Axes, optional
        By default those of a new figure.

    Examples
    --------
    >>> from convkern import plot
    >>> plot.kernel_pca([[1.0, 0.2], [0.2, 1.0]], ["a", "b"]).get_xlabel()
    'component 1 (100.0% of variance)'
    """
    matrix, scale = _checked(K)
    n = len(matrix)
    key = _canvas.Classes([""] * n if labels is None else _canvas.texts("labels", labels, n))
    ax = _canvas.axes(ax)
    points, shares = _components(matrix, scale)
    style: dict[str, Any] = {"s": np.clip(900 / np.sqrt(n), 6, 50), "linewidths": 0, "alpha": 0.8}
    # The largest class is drawn first, so that it does not hide the others.
    sizes = np.bincount(key.codes)
    for code in np.argsort(-sizes, kind="stable"):
        x, y = points[key.codes == code].T
        marker, color = key.markers[code], key.colors[code]
        ax.scatter(x, y, color=color, marker=marker, rasterized=n > 5000, **style)
    ax.set_xlabel(f"component 1 ({shares[0]:.1%} of variance)")
    ax.set_ylabel(f"component 2 ({shares[1]:.1%} of variance)")
    ax.set_aspect("equal", adjustable="datalim")
    if labels is not None:
        key.legend(ax, 5)
    return ax


def _checked(K: ArrayLike) -> tuple[np.ndarray, float]:
    """Return a Gram matrix, not copied if it is of floats, and its largest magnitude."""
    matrix = np.asarray(K)
    if matrix.dtype.kind not in "biuf":
        raise TypeError("K must be a Gram matrix of real numbers, such as k.gram(X)")
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or not len(matrix):
        raise ValueError(
            f"the matrix has shape {matrix.shape}, but a picture needs the square matrix of one "
            "or more items against themselves"
        )
    if len(matrix) > MAX_ITEMS:
        raise ValueError(
            f"the matrix has {len(matrix):,} items, above the limit of {MAX_ITEMS:,} for a "
            "picture; draw a sample of them"
        )
    if matrix.dtype not in (np.float32, np.float64):
        matrix = matrix.astype(np.float64)
    scale = float(np.maximum(matrix.max(), -matrix.min()))
    if not np.isfinite(scale):
        i, j = np.unravel_index(np.isfinite(matrix).argmin(), matrix.shape)
        raise ValueError(f"the matrix has {matrix[i, j]} at [{i}, {j}]; draw normalised values")
    if scale and matrix.diagonal().max() <= 0:
        raise ValueError(
            "the matrix has no positive value on its diagonal, so it holds distances or "
            "logarithms; draw normalised values"
        )
    for start in range(0, len(matrix), 256):
        rows = slice(start, start + 256)
        uneven = np.abs(matrix[rows, start:] / 2 - matrix[start:, rows].T / 2) > 1e-4 * scale
        if uneven.any():
            i, j = start + np.argwhere(uneven)[0]
            raise ValueError(
                f"the matrix has {matrix[i, j]:g} at [{i}, {j}] and {matrix[j, i]:g} at "
                f"[{j}, {i}], but a picture needs the symmetric matrix of items against themselves"
            )
    return matrix, scale or 1.0


def _clustered(matrix: np.ndarray, scale: float) -> NDArray[np.intp]:
    """Return the leaves of Ward's tree of the distances in feature space."""
    n = len(matrix)
    if n < 3:
        return np.arange(n)
    own = matrix.diagonal().astype(np.float64) / scale
    distances = np.empty(n * (n - 1) // 2)
    end = 0
    for i in range(n - 1):
        start, end = end, end + n - 1 - i
        distances[start:end] = own[i] + own[i + 1 :] - 2 * (matrix[i, i + 1 :] / scale)
    np.sqrt(np.maximum(distances, 0, out=distances), out=distances)
    tree = hierarchy.linkage(distances, "ward", optimal_ordering=n <= _SMALL)
    return np.asarray(hierarchy.leaves_list(tree), dtype=np.intp)


def _block_means(matrix: np.ndarray, order: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return the matrix in `order`, averaged down to `_PIXELS` a side without a copy of it."""
    bounds = _canvas.bins(len(order), _PIXELS)
    rows = (matrix[order[a:b]].mean(axis=0, dtype=np.float64) for a, b in pairwise(bounds))
    return np.array([np.add.reduceat(row[order], bounds[:-1]) for row in rows]) / np.diff(bounds)


def _color_range(pixels: NDArray[np.float64]) -> tuple[float, float]:
    """Return limits that leave out the diagonal, which would take up most of the colours."""
    others = pixels[np.triu_indices(len(pixels), 1)]
    low, high = np.percentile(others, [1, 99], method="nearest") if len(others) else (0, 0)
    return (low, high) if low < high else (min(0, pixels.min()), pixels.max() or 1)


def _components(matrix: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each item's two leading coordinates, and the share of the variance in each."""
    n = len(matrix)

    def centered(vectors: np.ndarray) -> np.ndarray:
        vectors = (vectors - vectors.mean(axis=0)) / n
        product = np.concatenate([matrix[rows] @ vectors for rows in row_blocks(matrix)]) / scale
        return np.asarray((product - product.mean(axis=0)) * n)

    mean = sum((matrix[rows] / scale).sum(dtype=np.float64) for rows in row_blocks(matrix)) / n**2
    variance = (matrix.diagonal() / scale).sum(dtype=np.float64) - n * mean
    if variance <= 8 * n * np.finfo(matrix.dtype).eps:  # The items are all one point.
        return np.zeros((n, 2)), np.zeros(2)
    if n <= _SMALL:
        values, vectors = np.linalg.eigh(centered(np.eye(n)))
    else:
        operator = LinearOperator((n, n), centered, dtype=np.float64)
        start = np.random.RandomState(0).normal(size=n)
        values, vectors = eigsh(operator, 2, which="LA", v0=start, tol=1e-8)
    values, vectors = np.maximum(values[:-3:-1], 0), vectors[:, :-3:-1]
    # An eigenvector's sign is arbitrary. Fixing it keeps the picture the same on every machine.
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), [0, 1]])
    return vectors * signs * np.sqrt(values) * np.sqrt(scale), values / max(variance, values.sum())
