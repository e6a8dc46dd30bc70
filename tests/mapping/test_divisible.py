import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import least_eigenvalue, strings

import convkern as ck
from convkern.definite import is_infinitely_divisible, is_negative_definite, is_positive_definite
from convkern.mapping import geometric_table, is_geometrically_divisible

LETTERS = "abcdefghijkl"


def distances(seed):
    points = np.random.default_rng(seed).normal(size=(len(LETTERS), 1 + seed % 3))
    return np.linalg.norm(points[:, None] - points, axis=2)


def negative_definite(seed):
    """|x-y|ᵖ for p ≤ 2, plus f(x) + f(y) for a positive f (Berg et al.)."""
    own = np.random.default_rng(seed).exponential(size=len(LETTERS)) * 10.0 ** (seed % 4 - 2)
    return distances(seed) ** (2, 1, 0.5)[seed % 3] + np.add.outer(own, own)


def least(matrix):
    return np.linalg.eigvalsh(matrix)[0] / np.abs(matrix).max()


@pytest.mark.parametrize("seed", range(12))
def test_proposition_14(seed):
    psi = negative_definite(seed)
    assert is_negative_definite(psi) and psi.min() > 0
    assert is_negative_definite(np.log(psi)) and is_infinitely_divisible(np.log(1 / psi))
    assert min(least((1 / psi) ** t) for t in (0.01, 0.3, 1, 2.5)) > -1e-12


@pytest.mark.parametrize("seed", range(12))
def test_lemma_16(seed):
    for psi in (negative_definite(seed), distances(seed) ** 2):
        for t in (1e-6, 0.1, 1, 1e3):
            assert is_negative_definite(np.log(t + psi))


def test_both_fail_without_negative_definiteness():
    psi = distances(0) ** 4
    assert not is_negative_definite(psi)
    assert not is_negative_definite(np.log(1 + psi)) and least(1 / (1 + psi)) < -1e-3


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("t", [0.05, 0.5, 1, 3])
def test_lemma_13(seed, t):
    base = np.exp(-negative_definite(seed))
    table = geometric_table(base, t)
    assert_allclose(table, base**t / (1 - base**t), rtol=1e-10)
    assert is_geometrically_divisible(table) and is_infinitely_divisible(np.log(table))
    k = ck.GlobalAlignment(local=table, alphabet=ck.Alphabet(LETTERS))
    assert least_eigenvalue(k, strings(LETTERS, [*range(1, 6)] * 5)) > -1e-10


def test_a_smaller_power_works_against_diagonal_dominance():
    base, X = np.exp(-3 * distances(1) ** 2) / 2, strings(LETTERS, [8] * 10)
    medians = []
    for t in (4, 2, 1):
        k = ck.GlobalAlignment(local=geometric_table(base, t), alphabet=ck.Alphabet(LETTERS))
        medians.append(np.median(k.normalized().gram(X, log=True)))
    assert medians[0] < medians[1] < medians[2]


def test_half_a_gaussian_gives_the_local_kernel_of_global_alignment():
    points = np.array([0.0, 0.5, 2.0])
    table = geometric_table(np.exp(-(np.subtract.outer(points, points) ** 2) / 2) / 2)
    assert_allclose(table, ck.GlobalAlignment(1.0).gram(points[:, None]))


def test_a_positive_definite_table_need_not_be_geometrically_divisible():
    table = np.outer([1, 10], [1, 10])
    report = is_geometrically_divisible(table)
    assert is_positive_definite(table) and not report
    assert report.least_eigenvalue == pytest.approx(np.linalg.eigvalsh(table / (1 + table))[0])


def test_zeros_stay_zero_and_entries_near_one_keep_their_digits():
    assert_allclose(geometric_table(np.eye(2) / 2), np.eye(2), atol=0)
    assert geometric_table([[0.5]], 1e-20)[0, 0] == pytest.approx(1e20 / np.log(2))


def test_a_table_that_is_not_infinitely_divisible_is_reported():
    base = np.array([[1, 0.7, 0], [0.7, 1, 0.7], [0, 0.7, 1]]) / 2
    assert is_geometrically_divisible(geometric_table(base))
    with pytest.warns(UserWarning, match="negative eigenvalue"):
        assert not is_geometrically_divisible(geometric_table(base, 0.5))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: geometric_table(np.eye(2)), r"\[0, 0\] is 1.*halved"),
        (lambda: geometric_table([[-0.1]]), "at least 0"),
        (lambda: geometric_table([[0.5]], 0), "t must"),
        (lambda: geometric_table([[0.5]], 1e-320), "overflows"),
        (lambda: geometric_table([[0.5, 0.1], [0.2, 0.5]]), "symmetric"),
        (lambda: geometric_table([0.5]), "square"),
        (lambda: is_geometrically_divisible([[-1]]), "-1/2"),
        (lambda: is_geometrically_divisible([[np.nan]]), "finite"),
    ],
)
def test_bad_tables(call, words):
    with pytest.raises(ValueError, match=words):
        call()
