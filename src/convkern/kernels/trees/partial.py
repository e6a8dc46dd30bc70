"""The partial tree kernel (Moschitti 2006)."""

import numpy as np

from ..._batch import Packed
from ..._core.engine import Engine
from ..._core.trees import rooted
from ..._items import Items
from ..._run import Run
from ._base import TreeKernel, check_decay
from ._forest import Forest


class PartialTree(TreeKernel):
    """The shared fragments in which each node keeps any subsequence of its children.

    K is the sum of Δ(u, v) over the pairs of nodes with the same label, leaves included. Δ is 0
    for other pairs. I and J run over the non-empty increasing sequences of child positions that
    have the same length, and d(I) is the last position in I less the first::

        Δ(u, v) = μ·(λ² + Σ λ^(d(I) + d(J))·∏ᵢ Δ(u[Iᵢ], v[Jᵢ]))

    Parameters
    ----------
    decay : float
        λ in (0, 1], which works against long and gapped sequences of children.
    depth_decay : float
        μ in (0, 1], which a fragment pays once for each node. With both at 1, K is a count.

    Examples
    --------
    These share S, a, c, (S a), (S c) and (S a c):

    >>> import convkern as ck
    >>> ck.PartialTree(decay=1, depth_decay=1).pair("(S a b c)", "(S a c)")
    6.0
    """

    def __init__(self, decay: float = 0.4, depth_decay: float = 0.4) -> None:
        self.depth_decay = depth_decay
        super().__init__(decay)

    def _check(self) -> None:
        super()._check()
        check_decay("depth_decay", self.depth_decay)

    def _prepare(self, items: Items, run: Run) -> Packed:
        forest = Forest(items)
        labels = forest.labels()
        return forest.packed(labels, forest.of_parents(labels))

    def _engine(self, nodes: np.ndarray, wide: bool) -> Engine:
        return rooted.subsequences(nodes, wide, decay=self.decay, depth_decay=self.depth_decay)
