import math
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import assert_log_gram, assert_within_bound, least_eigenvalue, lookup, strings

import convkern as ck
from oracles import alignments as oracle

X = strings("ACGT", [0, 1, 1, 2, 3, 3, 4, 4, 5])
COSTS = np.array([[0.1, 2, 1, 2], [2, 0, 2, 1], [1, 2, -0.2, 2], [2, 1, 2, 0]])


@cache
def enumerated(gamma, substitution, gap):
    cost = lookup(COSTS, "ACGT") if substitution is None else lambda a, b: substitution * (a != b)
    return oracle.log_gram(oracle.soft_edit, X, gamma, cost, gap)


@pytest.mark.parametrize("alphabet", [None, "dna", ck.Alphabet("TGCAX")], ids=repr)
@pytest.mark.parametrize(
    ("gamma", "substitution", "gap"),
    [(1e-3, 1, 1), (1, 1, 1), (2.5, 0.3, 1.7), (2, 5, 0), (2, 0, 1), (30, 1, 1), (1000, 1, 1)],
)
def test_equals_enumeration(gamma, substitution, gap, alphabet, backend):
    k = ck.SoftEdit(gamma, substitution=substitution, gap=gap, alphabet=alphabet)
    assert_log_gram(k, X, enumerated(gamma, substitution, gap))


@pytest.mark.parametrize("gamma", [1.0, 400.0])
def test_cost_table_equals_enumeration(gamma, backend):
    k = ck.SoftEdit(gamma, substitution=COSTS, gap=0.8, alphabet="dna")
    assert_log_gram(k, X, enumerated(gamma, None, 0.8))


def test_free_edits_count_the_alignments(backend):
    items = strings("AC", [1, 33, 70, 700])
    expected = np.array([[oracle.log_delannoy(len(x), len(y)) for y in items] for x in items])
    assert_log_gram(ck.SoftEdit(1.0, substitution=0, gap=0), items, expected)


@pytest.mark.parametrize("gamma", [5.0, 50.0, 1000.0, 1e6])
def test_soft_distance_tends_to_levenshtein(gamma, backend):
    items = [*strings("abc", range(0, 40, 3)), "kitten", "sitting"]
    hard = np.array([[oracle.levenshtein(x, y) for y in items] for x in items])
    assert hard[-2, -1] == 3
    # A soft minimum of N costs lies within log(N)/γ below the least.
    room = np.array([[oracle.log_delannoy(len(x), len(y)) for y in items] for x in items]) / gamma
    soft = ck.SoftEdit(gamma).soft_distance(items)
    assert (soft <= hard + 1e-9).all() and (soft >= hard - room - 1e-9).all()


def test_soft_distance_can_be_negative():
    expected = -math.log(1 + 2 * math.exp(-1.0)) / 0.5
    assert_allclose(ck.SoftEdit(0.5).soft_distance(["a"], ["a", "a"]), [[expected, expected]])


@pytest.mark.parametrize("gamma", [0.05, 0.7, 3.0])
def test_gram_matrices_are_positive_semidefinite(gamma, backend):
    items = strings("AC", [*range(9)] * 6) + strings("ACGTNRY", range(1, 9))
    assert least_eigenvalue(ck.SoftEdit(gamma, alphabet="dna"), items) > -1e-10


def test_tokens_are_not_joined(backend):
    k = ck.SoftEdit(1.0)
    unrelated = oracle.log_sum(oracle.soft_edit("12", "34", 1.0))
    assert k.pair(["ab", "c"], ["a", "bc"], log=True) == pytest.approx(unrelated, abs=1e-11)


@pytest.mark.parametrize("distinct", [300, 70_000])
def test_any_number_of_distinct_tokens(distinct, backend):
    """Codes that were cut to 8 or 16 bits would make some of these match."""
    items = [list(range(start, start + 4)) for start in range(0, distinct, 4)]
    actual = ck.SoftEdit(1.0).gram(items, items[:1], log=True)
    same, other = (oracle.log_sum(oracle.soft_edit("abcd", y, 1.0)) for y in ("abcd", "efgh"))
    assert_within_bound(actual, [[same]] + [[other]] * (len(items) - 1), items, items[:1])


def test_text_is_compared_exactly(backend):
    items = ["a-b*", "A-B*", "ab", "é😀\0", "e😀 ", "\ud800"]
    assert_log_gram(ck.SoftEdit(1.0), items, oracle.log_gram(oracle.soft_edit, items, 1.0))


def test_mitochondria(data, backend):
    if backend == "none":
        pytest.skip("270 million cells are too many for log space")
    x, y = (ck.read_sequences(data / "long" / f"MT-{ape}.fa.gz")[0] for ape in ("human", "orang"))
    actual = ck.SoftEdit(2.0, alphabet="dna").gram([x], [y], log=True)
    assert_within_bound(actual, [[-3927.137229699169]], [x], [y])


def test_an_indefinite_table_is_reported_with_its_eigenvalue():
    # The weights are [[1/e, 1], [1, 1/e]], whose least eigenvalue is 1/e - 1.
    with pytest.warns(UserWarning, match=r"eigenvalue -0\.632"):
        ck.SoftEdit(1.0, substitution=np.eye(2), alphabet=ck.Alphabet("ab"))


@pytest.mark.parametrize(
    ("params", "error", "words"),
    [
        ({"gamma": 0}, ValueError, "gamma"),
        ({"gamma": -1}, ValueError, "gamma"),
        ({"gamma": math.nan}, ValueError, "gamma"),
        ({"gamma": math.inf}, ValueError, "gamma"),
        ({"gamma": 10**400}, ValueError, "gamma"),
        ({"gamma": "2"}, TypeError, "gamma"),
        ({"gamma": True}, TypeError, "gamma"),
        ({"gap": -1}, ValueError, "gap"),
        ({"substitution": -1}, ValueError, "substitution"),
        ({"substitution": COSTS}, ValueError, "alphabet"),
        ({"substitution": COSTS, "alphabet": "protein"}, ValueError, r"\(20, 20\)"),
        ({"substitution": np.triu(COSTS), "alphabet": "dna"}, ValueError, "symmetric"),
        ({"substitution": COSTS * math.nan, "alphabet": "dna"}, ValueError, "finite"),
        ({"substitution": COSTS * 1j, "alphabet": "dna"}, TypeError, "substitution"),
        ({"alphabet": "ACGT"}, ValueError, "Alphabet"),
    ],
)
def test_bad_parameters(params, error, words):
    with pytest.raises(error, match=words):
        ck.SoftEdit(**params)
