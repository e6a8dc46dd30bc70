"""Faults that users of other string kernels have met, and the published figures."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

import convkern as ck

WINDOWED = [
    ck.Spectrum(3, alphabet="dna"),
    ck.Mismatch(3, 1, alphabet="dna"),
    ck.GappedKmer(3, 1),
]
ALL = [*WINDOWED, ck.WeightedDegree(3)]


@pytest.mark.parametrize(("k", "weight"), list(zip(WINDOWED, [1, 10, 3], strict=True)), ids=repr)
def test_counts_beyond_32_bits_are_exact(k, weight, backend):
    x = "A" * 100_000
    assert k.gram([x])[0, 0] == k.diag([x])[0] == weight * 99998**2


def test_spectrum_of_a_repeat_is_exact_without_an_alphabet():
    assert ck.Spectrum(k=3).pair("A" * 100_000, "A" * 100_000) == 99998**2
    assert ck.Spectrum(k=1000).pair("AC" * 1000, "AC" * 1000) == 501**2 + 500**2


@pytest.mark.parametrize("k", ALL, ids=repr)
def test_the_end_of_a_long_string_is_seen(k, backend):
    x = "".join(np.random.default_rng(0).choice(list("ACGT"), 3000))
    assert k.normalized().pair(x, x[:2500] + "A" * 500) < 0.99


def test_items_shorter_than_the_word_get_zero_rows_and_one_warning():
    with pytest.warns(UserWarning, match="item 1 and item 2") as caught:
        K = ck.Spectrum(k=5).normalized().gram(["ACGTAC", "AC", ""])
    assert len(caught) == 1
    assert_array_equal(K, np.diag([1, 0, 0]))


@pytest.mark.parametrize("k", [*ALL, ck.Spectrum(40, reverse_complement=True)], ids=repr)
@pytest.mark.parametrize("x", ["", "NNNN"])
def test_batches_without_any_window(k, x, backend):
    assert_array_equal(k.gram([x, x]), np.zeros((2, 2)))


def test_the_reverse_strand_counts_only_when_asked():
    assert ck.Spectrum(k=3).pair("AAAA", "TTTT") == 0
    both = ck.Spectrum(k=3, reverse_complement=True)
    assert both.normalized().pair("AAAA", "TTTT") == 1
    assert both.pair("aaau", "ATTT") == 2


def test_letters_are_not_numbered_per_batch():
    k = ck.Spectrum(k=2)
    assert k.pair("CCA", "CCT") == 1
    for others in (["G"], ["ZZZ", "abc"], [[1, 2, 3]]):
        assert k.gram(["CCA", "CCT", *others])[0, 1] == 1


@pytest.mark.parametrize("kind", [ck.Spectrum, ck.Mismatch, ck.GappedKmer])
def test_real_residues_are_read(kind):
    k = kind(*(2, 1)[: 1 if kind is ck.Spectrum else 2], alphabet="protein")
    assert_array_equal(k.gram(["MKU", "mkv", "MK*", "MK-V"]), k.gram(["MKC", "MKV", "MK", "MKV"]))


@pytest.mark.parametrize("k", ALL, ids=repr)
def test_the_wrong_alphabet_is_an_error(k):
    with pytest.raises(ValueError, match="item 1 has 'L' at position 2"):
        k.gram(["ACGTAC", "MKLVAW"])


def test_dna_under_the_default_alphabet_of_mismatch_is_noticed():
    with pytest.warns(UserWarning, match="look like DNA"):
        ck.Mismatch(5, 1).gram(["ACGTACGTTGCAACGTAGGC"])


@pytest.mark.parametrize(
    "k",
    [ck.Spectrum(1), ck.GappedKmer(2, 1, alphabet=None), ck.WeightedDegree(2, alphabet=None)],
    ids=repr,
)
def test_tokens_are_not_joined(k):
    assert k.pair(["ab", "c"], ["a", "bc"]) == 0
    assert k.pair(["ab", "c"], ["ab", "bc"]) > 0


def test_windows_do_not_reach_into_the_next_item():
    X = ["A" * length for length in range(14, 35)]
    for k in (2, 16, 17):
        windows = np.maximum([len(x) - k + 1 for x in X], 0)
        for alphabet in ("dna", "protein"):
            K = ck.Spectrum(k, alphabet=alphabet).gram(X)
            assert_array_equal(K, np.outer(windows, windows))


def test_weighted_degree_names_a_string_of_another_length():
    with pytest.raises(ValueError, match="item 0 of Y has 3 letters and item 0 of X has 4"):
        ck.WeightedDegree(2).gram(["ACGT"], ["ACG"])


@pytest.mark.parametrize(
    ("kind", "parameters", "message"),
    [
        (ck.Spectrum, {"k": 0}, "k must be >= 1"),
        (ck.Spectrum, {"k": 2.5}, "k must be an integer"),
        (ck.Spectrum, {"alphabet": "ACGT"}, "alphabet must be"),
        (ck.Spectrum, {"reverse_complement": "no"}, "True or False"),
        (ck.Spectrum, {"alphabet": "protein", "reverse_complement": True}, "needs alphabet='dna'"),
        (ck.Mismatch, {"k": 65}, "<= 64"),
        (ck.Mismatch, {"k": 3, "m": 3}, "m must be >= 0 and <= 2"),
        (ck.Mismatch, {"alphabet": None}, "alphabet must be"),
        (ck.GappedKmer, {"length": 10**9}, "<= 64"),
        (ck.GappedKmer, {"length": 4, "gaps": 4}, "gaps must be >= 0 and <= 3"),
        (ck.WeightedDegree, {"degree": 4001}, "<= 4000"),
    ],
)
def test_bad_parameters_are_refused(kind, parameters, message):
    with pytest.raises((ValueError, TypeError), match=message):
        kind(**parameters)
    with pytest.raises((ValueError, TypeError), match=message):
        kind().set_params(**parameters)


def test_numpy_parameters_from_a_grid_do_not_overflow():
    x, k, m = "ACDEFGHIKLMNPQRSTVWY" * 2, np.int8(30), np.int8(14)
    assert ck.Mismatch(k, m).pair(x, x) == ck.Mismatch(30, 14).pair(x, x) > 2**64
    assert ck.Spectrum(k, reverse_complement=np.False_).pair(x, x) == 11


@pytest.mark.large
def test_auc_on_binding_sites(data):
    train, test = (ck.read_sequences(data / f"binding/EP300.{n}.fasta") for n in ("train", "test"))
    k = ck.GappedKmer(10, 4).normalized()
    model = SVC(C=1, kernel="precomputed").fit(k.gram(train), train.ids)
    auc = roc_auc_score(test.ids, model.decision_function(k.gram(test, train)))
    assert auc == pytest.approx(0.9896, abs=0.0005)
