"""Text files as numbered lines, and errors that point at one."""

import os
from collections.abc import Iterator
from typing import TypeAlias

from .._items import MAX_LENGTH

PathLike: TypeAlias = str | os.PathLike[str]
Lines: TypeAlias = Iterator[tuple[int, str]]

MAX_LINE = 2 * MAX_LENGTH


def name_of(path: PathLike) -> str:
    """Return what messages call a file."""
    return "standard input" if path == "-" else str(path)


def fault(path: PathLike, line: int, message: str) -> ValueError:
    """Return the error for one line of a file."""
    return ValueError(f"{name_of(path)}, line {line}: {message}")


def lines(path: PathLike) -> Lines:
    """Yield the lines that are not blank, with their numbers and without their line ends."""
    for number, line in enumerate(_decoded(path), 1):
        if len(line) > MAX_LINE:
            raise fault(path, number, f"the line is above the limit of {MAX_LINE:,} characters")
        if "\0" in line:
            raise fault(path, number, "this is a binary file or UTF-16; save it as UTF-8 text")
        # Files joined with cat keep their byte-order marks, and DOS ends a file with Ctrl-Z.
        line = line.rstrip("\n\x1a").lstrip("\ufeff")
        if line and not line.isspace():
            yield number, line


def _decoded(path: PathLike) -> Iterator[str]:
    from xopen import xopen

    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a file's name, not {path!r:.60}")
    with xopen(path, "rt", encoding="utf-8-sig", errors="surrogateescape", threads=0) as file:
        try:
            yield from iter(lambda: file.readline(MAX_LINE + 1), "")
        except MemoryError:
            raise
        except Exception as error:  # Each decompressor has error classes of its own.
            raise ValueError(f"{name_of(path)} is damaged or cut short: {error}") from None
