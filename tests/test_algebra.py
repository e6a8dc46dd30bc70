import warnings
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import RESIDUES, Table, strings

import convkern as ck
from oracles import alignments as oracle

WORDS = ["", "a", "ab", "bba", "abab"]
A, B = (np.exp(oracle.log_gram(oracle.soft_edit, WORDS, gamma)) for gamma in (0.5, 2.0))
VECTORS = np.array([[1, 2], [-3, 1], [2, -1], [-1, -2]])
DOTS = VECTORS @ VECTORS.T
FOUR = range(4)


def cosines(K):
    return K / np.sqrt(np.outer(K.diagonal(), K.diagonal()))


@pytest.mark.parametrize(
    "formula",
    [
        lambda a, b: a + b,
        lambda a, b: a * b,
        lambda a, b: 2.5 * a,
        lambda a, b: a * 3,
        lambda a, b: np.float32(2) * a,
        lambda a, b: 0 * a + b,
        lambda a, b: a**2,
        lambda a, b: a**0.3,
        lambda a, b: (0.5 * a + b**2) * a + a,
    ],
)
def test_closure_operations(formula):
    k, expected = formula(ck.SoftEdit(0.5), ck.SoftEdit(2.0)), formula(A, B)
    assert_allclose(k.gram(WORDS), expected, rtol=1e-10)
    assert_allclose(k.gram(WORDS[:2], WORDS, log=True), np.log(expected[:2]), atol=1e-10)
    assert_allclose(k.diag(WORDS), expected.diagonal(), rtol=1e-10)
    assert_allclose(k.normalized().gram(WORDS), cosines(expected), rtol=1e-10)
    assert_allclose(k.gram(WORDS, dtype="float32"), expected, rtol=1e-4)


def test_parts_keep_their_range(backend):
    X = strings(RESIDUES, [300, 310])
    huge, tiny = ck.LocalAlignment(), ck.PairHMM()
    up, down = huge.gram(X, log=True), tiny.gram(X, log=True)
    assert up.max() > 710 and down.max() < -745
    assert_allclose((huge * tiny).gram(X, log=True), up + down, rtol=1e-12)
    assert_allclose((huge + tiny).gram(X, log=True), up, rtol=1e-12)
    assert_allclose((tiny + tiny).gram(X, log=True), down + np.log(2), rtol=1e-12)
    assert_allclose((1e-300 * huge).gram(X, log=True), up + np.log(1e-300), rtol=1e-12)
    assert_allclose((huge**0.01).gram(X), np.exp(up / 100), rtol=1e-12)


def test_counts_stay_exact():
    counts = np.array([[99998**2, 3], [3, 7]])
    k = Table(counts)
    assert_array_equal((k + 3 * k).gram([0, 1]), 4 * counts)
    assert_array_equal((k * k + k**3).gram([1], [0, 1]), [[36, 392]])


def test_plain_values_move_to_logarithms_when_they_leave_the_range():
    k = Table([[1e200, 1e-200], [1e-200, 1e200]])
    expected = 400 * np.log(10) * np.array([[1, -1], [-1, 1]])
    assert_allclose((k * k).gram([0, 1], log=True), expected)
    assert_allclose((k**2).gram([0, 1], log=True), expected)
    assert_allclose(k.gram([0, 1], log=True, dtype="float32"), expected / 2, rtol=1e-6)
    with pytest.raises(OverflowError):
        (k * k).gram([0, 1])


def test_signs_are_kept():
    k = Table(DOTS)
    unit = k.normalized()
    assert_array_equal((k + k * k + 2 * k**3).gram(FOUR), DOTS + DOTS**2 + 2 * DOTS**3)
    C = cosines(DOTS)
    assert_allclose(unit.gram(FOUR), C, atol=1e-14)
    assert_allclose(unit.gram([1], FOUR, dtype="float32"), C[1:2], atol=1e-6)
    assert_allclose((unit + k).gram(FOUR), C + DOTS, atol=1e-13)
    assert_allclose((unit * k + unit**3 + unit**2).gram(FOUR), C * DOTS + C**3 + C**2, atol=1e-13)
    assert_allclose(unit.normalized().gram(FOUR), C, atol=1e-14)
    assert_allclose((unit**2).normalized(2.0).gram(FOUR), np.abs(C), atol=1e-14)
    assert_array_equal((0 * unit).gram(FOUR, log=True), -np.inf)
    expected = np.linalg.norm(VECTORS[:, None] - VECTORS, axis=2)
    assert_allclose(k.distance(FOUR, kind="feature"), expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda k: k.gram(FOUR, log=True),
        lambda k: k.pair(0, 1, log=True),
        lambda k: (k**0.5).gram(FOUR),
        lambda k: k.normalized(2.0).gram(FOUR),
        lambda k: k.normalized().gram(FOUR, log=True),
        lambda k: k.distance(FOUR),
        lambda k: ck.median_width(k, FOUR),
    ],
)
def test_a_logarithm_of_a_negative_value_is_refused(call):
    with pytest.raises(ValueError, match=r"logarithm.*negative"):
        call(Table(DOTS))


def test_only_rounding_is_clipped():
    assert Table([[1, 1 + 1e-14], [1 + 1e-14, 1]]).normalized().pair(0, 1) == 1
    for excess in (1 + 1e-6, -2):
        for width in (1.0, 1e9):
            with pytest.raises(ValueError, match="not positive definite"):
                Table([[1, excess], [excess, 1]]).normalized(width).gram([0, 1])
    with pytest.raises(ValueError, match=r"negative for item 1.*not positive definite"):
        Table([[1, 0], [0, -1]]).normalized().gram([0, 1])


def test_nearly_equal_items_keep_their_distance():
    value = 1 - 1e-10
    assert Table([[1, value], [value, 1]]).distance([0], [1]) == pytest.approx(1e-5, rel=1e-5)


NULLS = Table([[4, 0, 0, 2], [0, 0, 0, 0], [0, 0, 0, 0], [2, 0, 0, 4]])
UNIT = np.array(NULLS.table) / 4


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: NULLS.normalized().gram(FOUR), UNIT),
        (lambda: NULLS.normalized(0.5).gram(FOUR, dtype="float32"), UNIT**2),
        (lambda: NULLS.normalized().gram(FOUR, [0, 3]), UNIT[:, [0, 3]]),
        (lambda: NULLS.normalized().diag(FOUR), [1, 0, 0, 1]),
        (lambda: (NULLS.normalized() * NULLS.normalized()).gram(FOUR), UNIT**2),
        (lambda: np.exp(-(NULLS.distance(FOUR) ** 2)), UNIT),
        (lambda: np.exp(-(NULLS.normalized().distance(FOUR) ** 2)), UNIT),
    ],
)
def test_items_without_features_get_zero_rows_and_one_warning(call, expected):
    with pytest.warns(UserWarning, match=r"item 1.* and item 2") as record:
        assert_allclose(call(), expected, rtol=1e-6, atol=0)
    assert [warning.filename for warning in record] == [__file__]


def test_a_matrix_that_is_numerically_the_identity_is_reported():
    k, X = ck.LocalAlignment(), strings(RESIDUES, [60] * 8)
    for items in (X, X + X):
        with pytest.warns(UserWarning, match="identity.*median_width") as record:
            k.normalized().gram(items)
        assert len(record) == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        k.normalized(ck.median_width(k, X)).gram(X)
        k.normalized().gram(X, log=True)
        k.normalized().gram(X[:1])


@pytest.mark.parametrize("width", [5e-324, 1e-300, 1e300, Fraction(1, 2), np.float32(2), 3])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_any_positive_width_works(width, dtype):
    k = ck.SoftEdit(0.5).normalized(width)
    with np.errstate(over="ignore"):
        expected = np.exp(np.log(cosines(A)).round(14) / float(width))
    assert_allclose(k.gram(WORDS, list(WORDS), dtype=dtype), expected, atol=1e-5)
    assert_allclose(k.normalized().gram(WORDS, list(WORDS), dtype=dtype), expected, atol=1e-5)


def test_a_power_beyond_the_range_of_logarithms_gives_no_nan():
    k = ck.LocalAlignment() ** 1e308
    for call in (lambda: k.gram(["WW", "W"], log=True), lambda: k.normalized().gram(["WW", "W"])):
        with pytest.raises(OverflowError, match="logarithm"):
            call()


def test_a_sum_of_many_kernels():
    k = ck.SoftEdit(0.5)
    for _ in range(99):
        k = k + ck.SoftEdit(0.5)
    assert_allclose(k.gram(WORDS), 100 * A)


@pytest.mark.parametrize(
    ("formula", "error"),
    [
        (lambda k: -1.0 * k, ValueError),
        (lambda k: np.nan * k, ValueError),
        (lambda k: k**0, ValueError),
        (lambda k: k**-1, ValueError),
        (lambda k: k.normalized(0), ValueError),
        (lambda k: k.normalized(np.inf), ValueError),
        (lambda k: k.normalized("median"), TypeError),
        (lambda k: k**k, TypeError),
        (lambda k: k - k, TypeError),
        (lambda k: k + "k", TypeError),
        (lambda k: np.ones(2) * k, TypeError),
        (lambda k: (k + k).set_params(k1="rbf"), TypeError),
    ],
)
def test_operations_that_give_no_kernel(formula, error):
    with pytest.raises(error):
        formula(ck.SoftEdit())
