"""The elastic tree kernel (Kashima and Koyanagi 2002)."""

import numpy as np

from ..._batch import Packed
from ..._core.engine import Engine
from ..._core.trees.elastic import Elastic
from ..._items import Items
from ..._run import Run
from ._base import TreeKernel
from ._forest import NONE, Forest


class ElasticTree(TreeKernel):
    """The shared ordered patterns in which a child may match any descendant in its branch.

    The children of a pattern's node lie in distinct branches of the node that it matches, in
    order. K is the sum of Δ(u, v) over the pairs of nodes with the same label, leaves included.
    Δ is 0 for other pairs. A(a, b) is the sum of Δ over the subtrees at a and b, and I and J run
    over the increasing sequences of child positions that have the same length, which may be 0::

        Δ(u, v) = λ·Σ ∏ᵢ A(u[Iᵢ], v[Jᵢ])

    Parameters
    ----------
    decay : float
        λ in (0, 1], which a pattern pays once for each node. At 1, K is a count.

    Examples
    --------
    These share S, a and (S a):

    >>> import convkern as ck
    >>> ck.ElasticTree(decay=1).pair("(S (A (B a)))", "(S a)")
    3.0
    """

    def _prepare(self, items: Items, run: Run) -> Packed:
        forest = Forest(items)
        return forest.packed(forest.labels(), np.full(len(forest.nodes), NONE))

    def _engine(self, nodes: np.ndarray, wide: bool) -> Engine:
        return Elastic(nodes, wide, self.decay)
