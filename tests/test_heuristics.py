import math
from itertools import combinations

import numpy as np
import pytest
from samples import Table, series, strings

import convkern as ck
from oracles import alignments as oracle


def test_median_width_by_its_definition():
    X = ["", "a", "ab", "ab", "ab", "bba", "abab"]
    logs = oracle.log_gram(oracle.soft_edit, X, 1.5)
    squares = [
        (logs[i, i] + logs[j, j]) / 2 - logs[i, j]
        for i, j in combinations(range(len(X)), 2)
        if X[i] != X[j]
    ]
    assert ck.median_width(ck.SoftEdit(1.5), iter(X)) == pytest.approx(np.median(squares))


def test_median_width_passes_over_infinite_distances_and_null_items():
    k = Table([[1, 0.5, 0, 0], [0.5, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]])
    assert ck.median_width(k, range(4)) == pytest.approx(math.log(2))


@pytest.mark.parametrize("X", [["ACGT"] * 5, ["ACGT", "acgu", "AC-GT"], ["ACGT"], []])
def test_no_median_width(X, backend):
    with pytest.raises(ValueError, match=r"no median width.*equal"):
        ck.median_width(ck.PairHMM("dna"), X)


def test_rounding_is_not_taken_for_a_width(backend):
    """With no ancestor, K(x, y) = g(x)·g(y), and every distance is 0."""
    with pytest.raises(ValueError, match="no median width"):
        ck.median_width(ck.PairHMM("dna", gamma=0), strings("ACGT", range(50, 60)))


def test_samples_are_repeatable_and_leave_the_global_generator_alone():
    k, X, S = ck.SoftEdit(2.0), strings("ACGT", [4] * 1000), series([30] * 100)
    np.random.seed(1)
    first = ck.median_width(k, X), ck.median_sigma(S)
    assert np.random.random() == np.random.RandomState(1).random()
    assert (ck.median_width(k, X, threads=1), ck.median_sigma(S)) == first


def test_samples_span_the_whole_collection():
    near, far = series([1] * 600), [100 * x for x in series([1] * 5400)]
    assert ck.median_width(ck.GlobalAlignment(), near + far) > 100
    assert ck.median_sigma(near * 2 + far) > 10


def test_a_bad_item_in_the_sample_keeps_its_index():
    X = ["ACGT"] * 500 + ["AC!"] * 500
    with pytest.raises(ValueError, match=r"item 5\d\d has '!'"):
        ck.median_width(ck.PairHMM("dna"), X)


def test_median_width_takes_the_kernel_first():
    with pytest.raises(TypeError, match="kernel"):
        ck.median_width(["a", "b"], ck.SoftEdit())


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_median_sigma_by_its_definition(channels, scale):
    X = series([3, 4, 9, 20], channels)
    distances = [np.linalg.norm(a - b) for a, b in combinations(np.concatenate(X), 2)]
    expected = np.median(distances) * math.sqrt(6.5)
    assert ck.median_sigma(scale * x for x in X) / scale == pytest.approx(expected)


def test_median_sigma_does_not_count_padding():
    padded = np.array([[0, 1, np.nan, np.nan], [2, 5, 3, np.nan], [1, 1, 0, 4]])
    assert ck.median_sigma(padded) == ck.median_sigma([[0, 1], [2, 5, 3], [1, 1, 0, 4]])


def test_median_sigma_of_a_signal_that_is_nearly_always_zero():
    x = np.zeros(250_000)
    x[1234] = 2
    assert ck.median_sigma([x]) == 2 * 500


def test_no_median_sigma():
    with pytest.raises(ValueError, match="all equal"):
        ck.median_sigma([[7, 7, 7]] * 5)
    with pytest.raises(ValueError, match="no median sigma"):
        ck.median_sigma([])
