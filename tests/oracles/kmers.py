"""The k-mer kernels as dot products of features that are listed one by one."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product


def dot(a, b):
    return sum(count * b[feature] for feature, count in a.items())


def windows(x, k, letters=None):
    """The windows of length k that hold nothing but `letters`."""
    found = [tuple(x[i : i + k]) for i in range(len(x) - k + 1)]
    return [w for w in found if letters is None or set(w) <= set(letters)]


def reverse_complement(x):
    return x[::-1].translate(str.maketrans("ACGT", "TGCA"))


def spectrum(x, k, letters=None):
    return Counter(windows(x, k, letters))


def mismatch(x, k, m, letters):
    return Counter(
        kmer
        for window in windows(x, k, letters)
        for kmer in product(letters, repeat=k)
        if sum(a != b for a, b in zip(window, kmer, strict=True)) <= m
    )


def gapped(x, length, gaps, letters=None):
    return Counter(
        tuple((i, window[i]) for i in kept)
        for window in windows(x, length, letters)
        for kept in combinations(range(length), length - gaps)
    )


def weighted_degree(x, y, d, letters=None):
    return sum(
        Fraction(2 * (d - k + 1), d * (d + 1))
        for k in range(1, min(d, len(x)) + 1)
        for i in range(len(x) - k + 1)
        if x[i : i + k] == y[i : i + k] and windows(x[i : i + k], k, letters)
    )


def by_distance(x, y, k, weights, letters=None):
    """The sum of weights[d] over all pairs of windows, for windows too long to list features."""
    pairs = product(windows(x, k, letters), windows(y, k, letters))
    distances = Counter(sum(p != q for p, q in zip(a, b, strict=True)) for a, b in pairs)
    return sum(weight * distances[d] for d, weight in enumerate(weights))
