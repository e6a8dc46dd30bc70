import os

import pytest

import convkern as ck
from convkern import _machine

GIB = 2**30


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Return a function that lays out control groups for a machine of 8 cores and 16 GiB."""

    def forget():
        _machine.memory_limit.cache_clear()
        _machine._cpu_quotas.cache_clear()

    def lay_out(membership, files):
        if membership is not None:
            (tmp_path / "membership").write_text(membership)
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        forget()

    monkeypatch.setattr(_machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(_machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr(os, "sysconf", {"SC_PAGE_SIZE": 4096, "SC_PHYS_PAGES": 2**22}.get)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    yield lay_out
    forget()


V1 = "5:memory:/job\n4:cpu,cpuacct:/job\n3:cpuset:/other\n"
PERIOD = {"cpu,cpuacct/job/cpu.cfs_period_us": 100000}


@pytest.mark.parametrize(
    ("membership", "files", "threads"),
    [
        (None, {}, 8),
        ("0::/\n", {"cpu.max": "max 100000"}, 8),
        ("0::/\n", {"cpu.max": "250000 100000"}, 3),
        ("0::/\n", {"cpu.max": "5000 100000"}, 1),
        ("0::/\n", {"cpu.max": "6400000 100000"}, 8),
        ("0::/a/b:c\n", {"a/cpu.max": "200000 100000", "a/b:c/cpu.max": "400000 100000"}, 2),
        ("0::/not/mounted/here\n", {"cpu.max": "200000 100000"}, 2),
        (V1, {"cpu,cpuacct/job/cpu.cfs_quota_us": 400000, **PERIOD}, 4),
        (V1, {"cpu,cpuacct/job/cpu.cfs_quota_us": -1, **PERIOD}, 8),
    ],
)
def test_threads_honour_affinity_and_quotas(machine, membership, files, threads):
    machine(membership, files)
    assert _machine.default_threads() == threads


@pytest.mark.parametrize(
    ("setting", "threads"), [("3", 3), (" 4,2", 4), ("16", 16), ("", 8), ("0", 8), ("many", 8)]
)
def test_threads_honour_omp_num_threads(machine, monkeypatch, setting, threads):
    machine(None, {})
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    assert ck.info()["threads"] == (threads if ck.info()["openmp"] else 1)


@pytest.mark.parametrize(("count", "threads"), [(6, 6), (None, 1)])
def test_threads_on_a_system_without_affinity(machine, monkeypatch, count, threads):
    machine(None, {})
    monkeypatch.delattr(os, "sched_getaffinity")
    monkeypatch.setattr(os, "cpu_count", lambda: count)
    assert _machine.default_threads() == threads


@pytest.mark.parametrize(
    ("membership", "files", "limit"),
    [
        (None, {}, 16 * GIB),
        ("0::/job\n", {"job/memory.max": "max"}, 16 * GIB),
        ("0::/job\n", {"job/memory.max": "max", "memory.max": GIB}, GIB),
        (V1, {"memory/job/memory.limit_in_bytes": 2 * GIB}, 2 * GIB),
        (V1, {"memory/job/memory.limit_in_bytes": 2**63 - 4096}, 16 * GIB),
    ],
)
def test_memory_limit(machine, membership, files, limit):
    machine(membership, files)
    assert _machine.memory_limit() == limit


def test_the_limit_counts_the_bytes_of_the_result(machine):
    machine("0::/\n", {"memory.max": 60_000})
    k, X = ck.SoftEdit(), ["a"] * 100
    assert k.gram(X, dtype="float32").shape == (100, 100)
    assert k.gram(X, X[:50]).shape == (100, 50) and k.diag(X * 2).shape == (200,)
    for call in (k.gram, k.distance, k.soft_distance):
        with pytest.raises(MemoryError):
            call(X)
