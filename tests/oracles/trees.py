"""The tree kernels as dot products of fragments that are listed one by one.

A tree, and a fragment too, is a pair of a label and a tuple of children.
"""

from collections import Counter
from itertools import combinations, product


def random_tree(rng, size, labels="abc"):
    """Each node hangs below a random earlier one."""
    below = [[] for _ in range(size)]
    for node in range(1, size):
        below[rng.randrange(node)].append(node)

    def build(node):
        return rng.choice(labels), tuple(map(build, below[node]))

    return build(0)


def text(tree):
    return "(" + " ".join([tree[0], *map(text, tree[1])]) + ")"


def nodes(tree):
    return [tree, *(node for child in tree[1] for node in nodes(child))]


def productions(tree):
    return sum(bool(children) for _, children in nodes(tree))


def dot(a, b, weight=lambda fragment: 1):
    return sum(weight(fragment) * value * b[fragment] for fragment, value in a.items())


def _expansions(node):
    label, children = node
    if not children:
        return []
    options = [[(child[0], ()), *_expansions(child)] for child in children]
    return [(label, chosen) for chosen in product(*options)]


def subset_tree(x, y, decay, leaves=False):
    def features(tree):
        found = [fragment for node in nodes(tree) for fragment in _expansions(node)]
        return Counter(found + [node for node in nodes(tree) if leaves and not node[1]])

    return dot(features(x), features(y), lambda f: decay ** max(1, productions(f)))


def subtree(x, y, decay):
    a, b = (Counter(node for node in nodes(tree) if node[1]) for tree in (x, y))
    return dot(a, b, lambda fragment: decay ** productions(fragment))


def _choices(children):
    positions = range(len(children))
    return [chosen for count in positions for chosen in combinations(positions, count + 1)]


def _partial(node):
    """Each occurrence of a fragment at this node, with its power of the decay."""
    label, children = node
    found = [((label, ()), 1)]
    for chosen in _choices(children):
        for parts in product(*(_partial(children[i]) for i in chosen)):
            power = chosen[-1] - chosen[0] + sum(power for _, power in parts)
            found.append(((label, tuple(fragment for fragment, _ in parts)), power))
    return found


def partial_tree(x, y, decay, depth_decay):
    def features(tree):
        values = Counter()
        for node in nodes(tree):
            for fragment, power in _partial(node):
                values[fragment] += decay**power
        return values

    return dot(features(x), features(y), lambda fragment: depth_decay ** len(nodes(fragment)))


def _elastic(node):
    label, children = node
    branches = [[p for below in nodes(child) for p in _elastic(below)] for child in children]
    return [
        (label, parts)
        for chosen in [(), *_choices(children)]
        for parts in product(*(branches[i] for i in chosen))
    ]


def elastic_tree(x, y, decay):
    a, b = (Counter(p for node in nodes(tree) for p in _elastic(node)) for tree in (x, y))
    return dot(a, b, lambda pattern: decay ** len(nodes(pattern)))
