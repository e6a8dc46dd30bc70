import numpy as np
import pytest

import convkern as ck
from convkern import store

WORDS = ["AAAB", "ABBB", "BAAA", "BBBA"]
EQ_12 = ck.PairHMM(
    ck.Alphabet("AB"),
    gamma=0.9,
    insertion=0.5,
    joint=[[0.4, 0.1], [0.1, 0.4]],
    background=[0.5] * 2,
)


@pytest.fixture
def check(convkern):
    def run(matrix, values, options="", name="gram.npz"):
        ids = [*WORDS, *map(str, range(len(matrix)))][: len(matrix)]
        ck.write_gram(name, matrix, row_ids=ids, values=values)
        return " ".join(convkern(f"check {name} {options}").stdout.split())

    return run


@pytest.mark.parametrize("name", ["gram.npz", "gram.tsv"])
def test_every_kind_of_value_gives_the_same_verdict(check, name):
    for values, matrix in {
        "raw": EQ_12.gram(WORDS),
        "log": EQ_12.gram(WORDS, log=True),
        "normalized": EQ_12.normalized().gram(WORDS),
        "distance": EQ_12.distance(WORDS),
    }.items():
        text = check(matrix, values, name=name)
        assert f"4 by 4, {values} values Positive definite yes" in text
        assert "Infinitely divisible no: least eigenvalue -0.04003" in text
        assert "+0.50 'AAAB', -0.50 'ABBB', -0.50 'BAAA', +0.50 'BBBA'" in text
        assert "multiplies the diagonal by 1.041" in text and "Diagonal not dominant" in text


def test_an_indefinite_matrix_is_sent_to_repair(check):
    text = check(EQ_12.normalized(20).gram(WORDS), "normalized")
    assert "Positive definite no" in text and "convkern.definite.repair" in text
    assert "Positive definite yes" in check(
        EQ_12.normalized(20).gram(WORDS), "normalized", "--tolerance 0.01"
    )


def test_a_width_that_is_far_off_is_named(check):
    squares = 1 - np.eye(3)
    dominant = check(-2000 * squares, "log")
    assert "Diagonal dominant" in dominant and "about a width of 2e+03" in dominant
    flat = check(np.exp(-1e-3 * squares), "normalized")
    assert "hardly above the rest" in flat and "the present width times 0.001" in flat
    assert "Every width is positive definite" in flat
    assert "no degrees of similarity" in check(np.eye(3), "normalized")


def test_zeros_and_negative_values(check):
    text = check([[2, 1, 0, 0], [1, 2, 1, 0], [0, 1, 2, 0], [0, 0, 0, 0]], "raw")
    assert "K('AAAB', 'BAAA') is 0" in text and "1, the first is 'BBBA'" in text
    assert "make_infinitely_divisible" not in text
    assert "no: some values are negative" in check([[2, -1], [-1, 2]], "raw")
    assert "Positive definite yes" in check([[1.0]], "normalized")


@pytest.mark.parametrize("name", ["gram.npz", "gram.tsv", "gram.npy"])
def test_single_precision_is_no_failure(check, name):
    points = np.random.default_rng(0).normal(size=(60, 2))
    text = check(ck.RadialBasis(3).gram(points, dtype="float32"), "normalized", name=name)
    assert "Positive definite yes" in text and "Infinitely divisible yes" in text


def test_a_bare_array_needs_to_be_told_what_it_holds(check, convkern):
    assert "raw values (assumed" in check(EQ_12.gram(WORDS), None, name="gram.npy")
    text = check(EQ_12.gram(WORDS, log=True), None, "--values log", name="gram.npy")
    assert "least eigenvalue -0.04003" in text
    assert "give --values log" in convkern("check gram.npy", status=1).stderr
    check(np.eye(2), "raw")
    assert "holds raw values" in convkern("check gram.npz --values log", status=1).stderr


def test_a_rectangle_is_refused(convkern):
    ck.write_gram("gram.npz", np.ones((1, 2)), row_ids=["a"], column_ids=["a", "b"])
    assert "without --against" in convkern("check gram.npz", status=1).stderr


def test_a_store_is_sampled_as_a_file_is(check, convkern):
    points = np.random.default_rng(0).normal(size=(20, 2))
    store.gram(ck.RadialBasis(), points, path="gram.zarr", block_size=10)
    text = " ".join(convkern("check gram.zarr --sample 7").stdout.split())
    assert text.startswith("Store finished, 4 of 4 blocks Matrix 20 by 20")
    same = check(ck.RadialBasis().gram(points), "raw", "--sample 7")
    assert "Sample 7 items" in same and text.endswith(same.partition("Sample")[2])
    store.gram(ck.RadialBasis(), points, points[:3], path="part.zarr")
    assert "20 by 3" in convkern("check part.zarr").stdout


def test_an_unfinished_store_reports_its_progress(convkern, tmp_path):
    store.gram(ck.RadialBasis(), range(6), path="gram.zarr", block_size=2)
    (tmp_path / "gram.zarr" / "c" / "2" / "2").unlink()
    assert "not finished, 8 of 9 blocks" in convkern("check gram.zarr").stdout
