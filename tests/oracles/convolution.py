"""Haussler's sums, term by term as the paper writes them."""

import math
from itertools import combinations, product


def w_convolution(x, y, kernels):
    """§7, for two lists of (parts, weight) and plain functions of two parts."""
    return sum(
        w * v * math.prod(k(a, b) for k, a, b in zip(kernels, us, vs, strict=True))
        for (us, w), (vs, v) in product(x, y)
    )


def anova(order, values):
    """§2.4, from the value of each component's kernel."""
    return sum(map(math.prod, combinations(values, order)))


def field_weight(cliques, fixed):
    """Eq. 9: the sum of the products of the tables over the variables that are not fixed."""
    return sum(
        math.prod(table[tuple(state[v] for v in clique)] for clique, table in cliques.items())
        for state in _states(cliques, fixed)
    )


def field_kernel(cliques, kernels, x, y):
    """§3.5 before normalising. kernels[clique] is a function of two assignments to the clique."""
    return sum(
        math.prod(kernels[c](tuple(u[v] for v in c), tuple(w[v] for v in c)) for c in cliques)
        for u, w in product(_states(cliques, x), _states(cliques, y))
    )


def _states(cliques, fixed):
    sizes = {v: n for c, t in cliques.items() for v, n in zip(c, t.shape, strict=True)}
    free = [v for v in sizes if v not in fixed]
    for values in product(*(range(sizes[v]) for v in free)):
        yield fixed | dict(zip(free, values, strict=True))
