import math
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import poisson

import convkern as ck
from contract import check_contract
from convkern.gibbs import SimpleConvolution, p_kernel

WORDS = ["".join(letters) for n in range(4) for letters in product("AB", repeat=n)]


def addends(n):
    return ((i, n - i) for i in range(n + 1))


def cuts(x):
    return ((x[:i], x[i:]) for i in range(len(x) + 1))


def head(x):
    return 0.5 ** len(x) * (1 + x.count("A"))


def tail(x):
    return 1 / (1 + x.count("B"))


def by_hand(x):
    return sum(head(a) * tail(b) for a, b in cuts(x))


def test_eq_5_adds_independent_variables():
    g = SimpleConvolution(addends, [poisson(1.5).pmf, poisson(2.0).pmf])
    assert_allclose([g(n) for n in range(8)], poisson(3.5).pmf(range(8)))


def test_eq_5_counts_divisors_exactly():
    def factors(n):
        return ((d, n // d) for d in range(1, n + 1) if n % d == 0)

    g = SimpleConvolution(factors, [lambda n: 1] * 2)
    assert [g(n) for n in (0, 1, 6, 7, 360)] == [0, 1, 4, 2, 24]


def test_eq_5_keeps_range_and_sign():
    g = SimpleConvolution(addends, [lambda n: 1e-200] * 2)
    assert g(9, log=True) == pytest.approx(-399 * math.log(10))
    with pytest.raises(OverflowError, match="log=True"):
        g(9)
    signed = SimpleConvolution(lambda x: {(x, x): -1e300}, [float, float])
    assert signed(1e-200) == pytest.approx(-1e-100, rel=1e-12, abs=0)
    with pytest.raises(ValueError, match="negative"):
        signed(1, log=True)


def test_eq_6_independent_kernels_convolve_to_an_independent_kernel():
    g = np.array(list(map(by_hand, WORDS)))
    convolved = ck.Convolution(cuts, [ck.Independent(head), ck.Independent(tail)])
    for k in (convolved, ck.Independent(SimpleConvolution(cuts, [head, tail]))):
        assert_allclose(k.gram(WORDS), np.outer(g, g))


def test_eq_7_diagonal_kernels_convolve_to_a_diagonal_kernel():
    convolved = ck.Convolution(cuts, [ck.Diagonal(head), ck.Diagonal(tail)])
    for k in (convolved, ck.Diagonal(SimpleConvolution(cuts, [head, tail]))):
        assert_allclose(k.gram(WORDS), np.diag(list(map(by_hand, WORDS))))


def test_eq_11_normalises_on_the_set_and_is_zero_outside():
    inner = ck.SoftEdit(2.0)
    k = p_kernel(inner, iter(WORDS + WORDS[:3]))
    K = inner.gram(WORDS)
    assert_allclose(k.gram(WORDS), K / K.sum())
    assert k.pair("A", "ABABA") == 0
    check_contract(k, WORDS[:6])
    huge = p_kernel(ck.SimpleExponential(), [100, -100])
    assert_allclose(huge.gram([100, -100], log=True), np.array([[0, -2e4], [-2e4, 0]]) - np.log(2))


def test_what_is_no_distribution_is_refused():
    with pytest.raises(ValueError, match="negative values"):
        p_kernel(ck.Independent(float), [-1, 5])
    for items in ([0], []):
        with pytest.raises(ValueError, match="sums to 0"):
            p_kernel(ck.Independent(float), items)
