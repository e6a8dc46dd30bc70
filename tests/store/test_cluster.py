import os
import signal
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import convkern as ck
from convkern import store
from convkern.cli import main
from convkern.store import _cluster

WORDS = ["kitten", "mitten", "sitting", "kitchen", "bitten", "fitting", "kit", "sit"]


@pytest.fixture(scope="module")
def client():
    # Other settings make Dask probe an outside address.
    cluster = LocalCluster(
        host="127.0.0.1", processes=True, dashboard_address=None, n_workers=2, threads_per_worker=1
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


def recording(log, die_at=None):
    """Return a kernel that notes each unpickling and each block, and may kill a worker once."""

    class Recording(ck.SoftEdit):
        def __setstate__(self, state):
            self.__dict__.update(state)
            self._note("delivered")

        def _note(self, what):
            with open(log, "a") as file:
                print(os.getpid(), what, file=file)

        def _stored(self, rows, columns, run, shifts):
            block = f"{rows.starts[0]},{(columns or rows).starts[0]}"
            if block == die_at and "killed" not in log.read_text():
                self._note("killed")
                os.kill(os.getpid(), signal.SIGKILL)
            self._note(f"{block}/threads={run.threads}")
            return super()._stored(rows, columns, run, shifts)

    return Recording(2.0)


def test_agrees_with_memory(client, case, path):
    kernel, X = case
    stored = store.gram(kernel, X, path=path, client=client, log=True, block_size=4)
    assert_allclose(stored[:], kernel.gram(X, log=True), rtol=0, atol=1e-9)


def test_items_travel_once_and_tasks_keep_to_one_thread(client, path, tmp_path, monkeypatch):
    monkeypatch.setattr(_cluster, "TASKS_AT_ONCE", 4)
    batches, submit = [], client.map
    monkeypatch.setattr(
        client, "map", lambda f, i, j, **more: batches.append(len(i)) or submit(f, i, j, **more)
    )
    log = tmp_path / "log"
    store.gram(recording(log), WORDS, path=path, client=client, threads=4, block_size=2)
    notes = [tuple(line.split()) for line in log.read_text().splitlines()]
    blocks = [what for _, what in notes if what != "delivered"]
    assert len(set(notes)) == len(notes) and len(set(blocks)) == len(blocks) == 10
    assert all(what.endswith("threads=1") for what in blocks)
    assert (max(batches), sum(batches)) == (4, 10)
    names = client.run(lambda dask_worker: list(dask_worker.plugins)).values()
    assert "convkern" not in str(list(names))


def test_a_workers_error_reaches_the_user(client, path):
    with pytest.raises(OverflowError, match="log=True"):
        store.gram(ck.LocalAlignment(), ["W" * 200], path=path, client=client)


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs Linux")
def test_a_worker_that_cannot_see_the_store_is_an_error(client, tmp_path, monkeypatch):
    """The path leads each process to its own working folder, as a node's own disk would."""
    (elsewhere := tmp_path / "elsewhere").mkdir()
    before = os.getcwd()
    monkeypatch.chdir(tmp_path)
    client.run(os.chdir, elsewhere)
    try:
        with pytest.raises(OSError, match="cannot see the store"):
            store.gram(ck.SoftEdit(), WORDS, path="/proc/self/cwd/out.zarr", client=client)
    finally:
        client.run(os.chdir, before)
    assert not os.listdir(elsewhere)


def test_the_command_with_a_scheduler(client, path):
    line = ["gram", "-", "-p", "gamma=2", "--width", "3", "--scheduler", client.scheduler.address]
    assert "only for a .zarr output" in CliRunner().invoke(main, [*line, "-o", "-"]).stderr
    result = CliRunner().invoke(main, [*line, "-o", str(path)], "\n".join(WORDS))
    assert result.exit_code == 0, result.stderr
    assert_allclose(ck.read_gram(path).matrix, ck.SoftEdit(2).normalized(3).gram(WORDS))
    assert "_write_block" in str(client.run(lambda dask_worker: list(dask_worker.state.log)))


def test_finishes_when_a_worker_is_killed(client, path, tmp_path):
    log = tmp_path / "log"
    kernel = recording(log, die_at="12,26")
    stored = store.gram(kernel, WORDS, path=path, client=client, block_size=2)
    assert_allclose(stored[:], ck.SoftEdit(2.0).gram(WORDS))
    counts = Counter(line.split()[1] for line in log.read_text().splitlines())
    del counts["delivered"]
    assert counts.pop("killed") == 1
    assert list(counts.values()) == [1] * 10
