"""The pair-HMM kernel (Haussler §4.4, eq. 12)."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _checks
from .._batch import Packed
from .._core.engine import Engine
from .._core.lanes import ladders
from .._core.logspace import pair_hmm as log_space
from .._items import Items
from .._run import Run
from .._strings import encode
from ..alphabet import PROTEIN, Alphabet, extend_logs, resolve
from . import defaults
from .alignment import AlignmentKernel
from .scores import implied_joint


class _Weights(NamedTuple):
    """Logarithms, over all codes."""

    match: NDArray[np.float64]
    insert: NDArray[np.float64]
    end: float


class PairHMM(AlignmentKernel):
    """The probability that two strings descend from a common ancestor.

    With K₁ = `joint`, q = `background`, β = `insertion` and M(0,0) = 1::

        M(i,j) = γ·K₁(xᵢ,yⱼ)·(1-β)²·Y(i-1,j-1)
        X(i,j) = M(i,j) + β·q(xᵢ)·X(i-1,j)
        Y(i,j) = X(i,j) + β·q(yⱼ)·Y(i,j-1)                     K = (1-γ)·(1-β)²·Y(n,m)

    K sums to 1 over all pairs of strings. After normalising, γ and β act only through
    κ = γ(1-β)²/β². The defaults depend on the alphabet; see ``docs/defaults.md``.

    Parameters
    ----------
    alphabet : "protein", "dna" or Alphabet
    gamma : float, optional
        0 ≤ γ < 1, the probability that the ancestor goes on for another letter.
    insertion : float, optional
        0 ≤ β < 1, the probability that an inserted string goes on for another letter.
    joint : array, optional
        The symmetric table of probabilities of letter pairs. For proteins, the default is the one
        that BLOSUM62 implies.
    background : array, optional
        The probabilities of inserted letters. By default the margins of `joint`.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.PairHMM("dna", gamma=0.5, insertion=0.5).pair("", "")  # (1-γ)·(1-β)²
    0.125...
    """

    def __init__(
        self,
        alphabet: str | Alphabet = "protein",
        *,
        gamma: float | None = None,
        insertion: float | None = None,
        joint: ArrayLike | None = None,
        background: ArrayLike | None = None,
    ) -> None:
        self.alphabet = alphabet
        self.gamma = gamma
        self.insertion = insertion
        self.joint = joint
        self.background = background
        self._check()

    @classmethod
    def from_ancestor(
        cls,
        alphabet: str | Alphabet,
        prior: ArrayLike,
        conditional: ArrayLike,
        *,
        gamma: float | None = None,
        insertion: float | None = None,
        background: ArrayLike | None = None,
    ) -> Self:
        """Return the kernel with K₁(b,c) = Σₐ p(a)·p(b|a)·p(c|a), which is positive definite.

        ``prior[a]`` is p(a), for any number of ancestors, and ``conditional[a, b]`` is p(b|a).
        """
        letters = resolve(alphabet).letters
        shape = (np.size(prior), len(letters))
        if hasattr(conditional, "columns"):  # Ancestors need only be in one order in both.
            conditional = [
                _checks.in_order("conditional", row, letters)
                for _, row in conditional.iterrows()  # type: ignore[union-attr]
            ]
        weights = _checks.probabilities("prior", _checks.array("prior", prior, shape[:1]))
        rows = _checks.array("conditional", conditional, shape)
        for a, row in enumerate(rows):
            _checks.probabilities(f"row {a} of conditional", row)
        joint = (rows.T * weights) @ rows
        return cls(
            alphabet,
            gamma=gamma,
            insertion=insertion,
            joint=(joint + joint.T) / (2 * joint.sum()),
            background=background,
        )

    def _check(self) -> None:
        self._weights()
        if self.joint is not None:
            with np.errstate(divide="ignore"):
                logs = np.log(self._joint())
            _checks.warn_if_indefinite("joint", logs, "PairHMM.from_ancestor builds a sound one")

    def _joint(self) -> NDArray[np.float64]:
        alphabet = resolve(self.alphabet)
        size = len(alphabet)
        if self.joint is not None:
            return _checks.probabilities(
                "joint", _checks.letter_table("joint", self.joint, alphabet.letters)
            )
        if alphabet == PROTEIN:
            return implied_joint("BLOSUM62", alphabet)
        copied = defaults.pair_hmm_identity(alphabet)
        return copied * np.eye(size) / size + (1 - copied) / size**2

    def _weights(self) -> _Weights:
        alphabet, joint = resolve(self.alphabet), self._joint()
        gamma, beta = (
            _checks.number(name, default if value is None else value, at_least=0, below=1)
            for name, value, default in zip(
                ("gamma", "insertion"),
                (self.gamma, self.insertion),
                defaults.pair_hmm_rates(alphabet),
                strict=True,
            )
        )
        if self.background is None:
            background = joint.sum(axis=1)
        else:
            ordered = _checks.in_order("background", self.background, alphabet.letters)
            background = _checks.array("background", ordered, (len(alphabet),))
            _checks.probabilities("background", background)
        stop = 2 * np.log1p(-beta)
        with np.errstate(divide="ignore"):
            return _Weights(
                extend_logs(alphabet, np.log(gamma) + stop + np.log(joint)),
                extend_logs(alphabet, np.log(beta) + np.log(background)),
                float(np.log1p(-gamma) + stop),
            )

    def _prepare(self, items: Items, run: Run) -> Packed:
        batch, weights = encode(items, resolve(self.alphabet)), self._weights()
        return replace(batch, offsets=batch.sums(weights.insert) + weights.end / 2)

    def _lanes(self, batch: Packed, run: Run) -> Iterable[Engine]:
        return ladders.pair_hmm(batch, run.dtype, *self._weights()[:2])

    def _log_space(self, batch: Packed) -> log_space.PairHMM:
        return log_space.PairHMM(batch.data, *self._weights())

    def _shared_weight(self, batch: Packed, x: np.ndarray, y: np.ndarray) -> NDArray[np.float64]:
        weights = self._weights()
        # Neither direction has reached the end, whose weight is a factor of K.
        return np.asarray(weights.match[batch.data[x, None], batch.data[y]] - weights.end)
