"""Kernels that sum, over all pairs of windows, a weight for their Hamming distance."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from itertools import combinations
from math import comb, inf

import numpy as np

from ..._batch import Packed
from ..._core import simd
from ..._core.engine import Engine
from ..._core.kmers.hamming import Hamming, HammingLanes
from ..._core.kmers.index import Index
from ..._items import Items
from ..._run import Run
from ...alphabet import Alphabet
from ..compiled import CompiledKernel
from ._letters import alphabet_of, in_rows, read

_MOST_MASKS = 5000
_BYTE_CODES = 254


class WindowKernel(CompiledKernel):
    """A subclass has the parameters `alphabet` and `reverse_complement`, and defines `_weights`."""

    _in_logs = False
    alphabet: str | Alphabet | None
    reverse_complement: bool

    @abstractmethod
    def _weights(self) -> tuple[int, list[int]]:
        """Return the length of a window, and the weights of the distances 0, 1 and so on."""

    def _alphabet(self) -> Alphabet | None:
        return alphabet_of(self.alphabet, self.reverse_complement)

    def _check(self) -> None:
        self._alphabet()
        self._weights()

    def _prepare(self, items: Items, run: Run) -> Packed:
        return in_rows(read(items, self._alphabet()), self.reverse_complement)

    def _engines(self, batch: Packed, run: Run) -> Sequence[Engine]:
        k, weights = self._weights()
        arguments = (batch.data, k, self.reverse_complement, weights)
        # `cost` is the time for a pair of windows, in that of an entry of the index.
        if (name := simd.chosen()) == "none" or batch.shared.count > _BYTE_CODES:
            last, cost = Hamming(*arguments), 2.5
        else:
            variant = import_module(f"..._core.kmers.bytes_{name}", __package__)
            last, cost = HammingLanes(*arguments, variant), (4 + len(weights)) / 3 / variant.LANES
        if k * batch.shared.bits > 64 or _mask_count(k, tuple(weights)) > _MOST_MASKS:
            return [last]
        return [index(batch, k, self.reverse_complement, weights, cost), last]


def index(
    batch: Packed, k: int, both_strands: bool, weights: list[int], rival: float = inf
) -> Index:
    """Return the engine that finds close windows as equal ones under masks."""
    masks, factors, seen = _masks(k, tuple(weights), batch.shared.bits)
    return Index(
        batch.data,
        k,
        both_strands,
        bits=batch.shared.bits,
        masks=masks,
        factors=factors,
        chances=batch.shared.chance**seen,
        heaviest=max(weights),
        rival=rival,
    )


def _factors(k: int, weights: tuple[int, ...]) -> dict[int, int]:
    """Return the factor of the masks that hide j letters, for each j where that is not 0.

    Windows at distance d are equal under C(k-d, j-d) of them, so the system is triangular.
    """
    factors: dict[int, int] = {}
    for d in reversed(range(len(weights))):
        if rest := weights[d] - sum(c * comb(k - d, j - d) for j, c in factors.items()):
            factors[d] = rest
    return factors


def _mask_count(k: int, weights: tuple[int, ...]) -> int:
    return sum(comb(k, j) for j in _factors(k, weights))


@lru_cache(maxsize=16)
def _masks(k: int, weights: tuple[int, ...], bits: int) -> tuple[np.ndarray, ...]:
    """Return the masks, their factors modulo 2⁶⁴, and how many letters each leaves."""
    letter = (1 << bits) - 1
    rows = [
        (sum(letter << bits * place for place in seen), factor % 2**64, k - j)
        for j, factor in _factors(k, weights).items()
        for seen in combinations(range(k), k - j)
    ]
    return tuple(np.array(rows, dtype=np.uint64).T.copy())
