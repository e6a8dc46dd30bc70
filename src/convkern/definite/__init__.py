"""Tests and repairs of the definiteness of a matrix, and its coordinates (Haussler §5 to §7).

A matrix that fails shows that the kernel does. One that passes proves nothing about other items.
"""

from ._coordinates import Embedding, embed, features
from ._repair import make_infinitely_divisible, repair
from ._verdicts import Report, is_infinitely_divisible, is_negative_definite, is_positive_definite

__all__ = [
    "Embedding",
    "Report",
    "embed",
    "features",
    "is_infinitely_divisible",
    "is_negative_definite",
    "is_positive_definite",
    "make_infinitely_divisible",
    "repair",
]
