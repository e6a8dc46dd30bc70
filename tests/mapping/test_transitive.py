import pickle
from itertools import combinations_with_replacement, compress, product
from operator import mul

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from convkern.definite import is_positive_definite
from convkern.mapping import (
    Levels,
    MappingKernel,
    _systems,
    counterexample,
    edit_covering,
    is_transitive,
    warping_covering,
)
from oracles import mappings as oracle

NODES = [(0, "a"), (0, "b"), (1, "a"), (2, "c")]


def system(pairs):
    return lambda x, y: [(a, b) for (i, a), (j, b) in sorted(pairs) if (i, j) == (x, y)]


def subsets(members):
    return (set(compress(members, mask)) for mask in product([0, 1], repeat=len(members)))


def symmetric_relations():
    for links in subsets(list(combinations_with_replacement(NODES, 2))):
        yield links | {(v, u) for u, v in links}


def test_every_small_relation_is_judged_by_the_definition():
    passed = 0
    for pairs in [*subsets(list(product(NODES[:3], repeat=2))), *symmetric_relations()]:
        report = is_transitive(system(pairs), range(3))
        assert bool(report) == oracle.is_transitive(pairs) and report.checked == len(pairs)
        passed += bool(report)
        if report.pair:
            assert report.pair in pairs and report.pair[::-1] not in pairs
        if report.triple:
            u, v, w = report.triple
            assert {(u, v), (v, w)} <= pairs and (u, w) not in pairs
    assert passed == 15 + 52  # Partial equivalences on n things are counted by Bell(n + 1).


def test_theorem_3_on_small_symmetric_systems():
    rng = np.random.default_rng(0)
    for number, pairs in enumerate(symmetric_relations()):
        mappings = system(pairs)
        if oracle.is_transitive(pairs):
            vectors = dict(zip(NODES, rng.normal(size=(4, 2)), strict=True))
            k = MappingKernel(mappings, np.dot, lambda x, part, at=vectors: at[x, part])
            assert is_positive_definite(k.gram(range(3)))
            with pytest.raises(ValueError, match="is transitive"):
                counterexample(mappings, range(3))
        elif number % 3 == 0:
            k = counterexample(mappings, iter(range(3)))
            K = k.gram(range(3))
            assert k.mappings is mappings and k.kernel is mul
            assert K.sum() <= -1 and np.linalg.eigvalsh(K)[0] <= -1 / 3 + 1e-12


def test_theorem_3_needs_a_symmetric_system():
    """K = κ(a,a) + κ(b,b) + κ(a,b) is never negative, yet the system is not transitive."""

    def mappings(x, y):
        return [("a", "a"), ("b", "b"), ("a", "b")]

    report = is_transitive(mappings, ["x"])
    assert not report and report.pair == ((0, "a"), (0, "b")) and report.triple is None
    assert "not the other way round" in repr(report)
    with pytest.raises(ValueError, match="not symmetric"):
        counterexample(mappings, ["x"])


def agree(a, b):
    return 0.2 if a == b else 0.1


@pytest.mark.parametrize("covering", [edit_covering(2.0), warping_covering(agree)])
def test_alignments_are_not_transitive_but_their_covers_are(covering):
    items, mappings = ["ab", "a", "ab", "bba"], covering.base.mappings
    report = is_transitive(mappings, items)
    (i, a), (j, b), (k, c) = report.triple
    assert (a, b) in mappings(items[i], items[j]) and (b, c) in mappings(items[j], items[k])
    assert (a, c) not in mappings(items[i], items[k])
    assert not is_positive_definite(counterexample(mappings, items).gram(items))
    for levels in range(2, 7):
        assert is_transitive(covering.cover.mappings, items, levels=levels)


def test_a_counterexample_knows_its_items_by_value():
    def items():
        return [np.array([0.0, 1.0]), np.array([2.0])]

    k = counterexample(warping_covering(agree).base.mappings, items())
    K = pickle.loads(pickle.dumps(k)).gram([*items(), np.array([5.0])])
    assert K.sum() <= -1
    assert_array_equal(K[2], 0)


def neighbours(x, y, n):
    """Level n has the pairs of numbers, at most 1 apart, whose larger one is n."""
    return [(n, n)] + [(n - 1, n), (n, n - 1)] * (n > 0)


def test_theorem_6_a_counterexample_over_infinitely_many_levels():
    assert is_transitive(Levels(neighbours), ["x"], levels=2)
    assert is_transitive(Levels(neighbours), ["x"], levels=3).triple == ((0, 0), (0, 1), (0, 2))
    assert counterexample(Levels(neighbours), ["x"], levels=5).pair("x", "x") == -1


@pytest.mark.parametrize(
    "level",
    [
        lambda x, y, n: [(i, n - i) for i in range(n + 1)],
        lambda x, y, n: [[(0, 0), (1, 1), (0, 1)], [], [], [(1, 0)]][n] if n < 4 else [],
    ],
    ids=["by sum", "mirror image late"],
)
def test_levels_that_are_not_closed_do_not_pass_for_a_fault_of_the_system(level):
    with pytest.raises(ValueError, match="their pair comes later"):
        is_transitive(Levels(level), ["x"], levels=3)


@pytest.mark.parametrize(
    ("mappings", "error", "words"),
    [
        (lambda x, y: product(x, y), ValueError, r"\('A', 'A'\) twice.*place"),
        (lambda x, y: [([0], [0])], TypeError, "hashable"),
        (Levels(neighbours), ValueError, "levels=5"),
        (edit_covering(1.0).base, TypeError, r"k\.mappings"),
    ],
)
def test_bad_systems(mappings, error, words):
    with pytest.raises(error, match=words):
        is_transitive(mappings, ["AA"])


def test_a_check_that_sees_nothing_does_not_pass():
    with pytest.raises(ValueError, match="no pair"):
        is_transitive(edit_covering(1.0).cover.mappings, ["abc"], levels=3)
    with pytest.raises(ValueError, match="no pair"):
        is_transitive(system(set()), [])


def test_the_limit_on_pairs(monkeypatch):
    monkeypatch.setattr(_systems, "MAX_PAIRS", 16)

    def mappings(x, y):
        return product(range(x), range(y))

    assert is_transitive(mappings, [1, 3]).checked == 16
    with pytest.raises(ValueError, match="limit of 16 pairs"):
        is_transitive(mappings, [2, 3])
