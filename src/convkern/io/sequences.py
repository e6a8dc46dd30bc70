"""FASTA, FASTQ and one sequence a line."""

import re
from collections.abc import Iterator
from itertools import chain

from .. import _checks
from .._items import MAX_LENGTH
from .._warn import warn
from ._text import Lines, PathLike, fault, lines, name_of
from .records import Records

_Entries = Iterator[tuple[str, str]]
"""Each record's header, without its mark, and its sequence."""

_COMMENTS = (";", "#", "!")
_TITLE_LINES = 3
_RESIDUES = re.compile(r"[A-Z*.~-]*[A-Z][*.~-]*|[a-z*.~-]*[a-z][*.~-]*|[A-Za-z*.~-]{30,}")
_OTHER_FORMATS = {
    "GenBank": r"LOCUS {2,}\S",
    "EMBL or UniProt text": r"ID {3}\S",
    "Clustal": r"CLUSTAL\b",
    "Stockholm": r"# STOCKHOLM",
    "NEXUS": r"#NEXUS",
    "SAM": r"@(HD|SQ)\t[A-Z]{2}:",
    "PIR": r">(P1|F1|DL|DC|RL|RC);",
    "HTML or XML": r"(?i)<(!doctype|html|\?xml)",
    "rich text": r"\{\\rtf",
}
_AS_LINES = "if each line is an item, use the format 'lines'"


def read_sequences(path: PathLike, *, format: str = "auto") -> Records[str]:
    """Read FASTA, FASTQ or one sequence a line, plain or compressed.

    FASTA and FASTQ are upper-cased. FASTA loses its comments, spaces and position numbers. Plain
    lines lose only the white space around them. Blank lines are skipped.

    Parameters
    ----------
    path : str or path
        ``"-"`` is standard input. It may be compressed with gzip, bgzip, bzip2, xz or Zstandard.
    format : "auto", "fasta", "fastq" or "lines"
        By default the content decides, whatever the file's name.

    Returns
    -------
    Records
        A sequence of `str`, with `ids` (the first word of each header) and `descriptions`.

    Examples
    --------
    >>> import convkern as ck, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "two.fasta")
    ...     _ = path.write_text(">a the first\\nacgt\\nAC\\n>b\\nGGT\\n")
    ...     X = ck.read_sequences(path)
    >>> list(X), X.ids, X.descriptions
    (['ACGTAC', 'GGT'], ['a', 'b'], ['the first', ''])
    """
    _checks.choice("format", format, ["auto", *_GRAMMARS])
    text: Lines = ((number, line.strip()) for number, line in lines(path))
    grammar = format
    if format == "auto":
        grammar, text = _recognize(path, text)
    items, ids, descriptions = [], [], []
    for header, sequence in _GRAMMARS[grammar](path, text):
        items.append(sequence)
        words = header.split(maxsplit=1)
        ids.append(words[0] if words else str(len(items)))
        descriptions.append("".join(words[1:]))
    if not items:
        raise ValueError(f"{name_of(path)} holds no sequences")
    if format == "auto" and grammar == "lines":
        _check_single_column(path, items)
    return Records(items, ids=ids, descriptions=descriptions)


def _recognize(path: PathLike, text: Lines) -> tuple[str, Lines]:
    """Return the format, and the lines again from the start."""
    head: list[tuple[int, str]] = []
    content: list[str] = []
    for number, line in text:
        head.append((number, line))
        if not line.startswith(_COMMENTS):
            content.append(line)
            if len(content) > _TITLE_LINES + 2:
                break
    for name, pattern in _OTHER_FORMATS.items():
        if head and re.match(pattern, head[0][1]):
            raise fault(path, head[0][0], f"this looks like {name}; convert it to FASTA")
    marks = "".join(line[0] for line in content)
    for at, mark in enumerate(marks[: _TITLE_LINES + 1]):
        if mark == ">":
            return "fasta", chain(head, text)
        if mark == "@" and (at == 0 or "+" in marks[at:]):
            return "fastq", chain(head, text)
    return "lines", _without_headers(path, chain(head, text))


def _without_headers(path: PathLike, text: Lines) -> Lines:
    for number, line in text:
        if line.startswith(">"):
            raise fault(
                path,
                number,
                f"this looks like a FASTA header, but the lines above it have none; {_AS_LINES}",
            )
        yield number, line


def _check_single_column(path: PathLike, items: list[str]) -> None:
    for separator in "\t,;":
        rows = [item for item in items if separator in item and separator + " " not in item]
        if len(rows) > 0.9 * len(items) and sum(row.count(separator) for row in rows) > 1:
            raise ValueError(
                f"{name_of(path)} looks like a table with {separator!r} between its columns; keep "
                f"only the column of sequences, or convert it to FASTA; {_AS_LINES}"
            )
    if items[0].lower() in ("seq", "sequence", "sequences"):
        warn(f"{name_of(path)}: {items[0]!r} is read as an item; remove it if it is a heading")


def _from_first(mark: str, path: PathLike, text: Lines) -> Lines:
    """Skip the comments and the title above the first header."""
    for number, line in text:
        if line.startswith(mark):
            return chain([(number, line)], text)
        if _RESIDUES.fullmatch(line[:100]):
            raise fault(
                path,
                number,
                f"{line[:20]!r} looks like a sequence, but no {mark!r} header stands above it; "
                f"add one, or put '#' before a title; {_AS_LINES}",
            )
    return iter([])


def _fasta(path: PathLike, text: Lines) -> _Entries:
    header, start, length, has_numbers = "", 0, 0, False
    pieces: list[str] = []
    # A last, empty header closes the last record.
    for number, line in chain(_from_first(">", path, text), [(0, ">")]):
        if line[0] == ">":
            if has_numbers and not length:
                raise fault(path, start, "this record holds numbers, but no sequence")
            if start:
                yield header, "".join(pieces).upper()
            header, start, length, has_numbers, pieces = line[1:], number, 0, False, []
        elif not line.startswith(_COMMENTS) and line != "//":
            if not line.isalpha():
                words = line.partition(";")[0].split()
                line = "".join(word for word in words if not word.isdecimal())
                has_numbers |= not line
                if ">" in line:
                    raise fault(path, number, "a '>' stands inside a line; break the line there")
            pieces.append(line)
            length += len(line)
            _check_length(path, start, length)


def _fastq(path: PathLike, text: Lines) -> _Entries:
    text = _from_first("@", path, text)
    for start, header in text:
        if header[0] != "@":
            raise fault(path, start, f"a FASTQ record starts with '@', not {header[:20]!r}")
        pieces, length, line = [], 0, ""
        for _, line in text:
            if line[0] in "+@":
                break
            pieces.append(line)
            length += len(line)
            _check_length(path, start, length)
        if not line.startswith("+"):
            raise fault(path, start, f"this FASTQ record has no '+' line; {_AS_LINES}")
        # Qualities may be wrapped and may start with '@', so only their number ends a record.
        qualities = 0
        while qualities < length and (line := next(text, (0, ""))[1]):
            qualities += len(line)
        if qualities != length:
            raise fault(
                path,
                start,
                f"this FASTQ record has {length} letters but {qualities} qualities, "
                "so the file is damaged or cut short",
            )
        yield header[1:], "".join(pieces).upper()


def _plain(path: PathLike, text: Lines) -> _Entries:
    for number, line in text:
        _check_length(path, number, len(line))
        yield "", line


def _check_length(path: PathLike, line: int, length: int) -> None:
    if length > MAX_LENGTH:
        raise fault(
            path, line, f"the sequence is above the limit of {MAX_LENGTH:,}; split it into pieces"
        )


_GRAMMARS = {"fasta": _fasta, "fastq": _fastq, "lines": _plain}
