"""Time series: .ts files, UCR-style tables and .npy arrays."""

import os
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from .._warn import warn
from ._arrays import load_npy
from ._tables import Numbers, cells, is_number, separator_of, warn_of_summary
from ._text import Lines, PathLike, fault, lines, name_of
from .records import Records

_Series = NDArray[np.float64]

_LABEL_HEADINGS = ("label", "labels", "class", "target", "y")
_ID_HEADINGS = ("", "id", "name", "index")


def read_series(path: PathLike) -> Records[_Series]:
    """Read time series from a .ts file, a UCR-style table or a .npy array.

    A table has one series a row, with its label first, and tabs, commas, semicolons or spaces
    between the cells. A .npy file holds an array (series, length) or (series, length, channels).
    Text may be compressed, and ``"-"`` is standard input. NaN padding at the end is dropped.

    Returns
    -------
    Records
        A sequence of float64 arrays, (length,) for one channel and (length, channels) for more.
        Its `labels` are strings, or None if the file has none.

    Examples
    --------
    >>> import convkern as ck, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "two.csv")
    ...     _ = path.write_text("up,0,0.5,1\\ndown,1,0\\n")
    ...     X = ck.read_series(path)
    >>> X[1], X.labels
    (array([1., 0.]), ['up', 'down'])
    """
    if os.fspath(path).lower().endswith(".npy"):
        records = _npy(path)
    else:
        text = (entry for entry in lines(path) if not entry[1].lstrip().startswith(("#", "%")))
        head = list(islice(text, 50))
        is_ts = any(line.lower().split() == ["@data"] for _, line in head)
        if is_ts or (head and head[0][1].lower().startswith(("@problemname", "@relation"))):
            records = _ts(path, chain(head, text))
        else:
            records = _table(path, chain(head, text), separator_of(line for _, line in head))
    if not records:
        raise ValueError(f"{name_of(path)} holds no series: no row has a label and then numbers")
    return records


def _unpadded(points: _Series) -> _Series:
    if points.ndim == 2 and points.shape[1] == 1:
        points = points[:, 0]
    missing = np.isnan(points) if points.ndim == 1 else np.isnan(points).all(axis=1)
    return points[: np.flatnonzero(~missing).max(initial=-1) + 1]


def _npy(path: PathLike) -> Records[_Series]:
    array = load_npy(path)
    if array.ndim not in (2, 3):
        raise ValueError(
            f"{name_of(path)} holds an array of shape {array.shape}, but series are stored as "
            "(series, length) or (series, length, channels)"
        )
    return Records(map(_unpadded, np.array(array, dtype=np.float64, order="C")))


def _ts(path: PathLike, text: Lines) -> Records[_Series]:
    tags = _tags(path, text)
    labelled = any(tags.get(tag, [])[:1] == ["true"] for tag in ("@classlabel", "@targetlabel"))
    classes = set(tags.get("@classlabel", [])[1:])
    channels = _declared(tags, "@dimensions") or int(tags.get("@univariate") == ["true"])
    length = _declared(tags, "@serieslength") if tags.get("@equallength") == ["true"] else 0
    numbers, items, labels = Numbers(path), [], []
    for number, line in text:
        fields = line.strip().split(":")
        if labelled:
            labels.append(fields.pop().strip())
            if not fields or not labels[-1]:
                raise fault(path, number, "the ':' and label are missing; is the file cut short?")
            if classes and labels[-1].lower() not in classes:
                raise fault(path, number, f"the label {labels[-1][:30]!r} is not in @classLabel")
        channels = channels or len(fields)
        if len(fields) != channels:
            raise fault(path, number, f"there are {len(fields)} channels, not {channels}")
        columns = [numbers.row(number, field.split(",")) for field in fields]
        sizes = sorted({len(column) for column in columns})
        if len(sizes) > 1:
            raise fault(path, number, f"the channels' lengths differ: {sizes[0]} and {sizes[-1]}")
        if length and sizes != [length]:
            raise fault(path, number, f"there are {sizes[0]} points, but @seriesLength is {length}")
        items.append(_unpadded(np.column_stack(columns)))
    return Records(items, labels=labels if labelled else None)


def _tags(path: PathLike, text: Lines) -> dict[str, list[str]]:
    """Read the header of a .ts file, in lower case."""
    tags: dict[str, list[str]] = {}
    for number, line in text:
        tag, *words = line.lower().split()
        if tag == "@data":
            return tags
        if tag == "@attribute":
            raise fault(path, number, "this looks like ARFF; use the data set's .ts or .tsv file")
        if tag == "@timestamps" and words == ["true"]:
            raise fault(path, number, "time stamps are not supported; resample to even steps")
        tags[tag] = words
    raise ValueError(f"{name_of(path)} starts like a .ts file, but has no @data line")


def _declared(tags: dict[str, list[str]], tag: str) -> int:
    word = "".join(tags.get(tag, []))
    return int(word) if word.isdecimal() else 0


def _table(path: PathLike, text: Lines, separator: str) -> Records[_Series]:
    rows = ((n, row) for n, line in text if (row := cells(path, n, line, separator)))
    headings: list[str] = []
    items: list[_Series] = []
    numbers, labels, ids = Numbers(path), [], []
    for number, row in rows:
        if not items and _is_heading(path, number, row):
            headings = [cell.lower() for cell in row]
            continue
        if not items:
            label_at, id_at = _named_columns(headings)
        elif [cell.lower() for cell in row] == headings:
            continue
        points = [cell for at, cell in enumerate(row) if at not in (label_at, id_at)]
        if not points or len(row) <= label_at:
            raise fault(path, number, f"a row needs a label and numbers, not just {row[0][:30]!r}")
        items.append(_unpadded(numbers.row(number, points)))
        labels.append(_label(row[label_at]))
        ids.append(str(len(items)) if id_at is None else row[id_at])
    numbers.finish()
    warn_of_summary(path, labels)
    fractions = {label for label in labels if is_number(label) and not label.lstrip("+-").isdigit()}
    if not headings and len(fractions) > max(2, len(labels) / 2):
        warn(
            f"{name_of(path)}: the first column is read as labels, but holds values such as "
            f"{min(fractions)}; if these are points, add a column of labels before them"
        )
    return Records(items, ids=ids, labels=labels)


def _is_heading(path: PathLike, number: int, row: list[str]) -> bool:
    """Say whether a row above the first series is a title, or the names of the columns."""
    steps = [cell for cell in row[1:] if is_number(cell)]
    if not steps:
        return not any(cell in ("?", "NA") for cell in row[1:])
    if any(cell.lower() in _LABEL_HEADINGS[:-1] for cell in row):
        return True
    if not any(steps == list(map(str, range(first, first + len(steps)))) for first in (0, 1)):
        return False
    if row[0].lower() in _ID_HEADINGS:
        return True
    if len(steps) >= 8:
        raise fault(
            path,
            number,
            f"{', '.join(steps[:3])}, ... may number the columns or be a series; "
            "name the first column 'label', or write the points as 1.0, 2.0",
        )
    return False


def _named_columns(headings: list[str]) -> tuple[int, int | None]:
    """Return where the labels are, and the ids if there are any."""
    label_at = next((headings.index(name) for name in _LABEL_HEADINGS if name in headings), 0)
    ids = (at for at, name in enumerate(headings[:2]) if name in _ID_HEADINGS and at != label_at)
    return label_at, next(ids, None)


def _label(cell: str) -> str:
    """Older UCR files write class 1 as 1.0000000e+00."""
    if is_number(cell) and ("." in cell or "," in cell):
        value = float(cell.replace(",", ".").replace("−", "-"))
        return str(int(value)) if value.is_integer() else cell
    return cell
