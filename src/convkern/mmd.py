"""The kernel two-sample test (Gretton, Borgwardt, Rasch, Schölkopf and Smola 2012)."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _checks
from ._items import collect, join
from .algebra import check_kernel
from .kernel import Kernel

_SPLITS_AT_ONCE = 256


class MMDResult(NamedTuple):
    """What `mmd_test` returns."""

    statistic: float
    """The unbiased estimate of MMD². It can be negative."""
    pvalue: float
    """The share of splits, the given one included, whose statistic is at least as large."""


def mmd_test(
    kernel: Kernel,
    X: Iterable[Any],
    Y: Iterable[Any],
    *,
    permutations: int = 1000,
    seed: "int | np.random.Generator | None" = None,
) -> MMDResult:
    """Test whether two samples come from one distribution, by the maximum mean discrepancy.

    MMD² = mean K(x, x′) + mean K(y, y′) - 2·mean K(x, y), where no item is paired with itself.
    The p-value ranks it among random splits of the pooled items, all from one Gram matrix.

    Parameters
    ----------
    kernel : Kernel
        It is used as it is. Normalise an alignment kernel first, at the median width of the
        pooled items: a width that does not depend on the split keeps the test exact.
    X, Y : iterables of items
        At least two independent items each.
    permutations : int
        The number of random splits. The p-value is at least 1 / (permutations + 1).
    seed : int or numpy.random.Generator, optional
        Makes the splits repeatable.

    Returns
    -------
    MMDResult
        A named tuple with `statistic` and `pvalue`.

    Examples
    --------
    >>> import convkern as ck
    >>> X = ["A" * n + "C" for n in range(3, 13)]
    >>> Y = ["G" * n + "C" for n in range(3, 13)]
    >>> k = ck.SoftEdit(gamma=2.0)
    >>> k = k.normalized(width=ck.median_width(k, X + Y))
    >>> ck.mmd_test(k, X, Y, permutations=99, seed=1).pvalue
    0.01
    """
    check_kernel("kernel", kernel)
    permutations = _checks.integer("permutations", permutations, at_least=1)
    rng = np.random.default_rng(seed)
    first, second = collect(X, "X"), collect(Y, "Y")
    for name, items in (("X", first), ("Y", second)):
        if len(items) < 2:
            raise ValueError(f"the test needs at least 2 items in {name}, not {len(items)}")

    K = kernel.gram(join(first, second))
    scale = _standardize(K)
    # The statistic is symmetric in the samples. Sums over the smaller one cancel less.
    split = np.repeat([1.0, 0.0], [len(first), len(second)])
    if len(first) > len(second):
        split = 1 - split
    totals = K.sum(axis=1)
    observed = _statistics(K, totals, split[None])[0]
    # A split that ties with the given one has to count, in whatever order its sums were rounded.
    threshold = observed - 16 * len(K) * np.finfo(np.float64).eps
    reached = 1
    for done in range(0, permutations, _SPLITS_AT_ONCE):
        splits = np.tile(split, (min(_SPLITS_AT_ONCE, permutations - done), 1))
        rng.permuted(splits, axis=1, out=splits)
        reached += int((_statistics(K, totals, splits) >= threshold).sum())
    return MMDResult(float(observed) * scale, reached / (permutations + 1))


def _standardize(K: NDArray[np.float64]) -> float:
    """Drop the diagonal, scale the rest to at most 1 and centre it. Return the factor taken out.

    A constant added to all pairs leaves the statistic as it is.
    """
    np.fill_diagonal(K, 0)
    scale = float(max(K.max(), -K.min())) or 1.0
    K /= scale
    K -= K.sum() / (len(K) * (len(K) - 1))
    np.fill_diagonal(K, 0)
    return scale


def _statistics(
    K: NDArray[np.float64], totals: NDArray[np.float64], splits: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return MMD² for each row of `splits`, which is 1 on one sample. `totals` are K's row sums."""
    n = splits[0].sum()
    m = len(K) - n
    within = np.einsum("ij,ij->i", splits @ K, splits)
    across = splits @ totals - within
    rest = totals.sum() - within - 2 * across
    return np.asarray(within / (n * (n - 1)) + rest / (m * (m - 1)) - 2 * across / (n * m))
