"""The items of a file, with what the file says about each."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar, overload

import numpy as np

T = TypeVar("T")


class Records(Sequence[T]):
    """A sequence of items with their `ids`, `descriptions` and `labels`, as the readers return.

    Indexing with a slice, an array of indices or a mask gives `Records` again, and so does ``+``.

    Attributes
    ----------
    ids : list of str
        They need not be distinct. Items that have none are numbered from 1.
    descriptions : list of str
        What follows the id in a header.
    labels : list of str, or None
        The classes or targets, if the file has any.

    Examples
    --------
    >>> import convkern as ck
    >>> X = ck.Records(["ACGT", "ACT", "GG"], ids=["a", "b", "c"])
    >>> X[0], X[1:].ids
    ('ACGT', ['b', 'c'])
    """

    def __init__(
        self,
        items: Iterable[T],
        *,
        ids: Iterable[str] | None = None,
        descriptions: Iterable[str] | None = None,
        labels: Iterable[str] | None = None,
    ) -> None:
        self._items = list(items)
        self.ids = numbered(len(self)) if ids is None else list(ids)
        self.descriptions = [""] * len(self) if descriptions is None else list(descriptions)
        self.labels = None if labels is None else list(labels)
        for name, column in self._columns().items():
            if len(column) != len(self):
                raise ValueError(f"there are {len(self)} items, but {len(column)} {name}")

    def _columns(self) -> dict[str, list[str]]:
        columns = {"ids": self.ids, "descriptions": self.descriptions, "labels": self.labels}
        return {name: column for name, column in columns.items() if column is not None}

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[T]:
        return iter(self._items)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | np.ndarray) -> "Records[T]": ...
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int | np.integer):
            return self._items[index]
        chosen = np.arange(len(self))[index].tolist()
        columns = {name: [c[i] for i in chosen] for name, c in self._columns().items()}
        return Records((self._items[i] for i in chosen), **columns)

    def __add__(self, other: "Records[T]") -> "Records[T]":
        if not isinstance(other, Records):
            return NotImplemented
        theirs = other._columns()
        columns = {name: c + theirs[name] for name, c in self._columns().items() if name in theirs}
        return Records(self._items + other._items, **columns)

    def __repr__(self) -> str:
        shown = [*map(repr, self.ids[:3]), *["..."] * (len(self) > 3)]
        return f"<Records of {len(self):,} items: {', '.join(shown)}>"


def numbered(count: int) -> list[str]:
    """Return the ids of items that have none."""
    return [str(number) for number in range(1, count + 1)]
