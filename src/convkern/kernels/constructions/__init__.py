"""Ways to build a kernel from parts (Haussler §2, §3.3 and §7)."""

from ._decompositions import Weighted
from .convolution import Convolution, SetKernel, ZeroExtension
from .functions import Diagonal, FunctionKernel, Identity, Independent, Transformed
from .records import ANOVA, DirectSum, TensorProduct
from .vectors import RadialBasis, SimpleExponential

__all__ = [
    "ANOVA",
    "Convolution",
    "Diagonal",
    "DirectSum",
    "FunctionKernel",
    "Identity",
    "Independent",
    "RadialBasis",
    "SetKernel",
    "SimpleExponential",
    "TensorProduct",
    "Transformed",
    "Weighted",
    "ZeroExtension",
]
