import math
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose
from regular_models import built, drawn, run
from scipy import stats

import convkern as ck
from convkern.regular import concat, empty, letter, mix, star
from oracles import regular as oracle

a, b = letter("a"), letter("b")


@pytest.mark.parametrize("seed", range(25))
def test_random_distributions_equal_their_definitions(seed):
    expression, X = drawn(seed, kernel=False), oracle.strings("ab", 4)
    g, expected = built(expression), [oracle.value(expression, x) for x in X]
    assert_allclose([g.probability(x) for x in X], expected, rtol=1e-12)

    # The terms beyond length 4 add less than s⁵ to the generating function.
    s = 0.01
    series = sum(p * s ** len(x) for x, p in zip(X, expected, strict=True))
    assert g.generating_function(s) == pytest.approx(series, abs=1.001 * s**5)
    assert g.generating_function(1) == pytest.approx(1)

    # Cauchy's formula gives the derivatives at 1 from values on a circle around it.
    circle = 1e-2 * np.exp(2j * np.pi * np.arange(32) / 32)
    first, half_second = (np.mean(g.generating_function(1 + circle) / circle**n) for n in (1, 2))
    assert g.mean() == pytest.approx(first.real, abs=1e-9)
    assert g.variance() == pytest.approx((2 * half_second + first - first**2).real, abs=1e-8)

    n, counts = 20_000, Counter(g.sample(20_000, seed=seed))
    for x, p in zip(X, expected, strict=True):
        assert abs(counts[x] - n * p) <= 5 * math.sqrt(n * p) + 3 * (p > 0)


@pytest.mark.parametrize(("r", "q"), [(1, 0.5), (3, 0.3), (7, 0.8)])
def test_iterating_a_geometric_distribution_gives_the_negative_binomial(r, q):
    g, p = concat(*[run(a, q, q)] * r), 1 - q
    expected = [math.comb(r + n - 1, n) * q**n * p**r for n in range(30)]
    assert_allclose([g.probability("a" * n) for n in range(30)], expected, rtol=1e-12)
    s = np.array([[-1.0, 0.0], [0.4, 1.2]])
    assert_allclose(g.generating_function(s), (p / (1 - q * s)) ** r, rtol=1e-12)
    assert (g.mean(), g.variance()) == pytest.approx(stats.nbinom.stats(r, p))


def test_the_star_is_one_or_more_repetitions():
    g = star(concat(a, b), 0.25)
    assert_allclose([g.probability("ab" * r) for r in range(3)], [0, 0.75, 0.75 * 0.25])
    assert star(a, 0).probability("a") == 1 and star(a, 0).probability("aa") == 0


def test_loops_of_empty_steps_are_summed_exactly():
    assert star(star(empty(), 0.999), 0.999999).probability("") == pytest.approx(1, abs=1e-14)
    # About 2⁴⁰ rounds, each empty but for a chance of 2⁻⁴⁰: a geometric length with q = 1/2.
    g = star(mix([empty(), a], [1 - 2**-40, 2**-40]), 1 - 2**-40)
    assert_allclose([g.probability("a" * n) for n in range(4)], 0.5 ** np.arange(1, 5), rtol=1e-10)


def test_probabilities_beyond_the_range_of_float64():
    g = star(mix([a, b]), 0.5)
    assert g.probability("ab" * 50_000, log=True) == pytest.approx(-200_000 * math.log(2), 1e-12)
    with pytest.raises(OverflowError, match="log=True"):
        g.probability("ab" * 1000)
    rarely_empty = concat(*[mix([empty(), a], [1e-100, 1])] * 10)
    assert rarely_empty.probability("", log=True) == pytest.approx(-1000 * math.log(10))


def test_other_letters_have_probability_zero_unless_an_alphabet_refuses_them():
    assert a.probability("A") == 0 and a.probability("c", log=True) == -math.inf
    assert empty().probability("a") == 0
    with pytest.raises(ValueError, match="x has 'c' at position 0"):
        letter("a", alphabet=ck.Alphabet("ab")).probability("c")


def test_built_in_alphabets_bring_their_rules():
    g = concat(letter("a"), letter("U"), letter("R"), alphabet="dna")
    assert [g.probability(x) for x in ("ATG", "a-ua", b"ATC")] == [0.5, 0.5, 0]
    assert g.probability("NTR") == pytest.approx(0.25 * 0.5)
    assert set(g.sample(50, seed=0)) == {"ATA", "ATG"}


def test_letters_can_be_tokens():
    assert letter(b"a").probability("a") == letter(np.str_("a")).probability(b"a") == 1
    g = concat(letter("the"), mix([letter("cat"), letter(7)]))
    assert g.probability(["the", 7]) == 0.5 and g.probability("thecat") == 0
    assert {tuple(x) for x in g.sample(50, seed=0)} == {("the", "cat"), ("the", 7)}


def test_a_seed_repeats_a_sample():
    g = star(mix([a, b]), 0.9)
    assert g.sample(20, seed=1) == g.sample(20, seed=1) != g.sample(20, seed=2)
    assert g.sample(0) == [] and empty().sample(2) == ["", ""]


def test_what_has_no_answer_is_refused():
    with pytest.raises(ValueError, match=r"diverges at \|s\| = 2"):
        star(a, 0.5).generating_function([0.5, -2, 3])
    assert mix([star(a, 0.5), b], [0, 1]).generating_function(3) == 3
    with pytest.raises(OverflowError):
        concat(a, a).generating_function(1e200)
    with pytest.raises(ValueError, match="finite"):
        a.generating_function(math.nan)
    with pytest.raises(TypeError, match="number"):
        a.generating_function("1")
    with pytest.raises(ValueError, match="draw fewer"):
        star(a, 1 - 1e-15).sample(10, seed=0)
    with pytest.raises(ValueError, match="n must be >= 0"):
        a.sample(-1)
