import pickle
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import RESIDUES, least_eigenvalue, strings

import convkern as ck

IUPAC = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
IUPAC |= {"B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT"}
AMBIGUOUS = {"dna": IUPAC, "protein": {"B": "DN", "Z": "EQ", "J": "IL", "X": RESIDUES}}
each_family = pytest.mark.parametrize("family", [ck.SoftEdit, ck.PairHMM, ck.LocalAlignment])


@each_family
@pytest.mark.parametrize(
    ("alphabet", "written", "meant"),
    [
        ("protein", "MKU mkv MK* MK-V", "MKC MKV MK MKV"),
        ("protein", "MOu M*K MK** MK*-- .m~k- * ---", "MKC MXK MKX MK MK  "),
        ("dna", "acgu A-C.G~T ACG* nry -", "ACGT ACGT ACG NRY "),
    ],
)
def test_how_letters_are_read(family, alphabet, written, meant):
    k, written, meant = family(alphabet=alphabet), written.split(" "), meant.split(" ")
    assert_allclose(k.gram(written, log=True), k.gram(meant, log=True), atol=1e-10)
    assert_allclose(k.gram(map(list, written), log=True), k.gram(meant, log=True), atol=1e-10)


@each_family
@pytest.mark.parametrize("alphabet", AMBIGUOUS)
def test_an_ambiguous_letter_is_the_average_of_its_members(family, alphabet, backend):
    k, groups = family(alphabet=alphabet), AMBIGUOUS[alphabet]
    for (a, first), (b, second) in product(groups.items(), repeat=2):
        K = k.gram([f"A{x}G" for x in a + first], [f"{y}G" for y in b + second])
        assert K[0, 0] == pytest.approx(K[1:, 1:].mean(), rel=1e-10)
        assert_allclose(K[0, 1:], K[1:, 1:].mean(axis=0), rtol=1e-10)


def test_ambiguous_letters_keep_blosum45_definite():
    k = ck.LocalAlignment(beta=0.2, scores="BLOSUM45")
    assert least_eigenvalue(k, [*RESIDUES, *"BZJX"]) > -1e-12


def test_averages_survive_weights_that_underflow():
    k = ck.SoftEdit(1000.0, alphabet="dna")
    assert_allclose(k.gram(["R"], ["A", "C"], log=True), [[np.log(0.5), -1000]])


@pytest.mark.parametrize(("alphabet", "letters"), [("dna", "ACGT"), ("protein", RESIDUES)])
def test_the_order_of_tables(alphabet, letters):
    scores = np.diag(np.arange(1.0, len(letters) + 1))
    k = ck.LocalAlignment(alphabet, beta=1, scores=scores)
    assert_allclose(k.diag(list(letters)), 1 + np.exp(scores.diagonal()))


@each_family
@pytest.mark.parametrize(
    ("alphabet", "item", "words"),
    [
        ("dna", "MKLVAW", "'L' at position 2.*alphabet='protein'"),
        ("dna", "A--C*G", r"'\*' at position 4"),
        ("dna", "AC GT", "' ' at position 2"),
        ("dna", "ACGT\n", r"'\\n' at position 4"),
        ("protein", "MK1", "'1' at position 2"),
        ("protein", "MKı", "'ı' at position 2"),
        ("protein", ["M", "KV"], "'KV' at position 1"),
        (ck.Alphabet("AC"), "Ac", "'c' at position 1"),
        (ck.Alphabet("AC"), "A-C", "'-' at position 1"),
        (ck.Alphabet("AC"), "AC*", r"'\*' at position 2"),
    ],
)
def test_any_other_character_is_an_error(family, alphabet, item, words):
    with pytest.raises(ValueError, match=f"item 2 has {words}"):
        family(alphabet=alphabet).gram(["AC", "", item, "CA"])


@each_family
def test_dna_given_to_a_protein_kernel_is_reported_once(family):
    k, reads = family(alphabet="protein"), strings("ACGT", [30] * 4)
    for kernel, X in [(k, reads), (k + k, reads), (k, [r.lower() + "-n" for r in reads])]:
        with pytest.warns(UserWarning, match="DNA.*alphabet='dna'") as record:
            kernel.gram(X, log=True)
        assert [warning.filename for warning in record] == [__file__]
    k.gram(["GAT", "CAT"])
    k.gram(["GAGAGSGAGAGSGAGAGSGAGAGS", "A" * 30], log=True)


def test_an_alphabet_of_tokens():
    tokens = ["the", ("a", 1), 7, "T"]
    scores = np.diag([1.0, 2, 3, 4])
    k = ck.LocalAlignment(ck.Alphabet(tokens), beta=1, scores=scores)
    assert_allclose(k.diag([[token] for token in tokens]), 1 + np.exp([1, 2, 3, 4]))


def test_the_letters_of_an_alphabet_are_taken_exactly():
    items = ["aA-*", "Aa", "*-"]
    own = ck.SoftEdit(1.0, alphabet=ck.Alphabet("aA-*")).gram(items)
    assert_allclose(own, ck.SoftEdit(1.0).gram(items))


def test_an_alphabet_is_a_value():
    alphabet = ck.Alphabet("HEC")
    assert len(alphabet) == 3 and alphabet.letters == ("H", "E", "C")
    for twin in (list("HEC"), np.array(list("HEC")), iter("HEC"), b"HEC"):
        assert ck.Alphabet(twin) == alphabet
    assert pickle.loads(pickle.dumps(alphabet)) in {alphabet}
    assert alphabet != ck.Alphabet("CEH") and alphabet != "HEC"
    assert_array_equal(
        [repr(alphabet), repr(ck.Alphabet(["ab", 1]))], ["Alphabet('HEC')", "Alphabet(['ab', 1])"]
    )


@pytest.mark.parametrize(
    ("letters", "error", "words"),
    [
        ("", ValueError, "1 to"),
        (range(5000), ValueError, "4096"),
        ("ACGA", ValueError, "'A' stands twice"),
        (set("AC"), TypeError, "order"),
        (4, TypeError, "letters"),
        ([["A"]], TypeError, "hashable"),
    ],
)
def test_bad_alphabets(letters, error, words):
    with pytest.raises(error, match=words):
        ck.Alphabet(letters)
