"""Threads, forks, signals, progress and the log."""

import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from signals import interrupt

import convkern as ck
from convkern import _run
from convkern._core import schedule


def dna(lengths, seed=0):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list("ACGT"), n)) for n in lengths]


MANY = dna(np.random.default_rng(0).integers(0, 70, 150))
FEW = dna([1500, 1300])


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("k", [ck.PairHMM("dna"), ck.LocalAlignment("dna")], ids=repr)
def test_threads_change_no_bit(k, dtype, backend, monkeypatch):
    monkeypatch.setattr(schedule, "_WORK_FOR_THREADS", 100)
    for X in [MANY[:40]] if backend == "none" else [MANY, FEW, dna([5000])]:
        one = k.gram(X, log=True, dtype=dtype, threads=1)
        for threads in (2, 5):
            assert_array_equal(k.gram(X, log=True, dtype=dtype, threads=threads), one)


def test_calls_from_several_python_threads():
    k = ck.SoftEdit()
    with ThreadPoolExecutor(3) as pool:
        for K in pool.map(lambda _: k.gram(MANY, log=True, threads=2), range(6)):
            assert_array_equal(K, k.gram(MANY, log=True, threads=1))


FORKING = """
import multiprocessing, sys
import convkern as ck

def gram():
    return ck.SoftEdit().gram(sys.argv[1].split(","), log=True, threads=2)

expected = gram()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert (pool.apply_async(gram).get(timeout=60) == expected).all()
assert (gram() == expected).all()
"""


def test_threads_work_after_a_fork(monkeypatch):
    monkeypatch.setenv("KMP_INIT_AT_FORK", "FALSE")  # As importing scikit-learn does.
    subprocess.run([sys.executable, "-c", FORKING, ",".join(MANY)], check=True)


def endless(shape, threads):
    (long,) = dna([1_000_000])
    X = {"one pair": [long], "matrix": [long[i : i + 20_000] for i in range(300)]}[shape]
    return lambda: ck.PairHMM("dna").gram(X, log=True, threads=threads)


@pytest.mark.parametrize("shape", ["one pair", "matrix"])
def test_ctrl_c_stops_a_call_and_the_next_works(shape, backend):
    interrupt(endless(shape, 2))
    assert ck.SoftEdit(1.0).pair("", "AC", log=True) == pytest.approx(-2)


@pytest.mark.large
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("shape", ["one pair", "matrix"])
def test_ctrl_c_is_answered_within_a_second(shape, threads, backend):
    assert interrupt(endless(shape, threads)) < 1


@pytest.mark.large
def test_more_entries_than_an_int32_counts():
    X = [np.array([x]) for x in np.linspace(0, 3, 46_500)]
    K = ck.GlobalAlignment().gram(X, dtype="float32")
    assert K.size > 2**31
    g = np.exp(-0.5 * (np.concatenate(X) - 3) ** 2)
    for last in (K[-1], K[:, -1]):
        np.testing.assert_allclose(last, g / (2 - g), rtol=1e-5)


@pytest.mark.parametrize("X", [MANY, FEW], ids=["many", "few"])
def test_progress_counts_each_cell_once(X, monkeypatch):
    class Bar(_run._NoBar):
        def update(self, cells):
            counted.append(cells)

    counted = []
    monkeypatch.setattr(_run.Run, "bar", lambda *_: Bar())
    ck.SoftEdit(1.0).gram(X, log=True, threads=2)
    lengths = np.array([len(x) for x in set(X)])
    assert sum(counted) == np.triu(np.outer(lengths, lengths)).sum()


def test_progress_is_shown_only_when_asked(capsys):
    ck.SoftEdit().gram(MANY, log=True)
    assert capsys.readouterr().err == ""
    ck.SoftEdit().gram(MANY, log=True, progress=True)
    assert "100%" in capsys.readouterr().err


def test_the_log_gives_cells_and_the_share_in_log_space(backend, caplog):
    caplog.set_level(logging.DEBUG, "convkern")
    ck.SoftEdit().gram(["AC", "ACG", "AC", "AC"], log=True)
    (record,) = caplog.records
    assert record.cells == 2 * 2 + 2 * 3 + 3 * 3  # Copies are computed once.
    assert record.log_space_share == (backend == "none")
    assert "log space" in record.getMessage()


def test_floating_point_modes_are_left_alone():
    ck.LocalAlignment("dna").gram(FEW + MANY, log=True, dtype="float32")
    assert float.fromhex("0x1p-1022") / len(FEW) > 0


def test_an_unknown_instruction_set_is_refused(monkeypatch):
    monkeypatch.setenv("CONVKERN_SIMD", "mmx")
    with pytest.raises(ValueError, match=r"CONVKERN_SIMD.*baseline"):
        ck.SoftEdit().pair("a", "b")


def test_import_is_light():
    code = "import sys, convkern; print(*sorted({m.partition('.')[0] for m in sys.modules}))"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "convkern" in loaded.split()
    assert not {"scipy", "sklearn", "matplotlib", "dask", "zarr", "click"} & set(loaded.split())
