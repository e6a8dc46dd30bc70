"""Writing matrices and lists of neighbours. A file appears whole or not at all."""

import io
import json
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks
from ._meta import FORMAT_VERSION, VALUES, meta_of
from ._tables import escaped
from ._text import PathLike
from .records import numbered

_SUFFIXES = (".npz", ".npy", ".tsv", ".libsvm")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def write_gram(
    path: PathLike,
    matrix: ArrayLike,
    *,
    row_ids: Iterable[str] | None = None,
    column_ids: Iterable[str] | None = None,
    values: str | None = None,
    kernel: Any = None,
    labels: Iterable[Any] | None = None,
    notes: Mapping[str, Any] | None = None,
) -> None:
    """Write a matrix in the format that the extension names: .npz, .npy, .tsv or .libsvm.

    Parameters
    ----------
    path : str or path
        ``"-"`` is TSV on standard output.
    row_ids, column_ids : iterables of str, optional
        By default numbers from 1. Omit `column_ids` where the columns are the rows' items.
    values : "normalized", "log", "raw" or "distance", optional
        What the matrix holds. It is stored in .npz and .tsv.
    kernel : Kernel, optional
        Its name and parameters are stored in .npz.
    labels : iterable of numbers
        One for each row. Only .libsvm takes them, and it needs them.
    notes : dict, optional
        Anything else to store in .npz, as JSON.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.write_gram("-", [[1, 0.5]], row_ids=["a"], column_ids=["a", "=b"], values="raw")
    ... # doctest: +NORMALIZE_WHITESPACE
    convkern/1/raw  a    '=b
    a               1.0  0.5
    """
    suffix = ".tsv" if path == "-" else Path(path).suffix.lower()
    _checks.choice(f"the extension of {path}", suffix, _SUFFIXES)
    if values is not None:
        _checks.choice("values", values, VALUES)
    array = np.asarray(matrix)
    array = array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    if array.ndim != 2 or np.isnan(array.min(initial=0)):
        raise ValueError(f"matrix must have two axes and no NaN; its shape is {array.shape}")
    symmetric = column_ids is None and array.shape[0] == array.shape[1]
    rows = _names("row_ids", row_ids, array.shape[0])
    columns = rows if symmetric else _names("column_ids", column_ids, array.shape[1])
    if (labels is not None) != (suffix == ".libsvm"):
        raise ValueError("labels are needed for .libsvm, and have no place in other formats")
    with _replacing(path) as file:
        if suffix == ".npz":
            meta = json.dumps(meta_of(kernel, values, array.dtype, symmetric, notes))
            ids = [np.array(names, dtype=str) for names in (rows, columns)]
            np.savez(file, gram=array, row_ids=ids[0], column_ids=ids[1], meta=meta)
        elif suffix == ".npy":
            np.save(file, array)
        elif suffix == ".tsv":
            corner = f"convkern/{FORMAT_VERSION}" + (f"/{values}" if values else "")
            _write_line(file, [corner, *map(_cell, columns)])
            for name, row in zip(rows, array, strict=True):
                _write_line(file, [_cell(name), *_digits(row)])
        else:
            _libsvm(file, array, _names("labels", labels, len(array)))


def write_neighbors(
    path: PathLike,
    neighbors: tuple[np.ndarray, np.ndarray],
    *,
    row_ids: Iterable[str],
    column_ids: Iterable[str] | None = None,
) -> None:
    """Write the result of `nearest` as TSV, with a line for each query and neighbour.

    `row_ids` name the queries, and `column_ids` the database if there is one. Ranks count from 1
    and indices from 0. ``"-"`` is standard output.

    Examples
    --------
    >>> import convkern as ck, numpy as np
    >>> found = np.array([[1], [0]]), np.array([[-0.5], [-0.5]])
    >>> ck.write_neighbors("-", found, row_ids=["a", "b"])  # doctest: +NORMALIZE_WHITESPACE
    query  rank  neighbor  log_value  query_index  neighbor_index
    a      1     b         -0.5       0            1
    b      1     a         -0.5       1            0
    """
    indices, logs = neighbors
    rows = list(map(_cell, _names("row_ids", row_ids, len(indices))))
    columns = rows if column_ids is None else [_cell(str(name)) for name in column_ids]
    if indices.max(initial=-1) >= len(columns):
        raise ValueError(f"there is a neighbour {indices.max()}, but only {len(columns)} ids")
    with _replacing(path) as file:
        _write_line(
            file, ["query", "rank", "neighbor", "log_value", "query_index", "neighbor_index"]
        )
        for i, name in enumerate(rows):
            pairs = zip(indices[i].tolist(), _digits(logs[i]), strict=True)
            for rank, (j, value) in enumerate(pairs, 1):
                _write_line(file, [name, str(rank), columns[j], value, str(i), str(j)])


def _names(what: str, given: Iterable[Any] | None, count: int) -> list[str]:
    names = numbered(count) if given is None else list(map(str, given))
    if len(names) != count:
        raise ValueError(f"there are {len(names)} {what}, but {count} are needed")
    return names


def _libsvm(file: IO[bytes], matrix: np.ndarray, labels: list[str]) -> None:
    places = [f"{j}:" for j in numbered(matrix.shape[1])]
    for i, (label, row) in enumerate(zip(labels, matrix, strict=True)):
        if not _NUMBER.fullmatch(label):
            raise ValueError(f"LIBSVM takes numbers as labels, not {label!r}")
        if not np.isfinite(row).all():
            raise ValueError(f"row {i} has an infinite value, which LIBSVM cannot use")
        _write_line(file, [label, f"0:{i + 1}", *map(str.__add__, places, _digits(row))], " ")


def _digits(row: np.ndarray) -> Iterator[str]:
    """Return numbers as text that reads back to the same bits."""
    return map("{:.9g}".format if row.dtype == np.float32 else repr, row.tolist())


def _cell(text: str) -> str:
    if "\n" in text or "\r" in text:
        raise ValueError(f"the id {text!r:.60} has a line break, which a table cannot hold")
    text = escaped(text)
    return '"' + text.replace('"', '""') + '"' if '"' in text or "\t" in text else text


def _write_line(file: IO[bytes], cells: list[str], separator: str = "\t") -> None:
    file.write((separator.join(cells) + "\n").encode("utf-8", "surrogateescape"))


@contextmanager
def _replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` once it is complete. Streams are just opened."""
    if path == "-":
        sys.stdout.flush()
        if hasattr(sys.stdout, "buffer"):
            yield sys.stdout.buffer
        else:  # A notebook's output takes only text.
            yield (collected := io.BytesIO())
            sys.stdout.write(collected.getvalue().decode("utf-8", "replace"))
        sys.stdout.flush()
        return
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with open(partial, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        # NumPy reports a short write without its reason.
        reason = error.strerror or "not all could be written; is the disk full?"
        raise OSError(error.errno, reason, os.fspath(path)) from None
    finally:
        partial.unlink(missing_ok=True)
