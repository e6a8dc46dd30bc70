"""The lanes against log space and closed forms, where values are far from 1 and from each other."""

import logging
import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from regular_models import affine, built, drawn, run
from samples import assert_within_bound, strings
from signals import interrupt

import convkern as ck
from convkern._core.cpu import SUPPORTED
from convkern.regular import concat, diagonal, empty, independent, letter, mix, star, substitution

DTYPES = ["float64", "float32"]
BASE = letter("N", alphabet="dna")


def pair_hmm(gamma, beta):
    K1, K2 = substitution("dna"), independent(run(BASE, beta, beta))
    return mix([concat(K2, star(concat(K1, K2), gamma)), K2], [gamma, 1 - gamma])


def codons():
    """Return a model whose gaps are loops of several states, with a background of their own."""
    skewed = mix(map(letter, "ACGT"), [0.1, 0.2, 0.3, 0.4])
    gap = independent(run(concat(BASE, skewed, BASE), 0.1, 0.5))
    frame = independent(run(BASE, 0.01, 0.01))
    return concat(frame, star(concat(*[substitution("dna")] * 3, gap), 0.9), frame)


@pytest.fixture
def check(monkeypatch, caplog):
    """Hold every build of the lanes to `expected`, or to log space. Return the engines used."""

    def compare(k, X, Y=None, expected=None):
        if expected is None:
            monkeypatch.setenv("CONVKERN_SIMD", "none")
            expected = k.gram(X, Y, log=True)
        caplog.set_level(logging.DEBUG, "convkern")
        caplog.clear()
        for name in SUPPORTED:
            monkeypatch.setenv("CONVKERN_SIMD", name)
            for dtype in DTYPES:
                logs = k.gram(X, Y, log=True, dtype=dtype)
                assert_within_bound(logs, expected, X, Y, dtype)
        return {name for record in caplog.records for name in record.shares}

    return compare


@pytest.mark.parametrize(("rare", "engine"), [(0.3, "float64 lanes"), (1e-200, "wide lanes")])
def test_a_long_row_of_optional_parts(rare, engine, check):
    """Each state can go on to all the later ones, so each slot is added to the next."""
    parts = [mix([empty(), BASE], [1 - p, p]) for p in rare * np.linspace(0.5, 1, 40)]
    k = concat(independent(concat(*parts)), pair_hmm(0.9, 0.3))
    engines = check(k, strings("ACGT", [0, 1, 5, 39, 41, 90]))
    assert engine in engines
    assert "log space" not in engines


@pytest.mark.parametrize("make", [affine, codons, lambda: pair_hmm(0.9, 0.3)])
def test_all_short_lengths_and_batch_sizes(make, check):
    k, X = make(), strings("ACGTN", [*range(20), 31, 32, 33, 55, 62, 63, 64, 65, 130])
    assert "log space" not in check(k, X)
    for count in (1, 7, 9, 17):
        check(k, X[:12], X[-count:])


@pytest.mark.parametrize("seed", range(12))
def test_random_kernels_on_their_own_long_samples(seed, check):
    k = star(built(drawn(seed, kernel=True)), 0.97)
    X = [x[:150] for pair in k.sample(4, seed=seed) for x in pair]
    assert "log space" not in check(k, X)


def test_long_and_very_unequal_items_stay_on_the_first_lanes(check):
    x, z = strings("ACGT", [2500, 700])
    X = [x, z + x[:1800], x[:3], ""]
    expected = ck.PairHMM("dna", gamma=0.9, insertion=0.5).gram(X, log=True)
    assert check(pair_hmm(0.9, 0.5), X, expected=expected) <= {"float32 lanes", "float64 lanes"}


def test_a_state_far_below_the_others_can_be_the_one_that_counts(check):
    # Until the final b, the first part is 10⁻⁶ times as likely for each letter.
    a = letter("a")
    g = mix([concat(star(a, 1e-6), letter("b")), star(a, 0.999)])
    lengths = np.array([1, 5, 30, 100, 400])
    X = ["a" * n + "b" for n in lengths]
    logs = math.log(0.5 * (1 - 1e-6)) + (lengths - 1) * math.log(1e-6)
    for k, expected in [
        (independent(g), np.add.outer(logs, logs)),
        (diagonal(g), np.where(np.eye(5), logs, -np.inf)),
    ]:
        engines = check(k, X, expected=expected)
        assert "wide lanes" in engines and "log space" not in engines


def test_flanks_around_a_long_match(check):
    first, second, rest = strings("ACGT", [600, 650, 40])
    k = affine(joint=0.24 * np.eye(4) + 0.0025)
    assert "log space" not in check(k, [first + rest], [rest + first, second])


@pytest.mark.parametrize("tiny", [1e-30, 1e-200, 5e-324])
def test_weights_at_the_end_of_the_range(tiny, check):
    rare = mix([letter("A"), letter("C")], [1, tiny])
    k = star(mix([diagonal(rare), independent(run(rare, tiny, 0.5))]), 0.5)
    assert "log space" not in check(k, strings("AC", [0, 1, 2, 9, 40, 70]))


def test_a_letter_that_only_some_states_take(check):
    a, b = letter("a"), letter("b")
    k = star(mix([independent(run(a, 0.5, 0.5)), diagonal(mix([a, b]))]), 0.5)
    check(k, ["", "a", "b", "ab", "aab", "abc", "bab" * 30])


def test_many_states(check):
    columns = [mix([diagonal(BASE), independent(mix([empty(), BASE]))]) for _ in range(60)]
    k = concat(*columns)
    assert k.states >= 120
    assert "log space" not in check(k, strings("ACGT", [0, 30, 45, 61]))


def test_more_items_than_a_group_holds(check):
    X = strings("ACGT", [3, 4, 5, 6] * 150)
    check(pair_hmm(0.9, 0.5), X, strings("ACGT", range(4, 20), seed=1))


@pytest.mark.parametrize("dtype", DTYPES)
def test_threads_change_no_bit_when_some_pairs_are_declined(dtype):
    k = affine(joint=0.24 * np.eye(4) + 0.0025)
    X = strings("ACGT", [700, *range(20, 200, 9)])
    one, many = (k.gram(X, log=True, dtype=dtype, threads=threads) for threads in (1, 3))
    assert_array_equal(one, many)


def test_the_callers_floating_point_modes_are_kept(backend):
    tiny = np.array([1e-300, 3e-300])
    affine().gram(strings("ACGT", [100, 300]), log=True, threads=1)
    ck.Subsequence(2, 1e-9).gram(["a" + "x" * 99 + "b", "ab"], log=True, threads=1)
    assert (tiny * 1e-20 > 0).all()


@pytest.mark.large
@pytest.mark.parametrize("make", [affine, lambda: ck.Subsequence(200, 0.9)])
def test_ctrl_c_stops_a_single_long_pair(make, backend):
    k, (x, y) = make(), strings("ACGT", [50_000, 50_000])
    assert interrupt(lambda: k.pair(x, y, log=True)) < 1
    assert k.pair(x[:300], x[:300], log=True) > -math.inf
