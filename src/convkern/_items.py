"""A user's collection as a list whose items can be named in messages."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from ._warn import warn

MAX_LENGTH = 100_000_000
"""The most letters, tokens or points that an item may have."""


@dataclass(frozen=True)
class Items:
    """Unchecked items, with `name(i)` for messages, such as ``item 3 of Y (id 'P69905')``."""

    values: list[Any]
    name: Callable[[int], str]
    _warned: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def take(self, indices: Sequence[int] | np.ndarray) -> "Items":
        """Return some of the items, under the names that they have here."""
        return Items([self.values[i] for i in indices], lambda i: self.name(int(indices[i])))

    def names(self, indices: Sequence[int] | np.ndarray) -> str:
        """Name the first few of several items."""
        shown = [self.name(int(i)) for i in indices[:5]]
        if len(indices) > len(shown):
            shown.append(f"{len(indices) - len(shown)} more")
        return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))

    def warn_once(self, message: str) -> None:
        """Warn about these items, unless another part of a composed kernel has said the same."""
        if message not in self._warned:
            self._warned.add(message)
            warn(message)

    def check_lengths(self, lengths: np.ndarray) -> None:
        """Refuse an item that is longer than `MAX_LENGTH`."""
        if len(lengths) and lengths.max() > MAX_LENGTH:
            raise ValueError(
                f"{self.name(int(lengths.argmax()))} has length {lengths.max():,}, above the "
                f"limit of {MAX_LENGTH:,}; split it into pieces"
            )


class Row(tuple[Any, ...]):
    """A row of a data frame, which remembers the names of its columns."""

    names: tuple[Any, ...]

    def __new__(cls, values: Iterable[Any], names: tuple[Any, ...] = ()) -> "Row":
        row = super().__new__(cls, values)
        row.names = names
        return row


def is_biopython(item: Any) -> bool:
    """Say whether `item` is a Biopython sequence or record, without importing Biopython."""
    return any(c.__module__ in ("Bio.Seq", "Bio.SeqRecord") for c in type(item).__mro__)


def collect(collection: Iterable[Any], label: str = "") -> Items:
    """Read a collection once. `label` is the argument's name, where there are several."""
    if isinstance(collection, Items):
        return collection
    if isinstance(collection, str | bytes | bytearray) or is_biopython(collection):
        raise TypeError(
            f"{label or 'X'} is one string, but a collection of items is expected; "
            "put it in a list, or use pair(x, y) for a single value"
        )
    if isinstance(collection, list) and type(collection).__module__.startswith("nltk.tree"):
        raise TypeError(f"{label or 'X'} is one tree; put it in a list, or use pair(x, y)")
    if isinstance(collection, Mapping):
        raise TypeError(f"{label or 'X'} is a dict; pass its values(), or its keys()")
    if isinstance(collection, PathLike):
        raise TypeError(
            f"{label or 'X'} is a path, but a collection of items is expected; "
            "read the file with ck.read_sequences, ck.read_series or ck.read_trees"
        )
    values = _rows(collection, label or "X")
    ids = getattr(collection, "ids", None)
    if hasattr(collection, "iloc"):
        keys = collection.index  # type: ignore[attr-defined]
        ids = [None if isinstance(key, int) and key == i else key for i, key in enumerate(keys)]

    def name(i: int) -> str:
        known = ids[i] if isinstance(ids, Sequence) else getattr(values[i], "id", None)
        where = f" of {label}" if label else ""
        return f"item {i}{where}" + ("" if known is None else f" (id {known!r})")

    return Items(values, name)


def _rows(collection: Any, label: str) -> list[Any]:
    if hasattr(collection, "columns") and hasattr(collection, "to_numpy"):
        # Iterating a data frame would give its column names.
        names, collection = tuple(collection.columns), collection.to_numpy()
        if collection.dtype == object and len(names) > 1:
            return [Row(values, names) for values in collection]
    if isinstance(collection, np.ndarray) and collection.shape[1:] == (1,):
        column = collection[:, 0].tolist()
        # scikit-learn hands a single feature over as a column. It is not a list of one token.
        if collection.dtype.kind in "OSUT" and not any(isinstance(v, Real) for v in column):
            return list(column)
    try:
        iterator = iter(collection)
    except TypeError:
        raise TypeError(
            f"{label} must be a collection, such as a list, not {type(collection).__name__}"
        ) from None
    return list(iterator)


def join(first: Items, second: Items) -> Items:
    """Return one collection after the other, with the names that they have."""
    n = len(first)
    return Items(
        first.values + second.values, lambda i: first.name(i) if i < n else second.name(i - n)
    )
