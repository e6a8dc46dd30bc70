"""Strings as the k-mer kernels read them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._batch import Packed, first_equal
from ..._core.kmers.hamming import LETTERS_IN_ROW
from ..._items import Items
from ..._strings import encode
from ...alphabet import DNA, Alphabet, resolve

BREAK = -1
"""The code of an ambiguous letter. A window that holds one is skipped."""

_COMPLEMENTS = np.array([3, 2, 1, 0, BREAK], dtype=np.int32)


@dataclass(frozen=True)
class Letters:
    """What the choice of an engine depends on. No value does."""

    count: int
    """Codes are below this."""
    chance: float
    """How often two letters of the batch are equal."""

    @property
    def bits(self) -> int:
        return max(1, (self.count - 1).bit_length())


def alphabet_of(alphabet: Any, reverse_complement: Any = False) -> Alphabet | None:
    """Check the two parameters, and return the alphabet that they stand for."""
    if not isinstance(reverse_complement, bool | np.bool_):
        raise TypeError(f"reverse_complement must be True or False, not {reverse_complement!r}")
    if alphabet is None:
        return DNA if reverse_complement else None
    if reverse_complement and resolve(alphabet) != DNA:
        raise ValueError(f"reverse_complement needs alphabet='dna', not {alphabet!r:.80}")
    return resolve(alphabet)


def read(items: Items, alphabet: Alphabet | None) -> Packed:
    """Return the items' codes, with `Letters` as the batch's `shared`."""
    batch = encode(items, alphabet)
    count = batch.shared if alphabet is None else len(alphabet)
    codes = np.where(batch.data < count, batch.data, np.int32(BREAK))
    sample = codes[:: 1 + len(codes) // 100_000]
    shares = np.bincount(sample[sample >= 0]) / max(1, len(sample))
    return replace(batch, data=codes, shared=Letters(count, float(shares @ shares)))


def in_rows(batch: Packed, both_strands: bool) -> Packed:
    """Return the layout of ``_core/kmers/windows.pxd``, in which a break ends every strand."""
    strands = 1 + both_strands
    heights = batch.lengths // LETTERS_IN_ROW + 1
    first = first_equal(batch)
    distinct = np.unique(first)
    starts = np.zeros(len(batch), dtype=np.intp)
    starts[distinct] = strands * (np.cumsum(heights[distinct]) - heights[distinct])
    rows = np.full((strands * heights[distinct].sum(), LETTERS_IN_ROW), BREAK, dtype=np.int32)
    codes = rows.reshape(-1)
    spans = np.column_stack([batch.starts, batch.lengths, starts, starts + heights])[distinct]
    spans[:, 2:] *= LETTERS_IN_ROW
    for start, length, forward, reverse in spans.tolist():
        codes[forward : forward + length] = strand = batch.data[start : start + length]
        if both_strands:
            codes[reverse : reverse + length] = _COMPLEMENTS[strand[::-1]]
    return Packed(rows, starts[first], strands * heights, batch.shared)
