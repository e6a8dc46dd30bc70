from collections import UserDict, deque
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord
from joblib import Parallel, delayed
from numpy.testing import assert_allclose, assert_array_equal

import convkern as ck
from convkern import _items

WORDS = ["ACGT", "", "GGA", "ACCT"]
POINTS = np.arange(24).reshape(3, 4, 2) % 5
EDIT, HMM, WARP = ck.SoftEdit(1.0), ck.PairHMM("dna"), ck.GlobalAlignment(2.0)
nan = np.nan


@pytest.mark.parametrize(
    "collection",
    [
        tuple,
        deque,
        iter,
        np.array,
        lambda X: (x for x in X),
        lambda X: np.array(X, dtype=object),
        lambda X: np.array(X, dtype="S"),
        lambda X: np.array(X, dtype="T"),
        lambda X: np.array(X)[:, None],
        lambda X: pd.Series(X, index=[9, 3, 1, 0]),
        lambda X: pd.Series(X, dtype="category"),
        lambda X: pd.DataFrame({"sequence": X}),
        lambda X: dict(enumerate(X)).values(),
    ],
)
def test_collections(collection):
    assert_array_equal(EDIT.gram(collection(WORDS)), EDIT.gram(WORDS))
    assert_array_equal(EDIT.gram(WORDS[:1], collection(WORDS)), EDIT.gram(WORDS[:1], WORDS))


def test_one_generator_given_twice_is_read_once():
    X = iter(WORDS)
    assert_array_equal(EDIT.gram(X, X), EDIT.gram(WORDS))


@pytest.mark.parametrize(
    "item",
    [
        str.encode,
        np.str_,
        list,
        tuple,
        Seq,
        MutableSeq,
        lambda x: bytearray(x.encode()),
        lambda x: SeqRecord(Seq(x)),
        lambda x: np.array(list(x)),
        lambda x: pd.Series(list(x)),
    ],
)
@pytest.mark.parametrize("k", [EDIT, HMM], ids=["text", "dna"])
def test_forms_of_a_string(item, k):
    assert_allclose(k.gram(map(item, WORDS), WORDS), k.gram(WORDS), rtol=1e-12)
    assert k.pair(item("ACGT"), item("GGA")) == pytest.approx(k.pair("ACGT", "GGA"))


def test_bytes_are_read_as_the_same_text():
    assert EDIT.pair("café".encode(), "cafe") == EDIT.pair("café", "cafe")
    assert EDIT.pair(b"\xe9", b"\xe8") == EDIT.pair("a", "b")


def test_integer_arrays_are_tokens():
    expected = EDIT.gram(["abc", "cbd"])
    assert_allclose(EDIT.gram(np.array([[1, 2, 3], [3, 2, 2**40]])), expected)


@pytest.mark.parametrize("X", ["ACGT", b"ACGT", bytearray(b"AC"), Seq("AC"), SeqRecord(Seq("AC"))])
def test_a_string_is_not_a_collection(X):
    for call in (EDIT.gram, EDIT.diag, EDIT.distance, lambda Y: EDIT.gram(WORDS, Y)):
        with pytest.raises(TypeError, match="pair"):
            call(X)


@pytest.mark.parametrize(
    ("X", "words"),
    [
        ({"id": "ACGT"}, "values"),
        (UserDict({"id": "ACGT"}), "values"),
        (Path("proteins.fasta"), "read_sequences"),
        (None, "collection"),
        (np.array("ACGT"), "collection"),
    ],
)
def test_what_is_not_a_collection(X, words):
    with pytest.raises(TypeError, match=words):
        EDIT.gram(X)


@pytest.mark.parametrize("item", [None, nan, pd.NA, 5, {"A"}, np.eye(2), SeqRecord(None)], ids=type)
def test_what_is_not_a_string(item):
    with pytest.raises(TypeError, match=r"(?s)item 1 .*strings"):
        EDIT.gram(["A", item])


def test_an_unhashable_token_is_named():
    with pytest.raises(TypeError, match=r"item 1 has \['b'\] at position 2.*hashable"):
        EDIT.gram([["a"], ["a", "a", ["b"]]])


@pytest.mark.parametrize("item", [["a", nan], np.array([1, nan]), ["a", np.float32(nan)]])
def test_nan_is_no_token(item):
    """Whether two NaN's matched would depend on their being one object."""
    with pytest.raises(ValueError, match=r"item 1 has NaN at position 1"):
        EDIT.gram([["a"], item])


def test_messages_give_the_index_the_argument_and_the_id():
    class Named(list):
        ids = ("first", "second")

    for X in (
        Named(["A", "A!"]),
        [SeqRecord(Seq("A"), id="first"), SeqRecord(Seq("A!"), id="second")],
        pd.Series(["A", "A!"], index=["first", "second"]),
    ):
        with pytest.raises(ValueError, match=r"^item 1 \(id 'second'\) has '!' at position 1"):
            HMM.gram(X)
        with pytest.raises(ValueError, match=r"^item 1 of Y \(id 'second'\) has '!'"):
            HMM.gram(WORDS, X)
    with pytest.raises(ValueError, match=r"^item 1 has '!'"):
        HMM.gram(pd.Series(["A", "A!"]))


def test_the_limit_on_length(monkeypatch):
    assert _items.MAX_LENGTH >= 10_000_000
    monkeypatch.setattr(_items, "MAX_LENGTH", 3)
    for k, X in [(EDIT, ["abc", "abcd"]), (WARP, [[1, 2, 3], [1, 2, 3, 4]])]:
        assert k.gram(X[:1]).shape == (1, 1)
        with pytest.raises(ValueError, match=r"item 1 has length 4.*limit of 3"):
            k.gram(X)


def read_only(X):
    X = X.astype(float)
    X.flags.writeable = False
    return X


LAYOUTS = [
    read_only,
    np.ndarray.tolist,
    np.asfortranarray,
    lambda X: X.astype(np.uint8),
    lambda X: X.astype(np.float32),
    lambda X: X.astype(">f8"),
    lambda X: X.astype(object),
    lambda X: np.repeat(X.astype(float), 2, axis=1)[:, ::2],
    lambda X: X[:, ::-1].astype(float)[:, ::-1],
    lambda X: [pd.DataFrame(x) for x in X],
    lambda X: np.concatenate([X, np.full((3, 2, 2), nan)], axis=1),
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_of_series(layout, backend):
    assert_array_equal(WARP.gram(layout(POINTS)), WARP.gram(list(POINTS.astype(float))))


def test_arrays_that_joblib_maps_read_only_into_workers():
    inputs = [POINTS, POINTS.astype(float), np.asfortranarray(POINTS)]
    results = Parallel(n_jobs=2, max_nbytes=1)(delayed(WARP.gram)(X, threads=1) for X in inputs)
    assert_array_equal(results, [WARP.gram(POINTS)] * 3)


def test_flat_series_are_one_channel_and_lose_their_padding():
    ragged = [[1, 2], [0.5], [3, 1, 2]]
    padded = np.array([[1, 2, nan], [0.5, nan, nan], [3, 1, 2]])
    before = padded.copy()
    masked = np.ma.array(np.nan_to_num(padded), mask=np.isnan(padded))
    for X in (padded, padded[:, :, None], pd.DataFrame(padded), pd.Series(ragged), masked):
        assert_array_equal(WARP.gram(X), WARP.gram(ragged))
    assert_array_equal(padded, before)


@pytest.mark.parametrize(
    ("item", "error", "words"),
    [
        ([1, nan, 2], ValueError, "NaN at position 1"),
        ([nan, 1], ValueError, "NaN at position 0"),
        ([1, 2, np.inf], ValueError, "inf at position 2"),
        ([], ValueError, "no points"),
        ([nan, nan], ValueError, "no points"),
        (np.zeros((2, 2, 1)), ValueError, r"\(2, 2, 1\)"),
        (3.0, TypeError, "pair"),
        ("123", TypeError, "series"),
        (["1", "2"], TypeError, "series"),
        ([1j], TypeError, "real"),
        ([10**400], TypeError, "real"),
        ([[1], [1, 2]], TypeError, "series"),
    ],
)
def test_bad_series(item, error, words):
    with pytest.raises(error, match=f"item 1 .*{words}"):
        WARP.gram([[1, 2], item])


def test_a_point_that_lacks_one_channel_is_not_padding():
    with pytest.raises(ValueError, match="item 0 has NaN at position 1"):
        WARP.gram([[[1, 2], [3, nan]]])


def test_series_in_the_other_layout():
    x, y = np.zeros((100, 3)), np.zeros((3, 100))
    for call in (lambda: WARP.gram([x, y]), lambda: WARP.gram([x], [y]), lambda: WARP.pair(x, y)):
        with pytest.raises(ValueError, match=r"\(100, 3\).*\(3, 100\).*\(length, channels\)"):
            call()


def test_one_nltk_tree_is_not_a_collection_of_its_children():
    nltk = pytest.importorskip("nltk")
    with pytest.raises(TypeError, match=r"one tree.*pair"):
        ck.SubsetTree().gram(nltk.Tree.fromstring("(S (A a) (B b))"))
