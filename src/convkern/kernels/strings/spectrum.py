"""The spectrum kernel (Leslie, Eskin and Noble 2002)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ... import _checks
from ..._batch import Packed
from ..._core.engine import Engine
from ..._items import MAX_LENGTH, Items
from ..._run import Run
from ...alphabet import Alphabet
from ..compiled import CompiledKernel
from ._letters import BREAK, Letters, alphabet_of, in_rows, read
from ._windows import index

_NUMBERED = Letters(2**31, 0.0)


class Spectrum(CompiledKernel):
    """The number of pairs of equal windows of length exactly k, one from each string.

    That is the dot product of the two strings' k-mer counts. Windows that hold an ambiguous
    letter are skipped.

    Parameters
    ----------
    k : int
        The length of a window. A shorter string has K(x, x) = 0.
    alphabet : "protein", "dna", Alphabet or None
        With None, any text or tokens are compared exactly, so case matters.
    reverse_complement : bool
        Add the value of x with the reverse complement of y. The alphabet is then DNA.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.Spectrum(k=2).pair("ACAC", "CAC")
    3.0
    >>> ck.Spectrum(k=3, reverse_complement=True).pair("AAAA", "TTTT")
    4.0
    """

    _in_logs = False

    def __init__(
        self,
        k: int = 3,
        *,
        alphabet: str | Alphabet | None = None,
        reverse_complement: bool = False,
    ) -> None:
        self.k = k
        self.alphabet = alphabet
        self.reverse_complement = reverse_complement
        self._check()

    def _check(self) -> None:
        _checks.integer("k", self.k, at_least=1, at_most=MAX_LENGTH)
        alphabet_of(self.alphabet, self.reverse_complement)

    def _prepare(self, items: Items, run: Run) -> Packed:
        alphabet = alphabet_of(self.alphabet, self.reverse_complement)
        batch = in_rows(read(items, alphabet), self.reverse_complement)
        if int(self.k) * batch.shared.bits <= 64:
            return batch
        # A window that does not fit in a key becomes a letter of its own, and k becomes 1.
        codes = _number_windows(batch.data, int(self.k))
        return replace(batch, data=codes, shared=_NUMBERED)

    def _engines(self, batch: Packed, run: Run) -> Sequence[Engine]:
        k = 1 if batch.shared == _NUMBERED else int(self.k)
        return [index(batch, k, self.reverse_complement, [1])]


def _number_windows(rows: np.ndarray, k: int) -> np.ndarray:
    """Return equal numbers at the starts of equal windows, by doubling their length."""
    codes, length = rows.astype(np.int64).reshape(-1), 1
    while length < k:
        step = min(length, k - length)
        starts = np.flatnonzero((codes[:-step] != BREAK) & (codes[step:] != BREAK))
        pairs = codes[starts] << 32 | codes[starts + step]
        codes.fill(BREAK)
        codes[starts] = np.unique(pairs, return_inverse=True)[1]
        length += step
    return codes.astype(np.int32).reshape(rows.shape)
