"""The local alignment kernel (Saigo, Vert, Ueda and Akutsu 2004)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _checks
from .._batch import Packed
from .._core.engine import Engine
from .._core.lanes import ladders
from .._core.logspace import local_alignment as log_space
from .._items import Items
from .._run import Run
from .._strings import encode
from ..alphabet import PROTEIN, Alphabet, extend_logs, resolve
from . import defaults
from .alignment import AlignmentKernel
from .scores import named_scores


class _Weights(NamedTuple):
    """The logarithms of s, over all codes, and of d and e."""

    match: NDArray[np.float64]
    open: float
    extend: float


class LocalAlignment(AlignmentKernel):
    """The sum of exp(β·score) over all local alignments of two strings.

    With s = exp(β·score(xᵢ, yⱼ)), d = exp(-β·gap_open) and e = exp(-β·gap_extend)::

        M(i,j) = s·(1 + M + X + Y)(i-1,j-1)
        X(i,j) = d·M(i-1,j) + e·X(i-1,j)
        Y(i,j) = d·(M + X)(i,j-1) + e·Y(i,j-1)                 K = 1 + Σ M(i,j)

    As β grows, log K / β tends to the Smith-Waterman score.

    Parameters
    ----------
    alphabet : "protein", "dna" or Alphabet
    beta : float
        β ≥ 0.
    gap_open, gap_extend : float
        A gap of length n costs ``gap_open + (n - 1) * gap_extend``.
    scores : str or array, optional
        The name of a matrix, or a symmetric table over the alphabet. The default is BLOSUM62 for
        proteins, and otherwise +5 for a match and -4 for a mismatch.

    Examples
    --------
    >>> import convkern as ck
    >>> round(ck.LocalAlignment(beta=50.0).pair("AWWA", "WW", log=True) / 50)  # W scores 11.
    22
    """

    def __init__(
        self,
        alphabet: str | Alphabet = "protein",
        *,
        beta: float = 0.5,
        gap_open: float = 11,
        gap_extend: float = 1,
        scores: str | ArrayLike | None = None,
    ) -> None:
        self.alphabet = alphabet
        self.beta = beta
        self.gap_open = gap_open
        self.gap_extend = gap_extend
        self.scores = scores
        self._check()

    def _check(self) -> None:
        letters = len(resolve(self.alphabet))
        _checks.warn_if_indefinite(
            "the table exp(beta·scores)",
            self._weights().match[:letters, :letters],
            "raise beta, or use other scores",
        )

    def _scores(self) -> NDArray[np.float64]:
        alphabet = resolve(self.alphabet)
        scores = "BLOSUM62" if self.scores is None and alphabet == PROTEIN else self.scores
        if scores is None:
            return 9 * np.eye(len(alphabet)) - 4
        if isinstance(scores, str):
            return named_scores(scores, alphabet)
        return _checks.letter_table("scores", scores, alphabet.letters)

    def _weights(self) -> _Weights:
        beta, scores = _checks.number("beta", self.beta, at_least=0), self._scores()
        opening = _checks.number("gap_open", self.gap_open, at_least=0)
        extension = _checks.number("gap_extend", self.gap_extend, at_least=0)
        largest = beta * max(opening, extension, float(np.abs(scores).max()))
        _checks.number("beta times a score or gap cost", largest, below=defaults.MAX_LOG_WEIGHT)
        match = extend_logs(resolve(self.alphabet), beta * scores)
        return _Weights(match, -beta * opening, -beta * extension)

    def _prepare(self, items: Items, run: Run) -> Packed:
        return encode(items, resolve(self.alphabet))

    def _lanes(self, batch: Packed, run: Run) -> Iterable[Engine]:
        return ladders.local_alignment(batch, run.dtype, *self._weights())

    def _log_space(self, batch: Packed) -> log_space.LocalAlignment:
        return log_space.LocalAlignment(batch.data, *self._weights())

    def _shared_weight(self, batch: Packed, x: np.ndarray, y: np.ndarray) -> NDArray[np.float64]:
        return self._weights().match[batch.data[x, None], batch.data[y]]
