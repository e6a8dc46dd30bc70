import gzip
import re

import pytest

import convkern as ck

TREES = [ck.Tree("S", [ck.Tree("A", ["é"]), "b"]), ck.Tree("T", ["c", "d"])]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "trees.txt").write_bytes(text.encode())
        return ck.read_trees(tmp_path / "trees.txt", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "(S (A é) b)\n(T c d)\n",
        "(S (A é) b) (T c d)",
        "\ufeff(S (A é) b)\r\n\r\n(T c d)\r\n\r\n",
        "(S (A é) b)\r(T c d)\r",
        "*x* A treebank's header *x*\n\n( (S\n\t(A é)\n\tb) )\n( (T c\n     d))\n",
        "# made by a parser;\n\t(S (A é) b)\t\n# (X y)\n(T c d)\n",
        "((é)A,b)S;\n(c:1,d:2)T;\n",
        "# two trees\n[&R] ((é)A,\nb)S;(c,\nd)T;\n# the end\n",
    ],
)
def test_layouts_of_one_file(read, text):
    X = read(text)
    assert (list(X), X.ids, X.labels) == (TREES, ["1", "2"], None)


@pytest.mark.parametrize(
    "text",
    [
        "+1\t(S (A é) b)\n#a b\t(T c d)\n",
        "\ufeff +1 \t ( (S\n(A é) b))\r\n\r\n#a b\t\t(T c d)\t\r\n",
        "+1\t((é)A,b)S;\n#a b\t[&U] (c,d)T;\n",
    ],
)
def test_labels(read, text):
    X = read(text)
    assert (list(X), X.labels) == (TREES, ["+1", "#a b"])


def test_a_compressed_file(tmp_path):
    path = tmp_path / "trees.gz"
    path.write_bytes(gzip.compress("(S (A é) b)\n(T c d)\n".encode()))
    assert list(ck.read_trees(path)) == TREES


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("\n\n(S a)\n\n  (S (A a)\n(S b)\n", "line 5, column 3: the tree that begins here lacks 1"),
        ("a\t(S (A a)\nb\t(S b))\n", "line 1, column 3: the tree that begins here lacks 1"),
        ("(S a)\r\n(S b))\r\n", "line 2, column 6: this ')' closes nothing"),
        ("label\ttree\na\t(S a)\n", "line 1, column 1: found 'label\\ttree' outside"),
        ("a,(S a)\n", "line 1, column 1: found 'a,(S a)' outside"),
        ("(S a)\ta\n(S b)\tb\n", "line 1, column 7: found 'a' outside"),
        ("a\t(S a)\n(S b)\n", "line 2, column 1: this tree has no label"),
        ("(S a)\nb\t(S b)\n", "line 2, column 1: this tree has a label"),
        ("(a,b)\n(c,d)\n", "line 1, column 6: this looks like Newick"),
        ("(a,b)\n(c,d);\n", "line 2, column 1: '(' cannot stand here"),
        ("(a,b);\n(c,d", "line 2, column 1: the Newick tree that begins here lacks 1"),
        ("#NEXUS\nbegin trees;\n", "line 1, column 1: this is a NEXUS file"),
    ],
)
def test_faults_are_located(read, text, fault):
    with pytest.raises(ValueError, match=re.escape(f"trees.txt, {fault}")):
        read(text)


def test_a_file_without_trees(read):
    with pytest.raises(ValueError, match="holds no trees"):
        read("\n# nothing\n")


def test_the_format_can_be_given(read):
    assert list(read("(X ;\n)\n", format="penn")) == [ck.Tree("X", [";"])]


def test_trec(data):
    X = ck.read_trees(data / "trec" / "test.tsv.gz")
    assert len(X) == 500 and set(X.labels) == {"ABBR", "DESC", "ENTY", "HUM", "LOC", "NUM"}
