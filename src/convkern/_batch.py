"""Checked items in the form that a kernel computes with.

A *batch* has a `len`, can be pickled, and gives a smaller batch when indexed with a slice or an
integer array. A NumPy array is one; `Packed` and `Bundle` are the others.
"""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Batch: TypeAlias = Any
Indices: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Packed:
    """Items of unequal length, as runs of rows in one array that all sub-batches share."""

    data: np.ndarray
    """Letter codes (int32, one axis), points (float64, two axes), or a kernel's own rows."""
    starts: Indices
    """Equal items have the same start and length, which is how they are recognised."""
    lengths: Indices
    shared: Any = None
    """What `_prepare` worked out for the whole batch, such as the number of distinct tokens."""
    offsets: NDArray[np.float64] | None = None
    """Each item's term of log K, where an engine leaves that out."""

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: slice | np.ndarray) -> "Packed":
        offsets = None if self.offsets is None else self.offsets[index]
        return replace(
            self, starts=self.starts[index], lengths=self.lengths[index], offsets=offsets
        )

    @property
    def longest(self) -> int:
        """The greatest length among these items."""
        return int(self.lengths.max(initial=0))

    def item(self, i: int) -> np.ndarray:
        """Return the rows of one item."""
        return self.data[self.starts[i] : self.starts[i] + self.lengths[i]]

    def sums(self, per_code: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the sum of `per_code` over the letters of each item."""
        terms = np.zeros(len(self.data) + 1)
        np.take(per_code, self.data, out=terms[:-1], mode="clip")
        # reduceat also sums from each end to the next start. Going backwards keeps those empty.
        order = np.argsort(-self.starts)
        bounds = np.column_stack([self.starts, self.starts + self.lengths])[order].ravel()
        sums = np.empty(len(self))
        sums[order] = np.add.reduceat(terms, bounds)[::2]
        return np.where(self.lengths > 0, sums, 0.0)


def pack(data: np.ndarray, lengths: Any, shared: Any = None) -> Packed:
    """Return the batch of the items that lie one after another in `data`."""
    data = np.ascontiguousarray(data)
    lengths = np.asarray(lengths, dtype=np.intp)
    ends = np.cumsum(lengths)
    first: dict[bytes, int] = {}
    starts = [
        first.setdefault(data[start:end].tobytes(), start)
        for start, end in zip((ends - lengths).tolist(), ends.tolist(), strict=True)
    ]
    return Packed(data, np.array(starts, dtype=np.intp), lengths, shared)


class Bundle:
    """Several batches over the same items. A composed kernel keeps those of its parts in one."""

    def __init__(self, *parts: Batch) -> None:
        self.parts = parts

    def __len__(self) -> int:
        return len(self.parts[0])

    def __getitem__(self, index: slice | np.ndarray) -> "Bundle":
        return Bundle(*(part[index] for part in self.parts))


def parts_of(bundle: Bundle | None, count: int) -> tuple[Batch, ...]:
    """Return the parts of a bundle. Columns that are None, as in a symmetric call, stay None."""
    return (None,) * count if bundle is None else bundle.parts


def objects(values: list[Any]) -> np.ndarray:
    """Return any Python objects as a batch, without looking inside them."""
    return np.fromiter(values, dtype=object, count=len(values))


def first_equal(batch: Batch) -> Indices:
    """Return, for each item, the index of the first item that is known to equal it."""
    if isinstance(batch, Packed):
        keys = np.where(batch.lengths > 0, batch.starts, -1)
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        return np.asarray(first[inverse])
    if isinstance(batch, Bundle):
        batch = np.column_stack([first_equal(part) for part in batch.parts])
    seen: dict[Any, int] = {}
    return np.array([seen.setdefault(_key(batch[i]), i) for i in range(len(batch))], dtype=np.intp)


def _key(item: Any) -> Any:
    if isinstance(item, np.ndarray) and item.dtype != object:
        return item.dtype, item.shape, item.tobytes()
    if type(item) in (list, tuple, np.ndarray):  # A subclass may hold more than its members.
        return type(item), tuple(map(_key, item))
    try:
        hash(item)
    except TypeError:
        return object()
    return type(item), item
