"""The soft-minimum edit kernel (Shin §4.2.1)."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .. import _checks
from .._batch import Packed
from .._core.engine import Engine
from .._core.lanes import ladders
from .._core.logspace import soft_edit as log_space
from .._items import Items
from .._run import Run
from .._strings import encode
from ..alphabet import Alphabet, BuiltIn, extend_logs, resolve
from . import defaults
from .alignment import AlignmentKernel


class SoftEdit(AlignmentKernel):
    """The sum of exp(-γ·cost) over all alignments of two strings.

    With g = exp(-γ·gap), s = exp(-γ·cost(xᵢ, yⱼ)) and F(0,0) = 1::

        F(i,j) = s·F(i-1,j-1) + g·F(i-1,j) + g·F(i,j-1)        K = F(n,m)

    Parameters
    ----------
    gamma : float, optional
        γ > 0. The larger it is, the more the cheapest alignment dominates. The default depends on
        the alphabet; see ``docs/defaults.md``.
    substitution : float or array
        The cost of a mismatch, or a symmetric table of costs over the alphabet.
    gap : float
        The cost of inserting or deleting one letter.
    alphabet : "protein", "dna", Alphabet or None
        With None, any text or tokens are compared exactly.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.SoftEdit(gamma=100.0).soft_distance(["kitten"], ["sitting"]).round(1)
    array([[3.]])
    """

    def __init__(
        self,
        gamma: float | None = None,
        *,
        substitution: float | ArrayLike = 1.0,
        gap: float = 1.0,
        alphabet: str | Alphabet | None = None,
    ) -> None:
        self.gamma = gamma
        self.substitution = substitution
        self.gap = gap
        self.alphabet = alphabet
        self._check()

    def soft_distance(
        self,
        X: Iterable[Any],
        Y: Iterable[Any] | None = None,
        *,
        dtype: DTypeLike = "float64",
        threads: int | None = None,
        progress: bool = False,
    ) -> np.ndarray:
        """Return -log K / γ, the soft minimum of the costs, with the options of `gram`.

        It can be negative, and tends to the edit distance as γ grows.
        """
        logs = self.gram(X, Y, log=True, dtype=dtype, threads=threads, progress=progress)
        logs /= -self._gamma()
        return logs

    def _check(self) -> None:
        self._gap()
        table, _ = self._substitutions()
        if table is not None and np.ndim(self.substitution):
            letters = len(resolve(self.alphabet))
            _checks.warn_if_indefinite(
                "the table exp(-gamma·substitution)",
                table[:letters, :letters],
                "raise gamma, or use costs that are squared Euclidean distances",
            )

    def _alphabet(self) -> Alphabet | None:
        return None if self.alphabet is None else resolve(self.alphabet)

    def _gamma(self) -> float:
        default = defaults.soft_edit_gamma(self._alphabet())
        return _checks.number("gamma", default if self.gamma is None else self.gamma, above=0)

    def _gap(self) -> float:
        """Return log g."""
        cost = self._gamma() * _checks.number("gap", self.gap, at_least=0)
        return -_checks.number("gamma·gap", cost, below=defaults.MAX_LOG_WEIGHT)

    def _substitutions(self) -> tuple[NDArray[np.float64] | None, float]:
        """Return log s over all codes; or None, and log s of a mismatch, if that says it all."""
        alphabet = self._alphabet()
        if np.ndim(self.substitution):
            if alphabet is None:
                raise ValueError("a substitution table needs an alphabet that gives its order")
            costs = _checks.letter_table("substitution", self.substitution, alphabet.letters)
        else:
            costs = np.array(_checks.number("substitution", self.substitution, at_least=0))
        largest = self._gamma() * float(np.abs(costs).max())
        _checks.number("gamma·substitution", largest, below=defaults.MAX_LOG_WEIGHT)
        if isinstance(alphabet, BuiltIn) and not costs.ndim:
            costs = costs * (1 - np.eye(len(alphabet)))
        if alphabet is None or not costs.ndim:
            return None, -largest
        return extend_logs(alphabet, -self._gamma() * costs), 0.0

    def _prepare(self, items: Items, run: Run) -> Packed:
        batch = encode(items, self._alphabet())
        return replace(batch, offsets=batch.lengths.astype(np.float64) * self._gap())

    def _lanes(self, batch: Packed, run: Run) -> Iterable[Engine]:
        return ladders.soft_edit(batch, run.dtype, *self._substitutions(), self._gap())

    def _log_space(self, batch: Packed) -> log_space.SoftEdit:
        return log_space.SoftEdit(batch.data, *self._substitutions(), self._gap())

    def _shared_weight(self, batch: Packed, x: np.ndarray, y: np.ndarray) -> NDArray[np.float64]:
        table, mismatch = self._substitutions()
        a, b = batch.data[x, None], batch.data[y]
        return np.where(a == b, 0.0, mismatch) if table is None else table[a, b]
