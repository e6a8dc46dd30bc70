"""Tree items, checked and laid out as one table of nodes."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._batch import Packed, pack
from ..._brackets import MAX_NODES, TOO_LARGE
from ..._items import Items
from ...tree import Tree, _from_flat

NONE = -1
"""As a key or a context, this matches nothing, not even itself."""


class Forest:
    """The nodes of all the items in preorder, so that a subtree is a run of rows."""

    def __init__(self, items: Items) -> None:
        trees = [_as_tree(item, items, i) for i, item in enumerate(items)]
        self.lengths = [tree.size for tree in trees]
        self.nodes = [node for tree in trees for node in tree.nodes()]
        sizes = [node.size for node in self.nodes]
        up, ranks = [0] * len(sizes), [0] * len(sizes)
        for parent, size in enumerate(sizes):
            child, rank = parent + 1, 0
            while child < parent + size:
                up[child], ranks[child] = child - parent, rank
                child, rank = child + sizes[child], rank + 1
        self.sizes = np.array(sizes, dtype=np.int32)
        self.up = np.array(up, dtype=np.int32)
        """The rows from a node back to its parent; 0 for a root."""
        self.ranks = np.array(ranks, dtype=np.int64)
        """The number of a node's elder siblings."""

    def labels(self) -> NDArray[np.int32]:
        """Return equal numbers for nodes with equal labels."""
        return numbered(node.label for node in self.nodes)

    def of_parents(self, keys: np.ndarray) -> np.ndarray:
        """Return the key of each node's parent."""
        return np.where(self.up > 0, keys[np.arange(len(keys)) - self.up], NONE)

    def packed(self, keys: np.ndarray, contexts: np.ndarray) -> Packed:
        """Return the batch whose rows are the `Node`s of ``_core/trees/nodes.pxd``."""
        rows = np.column_stack([keys, contexts, self.sizes, self.up]).astype(np.int32)
        return pack(rows, self.lengths)


def numbered(values: Iterable[Hashable]) -> NDArray[np.int32]:
    """Return equal numbers for equal values."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.int32)


def _as_tree(item: Any, items: Items, index: int) -> Tree:
    if isinstance(item, Tree):
        return item
    if isinstance(item, bytes | bytearray):
        item = item.decode("utf-8", "surrogateescape")
    try:
        if isinstance(item, str):
            return Tree.parse(item)
        if _is_nltk(item):
            return _from_nltk(item)
    except ValueError as error:
        raise ValueError(f"{items.name(index)}: {error}") from None
    raise TypeError(
        f"{items.name(index)} is {item!r:.60}, but this kernel takes trees: "
        "ck.Tree, text such as '(S (A a) b)', or NLTK trees"
    )


def _is_nltk(item: Any) -> bool:
    return isinstance(item, list) and any(
        c.__module__.startswith("nltk.tree") for c in type(item).__mro__
    )


def _from_nltk(tree: Any) -> Tree:
    """Return the tree that NLTK would print, in which a tagged word is one leaf, word/tag."""
    flat: list[tuple[str, int]] = []
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if _is_nltk(node):
            flat.append((str(node.label()), len(node)))
            waiting += reversed(node)
        else:
            flat.append(("/".join(map(str, node)) if isinstance(node, tuple) else str(node), 0))
        if len(flat) + len(waiting) > MAX_NODES:
            raise ValueError(f"the tree {TOO_LARGE}")
    return _from_flat(flat[1:] if flat[0] == ("", 1) else flat)
