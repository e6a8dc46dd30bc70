"""What a user's `parts` function yields, read into numbered, weighted decompositions."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ..._batch import Packed, pack
from ..._items import Items, is_biopython
from . import _objects

MAX_DECOMPOSITIONS = 1_000_000
"""The most that one item may yield. It also stops a generator that never ends."""

COUNT_HINT = "; to give a weight, yield ck.Weighted(parts, weight)"


@dataclass(frozen=True)
class Weighted:
    """A decomposition with the weight W(u, x) of Haussler §7, which may be negative.

    Parameters
    ----------
    parts
        What would be yielded without a weight.
    weight : float

    Examples
    --------
    >>> import convkern as ck
    >>> def letters(x):
    ...     return (ck.Weighted(letter, 0.5**i) for i, letter in enumerate(x))
    >>> ck.Convolution(letters, ck.Identity()).pair("AB", "CAB")
    0.625
    """

    parts: Any
    weight: float


def read(parts: Callable[[Any], Any], items: Items) -> tuple[Packed, Items]:
    """Return each item as rows of (number, weight), and the decompositions with those numbers."""
    numbers: dict[Hashable, int] = {}
    found: list[Any] = []
    origins: list[tuple[int, int]] = []
    blocks = [np.empty((0, 2))]
    for index, item in enumerate(items):
        codes, weights = [], []
        with _objects.working_on(partial(items.name, index)):
            result = parts(item)
            _check_collection(result, items.name, index)
            for place, (decomposition, weight) in enumerate(_weighted(result)):
                code = numbers.setdefault(_objects.copy_key(decomposition), len(found))
                if code == len(found):
                    # A generator may go on to change the list that it has yielded.
                    reused = type(decomposition) in (list, dict, set, np.ndarray)
                    found.append(decomposition.copy() if reused else decomposition)
                    origins.append((index, place))
                codes.append(code)
                weights.append(weight)
        blocks.append(_merged(codes, weights, items.name, index))
    batch = pack(np.concatenate(blocks), [len(block) for block in blocks[1:]])
    return batch, Items(found, lambda i: f"entry {origins[i][1]} of {items.name(origins[i][0])}")


def _check_collection(result: Any, name: Callable[[int], str], index: int) -> None:
    if isinstance(result, str | bytes) or is_biopython(result) or not isinstance(result, Iterable):
        raise TypeError(
            f"{name(index)} gives {result!r:.60} where a collection is expected, such as a list, "
            "a set or a generator; for the letters of a string, use list(x)"
        )


def _weighted(result: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(result, Mapping):
        pairs: Iterable[tuple[Any, Any]] = result.items()
    else:
        pairs = ((e.parts, e.weight) if isinstance(e, Weighted) else (e, 1.0) for e in result)
    return islice(pairs, MAX_DECOMPOSITIONS + 1)


def _merged(
    codes: list[int], weights: list[Any], name: Callable[[int], str], index: int
) -> np.ndarray:
    if len(codes) > MAX_DECOMPOSITIONS:
        raise ValueError(
            f"{name(index)} has more than {MAX_DECOMPOSITIONS:,} decompositions, which is the "
            "limit; return repeated ones as a collections.Counter, or use convkern.regular, which "
            "sums over splits without listing them"
        )
    checked = _objects.reals(weights, lambda i: f"the weight of entry {i} of {name(index)}")
    own, places = np.unique(np.array(codes, dtype=np.intp), return_inverse=True)
    totals = np.bincount(places, checked, len(own))
    if not np.isfinite(totals).all():
        raise ValueError(f"the weights of {name(index)} overflow when added; scale them down")
    return np.column_stack([own, totals]).astype(np.float64)[totals != 0]
