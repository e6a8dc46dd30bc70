"""Strings as the k-mer kernels read them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._batch import Packed
from ..._items import Items
from ..._strings import encode
from ...alphabet import DNA, Alphabet, resolve

BREAK = -1
"""The code of an ambiguous letter. A window that holds one is skipped."""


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


def read(items: Items, alphabet: Alphabet | None, both_strands: bool = False) -> Packed:
    """Return the items' codes, with `Letters` as the batch's `shared`.

    With `both_strands`, an item becomes its codes, a break, and their reverse complement.
    """
    batch = encode(items, alphabet)
    count = batch.shared if alphabet is None else len(alphabet)
    codes = np.where(batch.data < count, batch.data, np.int32(BREAK))
    sample = codes[:: 1 + len(codes) // 100_000]
    shares = np.bincount(sample[sample >= 0]) / max(1, len(sample))
    batch = replace(batch, data=codes, shared=Letters(count, float(shares @ shares)))
    return _with_reverse_complements(batch) if both_strands else batch


def _with_reverse_complements(batch: Packed) -> Packed:
    # In the order ACGT, a base's complement is 3 less its code.
    complements = np.where(batch.data < 0, np.int32(BREAK), 3 - batch.data)
    codes = np.full(2 * len(batch.data) + len(batch), BREAK, dtype=np.int32)
    lengths = 2 * batch.lengths + 1
    placed: dict[tuple[int, int], int] = {}
    spans, end = list(zip(batch.starts.tolist(), batch.lengths.tolist(), strict=True)), 0
    for start, length in dict.fromkeys(spans):
        placed[start, length] = end
        codes[end : end + length] = batch.data[start : start + length]
        codes[end + length + 1 : end + 2 * length + 1] = complements[start : start + length][::-1]
        end += 2 * length + 1
    starts = np.array([placed[span] for span in spans], dtype=np.intp)
    return Packed(codes[:end], starts, lengths, batch.shared)
