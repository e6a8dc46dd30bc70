from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import null_space
from scipy.spatial.distance import cdist

import convkern as ck
from convkern.definite import is_infinitely_divisible, is_negative_definite, is_positive_definite

TESTS = [is_positive_definite, is_negative_definite, is_infinitely_divisible]
INF = np.inf


def symmetric(seed, n=6):
    A = np.random.default_rng(seed).normal(size=(n, n))
    return A + A.T


def distances(seed, power, n=5):
    points = np.random.default_rng(seed).normal(size=(n, 2))
    return cdist(points, points) ** power


@pytest.mark.parametrize("scale", [1, 1e-300, 1e300])
def test_the_report_has_the_least_eigenvalue_and_its_vector(scale):
    A = symmetric(0)
    before = A.copy()
    basis = null_space(np.ones((1, len(A))))
    for test, form, space in [
        (is_positive_definite, A, np.eye(len(A))),
        (is_negative_definite, -A, basis),
    ]:
        report = test(A * scale if scale != 1 else A)
        least = np.linalg.eigvalsh(space.T @ form @ space)[0]
        assert not report and report.least_eigenvalue / scale == pytest.approx(least)
        assert report.witness @ form @ report.witness == pytest.approx(least)
        assert np.linalg.norm(space.T @ report.witness) == pytest.approx(1)
    assert_array_equal(A, before)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("scale", [1, 1e-20, 1e20])
def test_rounding_is_no_failure_but_a_little_more_is(dtype, scale):
    F = np.random.default_rng(0).normal(size=(200, 3))
    assert is_positive_definite((scale * F @ F.T).astype(dtype))
    assert is_negative_definite((scale * cdist(F, F) ** 2).astype(dtype))
    spoilt = (scale * (F @ F.T - {"float64": 1e-7, "float32": 1e-2}[dtype] * np.eye(200))).astype(
        dtype
    )
    assert not is_positive_definite(spoilt)
    assert is_positive_definite(spoilt, tolerance=1e-3)


def test_a_large_item_does_not_hide_a_fault_among_small_ones():
    K = np.array([[1e30, 0, 0], [0, 1, 2], [0, 2, 1]])
    report = is_positive_definite(K)
    assert not report and report.least_eigenvalue == pytest.approx(-1)
    assert report.witness @ K @ report.witness == pytest.approx(-1)
    F = np.random.default_rng(0).normal(size=(30, 4)) * np.logspace(-100, 100, 30)[:, None]
    assert is_positive_definite(F @ F.T)


@pytest.mark.parametrize("n", [0, 1, 2, 40])
def test_degenerate_matrices_pass(n):
    for A in (np.zeros((n, n)), np.ones((n, n), dtype=int)):
        assert all(test(A) for test in TESTS)
    assert is_positive_definite(np.eye(n)) and is_infinitely_divisible(np.eye(n))
    assert is_infinitely_divisible(np.full((n, n), -INF))


@pytest.mark.parametrize(("seed", "power"), list(product(range(4), [1, 2, 3])))
def test_lemmas_2_and_3(seed, power):
    N = distances(seed, power)
    report = is_negative_definite(N)
    assert bool(report) == (power <= 2)
    f = np.random.default_rng(seed).normal(size=len(N))
    shifted = is_negative_definite(N + (f[:, None] + f))
    assert bool(shifted) == bool(report)
    assert shifted.least_eigenvalue == pytest.approx(report.least_eigenvalue, abs=1e-12)
    for z in range(len(N)):
        assert bool(is_positive_definite(N[:, [z]] + N[z] - N)) == bool(report)


def test_theorem_3_on_all_small_integer_matrices():
    def within(N, xs):
        return sum(N[pair] for pair in combinations(xs, 2))

    def gonal(N, n):
        sides = list(combinations_with_replacement(range(3), n))
        return all(
            within(N, xs) + within(N, ys) <= sum(N[pair] for pair in product(xs, ys))
            for xs, ys in product(sides, sides)
            if not set(xs) & set(ys)
        )

    verdicts = []
    for a, b, c in combinations_with_replacement(range(-1, 7), 3):
        N = np.array([[0, a, b], [a, 0, c], [b, c, 0]])
        verdicts.append(bool(is_negative_definite(N)))
        assert verdicts[-1] == all(gonal(N, n) for n in range(1, 8))
    assert 20 < sum(verdicts) < len(verdicts) - 20


@pytest.mark.parametrize("n", [3, 4, 5])
def test_the_fitzgerald_horn_example(n):
    M = 1 + 0.1 * np.outer(np.arange(1, n + 1), np.arange(1, n + 1))
    assert not is_infinitely_divisible(np.log(M))
    for t in np.arange(0.5, n + 1, 0.5):
        assert bool(is_positive_definite(M**t, tolerance=1e-14)) == (t >= n - 2 or t % 1 == 0)


def test_eq_12_is_not_infinitely_divisible(backend):
    k = ck.PairHMM(
        ck.Alphabet("AB"),
        gamma=0.9,
        insertion=0.5,
        joint=[[0.4, 0.1], [0.1, 0.4]],
        background=[0.5, 0.5],
    )
    X = ["AAAB", "ABBB", "BAAA", "BBBA"]
    for kernel in (k, k.normalized()):
        report = is_infinitely_divisible(kernel.gram(X, log=True))
        assert not report
        assert 4 * report.least_eigenvalue == pytest.approx(-0.1601376, abs=1e-7)
        assert_allclose(2 * report.witness, [1, -1, -1, 1])
    assert is_positive_definite(k.normalized().gram(X))
    assert not is_positive_definite(k.normalized(width=20).gram(X))


def test_eq_14_is_infinitely_divisible_with_a_class_for_each_length():
    k = ck.PairHMM(ck.Alphabet("AB"), gamma=0.5, insertion=0, joint=[[0.4, 0.1], [0.1, 0.4]])
    report = is_infinitely_divisible(k.gram(["AB", "A", "BB", "AAB", "B", "BA"], log=True))
    assert report and report.classes.tolist() == [0, 1, 0, 2, 1, 0]


def test_each_class_is_held_to_its_own_tolerance():
    N = np.full((11, 11), INF)
    N[:10:2, :10:2], N[1::2, 1::2] = 1e20 * distances(0, 2), distances(0, 3)
    report = is_negative_definite(N)
    alone = is_negative_definite(distances(0, 3))
    assert not report and report.least_eigenvalue == pytest.approx(alone.least_eigenvalue)
    assert_allclose(report.witness[1::2], alone.witness)
    assert not report.witness[::2].any() and report.classes.tolist() == [0, 1] * 5 + [-1]


def test_a_triple_is_found_for_every_relation_that_is_not_transitive():
    for bits in product([False, True], repeat=10):
        finite = np.zeros((4, 4), dtype=bool)
        finite[np.triu_indices(4)] = bits
        finite |= finite.T
        report = is_negative_definite(np.where(finite, 0, INF))
        assert bool(report) == (not ((finite @ finite) & ~finite).any())
        if not report:
            i, j, k = report.triple
            assert finite[i, j] and finite[j, k] and not finite[i, k]
            assert report.least_eigenvalue == -INF and abs(report.witness.sum()) < 1e-15


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize(
    ("A", "error", "message"),
    [
        (np.ones((2, 3)), ValueError, r"square.*\(2, 3\)"),
        ([[1, 2], [3, 1]], ValueError, r"symmetric, but \[0, 1\] is 2"),
        ([[1, np.nan], [np.nan, 1]], ValueError, r"\[0, 1\] is nan"),
        ([[INF, 0], [0, -INF]], ValueError, "must be finite"),
        ([[1j]], TypeError, "real numbers"),
        ([["1"]], TypeError, "real numbers"),
        (ck.Identity(), TypeError, r"k.gram\(X\)"),
    ],
)
def test_bad_matrices(test, A, error, message):
    with pytest.raises(error, match=message):
        test(A)
