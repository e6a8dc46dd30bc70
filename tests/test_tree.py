import copy
import pickle
import random
import re
from io import StringIO

import nltk
import pytest
from Bio import Phylo

import convkern as ck
from convkern import _brackets
from oracles import trees as oracle

T = ck.Tree
SMALL = T("S", [T("A", ["a"]), "b"])


def nested(tree):
    return tree.label, tuple(map(nested, tree.children))


@pytest.mark.parametrize(
    "text",
    [
        "(S (A a) b)",
        "(S(A(a))(b))",
        "( (S (A a) b) )",
        "\ufeff\r\n( S\r\n\t(A   a)\r\n\tb\r\n)\r\n",
        "((a)A,b)S;",
        "[&R] ( (a:1e-3)A:0.5[&&NHX:S=x],\n'b' : 2)'S':0 ; [the end]",
    ],
)
def test_spellings_of_one_tree(text):
    assert T.parse(text) == SMALL


def test_penn_brackets_are_read_as_nltk_reads_them():
    def of_nltk(tree):
        return (tree, ()) if isinstance(tree, str) else (tree.label(), tuple(map(of_nltk, tree)))

    for text in [
        "(, ,)",
        "(PUNCT ,)",
        "(S (CD 1,000) (: ;) ('' '') (-LRB- [) (X é\\/#))",
        "((a b) ((c d)))",
    ]:
        assert nested(T.parse(text)) == of_nltk(nltk.Tree.fromstring(text))


def test_newick_is_read_as_biopython_reads_it():
    def of_biopython(clade):
        return clade.name or "", tuple(map(of_biopython, clade.clades))

    for text in ["(,,(,));", "(A:0.1,B_c:0.2,('C d;':0.3,'(D)':0.4)E:0.5)F;", "((a));"]:
        assert nested(T.parse(text)) == of_biopython(Phylo.read(StringIO(text), "newick").root)


def test_text_is_read_back_whatever_the_labels():
    rng = random.Random(0)

    def build(tree):
        return T(tree[0], map(build, tree[1]))

    for labels in (
        ["a", "é", ";", ",", "#", "a,b", "[", "'"],
        ["", "a b", "(", "it's", ";\n", "#"],
    ):
        for size in [1, 2, 3, 8] * 25:
            source = oracle.random_tree(rng, size, labels)
            assert nested(T.parse(str(build(source)))) == source
    assert str(SMALL) == "(S (A a) b)"
    assert repr(T("", ["a", "b c"])) == """Tree.parse("(a,'b c');")"""


@pytest.mark.parametrize(
    ("text", "line", "column", "fault"),
    [
        ("", 1, 1, "there is no tree"),
        ("the dog", 1, 1, "found 'the dog' outside"),
        ("\n  (S (A a)\n (B b", 2, 3, "lacks 2 closing ')'"),
        ("(S (A a)))", 1, 10, "closes nothing"),
        ("(S\n  () a)", 2, 4, "brackets are empty"),
        ("(S a) (S b)", 1, 7, "a second tree"),
        ("(S a) b", 1, 7, "found 'b' outside"),
        ("NUM\t(S a)", 1, 1, "'NUM' stands before the tree"),
        ("(a,(b,c))", 1, 10, "Newick without its final ';'"),
        ("(a,\n(b,c);", 2, 6, "lacks 1 closing ')'"),
        ("(a,b));", 1, 6, "is a '(' missing?"),
        ("a,b;", 1, 2, "is a '(' missing?"),
        ("(a:x,b);", 1, 4, "'x' is not a branch length"),
        ("(a:1:2,b);", 1, 5, "cannot stand here"),
        ("(Homo sapiens,b);", 1, 7, "single quotes"),
        ("(a(b));", 1, 3, "cannot stand here"),
        ("('a,b);", 1, 2, "never closed"),
        ("(a[x,b);", 1, 3, "never closed"),
        ("(a,b);;", 1, 7, "stray ';'"),
    ],
)
def test_malformed_text_is_located(text, line, column, fault):
    with pytest.raises(ValueError, match=f"^line {line}, column {column}: .*{re.escape(fault)}"):
        T.parse(text)


def test_the_format_can_be_given():
    assert T.parse("(a,b)", format="penn") == T("a,b")
    with pytest.raises(ValueError, match="lacks its final ';'"):
        T.parse("(a,b)", format="newick")
    with pytest.raises(ValueError, match="format must be one of"):
        T.parse("(a b)", format="nexus")


def test_random_text_is_a_tree_or_a_located_error():
    rng = random.Random(0)
    parsed = 0
    for _ in range(5000):
        text = "".join(rng.choices("((())),;:'[] \t\nab1#", k=rng.randrange(9)))
        try:
            tree = T.parse(text)
        except ValueError as error:
            assert re.match(r"line \d+, column \d+: ", str(error))
        else:
            parsed += 1
            assert T.parse(str(tree)) == tree
    assert parsed > 20


def test_a_tree_is_an_immutable_value():
    assert [node.label for node in SMALL.nodes()] == ["S", "A", "a", "b"] and SMALL.size == 4
    assert len({SMALL, T.parse("(S (A a) b)"), T.parse("(S (A a b))"), T.parse("(S b (A a))")}) == 3
    assert SMALL != "(S (A a) b)"
    with pytest.raises(AttributeError):
        SMALL.label = "T"


@pytest.mark.parametrize(
    "text",
    ["(a " * 10_000 + "b" + ")" * 10_000, "(" * 10_000 + "b" + ")" * 10_000 + ";"],
    ids=["penn", "newick"],
)
def test_nothing_recurses(text):
    tree = T.parse(text)
    assert tree.size == 10_001 and str(tree) == text
    for twin in (pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree)):
        assert twin == tree and hash(twin) == hash(tree)


def test_the_constructor_checks_its_arguments():
    for arguments, message in [((1,), "label"), (("S", "ab"), "a list"), (("S", [1]), "a child")]:
        with pytest.raises(TypeError, match=message):
            T(*arguments)
    tree = T("a")
    with pytest.raises(ValueError, match="limit of 1,000,000 nodes"):
        for _ in range(20):
            tree = T("a", [tree, tree])
    assert tree.size == 2**19 - 1


@pytest.mark.parametrize("form", ["(S {})", "({})S;"])
def test_text_is_refused_just_past_the_limit(form, monkeypatch):
    monkeypatch.setattr(_brackets, "MAX_NODES", 50)
    separator = "," if form.endswith(";") else " "
    assert T.parse(form.format(separator.join("a" * 49))).size == 50
    with pytest.raises(ValueError, match="line 1, column 1: this tree is above the limit"):
        T.parse(form.format(separator.join("a" * 50)))
