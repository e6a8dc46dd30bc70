"""Gibbs distributions and Gibbs kernels (Haussler §3.2 to §3.5)."""

from ._field import Field
from ._finite import SimpleConvolution, p_kernel
from ._kernel import GibbsKernel

__all__ = ["Field", "GibbsKernel", "SimpleConvolution", "p_kernel"]
