import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel

import convkern as ck
from contract import check_contract

X = np.random.default_rng(0).normal(size=(300, 3))
SIGMA = np.array([0.7, 1.0, 3.0])
BOTH = pytest.mark.parametrize("kind", [ck.RadialBasis, ck.SimpleExponential])


@BOTH
def test_contract(kind):
    check_contract(kind(SIGMA), list(X[:6]))
    check_contract(kind(1.5), X[:6, 0].tolist())


def test_eq_3_the_radial_basis_kernel_is_a_convolution_of_one_for_each_feature():
    expected = rbf_kernel(X / SIGMA, gamma=0.5)
    assert_allclose(ck.RadialBasis(SIGMA).gram(X), expected, rtol=1e-11)
    parts = ck.Convolution(lambda x: [x], [ck.RadialBasis(sigma) for sigma in SIGMA])
    assert_allclose(parts.gram(X[:20]), expected[:20, :20], rtol=1e-11)


def test_eq_4_the_simple_exponential_kernel_normalises_to_the_radial_basis_kernel():
    k = ck.SimpleExponential(SIGMA)
    assert_allclose(k.gram(X, log=True), (X / SIGMA**2) @ X.T, atol=1e-13)
    assert_allclose(k.normalized().gram(X), rbf_kernel(X / SIGMA, gamma=0.5), rtol=1e-11)


@BOTH
def test_copies_in_different_tiles_get_equal_bits(kind):
    K = kind(SIGMA).gram(np.concatenate([X, X[:5]]))
    assert_array_equal(K, K.T)
    assert_array_equal(K[-5:], K[:5])


def test_range_and_near_vectors():
    assert ck.RadialBasis(3.0).pair(1e15, 1e15 + 3, log=True) == pytest.approx(-0.5, rel=1e-14)
    assert ck.RadialBasis(1e-200).pair(0, 2e-200, log=True) == pytest.approx(-2)
    assert ck.SimpleExponential().pair(100, -100, log=True) == -10000


def test_integer_read_only_and_strided_arrays_and_frames():
    whole = np.arange(12).reshape(4, 3)
    frozen = whole.astype(float)
    frozen.flags.writeable = False
    expected = rbf_kernel(whole, gamma=0.02)
    for items in (whole, frozen, np.asfortranarray(whole), pd.DataFrame(whole), whole.astype("O")):
        assert_allclose(ck.RadialBasis(5).gram(items), expected)


@pytest.mark.parametrize(
    ("sigma", "items", "error", "message"),
    [
        (1, [[1, 2], [1, np.nan]], ValueError, "item 1 has NaN at position 1"),
        (1, [np.ma.array([1, 2], mask=[1, 0])], ValueError, "NaN at position 0"),
        (1, [[1, 2], [1]], ValueError, "item 1 has 1 features, but item 0 has 2"),
        ([1, 2, 3], [[1, 2]], ValueError, "but sigma has 3"),
        (1, ["12"], TypeError, "takes numbers"),
        (1, [[1, None]], TypeError, "takes numbers"),
        (1, [np.eye(2)], ValueError, "one axis"),
        (1e-200, [1.0], ValueError, "raise sigma"),
        (0, [], ValueError, "sigma must be > 0"),
        ([1, -1], [], ValueError, r"sigma\[1\] must be > 0"),
        ("1", [], TypeError, "sigma must be a number"),
    ],
)
def test_bad_input(sigma, items, error, message):
    with pytest.raises(error, match=message):
        ck.RadialBasis(sigma).gram(items)
