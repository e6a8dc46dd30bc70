"""Computing one block of a store and writing it, in this process or on a worker."""

import errno
import socket
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .._batch import Batch, Indices
from .._blocks import placed
from .._run import Run
from .._values import Values
from ..io import _zarr
from ..kernel import Kernel


@dataclass
class Job:
    """All that is needed to compute any block. It is pickled before `array` is first used."""

    path: Path
    store_id: str
    kernel: Kernel
    rows: Batch
    columns: Batch | None
    first_equal: Indices | None
    """For a symmetric, normalised matrix, in which equal items must be at exactly 1."""
    form: str
    """One of "plain", "log" and "distance"."""
    run: Run
    _opened: tuple[Any, Any] = field(default=(None, None), init=False)
    """What the store's metadata file looked like when it was last read, and the array."""

    @property
    def array(self) -> Any:
        """The store, after a check that it is still there and is this job's.

        Zarr would make lost folders anew. And a task of an interrupted run may finish only when
        another store has taken the path.
        """
        try:
            stat = (self.path / _zarr.METADATA).stat()
        except (FileNotFoundError, NotADirectoryError):
            raise self._invisible("cannot see the store") from None
        if (stamp := (stat.st_ino, stat.st_size, stat.st_mtime_ns)) != self._opened[0]:
            array = _zarr.open_array(self.path, "r+")
            if array.attrs.get("store_id") != self.store_id:
                raise self._invisible("sees another store at this path")
            self._opened = stamp, array
        return self._opened[1]

    def write(self, i: int, j: int) -> Values | None:
        """See that block (i, j) is on disk, and its mirror image if the matrix is symmetric.

        For the first block of a symmetric matrix, return some rows for `Kernel._review`.
        """
        mirrored = self.columns is None and i != j
        has = _zarr.has_block(self.path, self.array, i, j)
        has_mirror = mirrored and _zarr.has_block(self.path, self.array, j, i)
        if has and (has_mirror or not mirrored):
            return None  # Dask repeats a task whose worker died before it could report.
        sample = None
        if has or has_mirror:
            block = self.array.blocks[i, j] if has else self.array.blocks[j, i].T
        else:
            block, sample = self._compute(i, j)
        if not has:
            self._put(i, j, block)
        if mirrored and not has_mirror:
            self._put(j, i, block.T)
        return sample

    def _compute(self, i: int, j: int) -> tuple[np.ndarray, Values | None]:
        left, right = (
            np.arange(at * side, min((at + 1) * side, count))
            for at, side, count in zip((i, j), self.array.chunks, self.array.shape, strict=True)
        )
        rows = self.rows[left]
        if self.columns is not None:
            columns = self.columns[right]
        else:
            columns = None if i == j else self.rows[right]
        with placed(left, right):
            values = self.kernel._stored(rows, columns, self.run, None)
            if columns is not None and self.first_equal is not None:
                equal = self.first_equal[left, None] == self.first_equal[right]
                if equal.any():
                    values.data[equal & (values.data > -np.inf)] = 0
            if self.form == "distance":
                logs = values.positive_logs("the radial distance")
                return np.sqrt(np.subtract(0.0, logs, out=logs), out=logs), None
            sample = None
            if columns is None and i == 0 and self.form == "plain":
                sample = Values(values.data[:: max(1, len(left) // 64)].copy(), values.is_log)
            return self.kernel._finish(values, rows, columns, self.run, self.form == "log"), sample

    def _put(self, i: int, j: int, block: np.ndarray) -> None:
        array = self.array
        try:
            array.blocks[i, j] = block
        except OSError as error:
            reason = f"{error.strerror or error}; finished blocks are kept, so run this again"
            raise OSError(error.errno, reason, str(self.path)) from error

    def _invisible(self, what: str) -> OSError:
        reason = f"a worker on {socket.gethostname()} {what}; use a folder that all workers share"
        return OSError(errno.ENOENT, reason, str(self.path))
