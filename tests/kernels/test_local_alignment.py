import math
from functools import cache

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from numpy.testing import assert_allclose
from samples import RESIDUES, UNITS, assert_log_gram, assert_within_bound, least_eigenvalue, strings

import convkern as ck
from oracles import alignments as oracle

X = strings("WCAILDE", [0, 1, 2, 3, 4, 5, 5, 6])


def published(name):
    matrix = substitution_matrices.load(name)
    return lambda a, b: matrix[a, b]


@cache
def enumerated(beta, gap_open, gap_extend):
    score = cache(published("BLOSUM62"))
    return oracle.log_gram(oracle.local_alignment, X, beta, score, gap_open, gap_extend)


@pytest.mark.parametrize(
    ("beta", "gap_open", "gap_extend"),
    [(0.5, 11, 1), (0.5, 1, 4), (0.3, 0, 0), (1, 2, 0), (0, 11, 1), (20, 3, 1), (1000, 11, 1)],
)
def test_equals_enumeration(beta, gap_open, gap_extend, backend):
    k = ck.LocalAlignment(beta=beta, gap_open=gap_open, gap_extend=gap_extend)
    assert_log_gram(k, X, enumerated(beta, gap_open, gap_extend))


def test_defaults(backend):
    assert_log_gram(ck.LocalAlignment(), X, enumerated(0.5, 11, 1))
    dna = strings("ACGT", range(6))
    expected = oracle.log_gram(
        oracle.local_alignment, dna, 0.5, lambda a, b: 5 if a == b else -4, 11, 1
    )
    assert_log_gram(ck.LocalAlignment("dna"), dna, expected)


@pytest.mark.parametrize("name", ["BLOSUM45", "BLOSUM90", "PAM30"])
def test_scores_by_name_and_as_a_table(name, backend):
    items, score = [*RESIDUES, "WHEAT"], cache(published(name))
    expected = oracle.log_gram(oracle.local_alignment, items, 0.5, score, 11, 1)
    assert_log_gram(ck.LocalAlignment(scores=name), items, expected)
    table = [[score(a, b) for b in RESIDUES] for a in RESIDUES]
    assert_log_gram(ck.LocalAlignment(scores=table), items, expected)


def test_at_beta_zero_it_counts_the_alignments(backend):
    items = strings(RESIDUES, [0, 1, 33, 70, 700])
    counts = [[math.log(math.comb(len(x) + len(y), len(x))) for y in items] for x in items]
    assert_log_gram(ck.LocalAlignment(beta=0), items, np.array(counts))


def test_gap_convention(backend):
    k = ck.LocalAlignment("dna", beta=200, gap_open=3, gap_extend=1, scores=105 * np.eye(4) - 100)
    assert k.pair("AAAACCCC", "AAAAGGCCCC", log=True) / 200 == pytest.approx(36, abs=1e-9)


def test_tends_to_the_smith_waterman_score(backend):
    aligner = PairwiseAligner(mode="local", open_gap_score=-11, extend_gap_score=-1)
    aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")
    a, b, c = strings(RESIDUES, [30, 25, 4])
    items = [a + b, a + c + b, c + a[:20] + b[3:], b + a]
    best = [[aligner.score(x, y) for y in items] for x in items]
    assert_allclose(ck.LocalAlignment(beta=1e4).gram(items, log=True) / 1e4, best, atol=1e-3)


def test_the_lakernel_table(data, backend):
    records = ck.read_sequences(data / "lakernel" / "proteins.fasta")
    proteins = dict(zip(records.ids, records, strict=True))
    table = np.loadtxt(data / "lakernel" / "log_k.tsv", dtype=str)
    k = ck.LocalAlignment(beta=1, gap_open=12, gap_extend=2)
    actual = k.gram([proteins[name] for name in table[0, 1:]], log=True)
    assert_allclose(actual, table[1:, 1:].astype(float), rtol=0, atol=0.02)


def log_k_of_two_runs(n, m, s, d, e):
    """For one repeated letter, by the recurrence of the definition, a row at a time."""
    M = X = Y = np.full(m + 1, -np.inf)
    total, steps = 0.0, e * np.arange(m + 1)
    for _ in range(n):
        before = np.logaddexp(np.logaddexp(0, M), np.logaddexp(X, Y))
        M, X = np.append(-np.inf, s + before[:-1]), np.logaddexp(d + M, e + X)
        opened = np.logaddexp.accumulate(d + np.logaddexp(M, X) - steps) + steps
        Y = np.append(-np.inf, opened[:-1])
        total = np.logaddexp(total, np.logaddexp.reduce(M))
    return total


@pytest.mark.parametrize("dtype", UNITS)
def test_one_item_of_huge_range_does_not_disturb_its_batch(dtype, backend):
    short = ["W" * n for n in range(1, 20)]
    own = [[log_k_of_two_runs(len(x), len(y), 5.5, -5.5, -0.5) for y in short] for x in short]
    with_long = [log_k_of_two_runs(len(x), 6000, 5.5, -5.5, -0.5) for x in short]
    items = [*short[:7], "W" * 6000, *short[7:]]
    actual = ck.LocalAlignment().gram(short, items, log=True, dtype=dtype)
    assert_within_bound(actual, np.insert(own, 7, with_long, axis=1), short, items, dtype)


@pytest.mark.parametrize("dtype", UNITS)
def test_a_long_run_in_a_batch_of_peptides(dtype, backend):
    n = 600 if backend == "none" else 6000
    items = ["WAW", "W" * n, "MKV", "WW"]
    actual = ck.LocalAlignment().gram(items, log=True, dtype=dtype)
    assert_within_bound(actual[1:2, 1:2], [[long_run(n)]], items[1:2], dtype=dtype)
    others = np.ix_([0, 2, 3], [0, 2, 3])
    peptides = [items[0], *items[2:]]
    expected = oracle.log_gram(oracle.local_alignment, peptides, 0.5, published("BLOSUM62"), 11, 1)
    assert_within_bound(actual[others], expected, peptides, dtype=dtype)


@cache
def long_run(n):
    return LONG_RUN if n == 6000 else log_k_of_two_runs(n, n, 5.5, -5.5, -0.5)


LONG_RUN = 33001.97494671562  # log_k_of_two_runs(6000, 6000, 5.5, -5.5, -0.5), which takes seconds.


@pytest.mark.parametrize("beta", [0.2, 0.5, 2.0])
def test_gram_matrices_are_positive_semidefinite(beta, backend):
    items = strings("ILVMDNBZX", [*range(8)] * 7)
    for gaps in ({}, {"gap_open": 1, "gap_extend": 4}):
        assert least_eigenvalue(ck.LocalAlignment(beta=beta, **gaps), items) > -1e-10


def test_a_table_with_labels_is_read_by_them():
    expected, matrix = ck.LocalAlignment().gram(X), substitution_matrices.load("BLOSUM62")
    for scores in (matrix.select("".join(sorted(RESIDUES))), matrix):
        assert_allclose(ck.LocalAlignment(scores=scores).gram(X), expected)


def test_pam250_at_a_low_beta_is_reported_with_its_eigenvalue():
    score = published("PAM250")
    table = np.array([[score(a, b) for b in RESIDUES] for a in RESIDUES])
    least = np.linalg.eigvalsh(np.exp(0.2 * table))[0]
    with pytest.warns(UserWarning, match=f"eigenvalue {least:.4g}") as record:
        ck.LocalAlignment(beta=0.2, scores="PAM250")
    assert [warning.filename for warning in record] == [__file__]


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"beta": -0.5}, "beta"),
        ({"gap_open": -11}, "gap_open must be >= 0"),
        ({"gap_extend": -1}, "gap_extend must be >= 0"),
        ({"scores": "BLOSUM63"}, "BLOSUM63.*BLOSUM62"),
        ({"scores": "BLOSUM62", "alphabet": "dna"}, "not a matrix for the alphabet 'dna'"),
        ({"scores": np.eye(24)}, r"\(20, 20\)"),
        ({"scores": np.triu(np.ones((20, 20)))}, "symmetric"),
    ],
)
def test_bad_parameters(params, words):
    with pytest.raises(ValueError, match=words):
        ck.LocalAlignment(**params)
