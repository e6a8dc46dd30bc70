"""Exact, fast kernels on sequences, time series and trees."""

from ._info import __version__, info
from .alphabet import Alphabet
from .heuristics import median_sigma, median_width
from .io import *  # noqa: F403
from .kernel import Kernel
from .kernels.constructions import *  # noqa: F403
from .kernels.global_alignment import GlobalAlignment
from .kernels.local_alignment import LocalAlignment
from .kernels.pair_hmm import PairHMM
from .kernels.soft_edit import SoftEdit
from .kernels.strings import *  # noqa: F403
from .kernels.subsequence import Subsequence
from .kernels.trees import *  # noqa: F403
from .mmd import mmd_test
from .neighbors import nearest

__all__ = [
    "Alphabet",
    "GlobalAlignment",
    "Kernel",
    "LocalAlignment",
    "PairHMM",
    "SoftEdit",
    "Subsequence",
    "__version__",
    "info",
    "median_sigma",
    "median_width",
    "mmd_test",
    "nearest",
]
