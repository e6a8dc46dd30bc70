"""Opening or making a store, and filling in the blocks that it lacks."""

import math
import os
import shutil
import uuid
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _checks
from .._batch import first_equal
from .._blocks import MAX_SIDE, collect_both, each_warning_once, even_step, sizes
from .._items import Items
from .._run import Run, check_fits
from .._values import Values
from .._warn import warn
from ..algebra import Normalized, check_kernel
from ..io import _zarr
from ..io._meta import meta_of
from ..io._text import PathLike
from ..kernel import Kernel
from . import _identity
from ._job import Job

_CELLS_IN_A_BLOCK = 1e12
"""About a minute of one core, which is then the most that a kill can cost it."""
_SIDE_THAT_FILLS_LANES = 256


def gram(
    kernel: Kernel,
    X: Iterable[Any],
    Y: Iterable[Any] | None = None,
    *,
    path: PathLike,
    client: Any = None,
    log: bool = False,
    dtype: DTypeLike = "float64",
    threads: int | None = None,
    progress: bool = False,
    block_size: int | None = None,
    notes: Mapping[str, Any] | None = None,
) -> Any:
    """Write ``kernel.gram(X, Y)`` to a Zarr array, computing only the blocks that it lacks.

    Until a block is written it reads as NaN. After a kill or a full disk, call this again.

    Parameters
    ----------
    path : str or path
        A new or empty folder, or a store that was begun with the same items and options.
    client : distributed.Client, optional
        The cluster to compute on, with one thread a task. All its workers must see `path`.
    log, dtype, threads, progress
        As for `Kernel.gram`. With a `client`, `threads` only prepares the items.
    block_size : int, optional
        The side of a new store's blocks. By default it follows from the items' number and length.
    notes : dict, optional
        Anything else to keep in a new store's attributes, as JSON.

    Returns
    -------
    zarr.Array
        The finished matrix, read-only.

    Raises
    ------
    ValueError
        If `path` holds something else. The message says what differs, and nothing is changed.

    Examples
    --------
    >>> import convkern as ck, tempfile
    >>> from convkern import store
    >>> k = ck.SoftEdit(gamma=3.0).normalized(width=4.0)
    >>> with tempfile.TemporaryDirectory() as path:
    ...     K = store.gram(k, ["cat", "hat", "at"], path=path)
    ...     K.shape, float(K[1, 1]), K.attrs["kernel"]
    ((3, 3), 1.0, 'SoftEdit')
    """
    run, form = Run.of(dtype, threads, progress), "log" if log else "plain"
    return _store(kernel, X, Y, path, client, form, run, block_size, notes)


def distance(
    kernel: Kernel,
    X: Iterable[Any],
    Y: Iterable[Any] | None = None,
    *,
    path: PathLike,
    client: Any = None,
    dtype: DTypeLike = "float64",
    threads: int | None = None,
    progress: bool = False,
    block_size: int | None = None,
    notes: Mapping[str, Any] | None = None,
) -> Any:
    """Write the radial ``kernel.distance(X, Y)`` to a Zarr array, in the way of `gram`.

    Examples
    --------
    >>> import convkern as ck, tempfile
    >>> from convkern import store
    >>> with tempfile.TemporaryDirectory() as path:
    ...     float(store.distance(ck.SoftEdit(), ["cat", "hat", "cat"], path=path)[0, 2])
    0.0
    """
    run = Run.of(dtype, threads, progress)
    return _store(kernel, X, Y, path, client, "distance", run, block_size, notes)


def _store(
    kernel: Kernel,
    X: Any,
    Y: Any,
    path: PathLike,
    client: Any,
    form: str,
    run: Run,
    block_size: int | None,
    notes: Mapping[str, Any] | None,
) -> Any:
    _zarr.library()
    check_kernel("kernel", kernel)
    if client is not None and not hasattr(client, "register_plugin"):
        raise TypeError(f"client must be a distributed.Client, not {client!r:.60}")
    if block_size is not None:
        _checks.integer("block_size", block_size, at_least=1)
    if "://" in os.fspath(path):
        raise ValueError(f"path must be a folder of a file system, not {path}")
    folder = Path(path).absolute()
    rows, columns = collect_both(X, Y)
    attrs = _attributes(kernel, form, run, notes, (X, rows), (Y, columns))

    array = None if _is_vacant(folder) else _zarr.open_array(path)
    if array is not None:
        if found := _identity.differences(array.attrs, attrs):
            raise ValueError(
                f"{path} holds another matrix: {'; '.join(found[:4])}; remove it, or choose "
                "another path"
            )
        if _zarr.finished(folder, array).all():
            return array

    unit = kernel.normalized() if form == "distance" else kernel
    batches = unit._operands(rows, columns, run, whole=False)
    equal = first_equal(batches[0]) if columns is None and isinstance(unit, Normalized) else None
    in_task = replace(run, progress=False, threads=run.threads if client is None else 1)
    with ExitStack() as stack:
        if array is None:
            block = _block_shape(rows, columns, block_size, client)
            array = stack.enter_context(_new_store(folder, block, attrs))
        job = Job(folder, array.attrs["store_id"], unit, *batches, equal, form, in_task)
        _fill(job, array, client, run)
    return _zarr.open_array(folder)


def _attributes(
    kernel: Kernel,
    form: str,
    run: Run,
    notes: Mapping[str, Any] | None,
    rows: tuple[Any, Items],
    columns: tuple[Any, Items | None],
) -> dict[str, Any]:
    values = form if form != "plain" else "normalized" if isinstance(kernel, Normalized) else "raw"
    attrs = meta_of(kernel, values, run.dtype, columns[1] is None, notes)
    attrs["probe"] = _identity.probe(kernel, attrs, rows[1])
    for axis, (collection, items) in {"row": rows, "column": columns}.items():
        if items is not None:
            digest, ids = _identity.digest(items), _identity.ids_of(collection, items)
        attrs |= {f"{axis}_digest": digest, f"{axis}_ids": ids}
    return attrs


def _is_vacant(folder: Path) -> bool:
    """A kill while the store was being made leaves at most Zarr's temporary file."""
    if not folder.is_dir():
        return not os.path.lexists(folder)
    return all(entry.match("zarr.*.partial") for entry in folder.iterdir())


@contextmanager
def _new_store(folder: Path, block: tuple[int, int], attrs: dict[str, Any]) -> Iterator[Any]:
    """Make a store. If it fails while empty, remove it, lest it bar the corrected call."""
    check_fits(*block, attrs["dtype"])
    shape, existed = (len(attrs["row_ids"]), len(attrs["column_ids"])), folder.exists()
    array = None
    try:
        try:
            array = _zarr.create(folder, shape, block, attrs | {"store_id": uuid.uuid4().hex})
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(folder)) from error
        yield array
    except BaseException:
        with suppress(OSError):
            if array is None or not _zarr.finished(folder, array).any():
                (folder / _zarr.METADATA).unlink(missing_ok=True)
                shutil.rmtree(folder / "c", ignore_errors=True)
                if not existed:
                    folder.rmdir()
        raise


def _block_shape(
    rows: Items, columns: Items | None, side: int | None, client: Any
) -> tuple[int, int]:
    n, m = len(rows), len(rows if columns is None else columns)
    if side is not None or not n * m:
        return max(1, min(side or 1, n)), max(1, min(side or 1, m))
    # Several blocks for each thread keep a cluster busy to the end.
    tasks = 16 * max(1, 1 if client is None else sum(client.nthreads().values()))
    cells = max(1.0, sizes(rows).mean() * sizes(rows if columns is None else columns).mean())
    area = min(
        MAX_SIDE**2, _CELLS_IN_A_BLOCK / cells, max(_SIDE_THAT_FILLS_LANES**2, n * m / tasks)
    )
    side = max(16, math.ceil(math.sqrt(area)))
    if columns is None:
        return even_step(n, side), even_step(n, side)
    width = even_step(m, side**2 // min(n, side))
    return even_step(n, side**2 // width), width


def _missing(done: np.ndarray, symmetric: bool) -> Iterator[tuple[int, int]]:
    """Yield the blocks to write. Of a symmetric pair, only the upper one is named."""
    todo = np.triu(~(done & done.T)) if symmetric else ~done
    for i, row in enumerate(todo):
        yield from ((i, j) for j in np.flatnonzero(row).tolist())


def _fill(job: Job, array: Any, client: Any, run: Run) -> None:
    done, symmetric = _zarr.finished(job.path, array), job.columns is None
    needed = np.count_nonzero(~done) * math.prod(array.chunks) * array.dtype.itemsize
    if needed > (free := shutil.disk_usage(job.path).free):
        warn(
            f"{job.path} needs {needed / 1e9:,.1f} GB more, but its disk has {free / 1e9:,.1f} GB "
            "free; the run will stop when it is full, and can go on once there is room"
        )
    blocks = _missing(done, symmetric)
    results: Generator[Values | None, None, None]
    if client is None:
        results = (job.write(i, j) for i, j in blocks)
    else:
        from ._cluster import write_blocks

        results = write_blocks(client, job, blocks)
    count = sum(1 for _ in _missing(done, symmetric))
    with run.bar(count, "block") as bar, each_warning_once(), closing(results):
        for sample in results:
            if sample is not None:
                job.kernel._review(sample)
            bar.update(1)
    if lost := np.count_nonzero(~_zarr.finished(job.path, array)):
        raise OSError(
            f"{job.path} lacks {lost:,} blocks that were reported as written; see that all "
            "workers share its folder, and run this again"
        )
    for partial in [*job.path.glob("zarr.*.partial"), *job.path.glob("c/*/*.partial")]:
        partial.unlink(missing_ok=True)
