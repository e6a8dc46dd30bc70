"""Rows of cells and of numbers, as programs and spreadsheets save them."""

import csv
import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .._warn import warn
from ._text import PathLike, fault, name_of

SEPARATORS = "\t;, "
_MISSING = frozenset(["", "?", "NA", "N/A", "#N/A"])
_SUMMARIES = ("total", "sum", "mean", "average")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
# Leading apostrophes are passed over, so that escaping can be undone without doubt.
_FORMULA = re.compile(r"'*(\s*[-=+@]|[\t\r])")


def escaped(text: str) -> str:
    """Return a cell that a spreadsheet will not run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unescaped(cell: str) -> str:
    """Undo `escaped`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def separator_of(lines: Iterable[str]) -> str:
    """Return the first of `SEPARATORS` that half the lines have. A title need not have it."""
    lines = list(lines)
    common = (s for s in SEPARATORS if 2 * sum(s in line.strip() for line in lines) >= len(lines))
    return next(common, " ")


def cells(path: PathLike, number: int, line: str, separator: str) -> list[str]:
    """Return a line's cells, unquoted and stripped, without the empty ones at the end."""
    if '"' in line:
        try:
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise fault(path, number, str(error)) from None
    else:
        row = line.split(None if separator == " " else separator)
    row = [cell.strip() for cell in row]
    while row and not row[-1]:
        row.pop()
    return row


def is_number(cell: str) -> bool:
    """Say whether a cell is a number, with a decimal point or a decimal comma."""
    try:
        float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return False
    return "_" not in cell


def warn_of_summary(path: PathLike, names: list[str]) -> None:
    """Point out a last row that a spreadsheet's user added below the data."""
    if names and names[-1].lower() in _SUMMARIES and names.count(names[-1]) == 1:
        warn(f"{name_of(path)}: the row {names[-1]!r} is read as data; remove it if it sums up")


class Numbers:
    """Converts the rows of one file, and sees that they agree on what a comma means."""

    def __init__(self, path: PathLike) -> None:
        self._path = path
        self._comma: tuple[int, str] | None = None
        self._has_point = False
        self._is_decimal = False

    def row(self, number: int, row: list[str]) -> NDArray[np.float64]:
        """Return the cells as numbers. Missing ones are NaN."""
        text = "".join(row)
        self._has_point |= "." in text
        if "," in text:
            commas = [cell for cell in row if "," in cell]
            self._comma = self._comma or (number, commas[0])
            self._is_decimal = self._is_decimal or not all(map(_GROUPED.fullmatch, commas))
        try:
            if "_" not in text:  # Python alone reads 1_0 as ten.
                return np.array(row, dtype=np.float64)
        except ValueError:
            pass
        return np.array([self._cell(number, cell.strip()) for cell in row])

    def _cell(self, number: int, cell: str) -> float:
        if cell in _MISSING:
            return np.nan
        if not is_number(cell):
            raise fault(
                self._path,
                number,
                f"{cell[:30]!r} is not a plain number; write numbers as in -1234.5",
            )
        return float(cell.replace(",", ".").replace("−", "-"))

    def finish(self) -> None:
        """Raise if the commas that were read as decimal marks could separate thousands."""
        if self._comma and (self._has_point or not self._is_decimal):
            number, cell = self._comma
            raise fault(
                self._path,
                number,
                f"the comma in {cell[:30]!r} may mark decimals or thousands; "
                "save the numbers with decimal points and without separators of thousands",
            )
