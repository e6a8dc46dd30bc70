import itertools
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp

import convkern as ck
from contract import check_contract
from convkern.kernels.constructions import _convolve, _decompositions
from oracles.convolution import w_convolution

WORDS = ["ABBA", "AB", "BAB", "AAAB", "BBA", "B"]


def cuts(x):
    return ((x[:i], x[i:]) for i in range(len(x) + 1))


def alternating(x):
    return (ck.Weighted(letter, (-0.9) ** i) for i, letter in enumerate(x))


def triplets(x):
    return (x[i : i + 3] for i in range(len(x) - 2))


def is_text(x):
    return isinstance(x, str)


@pytest.fixture(params=["whole", "tiles", "tiles without kept matrices"])
def tiling(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr(_convolve, "TILE", 4)
    if "without" in request.param:
        monkeypatch.setattr(_convolve, "HELD", 0)


def test_contract():
    check_contract(ck.Convolution(cuts, [ck.SoftEdit(2.0), ck.Identity()]), WORDS)
    check_contract(ck.Convolution(alternating, ck.Identity()), WORDS, signed=True)
    check_contract(ck.SetKernel(ck.SoftEdit(2.0)), [set(WORDS[i : i + 3]) for i in range(6)])
    check_contract(ck.ZeroExtension(ck.SoftEdit(2.0), is_text), WORDS)


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_random_relations_agree_with_the_definition(tiling, signed, seed):
    rng = np.random.default_rng(seed)
    relation = [
        [
            (tuple(rng.integers(-2, 3, 3).tolist()), rng.uniform(-1 if signed else 0, 2))
            for _ in range(size)
        ]
        for size in [0, 1, 1, 2, 3, 5, 9]
    ]
    plain = [lambda a, b: np.exp(-((a - b) ** 2) / 8), lambda a, b: 1 + (a == b)]
    plain.append(lambda a, b: a * b if signed else abs(a * b))
    kernels = [ck.RadialBasis(2.0), ck.FunctionKernel(plain[1]), ck.FunctionKernel(plain[2])]
    k = ck.Convolution(lambda i: (ck.Weighted(*entry) for entry in relation[i]), kernels)
    expected = np.array([[w_convolution(x, y, plain) for y in relation] for x in relation])
    K = k.gram(range(7))
    assert_allclose(K, expected, atol=1e-12)
    assert_array_equal(K, K.T)
    assert_allclose(k.gram([6, 0, 2], range(7)), expected[[6, 0, 2]], atol=1e-12)
    assert_allclose(k.diag(range(7)), expected.diagonal(), atol=1e-12)
    assert_array_equal(k.gram([0], [0, 1]), [[0, 0]])


def test_counts_are_exact(tiling):
    X = ["A" * 100_000, "ABCABD" * 1001, "BCA" * 77 + "AA"]
    counts = [Counter(triplets(x)) for x in X]
    expected = [[sum(a[word] * b[word] for word in a) for b in counts] for a in counts]
    assert expected[0][0] == 99998**2
    assert ck.Convolution(triplets, ck.Identity()).gram(X).tolist() == expected
    assert ck.SetKernel(ck.Identity()).gram(counts, counts[:2]).tolist() == [
        r[:2] for r in expected
    ]


def test_logarithms_keep_their_range(tiling):
    rng = np.random.default_rng(0)
    sets = [["".join(rng.choice(list("AB"), n)) for n in rng.integers(1, 30, 3)] for _ in range(4)]
    inner = ck.SoftEdit(500.0)
    expected = np.array([[logsumexp(inner.gram(a, b, log=True)) for b in sets] for a in sets])
    assert expected.min() < -1500
    assert_allclose(ck.SetKernel(inner).gram(sets, log=True), expected, rtol=1e-10, atol=1e-9)
    assert_allclose(ck.SetKernel(inner).gram(sets, sets[1:], log=True), expected[:, 1:], atol=1e-7)


def test_extreme_weights_keep_range_and_sign(tiling):
    k = ck.SetKernel(ck.Identity())
    X = [{"a": 1e200, "b": 1e-200}, {"b": 1e-200, "c": 1.0}]
    assert_allclose(
        k.gram(X, log=True), np.log(10) * np.array([[400, -400], [-400, 0]]), atol=1e-12
    )
    with pytest.raises(OverflowError):
        k.gram(X)
    assert_allclose(k.normalized().pair({"a": 3e200, "b": 4e200}, {"a": -1e-200}), -0.6)


def test_each_part_kernel_gets_one_call_over_distinct_parts():
    shapes = []

    class Watched(ck.RadialBasis):
        def _matrix(self, rows, columns, run):
            shapes.append((len(rows), columns))
            return super()._matrix(rows, columns, run)

    k = ck.Convolution(lambda n: [(i % 50, i // 50) for i in range(n)], [Watched(), Watched()])
    k.gram([1500, 700, 3])
    assert sorted(shapes) == [(30, None), (50, None)]


def test_memory_does_not_grow_with_the_square_of_the_parts(monkeypatch):
    monkeypatch.setattr(_convolve, "TILE", 256)
    monkeypatch.setattr(_convolve, "HELD", 2**16)
    k = ck.SetKernel(ck.Identity())
    k.gram([[1, 2]])
    tracemalloc.start()
    K = k.gram([range(2000), range(1000, 3000)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert K.tolist() == [[2000, 1000], [1000, 2000]]
    assert peak < 8 * 3000**2 / 10


def test_a_generator_may_reuse_its_list():
    def prefixes(x):
        so_far = []
        for letter in x:
            so_far.append(letter)
            yield so_far

    assert ck.Convolution(prefixes, ck.Identity()).pair("ABC", "ABD") == 2


def test_parts_that_differ_beyond_their_members_are_kept_apart():
    from nltk import Tree

    k = ck.SetKernel(ck.Transformed(ck.Identity(), Tree.label))
    assert k.pair([Tree("NP", ["a"]), Tree("VP", ["a"])], [Tree("VP", ["a"])]) == 1


def test_zero_extension_hides_other_items_from_the_kernel():
    inner = ck.SoftEdit(2.0, alphabet="dna")
    expected = np.zeros((4, 4))
    expected[::2, ::2] = inner.gram(["AC", "G"])
    for domain in (is_text, {"AC", "G", "T"}, np.array(["G", "AC"])):
        assert_allclose(ck.ZeroExtension(inner, domain).gram(["AC", None, "G", 7]), expected)
    assert_array_equal(ck.ZeroExtension(inner, is_text).gram([1, 2]), np.zeros((2, 2)))


def test_an_item_without_decompositions_is_normalised_to_zeros():
    with pytest.warns(UserWarning, match="item 1"):
        K = ck.Convolution(triplets, ck.Identity()).normalized().gram(["ABC", "AB"])
    assert K.tolist() == [[1, 0], [0, 0]]


def test_inner_parameters_can_be_set():
    k = ck.Convolution(cuts, [ck.SoftEdit(2.0), ck.Identity()]).set_params(kernels__0__gamma=3.0)
    assert k == ck.Convolution(cuts, [ck.SoftEdit(3.0), ck.Identity()])


@pytest.mark.parametrize(
    ("parts", "error", "message"),
    [
        (lambda x: None, TypeError, "item 0 gives None where a collection"),
        (lambda x: x, TypeError, r"use list\(x\)"),
        (lambda x: [x], TypeError, "entry 0 of item 0 is 'AC', but a record"),
        (lambda x: [(x, x, 0.5)], ValueError, "has 3 fields, but 2 .*ck.Weighted"),
        (lambda x: [((x, x), 0.5)], TypeError, "field 1 of entry 0 of item 0 is 0.5"),
        (lambda x: {(x, x): np.nan}, ValueError, "weight of entry 0 of item 0 is nan"),
        (lambda x: {(x, x): "1"}, TypeError, "must be one real number"),
        (lambda x: [(x, x), (x, "AE")], ValueError, "field 1 of entry 1 of item 0 has 'E'"),
        (lambda x: itertools.repeat((x, x)), ValueError, "more than 100 decompositions"),
        (lambda x: [1 / 0], ZeroDivisionError, "while working on item 0"),
    ],
)
def test_bad_decompositions_are_named(parts, error, message, monkeypatch):
    monkeypatch.setattr(_decompositions, "MAX_DECOMPOSITIONS", 100)
    with pytest.raises(error, match=message):
        ck.Convolution(parts, [ck.Identity(), ck.SoftEdit(2.0, alphabet="dna")]).gram(["AC"])


def test_bad_parameters():
    with pytest.raises(TypeError, match="parts must be a function"):
        ck.Convolution([ck.Identity()], cuts)
    with pytest.raises(TypeError, match=r"kernels\[1\] must be a convkern kernel"):
        ck.Convolution(cuts, [ck.Identity(), min])
    with pytest.raises(TypeError, match="domain must be"):
        ck.ZeroExtension(ck.Identity(), iter(WORDS))


def test_progress_is_shown_and_changes_nothing(capsys):
    for k in (ck.Convolution(triplets, ck.Identity()), ck.Transformed(ck.RadialBasis(), len)):
        assert_array_equal(k.gram(WORDS, progress=True), k.gram(WORDS))
        assert "100%" in capsys.readouterr().err
