"""Kernels that count the fragments which two trees share."""

from .elastic import ElasticTree
from .partial import PartialTree
from .subset import SubsetTree, Subtree

__all__ = ["ElasticTree", "PartialTree", "SubsetTree", "Subtree"]
