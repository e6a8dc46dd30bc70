"""Kernels that count the k-mers which two strings share, exactly or nearly."""

from .gapped import GappedKmer
from .mismatch import Mismatch
from .spectrum import Spectrum
from .weighted_degree import WeightedDegree

__all__ = ["GappedKmer", "Mismatch", "Spectrum", "WeightedDegree"]
