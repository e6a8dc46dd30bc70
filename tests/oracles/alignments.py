"""The four alignment kernels by their definitions: every alignment is listed, none is shared.

Each of the four functions yields (log weight, matched index pairs), once for each alignment.
"""

import math
from itertools import combinations, pairwise, product

import numpy as np


def _log(value):
    return math.log(value) if value > 0 else -math.inf


def _walks(n, m):
    """Yield each list of lattice points from (0, 0) to (n, m), by steps right, up or both."""
    if n == m == 0:
        yield [(0, 0)]
    elif n >= 0 and m >= 0:
        for di, dj in ((1, 0), (0, 1), (1, 1)):
            for walk in _walks(n - di, m - dj):
                yield [*walk, (n, m)]


def _chains(n, m):
    """Yield each list of index pairs that increases on both sides, the empty one too."""
    for size in range(min(n, m) + 1):
        for rows, columns in product(combinations(range(n), size), combinations(range(m), size)):
            yield list(zip(rows, columns, strict=True))


def soft_edit(x, y, gamma, cost=lambda a, b: float(a != b), gap=1.0):
    """Shin eq. 1: two-row tables without a column of two gaps."""
    for walk in _walks(len(x), len(y)):
        pairs = [(i, j) for (i, j), after in pairwise(walk) if after == (i + 1, j + 1)]
        gaps = len(walk) - 1 - len(pairs)
        yield -gamma * (gap * gaps + sum(cost(x[i], y[j]) for i, j in pairs)), pairs


def pair_hmm(x, y, gamma, insertion, joint, background):
    """Haussler eq. 12: r ancestral letters, and r + 1 inserted strings in each item."""

    def inserted(string, kept):
        pieces = [string[a + 1 : b] for a, b in pairwise([-1, *kept, len(string)])]
        return sum(
            _log(1 - insertion) + sum(_log(insertion * background(letter)) for letter in piece)
            for piece in pieces
        )

    for pairs in _chains(len(x), len(y)):
        ancestor = _log(1 - gamma) + sum(_log(gamma * joint(x[i], y[j])) for i, j in pairs)
        rest = inserted(x, [i for i, _ in pairs]) + inserted(y, [j for _, j in pairs])
        yield ancestor + rest, pairs


def local_alignment(x, y, beta, score, gap_open, gap_extend):
    """Saigo et al.: gaps are charged only between matches, and the empty alignment scores 0."""
    for pairs in _chains(len(x), len(y)):
        gaps = [b - a - 1 for side in zip(*pairs, strict=True) for a, b in pairwise(side)]
        charge = sum(gap_open + (length - 1) * gap_extend for length in gaps if length)
        yield beta * (sum(score(x[i], y[j]) for i, j in pairs) - charge), pairs


def warping(x, y, log_local):
    """Shin §4.2.2: paths from the first two points to the last two. `log_local` takes i and j."""
    if len(x) == len(y) == 0:
        yield 0.0, []
    for walk in _walks(len(x) - 1, len(y) - 1):
        yield sum(log_local(i, j) for i, j in walk), walk


def global_alignment(x, y, sigma, band=None, local=None):
    """Cuturi's local kernel g/(2-g), or g itself, with the triangular band."""

    def log_local(i, j):
        square = float(np.sum(np.subtract(x[i], y[j]) ** 2))
        log_g = -square / (2 * sigma**2) + (0 if band is None else _log(1 - abs(i - j) / band))
        return log_g if local == "gaussian" else log_g - math.log(2 - math.exp(log_g))

    return warping(x, y, log_local)


def log_sum(alignments):
    """Return log K."""
    logs = [weight for weight, _ in alignments]
    top = max(logs, default=-math.inf)
    return top if top == -math.inf else top + math.log(math.fsum(math.exp(w - top) for w in logs))


def log_gram(definition, X, *args, **kwargs):
    """Return log K for all ordered pairs of X."""
    return np.array([[log_sum(definition(x, y, *args, **kwargs)) for y in X] for x in X])


def posterior(alignments, n, m):
    """Return the share of K that comes from the alignments which match i with j."""
    alignments = list(alignments)
    total, table = log_sum(alignments), np.zeros((n, m))
    for weight, pairs in alignments:
        for pair in pairs:
            table[pair] += math.exp(weight - total)
    return table


def levenshtein(x, y):
    """Return the edit distance by the textbook recurrence."""
    row = list(range(len(y) + 1))
    for i, a in enumerate(x, 1):
        above, row = row, [i]
        for j, b in enumerate(y):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def log_delannoy(n, m):
    """Return the log of the number of lattice walks to (n, m), from exact integers."""
    total = term = 1
    for k in range(min(n, m)):  # The terms are C(n,k)·C(m,k)·2ᵏ.
        term = term * 2 * (n - k) * (m - k) // (k + 1) ** 2
        total += term
    return math.log(total)
