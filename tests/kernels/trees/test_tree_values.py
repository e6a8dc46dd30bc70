import random

import nltk
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import convkern as ck
from contract import check_contract
from oracles import trees as oracle

SMALL = "(S (A a) (B b))"
KERNELS = [
    ck.SubsetTree(),
    ck.SubsetTree(0.7, leaves=True),
    ck.Subtree(),
    ck.PartialTree(0.6, 0.8),
    ck.ElasticTree(),
]
DEFINITIONS = [
    (ck.SubsetTree, oracle.subset_tree, [(1,), (0.4,), (1, True), (0.3, True)]),
    (ck.Subtree, oracle.subtree, [(1,), (0.4,)]),
    (ck.PartialTree, oracle.partial_tree, [(1, 1), (0.7, 0.4)]),
    (ck.ElasticTree, oracle.elastic_tree, [(1,), (0.4,)]),
]


def sample(labels, count=14):
    rng = random.Random(len(labels))
    return [oracle.random_tree(rng, 1 + i % 9, labels) for i in range(3, count + 3)]


@pytest.mark.parametrize("labels", ["a", "ab", "abcde"])
@pytest.mark.parametrize(
    ("kind", "definition", "parameters"),
    [(kind, definition, p) for kind, definition, choices in DEFINITIONS for p in choices],
)
def test_values_equal_enumeration_of_fragments(kind, definition, parameters, labels):
    trees = sample(labels)
    expected = np.array([[definition(x, y, *parameters) for y in trees] for x in trees])
    X, k = [oracle.text(tree) for tree in trees], kind(*parameters)
    tolerance = 0 if parameters[0] == 1 else 1e-13
    assert_allclose(k.gram(X), expected, rtol=tolerance)
    assert_allclose(k.gram(X[:5], X), expected[:5], rtol=tolerance)
    assert_allclose(k.gram(X, X[:5]), expected[:, :5], rtol=tolerance)
    assert_allclose(k.diag(X), expected.diagonal(), rtol=tolerance)


@pytest.mark.parametrize("k", KERNELS, ids=repr)
def test_contract(k):
    X = [SMALL, "(S (A a) (B c))", "(S (B b) (A a) d)", "(A a)", "(T (S (A a) (B b)) (A a))"]
    check_contract(k, X)


@pytest.mark.parametrize("k", KERNELS, ids=repr)
def test_many_tasks_give_the_values_of_single_pairs(k):
    rng = random.Random(0)
    X = [ck.Tree.parse(oracle.text(oracle.random_tree(rng, 25, "abcdefg"))) for _ in range(270)]
    K = k.gram(X, threads=1)
    assert_array_equal(k.gram(X, threads=3), K)
    for i, j in np.random.default_rng(0).integers(len(X), size=(40, 2)):
        assert K[i, j] == pytest.approx(k.pair(X[i], X[j]), rel=1e-13)


def test_leaves_count_only_when_asked():
    assert ck.SubsetTree(decay=1).pair(SMALL, SMALL) == 6
    assert ck.Subtree(decay=1).pair(SMALL, SMALL) == 3
    assert ck.SubsetTree(decay=1, leaves=True).pair(SMALL, SMALL) == 8


def test_labels_are_not_joined():
    assert ck.SubsetTree(1).pair("(S ab c)", "(S a bc)") == 0
    assert ck.Subtree(1).pair("(S ab c)", "(S a bc)") == 0


def test_a_lone_leaf_has_no_productions():
    with pytest.warns(UserWarning, match="item 1"):
        K = ck.SubsetTree().normalized().gram([SMALL, "(a)"])
    assert_array_equal(K, [[1, 0], [0, 0]])


@pytest.mark.parametrize("k", KERNELS, ids=repr)
def test_every_form_of_a_tree_is_the_same_item(k):
    forms = [
        SMALL,
        SMALL.encode(),
        f"( {SMALL} )",
        "(S(A(a))(B(b)))",
        "((a)A:0.1,(b)B)S;",
        ck.Tree.parse(SMALL),
        nltk.Tree.fromstring(SMALL),
        nltk.Tree.fromstring(f"( {SMALL} )"),
        nltk.ParentedTree.fromstring(SMALL),
    ]
    assert_array_equal(k.gram(forms), np.full((len(forms),) * 2, k.pair(SMALL, SMALL)))


def test_tagged_words_of_nltk_are_leaves():
    chunk = nltk.Tree("NP", [("the", "DT"), ("dog", "NN")])
    assert ck.Subtree(1).pair(chunk, "(NP the/DT dog/NN)") == 1


def test_bad_items_are_named():
    with pytest.raises(ValueError, match=r"item 1: line 2, column 5: this '\)' closes nothing"):
        ck.SubsetTree().gram([SMALL, "(S\n a) )"])
    with pytest.raises(ValueError, match="item 0: line 1, column 1: found 'the dog'"):
        ck.SubsetTree().gram(["the dog"])
    with pytest.raises(TypeError, match=r"item 0 of Y is \['S', 'a'\], but .* takes trees"):
        ck.ElasticTree().gram([SMALL], [["S", "a"]])


@pytest.mark.parametrize("kind", [ck.SubsetTree, ck.Subtree, ck.PartialTree, ck.ElasticTree])
@pytest.mark.parametrize("decay", [0, -0.5, 1.5, 1e-31, float("nan"), "0.4"])
def test_bad_decays_are_refused(kind, decay):
    with pytest.raises((ValueError, TypeError), match="decay must be"):
        kind(decay)


def test_other_bad_parameters_are_refused():
    with pytest.raises(ValueError, match="depth_decay must be"):
        ck.PartialTree(0.4, 2)
    with pytest.raises(TypeError, match="leaves must be True or False"):
        ck.SubsetTree(leaves="no")


def test_the_least_decay_does_not_underflow():
    assert ck.PartialTree(1e-30, 1e-30).pair(SMALL, SMALL) == pytest.approx(5e-90, rel=1e-14, abs=0)


def test_trec_values_of_kelp(data):
    X = ck.read_trees(data / "trec" / "test.tsv.gz")
    K = ck.SubsetTree(0.4, leaves=True).normalized().gram(X)
    expected = np.loadtxt(data / "trec" / "subset_tree_values.txt")
    assert len(expected) == 499
    assert_allclose(K.diagonal(1), expected, rtol=0, atol=1e-6)
