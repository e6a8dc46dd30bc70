import math
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from samples import RESIDUES, assert_log_gram, least_eigenvalue, lookup, strings
from scipy.optimize import brentq
from scoring_matrices import ScoringMatrix

import convkern as ck
from oracles import alignments as oracle

X = strings("ACGT", [0, 1, 1, 2, 3, 3, 4, 5, 5])
PRIOR = np.array([0.5, 0.3, 0.2])
CONDITIONAL = np.array([[0.7, 0.1, 0.1, 0.1], [0.05, 0.6, 0.05, 0.3], [0.2, 0.1, 0.6, 0.1]])
JOINT = np.einsum("a,ab,ac->bc", PRIOR, CONDITIONAL, CONDITIONAL)
BINARY = ck.Alphabet("01")
TABLES = {
    "dense": (JOINT, [0.1, 0.2, 0.3, 0.4]),
    "no substitutions": (np.eye(4) / 4, [0.25] * 4),
    "a letter never inserted": (JOINT, [0, 0.5, 0.25, 0.25]),
    "a letter never matched": (np.diag([0, 0.5, 0.25, 0.25]), [0.25] * 4),
}


def binary_strings(longest):
    return ["".join(s) for n in range(longest + 1) for s in product("01", repeat=n)]


@cache
def enumerated(gamma, insertion, name):
    tables = (lookup(table, "ACGT") for table in TABLES[name])
    return oracle.log_gram(oracle.pair_hmm, X, gamma, insertion, *tables)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    ("gamma", "insertion"),
    [(0.9, 0.3), (0.1, 0.9), (0, 0.5), (0.5, 0), (0, 0), (0.999999, 1e-9), (0.5, 1e-200)],
)
def test_equals_enumeration(gamma, insertion, name, backend):
    joint, background = TABLES[name]
    k = ck.PairHMM("dna", gamma=gamma, insertion=insertion, joint=joint, background=background)
    assert_log_gram(k, X, enumerated(gamma, insertion, name))


def test_without_insertions_it_is_a_product_over_letters(backend):
    """Haussler eq. 13."""
    items, joint = strings("ACGT", [0, 2, 2, 3, 50, 50, 51]), lookup(JOINT, "ACGT")
    expected = [
        [
            (len(x) == len(y)) * (1 - 0.8) * 0.8 ** len(x) * math.prod(map(joint, x, y))
            for y in items
        ]
        for x in items
    ]
    k = ck.PairHMM("dna", gamma=0.8, insertion=0, joint=JOINT)
    assert_allclose(k.gram(items), expected, rtol=1e-9)


def test_on_binary_strings_it_decays_with_the_hamming_distance(backend):
    """Haussler eq. 14."""
    alpha, beta, gamma, items = 0.4, 0.1, 0.7, strings("01", [12] * 20)
    hamming = np.array([[sum(map(str.__ne__, x, y)) for y in items] for x in items])
    k = ck.PairHMM(BINARY, gamma=gamma, insertion=0, joint=[[alpha, beta], [beta, alpha]])
    expected = (1 - gamma) * (gamma * alpha) ** 12 * (alpha / beta) ** -hamming
    assert_allclose(k.gram(items), expected, rtol=1e-9)


def test_without_an_ancestor_the_strings_are_independent(backend):
    items = strings("ACGT", [0, 5, 40, 300])
    logs = np.array([math.log(0.4) + len(x) * math.log(0.6 / 4) for x in items])
    k = ck.PairHMM("dna", gamma=0, insertion=0.6, joint=JOINT, background=[0.25] * 4)
    assert_log_gram(k, items, logs[:, None] + logs)


def test_sums_to_one_over_all_pairs_of_strings(backend):
    gamma, beta, longest = 0.1, 0.05, 8
    k = ck.PairHMM(
        BINARY, gamma=gamma, insertion=beta, joint=[[0.5, 0.1], [0.1, 0.3]], background=[0.2, 0.8]
    )
    # With r ancestral letters, a string has a negative binomial number of inserted ones.
    short = sum(
        (1 - gamma)
        * gamma**r
        * sum(math.comb(r + i, i) * (1 - beta) ** (r + 1) * beta**i for i in range(longest - r + 1))
        ** 2
        for r in range(longest + 1)
    )
    assert 1 - 1e-7 < short < 1
    assert k.gram(binary_strings(longest)).sum() == pytest.approx(short, abs=1e-10)


def test_sums_to_one_with_long_strings_too(backend):
    k = ck.PairHMM(ck.Alphabet("a"), gamma=0.6, insertion=0.35, joint=[[1.0]])
    assert k.gram(["a" * n for n in range(80)]).sum() == pytest.approx(1, abs=1e-9)


def test_from_ancestor():
    k = ck.PairHMM.from_ancestor(
        "dna", PRIOR, CONDITIONAL, gamma=0.9, insertion=0.3, background=TABLES["dense"][1]
    )
    assert_allclose(k.joint, JOINT)
    assert_log_gram(k, X, enumerated(0.9, 0.3, "dense"))
    with pytest.raises(ValueError, match="conditional"):
        ck.PairHMM.from_ancestor("dna", PRIOR, CONDITIONAL.T)
    with pytest.raises(ValueError, match=r"row 0 of conditional must sum to 1"):
        ck.PairHMM.from_ancestor("dna", PRIOR, CONDITIONAL / 2)
    with pytest.raises(ValueError, match="prior"):
        ck.PairHMM.from_ancestor("dna", [1.5, -0.5, 0], CONDITIONAL)


def test_the_protein_default_is_what_blosum62_implies(backend):
    scores = np.array(ScoringMatrix.from_name("BLOSUM62").shuffle(RESIDUES), dtype=float)
    scale = brentq(lambda s: np.linalg.inv(np.exp(s * scores)).sum() - 1, 0.3, 0.35, xtol=1e-15)
    assert round(scale, 4) == 0.3240
    q = np.linalg.inv(np.exp(scale * scores)).sum(axis=1)
    tables = lookup(np.outer(q, q) * np.exp(scale * scores), RESIDUES), lookup(q, RESIDUES)
    items = [*RESIDUES, "MKVW", "HEAGA"]
    expected = oracle.log_gram(oracle.pair_hmm, items, 0.9, 0.3, *tables)
    assert_log_gram(ck.PairHMM(gamma=0.9, insertion=0.3), items, expected)


def test_after_normalising_only_kappa_matters(backend):
    items = strings(RESIDUES, [3, 10, 11, 40])
    first, second = (
        ck.PairHMM(gamma=0.2 * beta**2 / (1 - beta) ** 2, insertion=beta).distance(items)
        for beta in (0.1, 0.6)
    )
    assert_allclose(first**2, second**2, atol=1e-9)


@pytest.mark.parametrize(("gamma", "insertion"), [(0.1, 0.8), (0.9, 0.5), (0.99, 0.05)])
def test_gram_matrices_are_positive_semidefinite(gamma, insertion, backend):
    rates = {"gamma": gamma, "insertion": insertion}
    dna, proteins = strings("ACGN", [*range(8)] * 6), strings("ILVMDNBX", [*range(8)] * 6)
    assert least_eigenvalue(ck.PairHMM("dna", joint=JOINT, **rates), dna) > -1e-10
    assert least_eigenvalue(ck.PairHMM(**rates), proteins) > -1e-10


def test_an_indefinite_table_is_reported_with_its_eigenvalue():
    with pytest.warns(UserWarning, match=r"eigenvalue -0\.3\b"):
        ck.PairHMM(BINARY, joint=[[0.1, 0.4], [0.4, 0.1]])


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"gamma": 1.0}, "gamma must be .*< 1"),
        ({"gamma": -0.1}, "gamma must be >= 0"),
        ({"insertion": 1.0}, "insertion must be .*< 1"),
        ({"joint": 2 * JOINT}, "joint must sum to 1"),
        ({"joint": np.eye(4) / 2 - 1 / 16}, "joint holds probabilities"),
        ({"joint": np.triu(np.ones((4, 4))) / 10}, "symmetric"),
        ({"joint": np.eye(2) / 2}, r"\(4, 4\)"),
        ({"background": [0.5] * 4}, "background must sum to 1"),
        ({"background": [0.5] * 2}, r"\(4,\)"),
        ({"alphabet": None}, "alphabet"),
    ],
)
def test_bad_parameters(params, words):
    with pytest.raises(ValueError, match=words):
        ck.PairHMM(**{"alphabet": "dna", **params})


def test_tables_with_labels_are_read_by_them():

    rng = np.random.default_rng(0)
    prior, conditional = rng.dirichlet(np.ones(3)), rng.dirichlet(np.ones(4), 3)
    background, items = rng.dirichlet(np.ones(4)), ["ACGT", "TTGA", "C"]
    plain = ck.PairHMM.from_ancestor("dna", prior, conditional, background=background)
    labelled = ck.PairHMM.from_ancestor(
        "dna",
        prior,
        pd.DataFrame(conditional[:, ::-1], columns=list("TGCA")),
        background=pd.Series(background[::-1], list("TGCA")),
    )
    assert_allclose(labelled.gram(items), plain.gram(items))
    labelled.set_params(joint=pd.DataFrame(plain.joint[::-1, ::-1], list("TGCA"), list("TGCA")))
    assert_allclose(labelled.gram(items), plain.gram(items))
