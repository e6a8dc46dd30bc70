"""Regular distributions on strings, and regular string kernels (Haussler §3 and §4).

`empty` and `letter` are distributions, `independent` and `diagonal` turn a distribution into a
kernel, and `mix`, `concat` and `star` combine either kind. Every expression sums to 1.

Each function takes an `alphabet`. Named on any part, it holds for the whole expression. Without
one, letters are compared exactly, and a string with any other letter has probability 0.

Examples
--------
>>> from convkern.regular import concat, diagonal, independent, letter, mix, star
>>> bases = star(mix([letter(a) for a in "ACGT"]), 0.5)
>>> k = concat(diagonal(bases), independent(bases), alphabet="dna")  # a shared prefix
>>> round(1 / k.pair("AC", "ag"))
512
"""

from ._build import concat, diagonal, empty, independent, letter, mix, star, substitution
from ._distributions import Distribution
from ._kernels import RegularKernel

__all__ = [
    "Distribution",
    "RegularKernel",
    "concat",
    "diagonal",
    "empty",
    "independent",
    "letter",
    "mix",
    "star",
    "substitution",
]
