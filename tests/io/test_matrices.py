import csv
import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import convkern as ck

COMMITTED = Path(__file__).parents[1] / "data" / "formats"
IDS = ["=1+1", "-2", "+a", "@b", "'=c", "'d", '"=e"', "f,g", "é\udce9", "h\ti", "007"]


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("suffix", [".npz", ".npy", ".tsv"])
def test_what_is_written_comes_back(tmp_path, suffix, dtype):
    matrix = np.random.default_rng(0).normal(size=(len(IDS), 3)).astype(dtype) ** 9
    matrix[0, 0] = -np.inf
    path = tmp_path / f"out{suffix}"
    ck.write_gram(path, matrix, row_ids=IDS, column_ids=IDS[:3], values="log")
    stored = ck.read_gram(path)
    assert_array_equal(stored.matrix.astype(dtype), matrix)
    if suffix == ".npy":
        assert (stored.column_ids, stored.values) == (["1", "2", "3"], None)
    else:
        assert (stored.row_ids, stored.column_ids, stored.values) == (IDS, IDS[:3], "log")
    assert os.listdir(tmp_path) == [path.name]


def test_no_cell_of_a_table_is_a_formula(tmp_path):
    ck.write_gram(tmp_path / "out.tsv", np.eye(len(IDS)), row_ids=IDS)
    with open(tmp_path / "out.tsv", encoding="utf-8", errors="surrogateescape") as file:
        head, *rows = csv.reader(file, delimiter="\t")
    assert head[1:] == [row[0] for row in rows] == ["'" + name for name in IDS[:5]] + IDS[5:]


def test_npz_describes_the_kernel_without_pickles(tmp_path):
    costs = np.array([[0, 1.5], [1.5, 0]])
    kernel = ck.SoftEdit(np.float32(2), substitution=costs, alphabet=ck.Alphabet("HE"))
    ck.write_gram(tmp_path / "out.npz", np.eye(2), kernel=kernel.normalized(3), notes={"run": 7})
    with np.load(tmp_path / "out.npz", allow_pickle=False) as arrays:
        assert sorted(arrays) == ["column_ids", "gram", "meta", "row_ids"]
        meta = json.loads(str(arrays["meta"]))
    assert (meta["kernel"], meta["width"], meta["notes"]) == ("SoftEdit", 3, {"run": 7})
    assert meta["parameters"] == {
        "gamma": 2,
        "substitution": costs.tolist(),
        "gap": 1,
        "alphabet": {"letters": ["H", "E"]},
    }


@pytest.mark.parametrize("suffix", [".npz", ".tsv", ".zarr"])
def test_version_1_is_read(suffix):
    if suffix == ".zarr":
        pytest.importorskip("zarr")
    stored = ck.read_gram(COMMITTED / f"version1{suffix}")
    assert (stored.meta["format_version"], stored.values) == (1, "raw")
    assert stored.row_ids == stored.column_ids == ["one", "=none"]
    # SoftEdit at γ = log 2 on "A" and "": a match or two orders of two gaps; one gap; nothing.
    assert stored.matrix == pytest.approx(np.array([[1.5, 0.5], [0.5, 1]]))


def test_a_newer_version_is_refused(tmp_path, saved):
    with np.load(COMMITTED / "version1.npz") as arrays:
        np.savez(tmp_path / "new.npz", **{**arrays, "meta": '{"format_version": 2}'})
    for path in (tmp_path / "new.npz", saved("convkern/2/log\ta\na\t1\n", "new.tsv")):
        with pytest.raises(ValueError, match=r"format_version 2, but .* upgrade"):
            ck.read_gram(path)


@pytest.mark.parametrize(
    "text",
    [
        ",a,b\na,1,0.5\nb,0.5,1\n",
        "\ufeffid;a;b;\r\n\r\na;1;0,5;\r\nb;0,5;1;\r\n;;;\r\n",
        "Similarities, March\n\ta\tb\na\t1\t0.5\nb\t0.5\t1\n",
    ],
)
def test_tables_from_other_programs(saved, text):
    stored = ck.read_gram(saved(text, "gram.csv"))
    assert stored.matrix.tolist() == [[1, 0.5], [0.5, 1]]
    assert (stored.row_ids, stored.column_ids, stored.meta) == (["a", "b"], ["a", "b"], {})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.tsv", "1\t0.5\n0.5\t1\n", "row of column ids"),
        ("x.tsv", "", "row of column ids"),
        ("x.tsv", "\ta\tb\n", "no rows"),
        ("x.tsv", "\ta\tb\na\t1\t0\nb\t1\n", "line 3: there are 1 values for 2 ids"),
        ("x.tsv", "\ta\tb\na\t1\tnan\n", r"no number at \[0, 1\]"),
        ("x.npz", "text", "damaged"),
        ("x.npy", "text", "not a whole .npy"),
        ("x.libsvm", "1 0:1 1:1\n", "cannot be read back"),
    ],
)
def test_other_files_are_refused(saved, name, content, message):
    with pytest.raises(ValueError, match=message):
        ck.read_gram(saved(content, name))


def test_a_row_of_totals_is_pointed_out(saved):
    with pytest.warns(UserWarning, match="the row 'Sum' is read as data"):
        ck.read_gram(saved(",a\na,1\nSum,1\n"))


def test_pickles_are_not_loaded(tmp_path):
    np.savez(tmp_path / "x.npz", meta=np.array({"format_version": 1}, dtype=object))
    with pytest.raises(ValueError, match="allow_pickle=False"):
        ck.read_gram(tmp_path / "x.npz")


def test_libsvm(tmp_path):
    path = tmp_path / "out.libsvm"
    ck.write_gram(path, [[1, 0], [0, 0.25]], labels=["+1", -1])
    assert path.read_text() == "+1 0:1 1:1.0 2:0.0\n-1 0:2 1:0.0 2:0.25\n"
    with pytest.raises(ValueError, match="numbers as labels, not 'cat'"):
        ck.write_gram(path, np.eye(2), labels=[1, "cat"])
    with pytest.raises(ValueError, match="row 0 has an infinite value"):
        ck.write_gram(path, [[-np.inf]], labels=[1])
    assert path.read_text().startswith("+1 0:1")


def test_a_failed_write_leaves_the_old_file(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = saved("old", "out.npz")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left.*out\.npz"):
        ck.write_gram(path, np.eye(2))
    assert (path.read_text(), os.listdir(path.parent)) == ("old", ["out.npz"])


def test_replacing_keeps_links_and_permissions(saved, tmp_path):
    target, link = saved("old", "target"), tmp_path / "link.npy"
    target.chmod(0o640)
    link.symlink_to(target)
    ck.write_gram(link, np.eye(2))
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o640
    assert_array_equal(np.load(target), np.eye(2))
