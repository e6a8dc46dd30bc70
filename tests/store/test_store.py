import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import dask.array
import numpy as np
import pytest
import zarr
from numpy.testing import assert_allclose, assert_array_equal

import convkern as ck
from convkern import store
from convkern.store._job import Job

WORDS = ["kitten", "mitten", "sitting", "kitchen", "bitten", "fitting", "kit"]
KERNEL = ck.SoftEdit(2.0).normalized(4.0)


@pytest.fixture
def computed(monkeypatch):
    """The blocks that are computed, in order."""
    blocks, compute = [], Job._compute
    monkeypatch.setattr(Job, "_compute", lambda j, *at: blocks.append(at) or compute(j, *at))
    return blocks


@pytest.mark.parametrize(("dtype", "bound"), [("float64", 1e-9), ("float32", 2e-4)])
@pytest.mark.parametrize("symmetric", [True, False])
def test_agrees_with_memory(case, path, dtype, bound, symmetric):
    kernel, X = case
    Y = None if symmetric else X[3:8]
    store.gram(kernel, iter(X), Y, path=path, log=True, dtype=dtype, block_size=4)
    stored = zarr.open(path, mode="r")[:]
    assert stored.dtype == dtype
    assert_allclose(stored, kernel.gram(X, Y, log=True), rtol=0, atol=bound)
    assert not symmetric or (stored == stored.T).all()


def test_other_programs_read_values_ids_and_parameters(path):
    X = ck.Records(WORDS, ids=["é", "\udce9", *"cdefg"])
    store.gram(KERNEL, X, WORDS[:2], path=path, block_size=3, notes={"run": 7})
    assert_allclose(dask.array.from_zarr(path).compute(), KERNEL.gram(X, WORDS[:2]))
    attrs = zarr.open(path, mode="r").attrs
    assert (attrs["row_ids"], attrs["column_ids"]) == (X.ids, ["1", "2"])
    assert (attrs["format_version"], attrs["values"], attrs["notes"]) == (
        1,
        "normalized",
        {"run": 7},
    )
    assert (attrs["kernel"], attrs["parameters"]["gamma"], attrs["width"]) == ("SoftEdit", 2, 4)


def test_equal_items_in_different_blocks_are_at_distance_0(case, path):
    kernel, X = case
    distances = store.distance(kernel, X, path=path, block_size=4)[:]
    assert distances[0, 9] == distances[10, 1] == distances[5, 5] == 0
    assert_allclose(distances**2, kernel.distance(X) ** 2, rtol=0, atol=1e-9)


def test_each_pair_of_blocks_and_each_diagonal_value_once(path, computed, monkeypatch):
    sizes, diagonal = [], ck.SoftEdit._diagonal
    monkeypatch.setattr(
        ck.SoftEdit, "_diagonal", lambda k, X, run: sizes.append(len(X)) or diagonal(k, X, run)
    )
    for _ in range(2):
        store.gram(KERNEL, WORDS, path=path, block_size=3)
    assert computed == [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]
    assert sizes == [7]


def test_missing_blocks_read_as_nan_and_are_mirrored_where_possible(path, computed):
    whole = store.gram(KERNEL, WORDS, path=path, block_size=3)[:]
    for name in ("0/1", "2/0", "1/2", "2/1"):
        (path / "c" / name).unlink()
    assert np.isnan(zarr.open(path, mode="r")[:3, 3:6]).all()
    (path / "c/1/1").write_bytes(b"")  # As a power cut can leave it.
    assert (store.status(path).done, store.status(path).finished) == (4, False)
    with pytest.raises(ValueError, match="not finished: it has 4 of 9 blocks"):
        ck.read_gram(path)
    computed.clear()
    assert_array_equal(store.gram(KERNEL, WORDS, path=path)[:], whole)
    assert computed == [(1, 1), (1, 2)]


KILLED_WHILE_WRITING = """
import os, pathlib, signal, sys
import convkern as ck
from convkern import store

replace = pathlib.Path.replace
def die(self, target):
    if str(target).endswith("c/1/2"):
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(self, target)
pathlib.Path.replace = die
store.gram(ck.SoftEdit(2.0).normalized(4.0), sys.argv[2:], path=sys.argv[1], block_size=3)
"""


def test_resumes_after_sigkill(path, computed, snapshot):
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, path, *WORDS])
    assert killed.returncode == -signal.SIGKILL
    assert store.status(path).done == 6 and list(path.rglob("*.partial"))
    before = snapshot()
    assert_allclose(store.gram(KERNEL, WORDS, path=path)[:], KERNEL.gram(WORDS))
    assert computed == [(1, 2), (2, 2)]
    assert before.items() <= snapshot().items() and not list(path.rglob("*.partial"))


def test_resumes_after_a_full_disk(path, computed, snapshot, monkeypatch):
    class Full:
        def __init__(self, file):
            self.file = file

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self.file.close()

        def write(self, data):
            self.file.write(bytes(data)[:10])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def opener(self, mode="r", *rest, real=Path.open, **more):
        file = real(self, mode, *rest, **more)
        return Full(file) if "w" in mode and self.match("c/2/1*") else file

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", opener)
        with pytest.raises(OSError, match=r"No space left.*finished blocks are kept"):
            store.gram(KERNEL, WORDS, path=path, block_size=3)
    assert np.isnan(zarr.open(path, mode="r")[6:, 3:]).all()
    before = snapshot()
    assert_allclose(store.gram(KERNEL, WORDS, path=path)[:], KERNEL.gram(WORDS))
    assert sorted(computed) == sorted(set(computed)) and before.items() <= snapshot().items()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": WORDS[:-1]}, "it has 7 row items, not 6"),
        ({"X": WORDS[::-1]}, "row items have the same ids, but other contents"),
        ({"X": ck.Records(WORDS, ids="12x4567")}, "row item 2 has the id '3', not 'x'"),
        ({"Y": list(WORDS)}, "symmetric is True, not False"),
        ({"kernel": ck.SoftEdit(2.5).normalized(4.0)}, "gamma is 2.0, not 2.5"),
        ({"kernel": ck.SoftEdit(2.0).normalized(5.0)}, "width is 4.0, not 5.0"),
        ({"kernel": ck.PairHMM().normalized(4.0)}, "kernel is 'SoftEdit', not 'PairHMM'"),
        ({"dtype": "float32"}, "dtype is 'float64', not 'float32'"),
        ({"log": True}, "values is 'normalized', not 'log'"),
    ],
)
def test_another_matrix_is_refused_and_left_untouched(path, snapshot, change, message):
    store.gram(KERNEL, WORDS, path=path, block_size=4)
    (path / "c/1/1").unlink()
    before = snapshot()
    with pytest.raises(ValueError, match=message):
        store.gram(**{"kernel": KERNEL, "X": WORDS, "path": path, **change})
    assert snapshot() == before


def test_a_change_of_any_one_item_is_noticed(case, path):
    kernel, X = case
    store.gram(kernel, X, path=path, log=True)
    store.gram(kernel, tuple(X), path=path, log=True)
    with pytest.raises(ValueError, match="other contents"):
        store.gram(kernel, [*X[:-1], X[0]], path=path, log=True)


def test_items_have_the_same_digest_in_every_process():
    code = """if True:
        import convkern as ck, numpy as np
        from convkern._items import collect
        from convkern.store._identity import digest
        deep = ck.Tree.parse("(a " * 5000 + "b" + ")" * 5000)
        hash(deep)
        print(digest(collect([deep, {"x", "y", "z"}, {"a": (1, "b")}, np.eye(2), b"ab"])))
    """
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    }
    assert len(printed) == 1


def test_a_users_function_is_known_by_its_code_and_its_values(path):
    table = {"scale": 1.0}
    kernel = ck.FunctionKernel(lambda x, y: table["scale"] * x * y)
    for _ in range(2):
        assert store.gram(kernel, [1.0, -2.0], path=path)[:].tolist() == [[1, -2], [-2, 4]]
    with pytest.raises(ValueError, match="holds another matrix: function is"):
        store.gram(ck.FunctionKernel(lambda x, y: x * y), [1.0, -2.0], path=path)
    table["scale"] = 2.0
    with pytest.raises(ValueError, match="now gives other values"):
        store.gram(kernel, [1.0, -2.0], path=path)


def test_what_is_not_a_store_is_left_alone(tmp_path):
    (tmp_path / "file").write_text("mine")
    zarr.create_array(tmp_path / "theirs.zarr", shape=(7, 7), dtype="f8")
    before = sorted(tmp_path.rglob("*"))
    for taken in (tmp_path, tmp_path / "file", tmp_path / "theirs.zarr"):
        with pytest.raises(ValueError, match=r"not a stored matrix|did not write it"):
            store.gram(KERNEL, WORDS, path=taken)
    assert sorted(tmp_path.rglob("*")) == before


def test_a_late_block_never_lands_in_a_store_that_took_the_path(path, monkeypatch):
    other, compute = ck.SoftEdit(1.0), Job._compute

    def replaced_meanwhile(job, i, j):
        monkeypatch.setattr(Job, "_compute", compute)
        shutil.rmtree(path)
        store.gram(other, WORDS, path=path)
        return np.zeros((7, 7)), None

    monkeypatch.setattr(Job, "_compute", replaced_meanwhile)
    with pytest.raises(OSError, match="sees another store"):
        store.gram(KERNEL, WORDS, path=path)
    assert_allclose(ck.read_gram(path).matrix, other.gram(WORDS))


def test_a_newer_store_is_refused(path):
    store.gram(KERNEL, WORDS, path=path)
    zarr.open(path, mode="r+").attrs["format_version"] = 2
    for use in (ck.read_gram, store.status, lambda p: store.gram(KERNEL, WORDS, path=p)):
        with pytest.raises(ValueError, match="format_version 2"):
            use(path)


def test_errors_name_the_entry_and_leave_no_empty_store(path):
    with pytest.raises(OverflowError, match=r"at \[0, 0\]"):
        store.gram(ck.LocalAlignment(), ["W" * 200], path=path)
    assert not path.exists()
    with pytest.raises(OverflowError, match=r"at \[3, 3\]"):
        store.gram(ck.LocalAlignment(), ["M", "K", "V", "W" * 200], path=path, block_size=2)


@pytest.mark.parametrize("name", ["zarr.json", "0"])
def test_a_disk_that_is_full_from_the_start_leaves_nothing(path, monkeypatch, name):
    def refuse(self, target, real=Path.replace):
        if target.name == name:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(self, target)

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(OSError, match=r"No space left.*out\.zarr"):
        store.gram(KERNEL, WORDS, path=path)
    assert not path.exists()


def test_a_useless_width_is_pointed_out(path):
    with pytest.warns(UserWarning, match="numerically the identity"):
        store.gram(ck.SoftEdit(2.0).normalized(0.001), WORDS, path=path)


@pytest.mark.parametrize(("X", "Y"), [([], None), ([], WORDS), (WORDS, [])])
def test_no_items(path, X, Y):
    assert store.gram(KERNEL, X, Y, path=path)[:].shape == KERNEL.gram(X, Y).shape
