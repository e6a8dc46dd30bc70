from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import stats

import convkern as ck

KERNEL = ck.SoftEdit(gamma=2.0).normalized(8.0)


def strings(rng, count, p=None):
    return ["".join(rng.choice(list("ACGT"), rng.integers(5, 9), p=p)) for _ in range(count)]


def by_definition(K, first):
    second = [i for i in range(len(K)) if i not in first]
    within = sum(np.mean([K[i, j] for i, j in permutations(s, 2)]) for s in (first, second))
    return within - 2 * np.mean([K[i, j] for i in first for j in second])


@pytest.mark.parametrize("sizes", [(2, 2), (3, 6), (6, 3)])
@pytest.mark.parametrize("kernel", [KERNEL, ck.SoftEdit(gamma=1.0), 1e307 * KERNEL])
def test_statistic_and_pvalue_match_all_splits(sizes, kernel):
    rng = np.random.default_rng(0)
    X, Y = strings(rng, sizes[0], [0.4, 0.3, 0.2, 0.1]), strings(rng, sizes[1])
    K = kernel.gram(X + Y)
    scale = K.max()
    splits = [by_definition(K / scale, s) for s in combinations(range(len(K)), len(X))]
    result = ck.mmd_test(kernel, X, Y, permutations=20_000, seed=0)
    assert result.statistic == pytest.approx(splits[0] * scale, rel=1e-10)
    assert result.pvalue == pytest.approx(np.mean(splits >= splits[0] - 1e-13), abs=0.012)


def test_pvalues_are_uniform_under_the_null_hypothesis():
    rng = np.random.default_rng(1)
    pvalues = [
        ck.mmd_test(KERNEL, strings(rng, 5), strings(rng, 9), permutations=199, seed=rng).pvalue
        for _ in range(400)
    ]
    assert stats.kstest(pvalues, "uniform").pvalue > 0.05
    assert 0.025 < np.mean(np.array(pvalues) <= 0.05) < 0.075


def test_different_distributions_get_the_least_pvalue():
    rng = np.random.default_rng(2)
    X, Y = strings(rng, 25, [0.7, 0.1, 0.1, 0.1]), strings(rng, 25, [0.1, 0.1, 0.1, 0.7])
    assert ck.mmd_test(KERNEL, iter(X), iter(Y), seed=0).pvalue == 1 / 1001


def test_two_superfamilies_are_separated(data):
    domains = ck.read_sequences(data / "scop153" / "domains.fasta")
    X, Y = (
        sorted({x for x, d in zip(domains, domains.descriptions, strict=True) if d.startswith(s)})
        for s in ("1.4.1.", "1.36.1.")  # Both are small helical domains that bind DNA.
    )
    k = ck.LocalAlignment()
    assert ck.mmd_test(k.normalized(ck.median_width(k, X + Y)), X, Y, seed=0).pvalue < 0.005


def test_ties_count():
    assert ck.mmd_test(KERNEL, ["ACG"] * 4, ["ACG"] * 7) == (pytest.approx(0, abs=1e-15), 1)
    # Wherever the one odd item goes, the statistic is 0.
    assert ck.mmd_test(KERNEL, ["ACG"] * 6 + ["TT"], ["ACG"] * 9).pvalue == 1


def test_a_seed_repeats_the_result():
    rng = np.random.default_rng(3)
    X, Y = strings(rng, 8), strings(rng, 8)
    pvalues = [ck.mmd_test(KERNEL, X, Y, seed=seed).pvalue for seed in (0, 0, 1)]
    assert pvalues[0] == pvalues[1] != pvalues[2]


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="at least 2 items in Y, not 1"):
        ck.mmd_test(KERNEL, ["A", "C"], ["A"])
    with pytest.raises(TypeError, match="X is one string"):
        ck.mmd_test(KERNEL, "ACGT", ["A", "C"])
    with pytest.raises(ValueError, match="permutations must be >= 1"):
        ck.mmd_test(KERNEL, ["A", "C"], ["A", "C"], permutations=0)
    with pytest.raises(ValueError, match="item 1 of Y has 'L'"):
        ck.mmd_test(ck.SoftEdit(alphabet="dna"), ["A", "C"], ["A", "L"])
    with pytest.raises(TypeError, match="convkern kernel"):
        ck.mmd_test(np.eye(4), ["A", "C"], ["A", "C"])
