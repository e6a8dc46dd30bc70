"""Deep and wide trees against closed forms, beyond the range of a double where they reach it."""

import math
import random
from fractions import Fraction

import nltk
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import convkern as ck
from convkern._core import schedule
from convkern._run import Run
from oracles import trees as oracle

N = 10_000
COUNTING = [ck.SubsetTree(1), ck.Subtree(1), ck.PartialTree(1, 1), ck.ElasticTree(1)]


def chain(labels):
    return ck.Tree.parse("".join(f"({label} " for label in labels) + ")" * len(labels))


def star(children):
    return ck.Tree.parse(f"(S {' '.join(children)})")


def check(k, tree, count):
    assert k.diag([tree], log=True)[0] == pytest.approx(math.log(count), rel=1e-12)


@pytest.mark.parametrize(
    ("k", "count"),
    [
        (COUNTING[0], N * (N - 1) // 2),  # Paths of two nodes or more.
        (COUNTING[1], N - 1),
        (COUNTING[2], N * (N + 1) // 2),  # Paths.
        (COUNTING[3], 2**N - 1),  # Sets of nodes.
    ],
    ids=["subset", "subtree", "partial", "elastic"],
)
def test_ten_thousand_levels(k, count):
    check(k, chain(range(N)), count)


@pytest.mark.parametrize(
    ("k", "child", "count"),
    [
        (COUNTING[0], "(A{0} a)", 2**N + N),
        (COUNTING[1], "(A{0} a)", N + 1),
        (COUNTING[2], "a{0}", 2**N + N),
        (COUNTING[3], "a{0}", 2**N + N),
    ],
    ids=["subset", "subtree", "partial", "elastic"],
)
def test_ten_thousand_children(k, child, count):
    check(k, star(map(child.format, range(N))), count)


@pytest.mark.parametrize("n", [20, 700])
def test_trees_in_which_every_pair_matches(n):
    deep, wide = chain("a" * n), star(["a"] * n)
    check(COUNTING[0], deep, sum(d * d for d in range(n)))
    check(COUNTING[2], deep, sum(d * d for d in range(n + 1)))
    check(COUNTING[3], deep, math.comb(2 * n, n) - 1)
    check(COUNTING[2], wide, math.comb(2 * n, n) + n * n)
    check(COUNTING[3], wide, math.comb(2 * n, n) + n * n)


def test_decays_beyond_the_range_of_a_double():
    n, half = 3000, Fraction(1, 2)
    count = half * (1 + half) ** n + n * half
    expected = math.log(count.numerator) - math.log(count.denominator)
    for k, child in ((ck.SubsetTree(0.5), "(A{0} a)"), (ck.ElasticTree(0.5), "a{0}")):
        tree = star(map(child.format, range(n)))
        assert k.pair(tree, tree, log=True) == pytest.approx(expected, rel=1e-12)
    # A subtree's weight underflows here, but it stands beside those of the small subtrees.
    assert ck.Subtree(0.5).diag([chain(range(n))])[0] == pytest.approx(1)


def test_a_comb_needs_few_rows():
    n = 1500
    comb = ck.Tree.parse("".join(f"(n{i} l{i} " for i in range(n)) + "end" + ")" * n)
    rooted, below = 1, 1
    for _ in range(n):  # A node takes its leaf or not, and any pattern further down or none.
        rooted = 2 * (1 + below)
        below += rooted + 1
    check(COUNTING[3], comb, below)


@pytest.mark.parametrize("k", [COUNTING[0], *COUNTING[2:]], ids=repr)
def test_overflow_in_one_pair_spoils_no_other(k):
    huge = [star(f"(A{i} {'ab'[i < changed]})" for i in range(1100)) for changed in (0, 1)]
    X = ["(S (A0 a) b)", "(T (A0 a))", "(U u)", *huge]
    with pytest.raises(OverflowError, match="log=True"):
        k.gram(X)
    logs = k.gram(X, log=True)
    assert_allclose(np.exp(logs[:3]), k.gram(X[:3], X), rtol=1e-14)
    assert logs[3:, 3:].min() > 750
    assert_allclose(k.gram(X, log=True, dtype="float32"), logs, rtol=1e-6)
    unit = k.normalized().gram(X)
    assert_array_equal(unit.diagonal(), 1)
    assert 0.001 < unit[3, 4] < 0.99
    assert unit[3, 4] == pytest.approx(math.exp(logs[3, 4] - (logs[3, 3] + logs[4, 4]) / 2))


@pytest.mark.parametrize(
    "k", [ck.SubsetTree(0.9, True), ck.PartialTree(0.9, 0.95), ck.ElasticTree(0.9)], ids=repr
)
def test_wide_numbers_give_what_doubles_give(k):
    rng = random.Random(0)
    X = [oracle.text(oracle.random_tree(rng, size, "ab")) for size in (5, 20, 60)]
    X += [star(["(a b)"] * size) for size in (200, 290)]
    run = Run.of()
    batch, _ = k._operands(X, None, run)
    plain, wide = (
        schedule.matrix([engine], batch, None, run, run.dtype) for engine in k._engines(batch, run)
    )
    assert plain.max() > 2.0**256
    assert_allclose(np.exp(-wide), plain, rtol=1e-12)


def test_a_deep_nltk_tree():
    tree = "a"
    for level in range(N):
        tree = nltk.Tree(f"n{level}", [tree])
    assert ck.Subtree(1).pair(tree, tree) == N


def test_an_nltk_tree_that_holds_itself_is_refused():
    tree = nltk.Tree("S", ["a"] * 1000)
    tree.insert(0, tree)
    with pytest.raises(ValueError, match="item 0: the tree is above the limit of 1,000,000 nodes"):
        ck.Subtree().gram([tree])
