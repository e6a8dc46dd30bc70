import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import assert_log_gram, assert_within_bound, strings

import convkern as ck
from contract import check_contract
from convkern._core.cpu import SUPPORTED
from oracles import subsequence as oracle


@pytest.mark.parametrize(
    "k",
    [
        ck.Subsequence(2, 0.7),
        ck.Subsequence(3, 0.4, alphabet="dna", reverse_complement=True),
        ck.Subsequence(1, 1.0, alphabet=ck.Alphabet("ACGTN")),
    ],
    ids=repr,
)
def test_contract(k, backend):
    check_contract(k, ["ACGT", "ACGGTTN", "TTTAC", "GATTACA", "CCC", "ACGTACGTACGTA"])


@pytest.mark.parametrize(("k", "decay"), [(1, 0.3), (2, 1.0), (3, 0.5), (5, 0.9)])
def test_equals_enumeration_of_the_features(k, decay, backend):
    X = strings("abc", range(11))
    expected = [[oracle.kernel(x, y, k, decay) for y in X] for x in X]
    assert_allclose(ck.Subsequence(k, decay).gram(X), expected, rtol=1e-12)


@pytest.mark.parametrize("both", [False, True])
def test_ambiguous_bases_are_averages_on_either_strand(both, backend):
    X = strings("ACGTACGTRYBN", [2, 3, 5, 6, 7, 7])
    expected = [[oracle.kernel(x, y, 3, 0.6, oracle.IUPAC, both) for y in X] for x in X]
    k = ck.Subsequence(3, 0.6, alphabet="dna", reverse_complement=both)
    assert_allclose(k.gram(X), expected, rtol=1e-12)
    assert_allclose(k.gram([x.lower() for x in X], X), expected, rtol=1e-12)


def test_the_values_of_the_paper(backend):
    k = ck.Subsequence(2, 0.3)
    assert k.pair("car", "cat") == pytest.approx(0.3**4)
    assert k.normalized().pair("car", "cat") == pytest.approx(1 / (2 + 0.3**2))


def test_strkernels_sums_the_orders(backend):
    strkernels = pytest.importorskip("strkernels")
    X = strings("ACGT", [5, 17, 40, 41, 90, 150])
    k = ck.Subsequence(1, 0.8)
    for order in (2, 3, 4):
        k = k + ck.Subsequence(order, 0.8)
    for ours, normalizer in [(k, None), (k.normalized(), "sqrt_diagonal")]:
        peer = strkernels.SubsequenceStringKernel(normalizer, maxlen=4, ssk_lambda=0.8)
        assert_allclose(ours.gram(X), peer(X, X), rtol=1e-11)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("alphabet", [None, "protein"])
def test_back_ends_agree_at_all_short_lengths(alphabet, dtype, backend, monkeypatch):
    X = strings("ARNDCQX", range(41))
    k = ck.Subsequence(4, 0.6, alphabet=alphabet)
    actual = {count: k.gram(X, X[-count:], log=True, dtype=dtype) for count in (1, 7, 9, 17, 41)}
    monkeypatch.setenv("CONVKERN_SIMD", "none")
    expected = k.gram(X, log=True)
    for count, logs in actual.items():
        assert_within_bound(logs, expected[:, -count:], X, X[-count:], dtype)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_values_beyond_the_range_of_the_type(dtype, backend):
    # A lone shared subsequence with long gaps, beside pairs that are in range and a true zero.
    X = ["a" + "x" * 3000 + "b", "a" + "x" * 140 + "b", "ab"]
    Y = ["a" + "y" * 20 + "b", "ab", "ba"]
    spans = np.add.outer([3002, 142, 2], [22, 2, np.inf])
    logs = ck.Subsequence(2, 0.5).gram(X, Y, log=True, dtype=dtype)
    assert_within_bound(logs, spans * math.log(0.5), X, Y, dtype)

    # Without decay, any 260 of the 520 letters match any 260: about 2^1030 ways.
    X = ["a" * 520] if backend != "none" else ["a" * 60]
    half = len(X[0]) // 2
    logs = ck.Subsequence(half, 1.0).gram(X, log=True, dtype=dtype)
    assert_within_bound(logs, [[2 * math.log(math.comb(2 * half, half))]], X, X, dtype)


@pytest.mark.parametrize(("order", "decay"), [(1, 0.5), (2, 0.01), (5, 0.9), (8, 0.3), (9, 1.0)])
@pytest.mark.parametrize("tokens", [4, 60])
def test_long_items_of_few_and_of_many_tokens(order, decay, tokens, monkeypatch):
    rng = np.random.default_rng(0)
    X = [rng.integers(tokens, size=n).tolist() for n in (300, 257, 64, 33, 12)]
    k = ck.Subsequence(order, decay)
    monkeypatch.setenv("CONVKERN_SIMD", "none")
    expected = k.gram(X, log=True)
    for name in SUPPORTED:
        monkeypatch.setenv("CONVKERN_SIMD", name)
        assert_log_gram(k, X, expected)


def test_a_decay_whose_powers_underflow(backend):
    logs = ck.Subsequence(2, 1e-300).gram(["axb", "ab"], log=True)
    assert_allclose(
        logs, math.log(1e-300) * np.array([[4, 5], [5, 4]]) + [[math.log(2), 0], [0, 0]]
    )


def test_short_items_get_zero_rows_and_one_warning(backend):
    with pytest.warns(UserWarning, match="item 1 and item 2") as caught:
        K = ck.Subsequence(5, 0.5).normalized().gram(["ACGTAC", "AC", ""])
    assert len(caught) == 1
    assert_array_equal(K, np.diag([1.0, 0, 0]))


def test_the_other_strand_counts_only_when_asked(backend):
    assert ck.Subsequence(3, 0.5, alphabet="dna").pair("AAAA", "TTTT") == 0
    both = ck.Subsequence(3, 0.5, alphabet="dna", reverse_complement=True)
    assert both.normalized().pair("AAAA", "TTTT") == pytest.approx(1)


def test_tokens_are_not_joined(backend):
    k = ck.Subsequence(1, 1.0)
    assert k.pair(["ab", "c"], ["a", "bc"]) == 0
    assert k.pair(list(range(300)), list(range(200, 700))) == pytest.approx(100)


def test_residues_are_read_by_the_rules_of_the_alphabet():
    k = ck.Subsequence(2, 0.5, alphabet="protein")
    assert_array_equal(k.gram(["MKU", "mkv", "MK*", "MK-V"]), k.gram(["MKC", "MKV", "MK", "MKV"]))
    with pytest.raises(ValueError, match="item 0 has 'L' at position 2"):
        ck.Subsequence(2, 0.5, alphabet="dna").gram(["MKLVAW"])


@pytest.mark.parametrize(
    ("params", "error", "message"),
    [
        ({"k": 0}, ValueError, "k must be >= 1"),
        ({"k": 1001}, ValueError, "<= 1000"),
        ({"k": 2.5}, TypeError, "integer"),
        ({"decay": 0}, ValueError, "decay must be > 0"),
        ({"decay": 1.5}, ValueError, "<= 1"),
        ({"alphabet": "rna"}, ValueError, "alphabet must be"),
        ({"reverse_complement": True, "alphabet": "protein"}, ValueError, "alphabet='dna'"),
        ({"reverse_complement": "no", "alphabet": "dna"}, TypeError, "True or False"),
    ],
)
def test_bad_parameters(params, error, message):
    with pytest.raises(error, match=message):
        ck.Subsequence(**params)
