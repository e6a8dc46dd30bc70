"""The mismatch kernel (Leslie, Eskin, Weston and Noble 2002)."""

from functools import lru_cache
from itertools import accumulate
from math import comb

from ... import _checks
from ..._core.kmers.hamming import LONGEST_WINDOW
from ...alphabet import Alphabet, resolve
from ._windows import WindowKernel


class Mismatch(WindowKernel):
    """The sum, over all pairs of windows of length k, of the k-mers within m mismatches of both.

    That is the dot product of vectors which count, for each possible k-mer, the windows that
    differ from it in at most m letters. Windows that hold an ambiguous letter are skipped, since
    counting it as a mismatch would make the kernel indefinite.

    Parameters
    ----------
    k : int
        The length of a window, up to 64.
    m : int
        The most mismatches, below k. With 0 this is `Spectrum`.
    alphabet : "protein", "dna" or Alphabet
        The letters of the possible k-mers, whose number the value depends on.
    reverse_complement : bool
        For DNA, add the value of x with the reverse complement of y.

    Examples
    --------
    ACG and ACT are both within one mismatch of ACA, ACC, ACG and ACT:

    >>> import convkern as ck
    >>> ck.Mismatch(3, 1, alphabet="dna").pair("ACG", "ACT")
    4.0
    """

    def __init__(
        self,
        k: int = 5,
        m: int = 1,
        *,
        alphabet: str | Alphabet = "protein",
        reverse_complement: bool = False,
    ) -> None:
        self.k = k
        self.m = m
        self.alphabet = alphabet
        self.reverse_complement = reverse_complement
        self._check()

    def _weights(self) -> tuple[int, list[int]]:
        k = _checks.integer("k", self.k, at_least=1, at_most=LONGEST_WINDOW)
        m = _checks.integer("m", self.m, at_least=0, at_most=k - 1)
        return k, _common_neighbours(k, m, len(resolve(self.alphabet)))


@lru_cache(maxsize=16)
def _common_neighbours(k: int, m: int, letters: int) -> list[int]:
    """Return, for each distance d of two k-mers, how many k-mers are within m of both.

    Where the two differ, such a k-mer follows the first in a places, the second in b, and neither
    in c. What is left of its m mismatches it may spend on the k - d places where they agree.
    """
    weights = []
    for d in range(min(2 * m, k) + 1):
        within = list(accumulate(comb(k - d, i) * (letters - 1) ** i for i in range(m + 1)))
        total = 0
        for c in range(min(d, m) + 1):
            for a in range(d - c + 1):
                if (left := m - c - max(a, d - c - a)) >= 0:
                    total += comb(d, c) * comb(d - c, a) * max(0, letters - 2) ** c * within[left]
        weights.append(total)
    return weights
