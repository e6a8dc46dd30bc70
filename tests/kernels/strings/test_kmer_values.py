import logging
import random
from functools import cache
from math import comb

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import convkern as ck
from contract import check_contract
from convkern.kernels.strings import _windows
from oracles import kmers as oracle

DNA = "ACGT"
RESIDUES = "ARNDCQEGHILKMFPSTWYV"

by_distance = cache(oracle.by_distance)


def strings(letters, lengths, seed=0):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=length)) for length in lengths]


def mutants(letters, length, count, rate):
    rng = random.Random(length)
    (ancestor,) = strings(letters[:4], [length])
    return [
        "".join(rng.choice(letters) if rng.random() < rate else c for c in ancestor[i:])
        for i in range(count)
    ]


def dots(features, X, both_strands=False, **parameters):
    return _dots(
        features,
        tuple(x if isinstance(x, str) else tuple(x) for x in X),
        both_strands,
        **parameters,
    )


@cache
def _dots(features, X, both_strands, **parameters):
    rows = columns = [features(x, **parameters) for x in X]
    if both_strands:
        columns = [features(f"{x}N{oracle.reverse_complement(x)}", **parameters) for x in X]
    return np.array([[oracle.dot(a, b) for b in columns] for a in rows], dtype=float)


def check(k, X, expected):
    assert_array_equal(k.gram(X), expected)
    assert_array_equal(k.gram(X[::3], X), expected[::3])
    assert_array_equal(k.gram(X, X[::3]), expected[:, ::3])
    assert_array_equal(k.diag(X), expected.diagonal())


@pytest.fixture(params=["index", "hamming"])
def engine(request, monkeypatch, backend):
    """Take the choice by cost away, so that small inputs reach both engines."""
    index = _windows.index
    rival = np.inf if request.param == "index" else 0.0
    monkeypatch.setattr(_windows, "index", lambda *arguments: index(*arguments[:4], rival))


@pytest.mark.parametrize("both_strands", [False, True])
@pytest.mark.parametrize("k", [1, 2, 3, 6, 32, 33, 47])
def test_spectrum_equals_enumeration(k, both_strands):
    X = strings(DNA * 5 + "N", range(12)) + mutants(DNA + "N", 90, 6, 0.01) + ["AT" * 30] * 2
    X.append(oracle.reverse_complement(X[13]))
    expected = dots(oracle.spectrum, X, both_strands, k=k, letters=DNA)
    check(ck.Spectrum(k, alphabet="dna", reverse_complement=both_strands), X, expected)


@pytest.mark.parametrize("k", [1, 2, 7, 8, 12])
def test_spectrum_of_many_tokens(k):
    X = [list(range(start, start + 300)) * 2 for start in (0, 100, 290, 295)]
    check(ck.Spectrum(k), X, dots(oracle.spectrum, X, k=k))


@pytest.mark.parametrize("both_strands", [False, True])
@pytest.mark.parametrize(("k", "m"), [(1, 0), (2, 1), (3, 0), (3, 1), (3, 2), (4, 1), (4, 2)])
def test_mismatch_equals_enumeration(k, m, both_strands, engine):
    X = strings(DNA * 4 + "N", range(11))
    expected = dots(oracle.mismatch, X, both_strands, k=k, m=m, letters=DNA)
    check(ck.Mismatch(k, m, alphabet="dna", reverse_complement=both_strands), X, expected)


@pytest.mark.parametrize(
    ("alphabet", "letters", "k", "m"),
    [
        ("protein", RESIDUES, 2, 1),
        (ck.Alphabet("a"), "a", 3, 1),
        (ck.Alphabet("ab"), "ab", 7, 3),
        (ck.Alphabet("abc"), "abc", 5, 2),
    ],
)
def test_mismatch_over_other_alphabets(alphabet, letters, k, m):
    X = strings(letters + "XB" * (alphabet == "protein"), range(2, 12))
    expected = dots(oracle.mismatch, X, k=k, m=m, letters=letters)
    check(ck.Mismatch(k, m, alphabet=alphabet), X, expected)


@pytest.mark.parametrize("both_strands", [False, True])
@pytest.mark.parametrize(("length", "gaps"), [(1, 0), (3, 2), (5, 2), (6, 1)])
def test_gapped_equals_enumeration(length, gaps, both_strands, engine):
    X = [*strings(DNA * 6 + "N", [*range(41), 127, 128, 129, 130, 255, 520]), "A" * 300]
    expected = dots(oracle.gapped, X, both_strands, length=length, gaps=gaps, letters=DNA)
    check(ck.GappedKmer(length, gaps, reverse_complement=both_strands), X, expected)


@pytest.mark.parametrize(("length", "gaps"), [(32, 2), (33, 6), (64, 5)])
def test_long_gapped_windows(length, gaps, engine):
    X = mutants(DNA * 4 + "N", 80, 3, 0.03)
    weights = tuple(comb(length - d, gaps - d) for d in range(gaps + 1))
    expected = np.array([[by_distance(x, y, length, weights, DNA) for y in X] for x in X])
    assert expected.min() > 0
    check(ck.GappedKmer(length, gaps), X, expected)


@pytest.mark.parametrize("letters", [253, 254, 255, 256, 257])
def test_gapped_tokens_around_the_range_of_a_byte(letters, engine):
    X = [list(range(letters)), [letters - 1, 0, letters - 2, letters - 1, 5], [3, letters - 1]]
    expected = dots(oracle.gapped, X, length=2, gaps=1)
    check(ck.GappedKmer(2, 1, alphabet=None), X, expected)


def test_more_items_than_a_task_holds(engine):
    X = strings(DNA, np.random.default_rng(0).integers(0, 30, 530))
    features = [oracle.gapped(x, 3, 1) for x in X]
    names = list(set().union(*features))
    table = np.array([[counts[name] for name in names] for counts in features], dtype=float)
    for threads in (1, 3):
        assert_array_equal(ck.GappedKmer(3, 1).gram(X, threads=threads), table @ table.T)


def test_long_strings_go_to_the_index_and_short_ones_to_the_lanes(caplog, monkeypatch):
    monkeypatch.setenv("CONVKERN_SIMD", "baseline")
    with caplog.at_level(logging.DEBUG, "convkern"):
        ck.GappedKmer(10, 4).gram(strings(DNA, [50_000]))
        ck.GappedKmer(10, 4).gram(strings(DNA, [100]))
    assert [list(record.shares) for record in caplog.records] == [
        ["index"],
        ["index", "byte lanes"],
    ]


def test_sums_beyond_64_bits_are_not_wrapped(engine):
    k = ck.Mismatch(12, 11, alphabet="protein")
    # Any 12-mer that has an A somewhere is within 11 mismatches.
    assert k.pair("A" * 111, "A" * 111) == pytest.approx((20**12 - 19**12) * 100**2, rel=1e-14)


@pytest.mark.parametrize("degree", [1, 2, 3, 8, 140])
@pytest.mark.parametrize("length", [0, 1, 5, 131])
def test_weighted_degree_equals_enumeration(degree, length):
    count = 3 if degree * length > 1000 else 35
    X = [x[-length:] if length else "" for x in mutants(DNA + "N", length + count, count, 0.02)]
    expected = np.array([[oracle.weighted_degree(x, y, degree, DNA) for y in X[:4]] for x in X])
    assert_allclose(ck.WeightedDegree(degree).gram(X)[:, :4], expected.astype(float), rtol=1e-15)


def test_weighted_degree_at_its_largest():
    d, n = 4000, 5000
    expected = sum(2 * (d - k + 1) * (n - k + 1) for k in range(1, d + 1)) / (d * (d + 1))
    assert ck.WeightedDegree(d).pair("A" * n, "A" * n) == expected


@pytest.mark.parametrize(
    "k",
    [
        ck.Spectrum(2),
        ck.Spectrum(2, reverse_complement=True),
        ck.Mismatch(3, 1, alphabet="dna"),
        ck.GappedKmer(4, 2, reverse_complement=True),
        ck.WeightedDegree(3),
    ],
    ids=repr,
)
def test_contract(k, backend):
    check_contract(k, ["ACGTACG", "ACCTNCG", "GGTAGGT", "ACGTTTT", "TTTTACG", "CATTACA"])
