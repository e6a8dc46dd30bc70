"""The lanes against log space, which other tests hold to enumeration."""

import logging
import os
from functools import cache
from unittest import mock

import numpy as np
import pytest

import convkern as ck
from convkern._core import sides
from convkern._core.cpu import SUPPORTED
from convkern._core.lanes import few, ladders

UNITS = {"float64": 1e-11, "float32": 1e-6}
RESIDUES = "ARNDCQEGHILKMFPSTWYVX"
SEEDS = int(os.environ.get("CONVKERN_SEEDS", "60"))

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(negative eigenvalue|cannot be aligned|look like DNA)"
)


@pytest.fixture(params=SUPPORTED)
def lanes(request, monkeypatch):
    monkeypatch.setenv("CONVKERN_SIMD", request.param)


def in_log_space(k, X, Y=None):
    with mock.patch.dict(os.environ, CONVKERN_SIMD="none"):
        return k.gram(X, Y, log=True)


def assert_within_bound(actual, expected, X, Y, dtype):
    assert actual.dtype == dtype
    with np.errstate(over="ignore"):
        possible = expected.astype(dtype) > -np.inf
    np.testing.assert_array_equal(actual > -np.inf, possible)
    lengths = np.add.outer([len(x) for x in X], [len(y) for y in Y])[possible]
    excess = np.abs(actual[possible] - expected[possible])
    excess -= UNITS[dtype] * (lengths + np.abs(expected[possible]))
    assert excess.max(initial=0) <= 0


def hostile(rng, draw):
    """Return repeats, shifts, near copies and very unequal lengths of what `draw(n)` gives."""
    base = draw(int(rng.integers(40, 260)))
    shift = int(rng.integers(1, len(base) - 5))
    unit = draw(int(rng.integers(1, 4)))
    items = [base, base[shift:] + draw(shift), draw(shift) + base[:-shift], base[::-1], base[:-1]]
    items += [unit * int(rng.integers(1, 90)), draw(1) * 130, base[:9] + draw(70) + base[9:]]
    return items + [draw(int(n)) for n in (1, 2, 8, 9, rng.integers(1, 40), rng.integers(300, 700))]


def spread(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def string_case(rng, family):
    letters, alphabet = [("ACGTN", "dna"), (RESIDUES, "protein")][rng.integers(2)]
    size = len(letters) - 1
    noise = rng.random((size, size))
    noise += noise.T
    if family == "soft edit":
        gamma, gap = spread(rng, 0.05, 3000), spread(rng, 0.1, 3)
        k = ck.SoftEdit(gamma, gap=gap, substitution=spread(rng, 0.1, 4), alphabet=alphabet)
        if (variant := rng.integers(4)) == 0:
            k.set_params(substitution=noise * (1 - np.eye(size)))
        elif variant > 1:
            k.set_params(alphabet=None)
            letters = letters if variant == 2 else "".join(map(chr, range(40, 300)))
    elif family == "pair hmm":
        joint = noise ** spread(rng, 0.5, 30) * (rng.random() < 0.8) + np.eye(size)
        k = ck.PairHMM(
            alphabet,
            gamma=float(rng.choice([0, 1e-9, 0.3, 0.9, 0.999999])),
            insertion=spread(rng, 1e-30 if rng.random() < 0.3 else 0.02, 0.999),
            joint=joint / joint.sum(),
        )
    elif family == "local alignment":
        k = ck.LocalAlignment(
            alphabet,
            beta=spread(rng, 0.02, 200 if rng.random() < 0.4 else 1.5),
            gap_open=float(rng.choice([0, 1, 5, 11, 40])),
            gap_extend=float(rng.choice([0, 0.3, 1, 1, 4])),
        )
    else:
        table = spread(rng, 1e-3, 3) * (noise ** spread(rng, 0.5, 9) + np.eye(size))
        table *= (noise > 0.5) if rng.random() < 0.2 else 1
        band = None if rng.random() < 0.6 else spread(rng, 1, 400)
        k = ck.GlobalAlignment(local=table, alphabet=alphabet, band=band)
    return k, [*hostile(rng, lambda n: "".join(rng.choice(list(letters), n))), ""]


def series_case(rng):
    channels, level = int(rng.choice([1, 1, 2, 5])), float(rng.choice([0, 0, 1e3, 1e9]))

    def draw(n):
        return list(level + rng.normal(size=(n, channels)).cumsum(axis=0) / 5)

    k = ck.GlobalAlignment(
        spread(rng, 1e-4, 1) if rng.random() < 0.3 else spread(rng, 1, 300),
        band=None if rng.random() < 0.6 else spread(rng, 0.7, 800),
        local="gaussian" if rng.random() < 0.3 else None,
    )
    return k, [np.array(x) for x in hostile(rng, draw)]


@cache
def case(seed):
    rng = np.random.default_rng(seed)
    family = ["soft edit", "pair hmm", "local alignment", "symbols", None, None][seed % 6]
    k, X = string_case(rng, family) if family else series_case(rng)
    return k, X, in_log_space(k, X)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_path_on_hostile_input(seed, lanes, monkeypatch, caplog):
    k, X, expected = case(seed)
    caplog.set_level(logging.DEBUG, "convkern")

    def check(dtype):
        assert_within_bound(k.gram(X, log=True, dtype=dtype), expected, X, X, dtype)
        assert_within_bound(k.gram(X[:3], X, log=True, dtype=dtype), expected[:3], X[:3], X, dtype)
        own = k.diag(X, log=True, dtype=dtype)
        assert_within_bound(np.diag(own), np.diag(expected.diagonal()), X, X, dtype)

    for split in (False, True):
        if split and getattr(k, "band", None) is None:
            monkeypatch.setattr(sides, "_SHORTEST_SPLIT", 1)
            monkeypatch.setattr(sides, "_LONGEST_SHARED", 0)
            monkeypatch.setattr(few, "_LARGEST_BLOCK", [8, 40, 256][seed // 6 % 3])
        check("float64")
        check("float32")
        with monkeypatch.context() as only_wide:
            only_wide.setattr(ladders, "numbers", lambda *_: ["wide"])
            check("float64")
        with monkeypatch.context() as reckless:
            # Tiles that are far too tall must be caught by the guards.
            reckless.setattr(ladders, "_growth", lambda *_: 0.01)
            check("float32")
    assert {record.log_space_share for record in caplog.records} == {0}


KERNELS = [
    ck.SoftEdit(2.0, alphabet="protein"),
    ck.PairHMM(),
    ck.LocalAlignment(gap_open=1, gap_extend=4),
    ck.GlobalAlignment(4.0),
    ck.GlobalAlignment(4.0, band=5),
]


def random_items(k, lengths):
    rng = np.random.default_rng(0)
    if isinstance(k, ck.GlobalAlignment):
        return [rng.normal(size=max(n, 1)) for n in lengths]
    return ["".join(rng.choice(list(RESIDUES), n)) for n in lengths]


@pytest.mark.parametrize("dtype", UNITS)
@pytest.mark.parametrize("k", KERNELS, ids=repr)
def test_all_short_lengths_and_batch_sizes(k, dtype, lanes):
    X = random_items(k, np.random.default_rng(1).permutation(41))
    expected = in_log_space(k, X)
    for n in (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 41):
        assert_within_bound(
            k.gram(X[:n], log=True, dtype=dtype), expected[:n, :n], X[:n], X[:n], dtype
        )
        assert_within_bound(
            k.gram(X, X[:n], log=True, dtype=dtype), expected[:, :n], X, X[:n], dtype
        )


@pytest.mark.parametrize("dtype", UNITS)
def test_a_tryptophan_run_among_peptides(dtype, lanes):
    k = ck.LocalAlignment()
    peptides = [*random_items(k, range(8, 21)), "W" * 20]
    X = [*peptides, "W" * 6000]
    expected = np.empty((len(X), len(X)))
    expected[:-1] = in_log_space(k, peptides, X)
    expected[-1] = [*expected[:-1, -1], 33001.97494671562]
    assert_within_bound(k.gram(X, log=True, dtype=dtype), expected, X, X, dtype)


@pytest.mark.parametrize("dtype", UNITS)
@pytest.mark.parametrize("gamma", [0.1, 7.3])
def test_a_million_letters_against_few(gamma, dtype, backend):
    # Against one letter that it lacks, x is aligned by n substitutions or by n + 1 pairs of gaps.
    n = 1_000_000
    expected = -gamma * n + np.log(n + (n + 1) * np.exp(-gamma))
    actual = ck.SoftEdit(gamma).gram(["A" * n], ["C"], log=True, dtype=dtype)
    assert_within_bound(actual, np.array([[expected]]), ["A" * n], ["C"], dtype)


def test_float32_normalises_before_it_rounds(lanes):
    # log K is near -13,000, where float32 has steps of 1e-3.
    (x,) = random_items(ck.PairHMM(), [3000])
    X = [x, x[:1500] + "A" + x[1501:], x[:-1]]
    k = ck.PairHMM().normalized()
    assert np.abs(k.gram(X, log=True, dtype="float32") - k.gram(X, log=True)).max() < 1e-4


def test_a_few_long_items_among_many_short(lanes):
    k = ck.PairHMM()
    X = random_items(k, [20, 2100, *range(40), 1100, 30])
    expected = in_log_space(k, X)
    assert_within_bound(k.gram(X, log=True), expected, X, X, "float64")
    assert_within_bound(k.gram(X[:9], X, log=True), expected[:9], X[:9], X, "float64")


@pytest.mark.parametrize("length", range(1025, 1060, 7))
def test_padding_below_a_long_pair_does_not_have_it_redone(length, lanes, caplog):
    caplog.set_level(logging.DEBUG, "convkern")
    k = ck.LocalAlignment()
    (x,) = random_items(k, [8 * length])
    k.gram([x], [x[1:]], log=True, dtype="float32")
    assert list(caplog.records[0].shares) == ["float32 lanes"]
