"""Kernels that count the fragments which two trees share."""

from ...io.trees import read_trees
from ...tree import Tree
from .elastic import ElasticTree
from .partial import PartialTree
from .subset import SubsetTree, Subtree

__all__ = ["ElasticTree", "PartialTree", "SubsetTree", "Subtree", "Tree", "read_trees"]
