"""Transitivity by its definition, and the parts that the spectrum and subset tree kernels count."""

from itertools import product


def is_transitive(pairs):
    """Shin's Definition 2, for a set of pairs of (item, part)."""
    symmetric = all((v, u) in pairs for u, v in pairs)
    return symmetric and all((u, w) in pairs for (u, v), (t, w) in product(pairs, pairs) if v == t)


def fragments(node, path=()):
    """Yield (path to the root, shape) for every fragment of a tree of (label, children) tuples.

    A fragment has all the children of a node or none, and all those of its root.
    """
    for shape in _rooted(node):
        yield path, shape
    for place, child in enumerate(node[1]):
        yield from fragments(child, (*path, place))


def _rooted(node):
    label, children = node
    if children:
        for choice in product(*([(child[0], ()), *_rooted(child)] for child in children)):
            yield label, choice


def productions(shape):
    """Count the nodes of a fragment that have children."""
    return bool(shape[1]) + sum(map(productions, shape[1]))


def brackets(node):
    """Write a tree in Penn brackets."""
    return f"({node[0]} {' '.join(map(brackets, node[1]))})" if node[1] else node[0]
