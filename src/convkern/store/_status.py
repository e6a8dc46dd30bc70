"""How far a store is."""

from dataclasses import dataclass
from typing import Any

from ..io import _zarr
from ..io._text import PathLike


@dataclass(frozen=True)
class Status:
    """The `shape` of a stored matrix, its blocks `done` out of `total`, and its `meta`."""

    shape: tuple[int, int]
    done: int
    total: int
    meta: dict[str, Any]

    @property
    def finished(self) -> bool:
        """Whether every block is on disk."""
        return self.done == self.total


def status(path: PathLike) -> Status:
    """Return how many of a store's blocks are on disk. No values are read, and nothing changes.

    Examples
    --------
    >>> import convkern as ck, tempfile
    >>> from convkern import store
    >>> with tempfile.TemporaryDirectory() as path:
    ...     _ = store.gram(ck.SoftEdit(), ["cat", "hat", "at"], path=path, block_size=2)
    ...     report = store.status(path)
    >>> report.done, report.total, report.finished
    (4, 4, True)
    """
    array = _zarr.open_array(path)
    done = _zarr.finished(path, array)
    return Status(array.shape, int(done.sum()), done.size, _zarr.meta(array))
