"""Exact, fast kernels on sequences, time series and trees."""

from importlib import import_module as _import_module
from types import ModuleType as _ModuleType

from ._info import __version__, info
from .alphabet import Alphabet
from .heuristics import median_sigma, median_width
from .io import (
    GramFile,
    Records,
    read_gram,
    read_items,
    read_labels,
    read_sequences,
    read_series,
    read_trees,
    write_gram,
    write_neighbors,
)
from .kernel import Kernel
from .kernels.constructions import (
    ANOVA,
    Convolution,
    Diagonal,
    DirectSum,
    FunctionKernel,
    Identity,
    Independent,
    RadialBasis,
    SetKernel,
    SimpleExponential,
    TensorProduct,
    Transformed,
    Weighted,
    ZeroExtension,
)
from .kernels.global_alignment import GlobalAlignment
from .kernels.local_alignment import LocalAlignment
from .kernels.pair_hmm import PairHMM
from .kernels.soft_edit import SoftEdit
from .kernels.strings import GappedKmer, Mismatch, Spectrum, WeightedDegree
from .kernels.subsequence import Subsequence
from .kernels.trees import ElasticTree, PartialTree, SubsetTree, Subtree
from .mmd import mmd_test
from .neighbors import nearest
from .tree import Tree

__all__ = [
    "ANOVA",
    "Alphabet",
    "Convolution",
    "Diagonal",
    "DirectSum",
    "ElasticTree",
    "FunctionKernel",
    "GappedKmer",
    "GlobalAlignment",
    "GramFile",
    "Identity",
    "Independent",
    "Kernel",
    "LocalAlignment",
    "Mismatch",
    "PairHMM",
    "PartialTree",
    "RadialBasis",
    "Records",
    "SetKernel",
    "SimpleExponential",
    "SoftEdit",
    "Spectrum",
    "Subsequence",
    "SubsetTree",
    "Subtree",
    "TensorProduct",
    "Transformed",
    "Tree",
    "Weighted",
    "WeightedDegree",
    "ZeroExtension",
    "__version__",
    "info",
    "median_sigma",
    "median_width",
    "mmd_test",
    "nearest",
    "read_gram",
    "read_items",
    "read_labels",
    "read_sequences",
    "read_series",
    "read_trees",
    "write_gram",
    "write_neighbors",
]


def __getattr__(name: str) -> _ModuleType:
    """Import a subpackage on first use, since some need extras."""
    if name in ("definite", "gibbs", "mapping", "plot", "regular", "sklearn", "store"):
        return _import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
