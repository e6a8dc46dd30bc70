"""Reading back the matrices that convkern writes."""

import json
import os
import re
import zipfile
import zlib
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from .._run import check_fits
from . import _zarr
from ._arrays import load_npy
from ._meta import VALUES, check_version
from ._tables import SEPARATORS, Numbers, cells, is_number, unescaped, warn_of_summary
from ._text import PathLike, fault, lines, name_of
from .records import numbered


@dataclass(frozen=True, eq=False)
class GramFile:
    """A matrix with what was stored beside it, as `read_gram` returns.

    Attributes
    ----------
    matrix : ndarray
    row_ids, column_ids : list of str
        Numbers from 1 if the file has none.
    meta : dict
        From .npz and .zarr: `format_version`, `values`, `kernel`, `parameters`, `width`, `dtype`,
        `symmetric` and `notes`. From .tsv: the first two. From .npy: nothing.
    """

    matrix: np.ndarray
    row_ids: list[str]
    column_ids: list[str]
    meta: dict[str, Any]

    @property
    def values(self) -> str | None:
        """Which of "normalized", "log", "raw" and "distance" it holds, or None if unknown."""
        return self.meta.get("values")


def read_gram(path: PathLike) -> GramFile:
    """Read a matrix from .npz, .npy, .zarr or a table with ids, as ``convkern gram`` writes them.

    ``"-"`` is a table on standard input. Nothing is unpickled.

    Raises
    ------
    ValueError
        If the file is damaged, has a newer `format_version`, or is a store that is not finished.
    MemoryError
        At once, if a store is larger than the machine's memory.

    Examples
    --------
    >>> import convkern as ck, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "gram.npz")
    ...     ck.write_gram(path, [[1, 0.5], [0.5, 1]], row_ids=["a", "b"], values="normalized")
    ...     stored = ck.read_gram(path)
    >>> stored.matrix.shape, stored.column_ids, stored.values
    ((2, 2), ['a', 'b'], 'normalized')
    """
    suffix = ".zarr" if path != "-" and os.path.isdir(path) else Path(path).suffix.lower()
    if suffix == ".libsvm":
        raise ValueError(f"{path} is for LIBSVM and cannot be read back; write .npz instead")
    stored = {".npz": _npz, ".npy": _npy, ".zarr": _store}.get(suffix, _table)(path)
    matrix, shape = stored.matrix, (len(stored.row_ids), len(stored.column_ids))
    if matrix.shape != shape or matrix.dtype.kind != "f":
        raise ValueError(
            f"{name_of(path)} should hold {shape[0]} by {shape[1]} numbers, "
            f"but has {matrix.dtype} of shape {matrix.shape}"
        )
    if stored.values not in (None, *VALUES):
        raise ValueError(f"{name_of(path)} holds values of the unknown kind {stored.values!r:.40}")
    if np.isnan(matrix.min(initial=0)):
        i, j = np.unravel_index(matrix.argmin(), shape)
        raise ValueError(f"{name_of(path)} has no number at [{i}, {j}]; compute the matrix again")
    return stored


def _npy(path: PathLike) -> GramFile:
    matrix = load_npy(path)
    if matrix.ndim != 2:
        raise ValueError(f"{path} holds an array of shape {matrix.shape}, not a matrix")
    check_fits(len(matrix), matrix.shape[1], matrix.dtype)
    matrix = np.array(matrix, dtype=np.float32 if matrix.dtype == np.float32 else np.float64)
    return GramFile(matrix, numbered(len(matrix)), numbered(matrix.shape[1]), {})


def _npz(path: PathLike) -> GramFile:
    def member(name: str) -> np.ndarray:
        try:
            with zipfile.ZipFile(path) as archive, archive.open(f"{name}.npy") as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        except KeyError:
            raise ValueError(
                f"{path} has no array {name!r}, so convkern did not write it; "
                "save a bare matrix as .npy, or use convkern.write_gram"
            ) from None
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
            raise ValueError(f"{path} is damaged, or is not an .npz file: {error}") from None

    try:
        meta = json.loads(str(member("meta")))
    except (json.JSONDecodeError, RecursionError):
        meta = None
    check_version(path, meta.get("format_version") if isinstance(meta, dict) else None)
    rows, columns = (list(map(str, member(f"{axis}_ids").ravel())) for axis in ("row", "column"))
    return GramFile(member("gram"), rows, columns, meta)


def _store(path: PathLike) -> GramFile:
    array = _zarr.open_array(path)
    if not (done := _zarr.finished(path, array)).all():
        raise ValueError(
            f"{path} is not finished: it has {done.sum():,} of {done.size:,} blocks; "
            "run the same command again to compute the rest"
        )
    check_fits(array.shape[0], array.shape[1], array.dtype)
    attrs = array.attrs
    return GramFile(array[:], attrs["row_ids"], attrs["column_ids"], _zarr.meta(array))


def _table(path: PathLike) -> GramFile:
    text = lines(path)
    head = list(islice(text, 5))
    separator = next((mark for mark in SEPARATORS if head and mark in head[-1][1]), " ")
    rows = ((n, row) for n, line in chain(head, text) if (row := cells(path, n, line, separator)))
    # A title has a single cell.
    start, (corner, *columns) = next(((n, row) for n, row in rows if len(row) > 1), (1, [""]))
    meta: dict[str, Any] = {}
    if match := re.fullmatch(r"convkern/(\d{1,9})/?(.*)", corner):
        meta = {"format_version": int(match[1]), "values": match[2] or None}
        check_version(path, meta["format_version"])
    if not columns or is_number(corner):
        raise fault(path, start, "a matrix starts with a row of column ids, after a corner cell")
    numbers, ids = Numbers(path), []
    data = bytearray()  # It grows in place, where a list of rows would need a second copy.
    for number, row in rows:
        if len(row) != len(columns) + 1:
            raise fault(path, number, f"there are {len(row) - 1} values for {len(columns)} ids")
        ids.append(unescaped(row[0]))
        data += numbers.row(number, row[1:]).tobytes()
    numbers.finish()
    if ids[:-1] == list(map(unescaped, columns)):
        warn_of_summary(path, ids)
    if not ids:
        raise ValueError(f"{name_of(path)} has a row of ids, but no rows of values")
    matrix = np.frombuffer(data, dtype=np.float64).reshape(len(ids), len(columns))
    return GramFile(matrix, ids, list(map(unescaped, columns)), meta)
