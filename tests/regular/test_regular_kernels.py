import math
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from regular_models import affine, built, drawn, equation_12, run
from samples import assert_within_bound, strings

import convkern as ck
from contract import check_contract
from convkern.regular import concat, diagonal, empty, independent, letter, mix, star, substitution
from oracles import regular as oracle

RESIDUES = "ARNDCQEGHILKMFPSTWYV"
SHORT = oracle.strings("ab", 3)
BASES = star(mix(map(letter, "ACGT"), [0.1, 0.2, 0.3, 0.4]), 0.8)


def both_forms(alphabet, letters, gamma, beta):
    """Return eq. 12 from the primitives, and as a PairHMM, for a random ancestor model."""
    rng, ones = np.random.default_rng(0), np.ones(len(letters))
    prior, q, conditional = rng.dirichlet(ones), rng.dirichlet(ones), rng.dirichlet(ones, len(ones))
    return (
        equation_12(letters, prior, conditional, q, gamma, beta, alphabet),
        ck.PairHMM.from_ancestor(
            alphabet, prior, conditional, gamma=gamma, insertion=beta, background=q
        ),
    )


@pytest.mark.parametrize(
    "k",
    [
        diagonal(BASES),
        affine(),
        mix([diagonal(BASES), independent(BASES)], alphabet="dna"),
        star(concat(diagonal(BASES), independent(run(BASES, 0.5, 0.1))), 0.5),
    ],
    ids=lambda k: type(k).__name__,
)
def test_contract(k, backend):
    check_contract(k, ["ACGT", "ACGGTT", "T", "GATTACA", "CCC", "ACGTACGTACGTA"])


def test_contract_of_the_other_primitives(backend):
    check_contract(substitution("protein"), list("AWYXK"))
    # Any two items of an independent kernel are at distance 0, which rounding must not upset.
    check_contract(independent(BASES), ["ACGT", "ACGGTT", "T", "GATTACA", "CCC"])


@pytest.mark.parametrize("seed", range(14))
def test_random_kernels_equal_their_definitions(seed, backend):
    expression = drawn(seed, kernel=True)
    K = built(expression).gram(SHORT, list(SHORT))
    assert_allclose(K, [[oracle.value(expression, x, y) for y in SHORT] for x in SHORT], rtol=1e-12)
    assert np.linalg.eigvalsh(K)[0] >= -1e-13 * K.max()


@pytest.mark.parametrize("seed", range(10))
def test_random_kernels_sum_to_one_and_are_sampled_as_they_say(seed):
    expression, n = drawn(seed, kernel=True), 20_000
    k = built(expression)
    K, counts = k.gram(SHORT), Counter(k.sample(n, seed=seed))
    seen = np.array([[counts[x, y] for y in SHORT] for x in SHORT])
    assert (abs(seen - n * K) <= 5 * np.sqrt(n * K) + 3 * (K > 0)).all()

    # Over one letter, all the pairs up to a length that leaves nothing over can be listed.
    def one_letter(part):
        return (
            tuple(map(one_letter, part)) if isinstance(part, tuple) else {"b": "a"}.get(part, part)
        )

    total = built(one_letter(expression)).gram(["a" * length for length in range(90)]).sum()
    assert 1 - 1e-6 < total < 1 + 1e-12


@pytest.mark.parametrize("seed", range(6))
def test_equations_6_and_7(seed):
    parts = [drawn(seed + 100 * d, kernel=False) for d in range(3)]
    convolution = ("concat", parts[0], ("concat", parts[1], parts[2]))
    X = oracle.strings("ab", 5)
    g = np.array([oracle.value(convolution, x) for x in X])
    for kind, K in [(independent, np.outer(g, g)), (diagonal, np.diag(g))]:
        assert_allclose(concat(*(kind(built(part)) for part in parts)).gram(X), K, rtol=1e-12)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(("gamma", "beta"), [(0.9, 0.5), (0.99, 1e-4), (0.0, 0.7), (0.8, 0.0)])
def test_equation_12_is_the_pair_hmm(gamma, beta, dtype, backend):
    k, expected = both_forms("protein", RESIDUES, gamma, beta)
    X = [*strings(RESIDUES + "BZXwu", [0, 1, 7, 8, 9, 33, 33, 64, 150]), "MK-V*"]
    assert k.states <= 3
    assert_within_bound(k.gram(X, log=True, dtype=dtype), expected.gram(X, log=True), X, X, dtype)


def test_equation_14():
    k = star(substitution(ck.Alphabet("01"), [[0.4, 0.1], [0.1, 0.4]]), 0.9)
    k = mix([independent(empty()), k], [0.1, 0.9])
    assert k.pair("01101", "11100") == pytest.approx(0.1 * (0.9 * 0.4) ** 5 * 4.0**-2)
    assert k.pair("01101", "0110") == 0


def test_substitution_has_the_default_of_the_pair_hmm_and_is_sampled_by_its_table():
    K1 = substitution("protein").gram(list(RESIDUES[:4]))
    pair_hmm = ck.PairHMM(gamma=0.5, insertion=0.0)
    assert_allclose(K1, 4 * pair_hmm.gram(list(RESIDUES[:4])))
    k = substitution(ck.Alphabet("AB"), [[0.7, 0.1], [0.1, 0.1]])
    counts = Counter(k.sample(10_000, seed=0))
    assert_allclose([counts[x, y] for x in "AB" for y in "AB"], [7000, 1000, 1000, 1000], atol=200)


def test_ambiguous_letters_are_averages_in_feature_space(backend):
    for k in (affine(), diagonal(BASES, alphabet="dna")):
        members = k.gram(["ACAT", "ACGT"], ["ACGC", "ACGT"])
        assert k.pair("acRu", "AC-GY") == pytest.approx(members.mean(), rel=1e-12)


def test_affine_gaps_and_free_flanks():
    k = affine(joint=0.24 * np.eye(4) + 0.0025)
    motif, flank = strings("ACGT", [48, 40])
    assert k.states == 7

    def score(y):
        return k.pair(motif, y, log=True)

    one_gap = motif[:24] + "TTTT" + motif[24:]
    four_gaps = "T".join([motif[:10], motif[10:20], motif[20:30], motif[30:40], motif[40:]])
    assert score(one_gap) > score(four_gaps) + 5
    # A letter in a flank costs 0.99/4 wherever the motif stands.
    for y in (flank + motif, motif + flank, flank[:15] + motif + flank[15:]):
        assert score(y) == pytest.approx(score(motif) + 40 * math.log(0.99 / 4), abs=0.5)
    X = [motif, one_gap, four_gaps, flank + motif, *strings("ACGT", range(1, 30), seed=1)]
    assert np.linalg.eigvalsh(k.normalized().gram(X))[0] > 0


def test_items_outside_the_support_get_zero_rows_and_one_warning(backend):
    with pytest.warns(UserWarning, match="item 1 and item 2") as caught:
        K = diagonal(BASES).normalized().gram(["ACGT", "acgt", ""])
    assert len(caught) == 1
    assert_array_equal(K, np.diag([1.0, 0, 0]))
    assert_allclose(independent(empty()).gram(["", "a"]), [[1, 0], [0, 0]])
