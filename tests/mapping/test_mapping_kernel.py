import math
from itertools import product
from operator import eq, getitem, mul

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import Table, strings

import convkern as ck
from contract import check_contract
from convkern.mapping import Levels, MappingKernel, _terms, edit_covering, is_transitive
from oracles import alignments
from oracles import mappings as oracle

WORDS = ["ACGT", "ACCT", "GGTA", "ACGTAC", "TT"]
NUMBERS = [0.5, -0.4, 0.1, 0.7, -0.6]


def same_place(x, y):
    return [(i, i) for i in range(min(len(x), len(y)))]


def all_places(x, y):
    return product(range(len(x)), range(len(y)))


def suffix(x, i):
    return x[i:]


def whole(x, y):
    return [(x, y)]


def powers(x, y, n):
    return [(x**n, y**n)]


def rest_of_powers(x, y, n):
    return abs(x * y) ** (n + 1) / (1 - abs(x * y))


def centred(x, i):
    return "ACGT".index(x[i]) - 1.5


@pytest.mark.parametrize(
    ("k", "items", "signed"),
    [
        (MappingKernel(same_place, eq, getitem), WORDS, False),
        (MappingKernel(same_place, mul, centred), WORDS, True),
        (MappingKernel(all_places, ck.SoftEdit(1.0), suffix), WORDS, False),
        (MappingKernel(Levels(powers, rest_of_powers), mul), [0.3, -0.4, 0.1, 0.2, 0], False),
        (edit_covering(1.0).base, ["", "a", "ab", "ba", "b"], False),
    ],
    ids=["counts", "signed", "inner kernel", "levels", "alignments"],
)
def test_contract(k, items, signed):
    check_contract(k, items, signed=signed)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_spectrum_is_a_mapping_kernel(k, backend):
    def windows(x, y):
        return product(range(len(x) - k + 1), range(len(y) - k + 1))

    X = strings("ACGT", [0, 2, 5, 9, 20, 30])
    for kappa in (eq, ck.Identity()):
        form = MappingKernel(windows, kappa, lambda x, i: x[i : i + k])
        assert_array_equal(form.gram(X), ck.Spectrum(k, alphabet="dna").gram(X))
    assert is_transitive(windows, X[:4])


def random_tree(rng, depth):
    children = rng.integers(1, 3) if depth else 0
    below = tuple(random_tree(rng, depth - rng.integers(1, depth + 1)) for _ in range(children))
    return "AB"[rng.integers(2)], below


@pytest.mark.parametrize("decay", [1.0, 0.4])
def test_subset_tree_is_a_mapping_kernel(decay, backend):
    def same_shape(x, y):
        both = product(oracle.fragments(x), oracle.fragments(y))
        return [(a, b) for a, b in both if a[1] == b[1]]

    rng = np.random.default_rng(0)
    trees = [random_tree(rng, 4) for _ in range(10)]
    form = MappingKernel(same_shape, mul, lambda x, f: decay ** (oracle.productions(f[1]) / 2))
    K = form.gram(trees)
    assert np.count_nonzero(K) > 40 and K.max() > 2
    assert_allclose(K, ck.SubsetTree(decay).gram(map(oracle.brackets, trees)), rtol=1e-12)
    assert is_transitive(same_shape, trees)


def test_an_inner_kernel_gives_what_its_function_gives(monkeypatch):
    monkeypatch.setattr(_terms, "_CHUNK", 500)
    X = strings("ab", [2, 3, 4] * 7)  # More items than one tile has.
    suffixes = {suffix(x, i) for x in X for i in range(len(x))}
    values = {
        (a, b): math.exp(alignments.log_sum(alignments.soft_edit(a, b, 1.0)))
        for a, b in product(suffixes, repeat=2)
    }
    expected = [[sum(values[x[i:], y[j:]] for i, j in all_places(x, y)) for y in X] for x in X]
    for kappa in (ck.SoftEdit(1.0), lambda a, b: values[a, b]):
        k = MappingKernel(all_places, kappa, suffix)
        assert_allclose(k.gram(X), expected, rtol=1e-10)
        assert_allclose(k.gram(X[:2], X), expected[:2], rtol=1e-10)


def test_an_inner_kernel_is_computed_in_blocks_of_about_the_size_needed():
    blocks = []

    class Counted(Table):
        def _matrix(self, rows, columns, run):
            blocks.append(len(rows) * len(columns))
            return super()._matrix(rows, columns, run)

    vectors = np.random.default_rng(0).integers(-3, 4, size=(400, 3))
    table, x = vectors @ vectors.T, range(400)
    assert MappingKernel(same_place, Counted(table)).pair(x, x) == table.trace()
    assert len(blocks) < 30 and sum(blocks) <= 32 * 400
    blocks.clear()
    assert MappingKernel(all_places, Counted(table)).pair(x[:100], x[:90]) == table[:100, :90].sum()
    assert blocks == [9000]


def test_an_inner_kernel_keeps_its_range():
    inner, X = ck.LocalAlignment(), ["W" * 150, "W" * 160]
    twice = MappingKernel(lambda x, y: [(0, 0), (1, 1)], inner, lambda x, part: x)
    logs = inner.gram(X, log=True)
    assert logs.min() > 710
    assert_allclose(twice.gram(X, log=True), logs + math.log(2))
    with pytest.raises(OverflowError, match="log=True"):
        twice.gram(X)


def test_nested_parameters():
    k = MappingKernel(Levels(powers, rest_of_powers), ck.SoftEdit(1.0))
    k.set_params(kernel__gamma=2.0, mappings__max_levels=9)
    assert k == MappingKernel(Levels(powers, rest_of_powers, max_levels=9), ck.SoftEdit(2.0))


@pytest.mark.parametrize("tolerance", [1e-3, 1e-8, 1e-12])
def test_an_infinite_sum_runs_to_its_tolerance(tolerance):
    products = np.outer(NUMBERS, NUMBERS)
    k = MappingKernel(Levels(powers, rest_of_powers, tolerance=tolerance), mul)
    errors = np.abs(k.gram(NUMBERS) - 1 / (1 - products)) * (1 - np.abs(products))
    assert tolerance / 100 < errors.max() <= tolerance
    assert_allclose(k.normalized().gram(NUMBERS, [0.5 + 1e-9])[0], 1, atol=tolerance)


def test_empty_levels_do_not_end_a_sum():
    late = Levels(lambda x, y, n: [(x, y)] * (n == 30), lambda x, y, n: math.inf if n < 30 else 0)
    assert MappingKernel(late, mul).pair(2, 3) == 6
    assert MappingKernel(Levels(lambda x, y, n: [], lambda x, y, n: 0), mul).pair(2, 3) == 0


def test_a_sum_that_has_not_converged_raises():
    k = MappingKernel(Levels(powers, rest_of_powers, max_levels=20), mul)
    assert k.pair(0.5, 0.5) == pytest.approx(4 / 3)
    with pytest.raises(ValueError, match=r"item 1 and item 1 has not converged within 20 levels"):
        k.diag([0.1, 0.9])


def test_a_sum_that_converges_only_in_one_order_raises():
    """The example after Proposition 4: each level adds 1/n - 1/n."""
    system = Levels(
        lambda x, y, n: [(1, 1 / (n + 1)), (-1, 1 / (n + 1))],
        lambda x, y, n: math.inf,
        max_levels=50,
    )
    with pytest.raises(ValueError, match="not converged"):
        MappingKernel(system, mul).pair(0, 0)


@pytest.mark.parametrize(
    "tail", [lambda x, y, n: 0, lambda x, y, n: rest_of_powers(x, y, n + 1)], ids=["0", "late"]
)
def test_a_tail_that_is_no_bound_is_found_out(tail):
    with pytest.raises(ValueError, match="no upper bound for x and y"):
        MappingKernel(Levels(powers, tail), mul).pair(0.5, -0.5)


def test_a_tail_that_underflows_does_not_end_a_sum():
    """Every term is exp(-1000), so the sum diverges."""
    system = Levels(lambda x, y, n: [(x, y)], lambda x, y, n: math.exp(-1000), max_levels=5)
    with pytest.raises(ValueError, match="not converged"):
        MappingKernel(system, ck.SoftEdit(1000.0)).pair("a", "b", log=True)


def test_an_unsymmetric_kernel_is_not_mirrored():
    k = MappingKernel(lambda x, y: [(i, i) for i in range(len(x))], lambda a, b: 1)
    with pytest.raises(ValueError, match=r"item 0 and item 1 depends on their order"):
        k.gram(["a", "ab"])


@pytest.mark.parametrize(
    ("k", "error", "words"),
    [
        (MappingKernel(whole, lambda a, b: math.nan), ValueError, "x and y is nan"),
        (MappingKernel(whole, lambda a, b: "1"), TypeError, "real number"),
        (MappingKernel(lambda x, y: None, eq), TypeError, "returned None"),
        (MappingKernel(lambda x, y: [x, y], eq), TypeError, "pair.*'AC'"),
        (MappingKernel(lambda x, y: [(x, y, 1)], eq), TypeError, "pair"),
        (MappingKernel(whole, ck.PairHMM("dna")), ValueError, r"'A!' \(from x and y\) has '!'"),
        (MappingKernel(whole, eq, getitem), TypeError, "while working on x and y"),
        (MappingKernel(Levels(lambda *_: [], lambda *_: -1), eq), ValueError, "at least 0"),
        (MappingKernel(Levels(lambda *_: [], lambda *_: math.nan), eq), ValueError, "at least 0"),
    ],
)
def test_faults_in_a_users_functions_name_the_items(k, error, words):
    with pytest.raises(error, match=words):
        k.pair("AC", "A!")


@pytest.mark.parametrize(
    ("build", "error", "words"),
    [
        (lambda: MappingKernel([(0, 0)], eq), TypeError, "mappings"),
        (lambda: MappingKernel(ck.SoftEdit(), whole), TypeError, "mappings is a kernel"),
        (lambda: MappingKernel(whole, "rbf"), TypeError, "kernel"),
        (lambda: MappingKernel(whole, eq, 1), TypeError, "evaluate"),
        (lambda: MappingKernel(Levels(powers), mul), ValueError, "tail"),
        (lambda: Levels(powers, 0.5), TypeError, "tail"),
        (lambda: Levels(powers, tolerance=0), ValueError, "tolerance"),
        (lambda: Levels(powers, max_levels=0), ValueError, "max_levels"),
    ],
)
def test_bad_parameters(build, error, words):
    with pytest.raises(error, match=words):
        build()
