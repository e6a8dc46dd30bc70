"""The radial basis and simple exponential kernels on vectors of numbers (Haussler §2.3)."""

from abc import abstractmethod
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ... import _checks
from ..._items import Items
from ..._run import Run
from ..._values import Values
from ...kernel import Kernel
from ._tiles import tiled

_LARGEST = 1e150
"""The largest feature in units of its sigma. Squares then stay in range."""


class _OnVectors(Kernel):
    def __init__(self, sigma: ArrayLike = 1.0) -> None:
        self.sigma = sigma
        self._check()

    @abstractmethod
    def _logs(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return log K for two batches."""

    def _check(self) -> None:
        self._sigma()

    def _sigma(self) -> NDArray[np.float64]:
        sigma = np.asarray(self.sigma, dtype=object)
        if sigma.ndim == 0:
            return np.array(_checks.number("sigma", sigma.item(), above=0))
        if sigma.ndim > 1 or not len(sigma):
            raise ValueError(
                f"sigma must be a number or a list with one for each feature, not of shape "
                f"{sigma.shape}"
            )
        return np.array([_checks.number(f"sigma[{d}]", s, above=0) for d, s in enumerate(sigma)])

    def _weights(self, batch: np.ndarray) -> NDArray[np.float64]:
        """Return the part of 1/σ² that `_prepare` leaves."""
        return np.full(batch.shape[1], np.frexp(self._sigma())[0] ** -2.0)

    def _prepare(self, items: Items, run: Run) -> np.ndarray:
        """Divide by the power of two in σ. That is exact, so near vectors keep their difference."""
        sigma = self._sigma()
        vectors = [_vector(items, index) for index in range(len(items))]
        size = len(vectors[0]) if vectors and not sigma.ndim else sigma.size
        for index, vector in enumerate(vectors):
            if len(vector) != size:
                raise ValueError(
                    f"{items.name(index)} has {len(vector)} features, but "
                    f"{'sigma' if sigma.ndim else items.name(0)} has {size}; "
                    "give every item the same features"
                )
        raw = np.array(vectors).reshape(len(items), size)
        with np.errstate(over="ignore", under="ignore"):
            batch = np.ldexp(raw, -np.frexp(sigma)[1]) + 0.0  # The sum turns -0.0 into 0.0.
        if len(bad := np.argwhere(~(np.abs(batch) <= _LARGEST))):
            index, position = bad[0]
            value = raw[index, position]
            remedy = "fill or remove it"
            if np.isfinite(value):
                remedy = f"that is over {_LARGEST:g} times sigma, so rescale it or raise sigma"
            raise ValueError(
                f"{items.name(index)} has {'NaN' if np.isnan(value) else value} at position "
                f"{position}; {remedy}"
            )
        return np.asarray(batch)

    def _matrix(self, rows: np.ndarray, columns: np.ndarray | None, run: Run) -> Values:
        def tile(x: np.ndarray, y: np.ndarray | None) -> Values:
            return Values(self._logs(x, x if y is None else y), True)

        return tiled(rows, columns, run, tile, 256)


def _vector(items: Items, index: int) -> NDArray[np.float64]:
    item = items.values[index]
    try:
        vector = np.asarray(item)
        if vector.dtype.kind not in "biuf" and not all(
            isinstance(value, Real | np.bool_) for value in vector.flat
        ):
            raise TypeError
        vector = vector.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise TypeError(
            f"{items.name(index)} is {item!r:.60}, but this kernel takes numbers or vectors of "
            "numbers; for features of other items, use Transformed(kernel, function)"
        ) from None
    if vector.ndim > 1 or not vector.size:
        raise ValueError(
            f"{items.name(index)} has shape {vector.shape}, but a vector has one axis and at "
            "least one feature"
        )
    if np.ma.is_masked(item):
        vector = np.where(np.ma.getmaskarray(item), np.nan, vector)
    return vector.reshape(-1)


class RadialBasis(_OnVectors):
    """K(x, y) = exp(-Σ (x_d - y_d)² / 2σ_d²) on numbers or vectors (Haussler eq. 3).

    It is infinitely divisible, so every width and power is positive definite.

    Parameters
    ----------
    sigma : float or sequence of floats
        One for all features, or one for each.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.RadialBasis(sigma=[1.0, 2.0]).pair([0, 0], [1, 4], log=True)
    -2.5
    """

    def _logs(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        from scipy.spatial.distance import cdist

        # Expanding the square would be quicker, but loses the distance between near vectors.
        return np.asarray(0.0 - cdist(x, y, "sqeuclidean", w=self._weights(x) / 2))

    def _diagonal(self, batch: np.ndarray, run: Run) -> Values:
        return Values(np.zeros(len(batch)), True)


class SimpleExponential(_OnVectors):
    """K(x, y) = exp(Σ x_d·y_d / σ_d²) on numbers or vectors (Haussler §2.3).

    Normalised, it is `RadialBasis` (eq. 4).

    Parameters
    ----------
    sigma : float or sequence of floats
        One for all features, or one for each.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.SimpleExponential(sigma=[1.0, 2.0]).pair([3, 2], [1, 4], log=True)
    5.0
    """

    def _logs(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.asarray((x * self._weights(x)) @ y.T)

    def _diagonal(self, batch: np.ndarray, run: Run) -> Values:
        return Values((batch * batch * self._weights(batch)).sum(axis=1), True)

    def _error(self, batch: np.ndarray, run: Run) -> NDArray[np.float64]:
        return np.asarray(run.unit * (1 + self._diagonal(batch, run).data))
