"""Transformers from items to kernel values against training items, or to explicit features."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from .. import _checks, definite
from .._items import Items
from .._run import Run, check_fits
from .._values import row_blocks
from .._warn import warn
from ..algebra import check_kernel
from ..heuristics import median_width
from ..kernel import Kernel
from ._samples import unwrapped

_BLOCK_ENTRIES = 2**21


class _ItemTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    kernel: Kernel
    width: float | str | None

    def _settle(self, X: Iterable[Any]) -> Items:
        """Check the training items, and fix `width_` and `kernel_` from them alone."""
        check_kernel("kernel", self.kernel)
        items = unwrapped(X)
        if not len(items):
            raise ValueError("there are no items to fit; give at least 1 sample")
        kernel = clone(self.kernel)
        width = self.width
        if isinstance(width, str):
            _checks.choice("width, unless it is None or a number,", width, ["median"])
            if len(items) == 1:
                raise ValueError("1 sample has no median width; give the width as a number")
            width = median_width(kernel, items)
        self.width_ = None if width is None else _checks.number("width", width, above=0)
        self.kernel_ = kernel if self.width_ is None else kernel.normalized(self.width_)
        return items

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.no_validation = True  # The kernel decides what an item is.
        return tags


class GramTransformer(_ItemTransformer):
    """Turn items into their kernel values against the training items.

    It goes in a `Pipeline` before any estimator with ``kernel="precomputed"``.

    Parameters
    ----------
    kernel : Kernel
    width : "median", float or None
        The width at which to normalise the kernel. "median" takes `median_width` of the training
        items, and None leaves the kernel as it is.
    repair : None, "shift" or "clip"
        How `fit_transform` makes an indefinite training matrix positive semi-definite. "shift"
        raises its diagonal, and `transform` leaves new rows as they are, even for an item that
        equals a training item. "clip" drops its negative eigenvalues, and `transform` removes
        the same directions from new rows, so a training item gets its training row.

    Attributes
    ----------
    items_ : list
        The training items, one for each column.
    width_ : float or None
    kernel_ : Kernel
        The kernel at that width.

    Examples
    --------
    >>> import convkern as ck
    >>> from convkern.sklearn import GramTransformer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.svm import SVC
    >>> model = make_pipeline(GramTransformer(ck.SoftEdit(gamma=3.0)), SVC(kernel="precomputed"))
    >>> model.fit(["kitten", "mitten", "flaw", "flaws"], [0, 0, 1, 1]).predict(["claw", "bitten"])
    array([1, 0])
    """

    def __init__(
        self, kernel: Kernel, *, width: float | str | None = "median", repair: str | None = None
    ) -> None:
        self.kernel = kernel
        self.width = width
        self.repair = repair

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Keep the training items and settle the width. Only "clip" needs their matrix for it."""
        items = self._keep(X)
        if self.repair == "clip":
            self._training_matrix(items)
        else:
            self.kernel._prepare(items, Run.of())  # A bad item is refused now, not in `transform`.
        return self

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> NDArray[np.float64]:
        """Fit, and return the symmetric matrix of the training items, repaired if asked."""
        return self._training_matrix(self._keep(X))

    def transform(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """Return a row for each item, with a column for each training item."""
        check_is_fitted(self, "items_")
        training = Items(self.items_, "training item {}".format)
        return self._clipped(self.kernel_.gram(unwrapped(X), training))

    def _keep(self, X: Iterable[Any]) -> Items:
        if self.repair is not None:
            _checks.choice("repair, unless it is None,", self.repair, ["shift", "clip"])
        items = self._settle(X)
        self.items_ = items.values
        self._n_features_out = len(items)
        self._dropped = np.empty((len(items), 0))
        return items

    def _training_matrix(self, items: Items) -> NDArray[np.float64]:
        K = self.kernel_.gram(items)
        if self.repair == "shift":
            return definite.repair(K, method="shift")
        if self.repair == "clip":
            values, self._dropped = eigh(K, subset_by_value=(-np.inf, 0))
            self._dropped = self._dropped.copy()  # LAPACK's result is a view of a square array.
            roots = self._dropped * np.sqrt(np.abs(values))
            K += roots @ roots.T
        return K

    def _clipped(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        if self._dropped.size:
            parts = rows @ self._dropped
            for block in row_blocks(rows):
                rows[block] -= parts[block] @ self._dropped.T
        return rows


class Nystroem(_ItemTransformer):
    """Turn items into features whose inner products approximate the kernel.

    With landmarks L drawn from the training items and K(L, L) = U·Λ·Uᵀ, the features of x are
    K(x, L)·U·Λ^(-1/2). Time and memory are linear in the number of items. Directions whose
    eigenvalue is negative, or too small to tell from the negative ones or from rounding, give
    columns of zeros, so a singular or slightly indefinite matrix does no harm. One that is far
    from positive definite gets a warning.

    Parameters
    ----------
    kernel : Kernel
    n_components : int
        The number of landmarks and of features. With fewer training items, all are taken.
    width : "median", float or None
        As for `GramTransformer`.
    random_state : int, RandomState or None
        Makes the choice of landmarks repeatable.

    Attributes
    ----------
    components_ : list
        The landmarks.
    component_indices_ : array
        Their positions among the training items.
    normalization_ : array
        U·Λ^(-1/2), with the largest eigenvalue first.
    width_ : float or None
    kernel_ : Kernel
        The kernel at that width.

    Examples
    --------
    >>> import convkern as ck
    >>> from convkern.sklearn import Nystroem
    >>> X = ["kitten", "mitten", "sitting", "flaw", "flaws"]
    >>> Nystroem(ck.SoftEdit(gamma=3.0), 3, random_state=0).fit_transform(X).shape
    (5, 3)
    """

    def __init__(
        self,
        kernel: Kernel,
        n_components: int,
        *,
        width: float | str | None = "median",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.kernel = kernel
        self.n_components = n_components
        self.width = width
        self.random_state = random_state

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Settle the width, draw the landmarks and factor their matrix."""
        count = _checks.integer("n_components", self.n_components, at_least=1)
        items = self._settle(X)
        if count > len(items):
            warn(
                f"n_components is {count:,}, but there are {len(items):,} training items, so "
                "all are landmarks and there are as many features; GramTransformer is exact"
            )
        chosen = check_random_state(self.random_state).permutation(len(items))[:count]
        self.component_indices_ = np.sort(chosen)
        landmarks = items.take(self.component_indices_)
        self.components_ = landmarks.values
        self.normalization_ = _inverse_root(self.kernel_.gram(landmarks))
        self._n_features_out = len(landmarks)
        return self

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> NDArray[np.float64]:
        """Fit, and return the features of the training items."""
        items = unwrapped(X)
        return self.fit(items)._features(items)

    def transform(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """Return a row of features for each item."""
        check_is_fitted(self, "normalization_")
        return self._features(unwrapped(X))

    def _features(self, items: Items) -> NDArray[np.float64]:
        landmarks = Items(self.components_, "landmark {}".format)
        check_fits(len(items), len(landmarks), np.float64)
        features = np.empty((len(items), len(landmarks)))
        step = max(1, _BLOCK_ENTRIES // len(landmarks))
        for start in range(0, len(items), step):
            block = items.take(range(start, min(start + step, len(items))))
            rows = self.kernel_.gram(block, landmarks)
            np.matmul(rows, self.normalization_, out=features[start : start + step])
        return features


def _inverse_root(K: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return U·Λ^(-1/2), with zeros for the directions that hold only noise."""
    values, vectors = np.linalg.eigh(K)
    if (negative := -values[values < 0].sum()) > 0.05 * (total := np.abs(values).sum()):
        warn(
            f"the landmarks' matrix is far from positive definite ({negative / total:.0%} of its "
            "spectrum is negative), so the features approximate it badly; use width=1 for a "
            "kernel that counts, such as Spectrum, and otherwise a smaller width"
        )
    # What pushed some eigenvalues below 0 has left others just above it. Dividing by those would
    # magnify the same flaw in new rows without limit.
    floor = max(len(K) * np.finfo(np.float64).eps * values[-1], -values[0] / 10, 0)
    roots = np.sqrt(np.where(values > floor, values, np.inf))
    return np.ascontiguousarray((vectors / roots)[:, ::-1])
