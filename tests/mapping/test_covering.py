import math
import pickle
from operator import mul

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import lookup, series, strings

import convkern as ck
from convkern.mapping import (
    Covering,
    Levels,
    MappingKernel,
    _covering,
    _systems,
    edit_covering,
    geometric_table,
    warping_covering,
)
from oracles import alignments as oracle

WORDS = ["", "a", "ab", "ba"]
TABLE = geometric_table(0.1 * np.exp(-(np.subtract.outer([0, 1, 3], [0, 1, 3]) ** 2) / 4))
LOCAL = lookup(TABLE, "abc")


def outcome(report):
    return report.onto, bool(report.transitive), bool(report.definite), report.fibres


@pytest.mark.parametrize("costs", [{}, {"substitution": 0.6, "gap": 1.4}])
def test_soft_edit_is_a_mapping_kernel(costs, backend):
    X = [*strings("abc", range(5)), "a-", "é".encode(), ["ab", None]]
    assert_allclose(edit_covering(0.8, **costs).base.gram(X), ck.SoftEdit(0.8, **costs).gram(X))


@pytest.mark.parametrize("channels", [(), (2,)])
def test_global_alignment_is_a_mapping_kernel(channels, backend):
    def local(a, b):
        g = math.exp(-np.sum((a - b) ** 2) / (2 * 1.5**2))
        return g / (2 - g)

    X = series([1, 2, 3, 4], channels)
    assert_allclose(warping_covering(local).base.gram(X), ck.GlobalAlignment(1.5).gram(X))


def test_global_alignment_on_strings_is_a_mapping_kernel(backend):
    X, k = ["", "aa", *strings("abc", range(1, 6))], warping_covering(LOCAL).base
    fast = ck.GlobalAlignment(local=TABLE, alphabet=ck.Alphabet("abc"))
    assert_allclose(k.gram(X), fast.gram(X))
    assert len(set(k.mappings("aa", "aa"))) == 3


def test_a_kernel_can_be_the_local_kernel():
    X = [["cat", "sat"], ["mat"]]
    inner = ck.SoftEdit(2.0)
    expected = [inner.pair(word, "mat") for word in X[0]]
    assert warping_covering(inner).base.pair(*X) == pytest.approx(math.prod(expected))


@pytest.mark.parametrize("epsilon", [None, 0.0, 0.2])
def test_theorem_12_the_padded_sum_is_the_edit_kernel(epsilon):
    X = WORDS[:3] if epsilon != 0.2 else WORDS[:2]
    K = edit_covering(4.0, epsilon=epsilon).cover.gram(X)
    assert_allclose(K, np.exp(oracle.log_gram(oracle.soft_edit, X, 4.0)), rtol=2e-12)


def test_theorem_12_the_sum_with_repeats_is_the_warping_kernel():
    X = [*WORDS, "cc"]
    expected = oracle.log_gram(
        lambda x, y: oracle.warping(x, y, lambda i, j: math.log(LOCAL(x[i], y[j]))), X
    )
    assert_allclose(warping_covering(LOCAL).cover.gram(X), np.exp(expected), rtol=2e-12)


@pytest.mark.parametrize(
    "covering",
    [
        edit_covering(3.0),
        edit_covering(3.0, substitution=0.7, gap=1.2),
        edit_covering(40.0),
        warping_covering(LOCAL),
        warping_covering(lambda a, b: 0.1 if a == b else -0.03),
    ],
)
def test_both_coverings_are_accepted(covering):
    report = covering.check(WORDS, levels=4)
    assert report and outcome(report) == (True, True, True, True) and not report.faults
    assert len(report.definite.witness) == len(report.parts) > 5


@pytest.mark.parametrize(("gamma", "letters"), [(3.0, "ab"), (3.0, "abcdefghijkl"), (1.5, "abcd")])
def test_epsilon_below_its_bound_is_rejected_once_the_alphabet_shows_it(gamma, letters):
    g, n = math.exp(-gamma), len(letters)
    # The Schur complement of λ at the gap is 0 where ε/(1-ε) is this. It rises to g with n.
    odds = g * g * n / (1 + (n - 1) * g)
    assert odds < g

    def check(odds):
        covering = edit_covering(gamma, epsilon=odds / (1 + odds))
        return covering.check(["", *letters], levels=2, tolerance=1e-2)

    rejected = check(0.99 * odds)
    assert not rejected and outcome(rejected) == (True, True, False, True)
    assert "eigenvalue -" in repr(rejected)
    assert repr(rejected.parts[np.abs(rejected.definite.witness).argmax()]) == "(-,)"
    assert check(1.01 * odds)


@pytest.mark.parametrize(("substitution", "gap"), [(1, 1), (0.5, 1), (2, 1)])
def test_the_default_epsilon_is_the_least_for_every_alphabet(substitution, gap):
    cover = edit_covering(1.0, substitution=substitution, gap=gap).cover
    parts = [cover.evaluate([letter], (0,)) for letter in range(150)] + [
        cover.evaluate("", (None,))
    ]
    matrix = np.array([[cover.kernel(a, b) for b in parts] for a in parts])
    assert np.linalg.eigvalsh(matrix)[0] > 0
    matrix[-1, -1] *= 0.95
    assert np.linalg.eigvalsh(matrix)[0] < 0


def test_a_local_kernel_that_is_not_geometrically_divisible_is_rejected():
    size = {"a": 0.1, "b": 0.4}
    report = warping_covering(lambda a, b: size[a] * size[b]).check(["a", "b"], levels=2)
    assert outcome(report) == (True, True, False, True)


def test_a_cover_that_is_not_transitive_is_rejected():
    base = edit_covering(1.0).base
    report = Covering(base, base, lambda x, y, pair: pair).check(WORDS)
    assert outcome(report) == (True, False, True, True) and "not transitive" in repr(report)


@pytest.mark.parametrize("factor", [1 - 1e-4, 1 + 1e-4])
def test_fibres_with_the_wrong_sum_are_rejected(factor):
    covering = edit_covering(3.0)
    kappa = covering.base.kernel
    report = covering.set_params(base__kernel=lambda a, b: factor * kappa(a, b)).check(
        WORDS[:2], levels=3
    )
    assert outcome(report) == (True, True, True, False) and "the fibre of" in repr(report)


def test_fibres_are_checked_one_by_one_not_only_in_total():
    covering = edit_covering(3.0)
    project = covering.project
    swap = {((0,), (0,)): ((0, None), (None, 0))}
    swap |= {b: a for a, b in swap.items()}
    covering.set_params(project=lambda x, y, pair: swap.get(p := project(x, y, pair), p))
    assert outcome(covering.check(["a"], levels=3)) == (True, True, True, False)


def test_a_projection_that_misses_a_pair_or_leaves_the_base_is_rejected():
    covering = edit_covering(3.0)
    stray = Covering(covering.base, covering.cover, lambda x, y, pair: pair)
    assert "which is not in M of item 0 and item 0" in repr(stray.check(["a"], levels=3))
    # The extra pair weighs nothing, so only surjectivity fails.
    mappings = covering.base.mappings
    covering.set_params(base__mappings=lambda x, y: [*mappings(x, y), ((0,), ())])
    report = covering.check(["a"], levels=3)
    assert outcome(report) == (False, True, True, True) and "nothing to ((0,), ())" in repr(report)


def geometric(share):
    """A part is n; the terms are share·xy·2⁻ⁿ⁻¹."""
    system = Levels(lambda x, y, n: [(n, n)], lambda x, y, n: share * abs(x * y) / 2 ** (n + 1))
    return MappingKernel(system, mul, lambda x, n: x * (share / 2 ** (n + 1)) ** 0.5)


def test_a_covering_of_ones_own():
    base = MappingKernel(lambda x, y: [("all", "all")], mul, lambda x, part: x)

    def project(x, y, pair):
        return "all", "all"

    assert Covering(base, geometric(1), project).check([1, -2, 0], levels=3)
    assert not Covering(base, geometric(1.01), project).check([1, -2], levels=3).fibres
    with pytest.raises(ValueError, match="not converged"):
        short = geometric(1).set_params(mappings__max_levels=5)
        Covering(base, short, project).check([1], levels=3)


def test_an_infinite_base():
    def same(x, y, pair):
        return pair

    assert Covering(geometric(1), geometric(1), same).check([1, -2], levels=3)
    assert not Covering(geometric(1), geometric(1.01), same).check([1, -2], levels=3).fibres


def test_a_kernel_can_be_the_kernel_of_the_cover():
    k = MappingKernel(lambda x, y: [(x, y)], ck.SoftEdit(1.0))
    assert Covering(k, k, lambda x, y, pair: pair).check(WORDS)


def test_the_coverings_are_values():
    covering = edit_covering(2.0)
    assert pickle.loads(pickle.dumps(covering)) == covering != edit_covering(2.0, epsilon=0.5)


def test_limits(monkeypatch):
    covering = edit_covering(1.0)
    with pytest.raises(ValueError, match=r"lengths 10 and 10.*limit"):
        covering.base.pair("a" * 10, "b" * 10)
    monkeypatch.setattr(_systems, "MAX_PAIRS", 1000)
    with pytest.raises(ValueError, match=r"limit of 1,000 pairs.*tolerance"):
        covering.check(["ab"], levels=3)
    monkeypatch.setattr(_covering, "MAX_PARTS", 3)
    with pytest.raises(ValueError, match="4 distinct parts"):
        covering.check(["ab"], levels=4)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: edit_covering(0), ValueError, "gamma"),
        (lambda: edit_covering(1, epsilon=1), ValueError, "epsilon"),
        (lambda: edit_covering(1).check(WORDS), ValueError, "levels"),
        (lambda: edit_covering(1).check(["abc"], levels=2), ValueError, "no pair"),
        (lambda: edit_covering(1).check("abc", levels=2), TypeError, "collection"),
        (lambda: warping_covering(TABLE), TypeError, "function"),
        (lambda: warping_covering(lambda a, b: -0.5).cover.pair("a", "a"), ValueError, "-1/2"),
        (lambda: Covering(ck.SoftEdit(), geometric(1), mul), TypeError, "base"),
    ],
)
def test_bad_arguments(call, error, words):
    with pytest.raises(error, match=words):
        call()
