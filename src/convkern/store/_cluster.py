"""A job's blocks as Dask tasks."""

import pickle
import threading
import zlib
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, cast

import cloudpickle
from distributed import WorkerPlugin, as_completed, get_worker

from .._info import __version__
from .._values import Values
from ._job import Job

TASKS_AT_ONCE = 10_000
"""Enough to keep thousands of cores busy, and all that client and scheduler ever have to hold."""

_loading = threading.Lock()


class _Delivery(WorkerPlugin):
    """The job, which the scheduler hands once to every worker, also to those that join later.

    Scattered data would be lost with its workers, and would draw the tasks to where it lies.
    """

    def __init__(self, job: Job) -> None:
        self._version = __version__
        # Letter codes are mostly zero bytes, and the scheduler sends them to every worker itself.
        self._job: bytes | Job = zlib.compress(cloudpickle.dumps(job), 1)

    def job(self) -> Job:
        """Unpack in a task, where a failure reaches the user, and does not just stop a worker."""
        with _loading:
            if self._version != __version__:
                raise ImportError(
                    f"a worker has convkern {__version__}, but the client has {self._version}; "
                    "install the same version everywhere"
                )
            if isinstance(self._job, bytes):
                self._job = cast(Job, pickle.loads(zlib.decompress(self._job)))
            return self._job


def _write_block(i: int, j: int, delivery: str) -> Values | None:
    plugin: Any = get_worker().plugins[delivery]
    job: Job = plugin.job()
    return job.write(i, j)


def write_blocks(
    client: Any, job: Job, blocks: Iterator[tuple[int, int]]
) -> Generator[Values | None, None, None]:
    """Run `Job.write` for each block on the cluster, and yield the results as they come."""
    # With this name, a second run replaces what a killed client left on the workers.
    name = f"convkern-{job.store_id}"
    client.register_plugin(_Delivery(job), name=name)
    pending: set[Any] = set()
    completed = as_completed(loop=client.loop)
    try:
        while True:
            if 2 * len(pending) <= TASKS_AT_ONCE:
                more = list(islice(blocks, TASKS_AT_ONCE - len(pending)))
                if more:
                    futures = client.map(
                        _write_block, *zip(*more, strict=True), delivery=name, pure=False
                    )
                    pending.update(futures)
                    completed.update(futures)
            if not pending:
                return
            future = next(completed)
            result = future.result()
            pending.remove(future)
            future.release()
            yield result
    finally:
        # If the cluster is gone, the error that brought us here says more than these would.
        with suppress(Exception):
            if client.status == "running":
                client.cancel(list(pending))
                client.unregister_worker_plugin(name)
