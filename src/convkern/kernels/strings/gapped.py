"""The gapped k-mer kernel (Ghandi, Lee, Mohammad-Noori and Beer 2014)."""

from math import comb

from ... import _checks
from ..._core.kmers.hamming import LONGEST_WINDOW
from ...alphabet import Alphabet
from ._windows import WindowKernel


class GappedKmer(WindowKernel):
    """The sum of C(length - d, gaps - d) over the pairs of windows at Hamming distance d ≤ gaps.

    That is the dot product of the counts of gapped k-mers: windows in which any `gaps` letters
    are blanked out. Windows that hold an ambiguous letter are skipped.

    Parameters
    ----------
    length : int
        The length of a window, gaps included, up to 64. gkm-SVM calls it l.
    gaps : int
        The number of blanks, below `length`. gkm-SVM's k is ``length - gaps``.
    alphabet : "dna", "protein", Alphabet or None
        With None, any text or tokens are compared exactly, so case matters.
    reverse_complement : bool
        For DNA, add the value of x with the reverse complement of y.

    Examples
    --------
    ACG and ACT share AC_:

    >>> import convkern as ck
    >>> ck.GappedKmer(3, 1).gram(["ACG", "ACT"])
    array([[3., 1.],
           [1., 3.]])
    """

    def __init__(
        self,
        length: int = 10,
        gaps: int = 4,
        *,
        alphabet: str | Alphabet | None = "dna",
        reverse_complement: bool = False,
    ) -> None:
        self.length = length
        self.gaps = gaps
        self.alphabet = alphabet
        self.reverse_complement = reverse_complement
        self._check()

    def _weights(self) -> tuple[int, list[int]]:
        length = _checks.integer("length", self.length, at_least=1, at_most=LONGEST_WINDOW)
        gaps = _checks.integer("gaps", self.gaps, at_least=0, at_most=length - 1)
        return length, [comb(length - d, gaps - d) for d in range(gaps + 1)]
