"""A stored matrix on disk: a Zarr 3 array with one uncompressed file for each block."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._meta import check_version
from ._text import PathLike

METADATA = "zarr.json"


def library() -> ModuleType:
    """Return the module `zarr`, which is an extra."""
    try:
        import zarr
    except ImportError:
        raise ImportError("stored matrices need Zarr: pip install 'convkern[dask]'") from None
    return zarr


def create(
    path: Path, shape: tuple[int, int], block: tuple[int, int], attrs: dict[str, Any]
) -> Any:
    """Make a store whose blocks are all missing, and so read as NaN."""
    return library().create_array(
        path,
        shape=shape,
        chunks=block,
        dtype=attrs["dtype"],
        fill_value=np.nan,
        # The low bits of kernel values are as good as random, so compression would only cost time.
        compressors=None,
        attributes=attrs,
        zarr_format=3,
    )


def open_array(path: PathLike, mode: str = "r") -> Any:
    """Open a store that convkern made."""
    zarr, folder = library(), Path(path)
    folder.stat()
    if not (folder / METADATA).is_file():
        raise ValueError(f"{path} exists, but is not a stored matrix")
    try:
        array = zarr.open_array(folder, mode=mode, zarr_format=3)
    except (ValueError, TypeError, KeyError) as error:
        raise ValueError(f"{path} is not a stored matrix, or is damaged: {error!s:.200}") from None
    check_version(path, array.attrs.get("format_version"))
    if array.ndim != 2 or array.compressors or array.shards or "row_ids" not in array.attrs:
        raise ValueError(f"{path} has been rewritten by another program; read it with zarr.open")
    return array.with_config({"write_empty_chunks": True})


def block_file(path: PathLike, i: int, j: int) -> Path:
    """Return the file of one block."""
    return Path(path, "c", str(i), str(j))


def has_block(path: PathLike, array: Any, i: int, j: int) -> bool:
    """Say whether a block is whole. Zarr renames files into place, but a crash can empty one."""
    try:
        size = os.stat(block_file(path, i, j)).st_size
    except FileNotFoundError:
        return False
    return bool(size == array.chunks[0] * array.chunks[1] * array.dtype.itemsize)


def finished(path: PathLike, array: Any) -> NDArray[np.bool_]:
    """Return, for each block, whether it is on disk."""
    done = np.zeros([-(-n // b) for n, b in zip(array.shape, array.chunks, strict=True)], bool)
    for i in range(len(done)):
        if block_file(path, i, 0).parent.is_dir():
            done[i] = [has_block(path, array, i, j) for j in range(done.shape[1])]
    return done


def meta(array: Any) -> dict[str, Any]:
    """Return a store's attributes without the ids."""
    return {key: value for key, value in array.attrs.items() if not key.endswith("_ids")}
