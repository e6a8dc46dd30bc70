import math
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from scipy.stats import chisquare

import convkern as ck
from contract import check_contract
from convkern.gibbs import Field, GibbsKernel, _elimination, _tables
from oracles.convolution import field_kernel, field_weight


def random_field(seed):
    """Return a field with loops, zeros, and now and then a variable of one state, and its items."""
    rng = np.random.default_rng(seed)
    sizes = dict(zip("abcuvw", [2, 3, 2, *rng.integers(1, 4, 2), 2], strict=True))
    scopes = [tuple(rng.permutation(list(sizes))[:n].tolist()) for n in (3, 2, 2, 2, 3)]
    scopes += [(v,) for v in sizes if not any(v in scope for scope in scopes)]
    cliques = {}
    for scope in scopes:
        shape = [sizes[v] for v in scope]
        cliques[scope] = rng.uniform(0.1, 2, shape) * (rng.random(shape) > 0.1 * (seed % 2))
    return Field(cliques, list("cab")), list(product(range(2), range(2), range(3)))


def weights(field, items):
    fixed = (dict(zip(field.visible, x, strict=True)) for x in items)
    return np.array([field_weight(field.cliques, states) for states in fixed])


def chain(n, transition, emission, **options):
    cliques = {(("u", i), ("u", i + 1)): transition for i in range(n - 1)}
    return Field(cliques | {(("u", i), i): emission for i in range(n)}, range(n), **options)


def lattice(side):
    table = np.array([[2.0, 1.0], [1.0, 2.0]])
    cells = list(product(range(side), repeat=2))
    edges = [(a, b) for a, b in combinations(cells, 2) if math.dist(a, b) == 1]
    return Field(
        dict.fromkeys([*edges, *((a, str(a)) for a in cells)], table), list(map(str, cells))
    )


@pytest.fixture(params=["plain", "mixed", "logarithms"])
def arithmetic(request, monkeypatch):
    if request.param != "plain":
        monkeypatch.setattr(_tables, "_DEEPEST", 4.0 if request.param == "mixed" else 0.0)
        monkeypatch.setattr(_elimination, "_ENTRIES", 2000)


def test_contract():
    field, items = random_field(0)
    check_contract(GibbsKernel(field, 0.3), items[:6])
    clique = next(iter(field.cliques))
    check_contract(
        GibbsKernel(field, kernels={clique: ck.RadialBasis()}, unit_sum=False), items[:6]
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_distribution_and_both_ends_of_the_family_agree_with_enumeration(seed, arithmetic):
    field, items = random_field(seed)
    h = weights(field, items)
    P = h / h.sum()
    assert field.partition_function() == pytest.approx(h.sum())
    assert_allclose(field.probabilities(items), P)
    assert field.probability(items[3]) == pytest.approx(P[3])
    independent, diagonal = GibbsKernel(field, 0), GibbsKernel(field, 1)
    assert_allclose(independent.gram(items), np.outer(P, P))
    assert_allclose(diagonal.gram(items), np.diag(P))
    assert independent.partition_function() == pytest.approx(h.sum() ** 2)
    assert diagonal.partition_function(log=True) == pytest.approx(np.log(h.sum()))


@pytest.mark.parametrize("seed", range(3))
def test_coupled_and_given_clique_kernels_agree_with_enumeration(seed, arithmetic):
    field, items = random_field(seed)
    first, second, *_ = field.cliques
    shape = field.cliques[second].shape
    root = np.random.default_rng(seed).random((math.prod(shape), 3))
    matrix = root @ root.T
    plain = {
        clique: lambda a, b, h=h: 0.6 * h[a] * h[b] + 0.4 * h[a] * (a == b)
        for clique, h in field.cliques.items()
    }
    plain[first] = lambda a, b: math.exp(-(math.dist(a, b) ** 2) / 2)
    plain[second] = lambda a, b: matrix.reshape(shape * 2)[a + b]
    states = [dict(zip(field.visible, x, strict=True)) for x in items[::3]]
    expected = np.array(
        [[field_kernel(field.cliques, plain, x, y) for y in states] for x in states]
    )
    k = GibbsKernel(field, 0.4, kernels={first: ck.RadialBasis(), second: matrix})
    K = k.gram(items)
    assert K.sum() == pytest.approx(1)
    assert np.linalg.eigvalsh(K)[0] > -1e-14
    assert_allclose(K[::3, ::3] * k.partition_function(), expected)
    assert_allclose(k.set_params(unit_sum=False).gram(items[::3], items[::3]), expected)


def test_a_long_chain_agrees_with_the_forward_algorithm_beyond_the_range_of_doubles():
    rng = np.random.default_rng(0)
    transition, emission = 1e6 * rng.random((3, 3)), rng.random((3, 4))
    X = rng.integers(0, 4, (3, 200))

    def paired(h):
        K = 0.5 * np.outer(h, h) + 0.5 * np.diag(h.ravel())
        return np.log(K.reshape(h.shape * 2).transpose(0, 2, 1, 3).reshape(9, -1))

    def forward(x, y):
        logs = paired(emission)[:, 4 * x + y].T
        alpha, moves = logs[0], paired(transition)
        for step in logs[1:]:
            alpha = np.logaddexp.reduce(alpha[:, None] + moves) + step
        return logsumexp(alpha)

    k = GibbsKernel(chain(200, transition, emission), unit_sum=False)
    assert_allclose(k.gram(X, log=True), [[forward(x, y) for y in X] for x in X], rtol=1e-13)
    for call in (lambda: k.gram(X), k.partition_function, k.field.partition_function):
        with pytest.raises(OverflowError, match="log=True"):
            call()


def test_a_state_that_falls_far_behind_can_still_win():
    # The hidden state never changes. State 1 trails by 1e-600 at the middle, and then catches up.
    field = chain(30, np.eye(2), np.array([[1, 1e-40], [1e-40, 1]]))
    x = [0] * 15 + [1] * 15
    expected = -600 * math.log(10)
    assert field.probability(x, log=True) == pytest.approx(expected, rel=1e-13)
    assert GibbsKernel(field, 0).pair(x, x[::-1], log=True) == pytest.approx(
        2 * expected, rel=1e-13
    )
    with pytest.raises(OverflowError, match="log=True"):
        field.probability(x)


def test_tables_in_logarithms():
    field = Field({("a",): [-5000, 0, -np.inf]}, ["a"], log=True)
    assert field.probabilities([[0], [1], [2]], log=True).tolist() == [-5000, 0, -np.inf]


def test_a_hub_with_thousands_of_neighbours():
    field = Field({("hub", i): [[3, 1], [1, 3]] for i in range(2000)}, range(2000))
    assert field.probability([0] * 2000, log=True) == pytest.approx(2000 * np.log(0.75) - np.log(2))


def test_a_lattice_is_swept_and_one_too_wide_is_refused_with_its_size():
    assert GibbsKernel(lattice(10)).coupling == 0.5
    with pytest.raises(ValueError, match=r"too wide to eliminate: a step needs a table of [\d,]+ "):
        GibbsKernel(lattice(14))
    complete = Field(dict.fromkeys(combinations(range(30), 2), np.ones((2, 2))), range(30))
    with pytest.raises(ValueError, match="1,073,741,824 entries"):
        complete.partition_function()
    with pytest.raises(ValueError, match="unit_sum=False"):
        GibbsKernel(complete)
    assert GibbsKernel(complete, 0, unit_sum=False).pair([0] * 30, [1] * 30) == 1


def test_samples_follow_their_probabilities():
    field, items = random_field(2)
    counts = Counter(field.sample(20_000, seed=0))
    h = weights(field, items)
    assert chisquare([counts[x] for x in items], 20_000 * h / h.sum()).pvalue > 1e-3
    k = GibbsKernel(chain(2, [[2, 1], [1, 3]], [[1, 2], [3, 1]], alphabet=ck.Alphabet("HT")))
    words = ["HH", "HT", "TH", "TT"]
    counts = Counter(k.sample(20_000, seed=0))
    seen = [counts[pair] for pair in product(words, words)]
    assert chisquare(seen, 20_000 * k.gram(words).ravel()).pvalue > 1e-3
    assert k.sample(5, seed=1) == k.sample(5, seed=1) and k.sample(0) == []


def test_letters_are_states_in_the_order_of_the_alphabet():
    tables = [[2, 1], [1, 2]], [[4, 3, 2, 1], [1, 1, 1, 5]]
    dna = GibbsKernel(chain(3, *tables, alphabet="dna"))
    numbers = GibbsKernel(chain(3, *tables))
    assert_array_equal(dna.gram(["acg", b"TUA"]), numbers.gram([[0, 1, 2], np.array([3, 3, 0.0])]))
    for k, x, error, message in [
        (dna, "ANG", ValueError, "item 0 has an ambiguous letter at position 1"),
        (dna, "AC", ValueError, "length 2, but the field has 3"),
        (numbers, "ACG", TypeError, "give the field an alphabet"),
        (numbers, [0, None, 1], TypeError, "integer states"),
        (numbers, [0, 4, 1], ValueError, "4 at position 1.*0 to 3"),
        (numbers, [0, -1, 1], ValueError, "-1 at position 1"),
        (numbers, [0, 1, 0.5], ValueError, "0.5 at position 2"),
        (numbers, [np.nan, 1, 1], ValueError, "position 0"),
    ]:
        with pytest.raises(error, match=message):
            k.gram([x])


@pytest.mark.parametrize(
    ("cliques", "visible", "error", "message"),
    [
        ([[1, 1]], ["a"], TypeError, "must be a dict"),
        ({"ab": np.eye(2)}, ["a"], TypeError, "a clique is a tuple"),
        ({("a", "a"): np.eye(2)}, ["a"], TypeError, "distinct"),
        ({("a",): np.eye(2)}, ["a"], ValueError, "one axis for each"),
        ({("a",): [1, -1]}, ["a"], ValueError, "holds -1"),
        ({("a",): [1, np.nan]}, ["a"], ValueError, "holds nan"),
        ({("a",): [1, 1], ("a", "u"): np.ones((3, 2))}, ["a"], ValueError, "3 states"),
        ({("a",): [1, 1]}, ["b"], ValueError, "'b' is in no clique"),
        ({("a",): [1, 1]}, ["a", "a"], ValueError, "only once"),
        ({("a",): [1, 1]}, {"a"}, TypeError, "list of variables"),
        ({("a",): [1, 0], ("a", "u"): [[0], [1]]}, ["a"], ValueError, "weight 0"),
    ],
)
def test_bad_fields(cliques, visible, error, message):
    with pytest.raises(error, match=message):
        Field(cliques, visible).probability([0])


def test_bad_clique_kernels():
    field = Field({("a",): [1, 1]}, ["a"])
    for kernels, message in [
        ({("b",): np.eye(2)}, "not a clique"),
        ({("a",): np.eye(3)}, r"shape \(2, 2\)"),
        ({("a",): [[2, 1], [0, 2]]}, "symmetric"),
        ({("a",): [[2, -1], [-1, 2]]}, "at least 0"),
    ]:
        with pytest.raises(ValueError, match=message):
            GibbsKernel(field, kernels=kernels)
    with pytest.warns(UserWarning, match="negative eigenvalue -1"):
        GibbsKernel(field, kernels={("a",): [[1, 2], [2, 1]]})
    with pytest.raises(ValueError, match="coupling"):
        GibbsKernel(field, 1.5)
