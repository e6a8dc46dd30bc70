"""Mapping kernels (Shin 2011): the template, and its theorems as checks on sample items.

Everything here lists the terms of a sum one by one. It is for designing and checking a kernel on
small items. A check that fails shows a fault; one that passes proves nothing about other items.
"""

from ._alignments import edit_covering, warping_covering
from ._covering import Covering, CoveringReport
from ._divisible import geometric_table, is_geometrically_divisible
from ._kernel import MappingKernel
from ._systems import Levels
from ._transitive import TransitivityReport, counterexample, is_transitive

__all__ = [
    "Covering",
    "CoveringReport",
    "Levels",
    "MappingKernel",
    "TransitivityReport",
    "counterexample",
    "edit_covering",
    "geometric_table",
    "is_geometrically_divisible",
    "is_transitive",
    "warping_covering",
]
