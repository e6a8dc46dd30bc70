"""Ordered trees with a label on each node."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from . import _brackets, _checks

__all__ = ["Tree"]


class Tree:
    """A label and an ordered tuple of child trees. A leaf is a tree without children.

    Trees are immutable, and are compared and hashed by value. They may be of any depth, with up
    to a million nodes. ``str(tree)`` is text that `parse` reads back: Penn brackets, or Newick if
    a label is empty or holds a space or a bracket.

    Parameters
    ----------
    label : str
    children : iterable of Tree or str
        A string is the label of a leaf.

    Examples
    --------
    >>> import convkern as ck
    >>> tree = ck.Tree("S", [ck.Tree("A", ["a"]), "b"])
    >>> tree
    Tree.parse('(S (A a) b)')
    >>> tree == ck.Tree.parse("((a)A,b)S;"), tree.size, tree.children[0].label
    (True, 4, 'A')
    """

    __slots__ = ("_children", "_label", "_size")
    _label: str
    _children: tuple["Tree", ...]
    _size: int

    def __init__(self, label: str, children: Iterable["Tree | str"] = ()) -> None:
        if not isinstance(label, str):
            raise TypeError(f"a label must be a str, not {label!r:.60}")
        if isinstance(children, str | Tree):
            raise TypeError("children must be a list; put a single child in one")
        self._label = str(label)
        self._children = tuple(Tree(c) if isinstance(c, str) else c for c in children)
        for child in self._children:
            if not isinstance(child, Tree):
                raise TypeError(f"a child must be a Tree or a leaf's label, not {child!r:.60}")
        self._size = 1 + sum(child._size for child in self._children)
        if self._size > _brackets.MAX_NODES:
            raise ValueError(f"the tree {_brackets.TOO_LARGE}")

    @staticmethod
    def parse(text: str, *, format: str | None = None) -> "Tree":
        """Return the tree that `text` writes in Penn brackets or in Newick.

        In Penn brackets, ``(A a)`` and ``(A (a))`` are the same tree, and an unlabelled bracket
        round the whole is dropped. In Newick, branch lengths and comments are dropped, and a node
        without a name has the label "".

        Parameters
        ----------
        text : str
        format : "penn" or "newick", optional
            By default, text that ends in a semicolon is Newick.

        Raises
        ------
        ValueError
            With the line and column, if the text is not exactly one tree.
        """
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {text!r:.60}")
        text = text.removeprefix("\ufeff")
        found = None
        try:
            for at, label, tree in _parse_all(text, format):
                if found is not None:
                    fault = "a second tree begins here; enclose both, or use read_trees for a file"
                    raise _brackets.Malformed(text, at, fault)
                if label is not None:
                    fault = f"{label[:30]!r} stands before the tree; read_trees reads such lines"
                    raise _brackets.Malformed(text, at, fault)
                found = tree
            if found is None:
                raise _brackets.Malformed(text, len(text), "there is no tree, such as (S (A a) b)")
        except _brackets.Malformed as error:
            raise ValueError(str(error)) from None
        return found

    @property
    def label(self) -> str:
        """The label of the root."""
        return self._label

    @property
    def children(self) -> tuple["Tree", ...]:
        """The subtrees below the root, from left to right."""
        return self._children

    @property
    def size(self) -> int:
        """The number of nodes, leaves included."""
        return self._size

    def nodes(self) -> Iterator["Tree"]:
        """Yield the subtree at each node, parents before children and from left to right."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += node._children[::-1]

    def _flat(self) -> tuple[tuple[str, int], ...]:
        """Comparing, hashing or pickling nested tuples would recurse."""
        return tuple((node._label, len(node._children)) for node in self.nodes())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        return self._size == other._size and self._flat() == other._flat()

    def __hash__(self) -> int:
        return hash(self._flat())

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_flat, (self._flat(),)

    def __repr__(self) -> str:
        return f"Tree.parse({str(self)!r})"

    def __str__(self) -> str:
        if all(_brackets.fits_penn(node._label) for node in self.nodes()):
            text = self._text(penn=True)
            if not _brackets.is_bare_newick(text):
                return text
        return self._text(penn=False)

    def _text(self, penn: bool) -> str:
        if penn and not self._children:
            return f"({self._label})"
        parts: list[str] = []
        waiting: list[Tree | str] = [self]
        while waiting:
            node = waiting.pop()
            if isinstance(node, str):
                parts.append(node)
                continue
            name = node._label
            if not penn and not name.isalnum() and (name or not node._children):
                name = "'" + name.replace("'", "''") + "'"
            if not node._children:
                parts.append(name)
                continue
            parts.append(f"({name} " if penn else "(")
            waiting.append(")" if penn else f"){name}")
            for child in node._children[:0:-1]:
                waiting += [child, " " if penn else ","]
            waiting.append(node._children[0])
        return "".join(parts) + ("" if penn else ";")


def _make(label: str, children: Sequence[Tree]) -> Tree:
    """Return a node without the constructor's checks, for callers that have made them."""
    node = object.__new__(Tree)
    node._label, node._children, node._size = label, tuple(children), 1
    for child in children:
        node._size += child._size
    return node


def _parse_all(text: str, format: str | None) -> Iterator[tuple[int, str | None, Tree]]:
    if format is not None:
        _checks.choice("format", format, ["penn", "newick"])
    return _brackets.trees(text, format, _make)


def _from_flat(flat: Sequence[tuple[str, int]]) -> Tree:
    """Return the tree whose nodes have, in preorder, these labels and numbers of children."""
    finished: list[Tree] = []
    for label, count in reversed(flat):
        finished.append(_make(label, [finished.pop() for _ in range(count)]))
    return finished[0]
