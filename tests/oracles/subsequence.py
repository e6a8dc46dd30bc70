"""The subsequence kernel from its features, each found by listing every choice of positions."""

from collections import Counter
from itertools import combinations, product

IUPAC = {"A": "A", "C": "C", "G": "G", "T": "T", "R": "AG", "Y": "CT", "B": "CGT", "N": "ACGT"}
PAIRED = dict(zip("ACGT", "TGCA", strict=True))


def features(x, k, decay, members=None):
    """Return the weight of each word. A letter stands for the average of its `members`."""
    weights = Counter()
    for places in combinations(range(len(x)), k):
        words = list(product(*(members[x[i]] if members else [x[i]] for i in places)))
        for word in words:
            weights[word] += decay ** (places[-1] - places[0] + 1) / len(words)
    return weights


def kernel(x, y, k, decay, members=None, both_strands=False):
    of_x, of_y = features(x, k, decay, members), features(y, k, decay, members)
    total = sum(weight * of_y[word] for word, weight in of_x.items())
    if both_strands:
        total += sum(w * of_y[tuple(PAIRED[b] for b in word[::-1])] for word, w in of_x.items())
    return total
