"""The subset tree kernel (Collins and Duffy 2001) and the subtree kernel."""

import numpy as np

from ..._batch import Packed
from ..._core.engine import Engine
from ..._core.trees import rooted
from ..._items import Items
from ..._run import Run
from ._base import TreeKernel
from ._forest import NONE, Forest, numbered


class SubsetTree(TreeKernel):
    """The shared fragments in which each node keeps all of its children or none.

    K is the sum of Δ(u, v) over the pairs of nodes with the same production, which is a node's
    label with the labels of its children. Δ is 0 for other pairs and for leaves::

        Δ(u, v) = λ·∏ᵢ (1 + Δ(uᵢ, vᵢ))

    Parameters
    ----------
    decay : float
        λ in (0, 1], which a fragment pays once for each production. At 1, K is a count.
    leaves : bool
        Also add λ for each pair of leaves with the same label, as KeLP does by default.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.SubsetTree(decay=1).pair("(S (A a) (B b))", "(S (A a) (B b))")
    6.0
    """

    def __init__(self, decay: float = 0.4, leaves: bool = False) -> None:
        self.leaves = leaves
        super().__init__(decay)

    def _check(self) -> None:
        super()._check()
        if not isinstance(self.leaves, bool | np.bool_):
            raise TypeError(f"leaves must be True or False, not {self.leaves!r}")

    def _prepare(self, items: Items, run: Run) -> Packed:
        forest = Forest(items)
        productions = numbered(
            (node.label, *[child.label for child in node.children]) for node in forest.nodes
        )
        return _by_position(forest, productions, self.leaves)

    def _engine(self, nodes: np.ndarray, wide: bool) -> Engine:
        return rooted.productions(nodes, wide, decay=self.decay, cut=1.0)


class Subtree(TreeKernel):
    """The shared complete subtrees: a node with all of its descendants.

    K is the sum of λⁿ over the pairs of nodes whose subtrees are equal, where n ≥ 1 is the number
    of nodes in the subtree that are not leaves. A leaf alone does not count.

    Parameters
    ----------
    decay : float
        λ in (0, 1]. At 1, K is a count.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.Subtree(decay=1).pair("(S (A a) (B b))", "(S (A a) (B b))")
    3.0
    """

    def _prepare(self, items: Items, run: Run) -> Packed:
        forest = Forest(items)
        seen: dict[tuple[str | int, ...], int] = {}
        subtrees: list[int] = []
        finished: list[int] = []
        for node in reversed(forest.nodes):
            below = [finished.pop() for _ in node.children]
            finished.append(seen.setdefault((node.label, *below), len(seen)))
            subtrees.append(finished[-1])
        return _by_position(forest, np.array(subtrees[::-1], dtype=np.int32), leaves=False)

    def _engine(self, nodes: np.ndarray, wide: bool) -> Engine:
        return rooted.productions(nodes, wide, decay=self.decay, cut=0.0)


def _by_position(forest: Forest, keys: np.ndarray, leaves: bool) -> Packed:
    """Two inner nodes extend their parents' match if they are at the same position below them."""
    inner = forest.sizes > 1
    places = forest.ranks * len(keys) + forest.of_parents(keys)
    contexts = np.where(inner & (forest.up > 0), np.unique(places, return_inverse=True)[1], NONE)
    return forest.packed(np.where(inner | leaves, keys, NONE), contexts)
