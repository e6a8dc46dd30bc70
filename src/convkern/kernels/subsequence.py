"""The gap-weighted subsequence kernel (Lodhi, Saunders, Shawe-Taylor, Cristianini and Watkins)."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .. import _checks
from .._batch import Packed
from .._core.automata import ladders
from .._core.engine import Engine
from .._items import Items
from .._run import Run
from .._strings import encode
from ..alphabet import DNA, Alphabet, BuiltIn, extend_logs
from .compiled import CompiledKernel
from .strings._letters import alphabet_of

MAX_K = 1000


class Subsequence(CompiledKernel):
    """The sum of λ^(span in x + span in y) over the subsequences of k letters that x and y share.

    A subsequence may skip letters, and each of its occurrences counts. The span of an occurrence
    runs from its first letter to its last, so one without gaps weighs λᵏ in each string. A pair
    takes time k·n·m.

    Parameters
    ----------
    k : int
        The exact number of letters, from 1 to 1,000. Shorter items have K = 0.
    decay : float
        0 < λ ≤ 1. Near 0 only contiguous k-mers matter, and at 1 gaps are free.
    alphabet : "protein", "dna", Alphabet or None
        With None, any text or tokens are compared exactly. An ambiguous letter is the average of
        its members.
    reverse_complement : bool
        Add the value of x with the reverse complement of y. The alphabet is then DNA.

    Examples
    --------
    >>> import convkern as ck
    >>> round(ck.Subsequence(2, 0.5).pair("cat", "cart"), 10)  # ca, at, ct: λ⁴ + λ⁵ + λ⁷
    0.1015625
    """

    def __init__(
        self,
        k: int = 3,
        decay: float = 0.5,
        *,
        alphabet: str | Alphabet | None = None,
        reverse_complement: bool = False,
    ) -> None:
        self.k = k
        self.decay = decay
        self.alphabet = alphabet
        self.reverse_complement = reverse_complement
        self._check()

    def _check(self) -> None:
        _checks.integer("k", self.k, at_least=1, at_most=MAX_K)
        _checks.number("decay", self.decay, above=0, at_most=1)
        self._alphabet()

    def _alphabet(self) -> Alphabet | None:
        return alphabet_of(self.alphabet, self.reverse_complement)

    def _matches(self) -> NDArray[np.float64] | None:
        """Return the log weight of each pair of codes, or None if only equal codes match."""
        alphabet = self._alphabet()
        if not isinstance(alphabet, BuiltIn):
            return None
        return extend_logs(alphabet, np.where(np.eye(len(alphabet)), 0.0, -np.inf))

    def _prepare(self, items: Items, run: Run) -> Packed:
        batch = encode(items, self._alphabet())
        if not self.reverse_complement:
            return batch
        other_strand = _complements()[batch.data[::-1]]
        return replace(batch, data=np.concatenate([batch.data, other_strand]))

    def _engines(self, batch: Packed, run: Run) -> Sequence[Engine]:
        terms = self._matches(), int(self.k), math.log(self.decay), bool(self.reverse_complement)
        return ladders.subsequence(batch, run.dtype, *terms)

    def _error(self, batch: Packed, run: Run) -> NDArray[np.float64]:
        return super()._error(batch, run) - run.unit * self.k * math.log(self.decay)


def _complements() -> NDArray[np.int32]:
    """Return the complement of each DNA code. In the order ACGT, that of base b is 3 - b."""
    groups = [{base} for base in range(4)] + [set(members) for members in DNA.members]
    return np.array([groups.index({3 - base for base in group}) for group in groups], np.int32)
