"""Files with an id and a label a line."""

from collections.abc import Iterable

from ._tables import SEPARATORS, cells
from ._text import PathLike, fault, lines, name_of


def read_labels(path: PathLike, ids: Iterable[str]) -> list[str]:
    """Return the label of each of `ids`, from a file with an id and a label a line.

    A tab, semicolon, comma or spaces stand between the two. The lines may come in any order, and
    those of other ids, such as a heading, are ignored. An id may have different labels only in a
    file that lists exactly `ids`, in their order.

    Examples
    --------
    >>> import convkern as ck, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "labels.csv")
    ...     _ = path.write_text("id,genus\\nb,Vibrio\\na,Bacillus\\n")
    ...     ck.read_labels(path, ["a", "b"])
    ['Bacillus', 'Vibrio']
    """
    ids = [str(name) for name in ids]
    wanted = set(ids)
    text = list(lines(path))
    # Ids and labels may hold the other separators, so the right one is the one that finds the ids.
    rows = max((_rows(path, text, separator, wanted) for separator in SEPARATORS), key=len)
    if [name for _, name, _ in rows] == ids:
        return [label for _, _, label in rows]
    found: dict[str, str] = {}
    for number, name, label in rows:
        if found.setdefault(name, label) != label:
            raise fault(path, number, f"{name!r} has two labels, {found[name]!r} and {label!r}")
    if missing := [name for name in ids if name not in found]:
        raise ValueError(
            f"{name_of(path)} has no label for {len(missing)} of the {len(ids)} ids, such as "
            f"{missing[0]!r}; each line needs an id and then a label"
        )
    return [found[name] for name in ids]


def _rows(
    path: PathLike, text: list[tuple[int, str]], separator: str, wanted: set[str]
) -> list[tuple[int, str, str]]:
    rows = []
    for number, line in text:
        row = cells(path, number, line, separator)
        if len(row) > 1 and row[0] in wanted and row[1]:
            rows.append((number, row[0], " ".join(row[1:]) if separator == " " else row[1]))
    return rows
