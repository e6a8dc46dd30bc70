"""Files whose kind of item is not known beforehand."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from .. import _checks
from ._tables import is_number
from ._text import PathLike, lines, name_of
from .records import Records
from .sequences import read_sequences
from .series import read_series
from .trees import read_trees

_FORMATS = ["auto", "fasta", "fastq", "lines", "series", "trees"]
# A bracket after a label or a comment, if any. Accountants' negative numbers are not trees.
_TREE = re.compile(r"([^\t]*\t|\[[^]]*\]|[^\s(]+ (?=.*\)$))?\s*\((?![\d.]+\))")


def read_items(path: PathLike, *, format: str = "auto") -> Records[Any]:
    """Read sequences, series or trees, whichever the file holds.

    Parameters
    ----------
    path : str or path
        ``"-"`` is standard input.
    format : "auto", "fasta", "fastq", "lines", "series" or "trees"
        By default the first lines decide between `read_sequences`, `read_series` and `read_trees`.

    Examples
    --------
    >>> import convkern as ck, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "items")
    ...     _ = path.write_text("up 0 0.5 1\\ndown 1 0\\n")
    ...     ck.read_items(path)[1]
    array([1., 0.])
    """
    if _checks.choice("format", format, _FORMATS) != "auto":
        return _read(path, format)
    with _rereadable(path) as source:
        if (kind := _kind(source)) != "trees":
            return _read(source, kind)
        try:
            return _read(source, kind)
        except ValueError as error:
            raise ValueError(f"{error}; if these are not trees, use the format 'lines'") from None


def _read(path: PathLike, format: str) -> Records[Any]:
    if format == "trees":
        return read_trees(path)
    return read_series(path) if format == "series" else read_sequences(path, format=format)


def _kind(path: PathLike) -> str:
    """Return "series", "trees", or "auto" for any format of sequences."""
    if os.fspath(path).lower().endswith(".npy"):
        return "series"
    starts = (line[:500].strip() for _, line in lines(path))
    head = list(islice((line for line in starts if not line.startswith(("#", "%", ";"))), 20))
    if any(re.match(r"(?i)@(data$|problemname\s|relation\s)", line) for line in head):
        return "series"
    if not head or any(line.startswith((">", "@")) for line in head[:4]):
        return "auto"
    if _TREE.match(head[0]) or 2 * sum(bool(_TREE.match(line)) for line in head) >= len(head):
        return "trees"
    rows = [re.split(r'[\s,;"]+', line.strip(',;"'))[1:] for line in head]
    numeric = sum(2 * sum(map(is_number, row)) > len(row) for row in rows)
    return "series" if 2 * numeric >= len(head) else "auto"


@dataclass(frozen=True)
class _Copy(os.PathLike[str]):
    """A copy of a stream, which messages call by the stream's name."""

    path: str
    name: str

    def __fspath__(self) -> str:
        return self.path

    def __str__(self) -> str:
        return self.name


@contextmanager
def _rereadable(path: PathLike) -> Iterator[PathLike]:
    if path != "-" and os.path.isfile(path):
        yield path
        return
    with tempfile.NamedTemporaryFile() as copy:
        if path == "-":
            shutil.copyfileobj(sys.stdin.buffer, copy)
        else:
            with open(path, "rb") as stream:
                shutil.copyfileobj(stream, copy)
        copy.flush()
        yield _Copy(copy.name, name_of(path))
