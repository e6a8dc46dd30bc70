"""String items, checked and encoded as integer codes."""

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ._batch import Packed, pack
from ._items import Items, is_biopython
from .alphabet import DNA, PROTEIN, Alphabet, BuiltIn

_GAPS = "-.~"
_UNKNOWN, _DROPPED = -1, -2


def encode(items: Items, alphabet: Alphabet | None) -> Packed:
    """Return the items as int32 codes. The batch's `shared` is the number of possible codes.

    Without an alphabet, the codes number whatever distinct letters and tokens there are.
    """
    strings = [s if type(s) is str else _symbols(s, items, i) for i, s in enumerate(items)]
    items.check_lengths(np.fromiter(map(len, strings), np.intp, len(strings)))
    if isinstance(alphabet, BuiltIn):
        strings = [_without_stop(s) for s in strings]
    lengths = np.fromiter(map(len, strings), np.intp, len(strings))
    codes, symbols = _number(strings, items)
    if alphabet is None:
        return pack(codes, lengths, max(1, len(symbols)))

    known = dict(alphabet._codes)
    if isinstance(alphabet, BuiltIn):
        known.update(dict.fromkeys(_GAPS, _DROPPED))
    meaning = np.array([known.get(symbol, _UNKNOWN) for symbol in symbols], dtype=np.int32)
    if alphabet == PROTEIN:
        _warn_if_dna(items, codes, symbols)
    codes = meaning[codes]
    if _UNKNOWN in meaning:
        _refuse(items, strings, lengths, int(np.argmax(codes == _UNKNOWN)), alphabet)
    if _DROPPED in meaning:
        owners = np.searchsorted(np.cumsum(lengths), np.flatnonzero(codes == _DROPPED), "right")
        lengths = lengths - np.bincount(owners, minlength=len(lengths))
        codes = codes[codes != _DROPPED]
    return pack(codes, lengths, max(known.values()) + 1)


def _symbols(item: Any, items: Items, index: int) -> Sequence[Hashable]:
    """Return an item as text or as a list of tokens."""
    if isinstance(item, str):
        return item
    if isinstance(item, bytes | bytearray):
        return item.decode("utf-8", "surrogateescape")
    if isinstance(item, Sequence):
        return item
    if is_biopython(item) and getattr(item, "seq", item) is not None:
        return str(getattr(item, "seq", item))
    if hasattr(item, "tolist") and np.ndim(item) == 1:
        return list(item.tolist())
    raise TypeError(
        f"{items.name(index)} is {item!r:.60}, but this kernel takes strings: "
        "str, bytes, Biopython sequences or lists of tokens"
    )


def _without_stop(string: Sequence[Hashable]) -> Sequence[Hashable]:
    """Cut off a final `*`, which gap marks may follow."""
    end = len(string) - 1
    while end >= 0 and isinstance(last := string[end], str) and len(last) == 1:
        if last == "*":
            return string[:end]
        if last not in _GAPS:
            break
        end -= 1
    return string


def _number(strings: list[Any], items: Items) -> tuple[NDArray[np.int32], list[Hashable]]:
    """Return the distinct symbols, and the index among them of each symbol in the strings."""
    if all(isinstance(string, str) for string in strings):
        points = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), dtype="<i4")
        present = np.zeros(points.max(initial=0) + 1, dtype=bool)
        present[points] = True
        numbers = np.cumsum(present, dtype=np.int32) - np.int32(1)
        return numbers[points], [chr(point) for point in np.flatnonzero(present)]
    seen: dict[Hashable, int] = {}
    try:
        codes = np.fromiter(
            (seen.setdefault(token, len(seen)) for token in chain.from_iterable(strings)), np.int32
        )
    except TypeError:
        for index, string in enumerate(strings):
            for position, token in enumerate(string):
                try:
                    hash(token)
                except TypeError:
                    raise TypeError(
                        f"{items.name(index)} has {token!r:.60} at position {position}, which is "
                        "not hashable; tokens are strings, numbers or tuples"
                    ) from None
        raise
    for token, code in seen.items():
        if isinstance(token, float | np.floating) and token != token:
            index, position = _locate(list(map(len, strings)), int(np.argmax(codes == code)))
            raise ValueError(
                f"{items.name(index)} has NaN at position {position}, which is no token, since it "
                "does not equal itself; remove padding and missing values"
            )
    return codes, list(seen)


def _locate(lengths: Any, at: int) -> tuple[int, int]:
    """Return the item, and the position in it, of a place in the items joined end to end."""
    ends = np.cumsum(lengths)
    index = int(np.searchsorted(ends, at, "right"))
    return index, int(at - ends[index] + lengths[index])


def _refuse(
    items: Items, strings: list[Any], lengths: np.ndarray, at: int, alphabet: Alphabet
) -> NoReturn:
    index, position = _locate(lengths, at)
    symbol = strings[index][position]
    if alphabet == DNA and symbol in PROTEIN._codes:
        remedy = "if these are proteins, use alphabet='protein'"
    else:
        remedy = "remove it, or use an alphabet that has it"
    raise ValueError(
        f"{items.name(index)} has {symbol!r} at position {position}, which is not in the "
        f"alphabet {alphabet!r:.80}; {remedy}"
    )


def _warn_if_dna(items: Items, codes: NDArray[np.int32], symbols: list[Hashable]) -> None:
    sample = codes[:: max(1, len(codes) // 100_000)]
    counts = dict.fromkeys("ACGTUN" + _GAPS, 0)
    for symbol, count in zip(symbols, np.bincount(sample, minlength=len(symbols)), strict=True):
        if str(symbol).upper() in counts:
            counts[str(symbol).upper()] += count
    total = len(sample) - sum(counts[gap] for gap in _GAPS)
    bases = [counts["A"], counts["C"], counts["G"], counts["T"] + counts["U"]]
    if total >= 16 and all(bases) and sum(bases) + counts["N"] >= 0.95 * total:
        items.warn_once(
            "these items look like DNA, but the alphabet is 'protein'; use alphabet='dna'"
        )
