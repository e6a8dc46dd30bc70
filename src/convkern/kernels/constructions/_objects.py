"""Items that can be any Python object: telling them apart, and calling a user's function."""

import math
import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np

from ..._batch import Indices
from ..._items import Items, is_biopython

_ATOMS = frozenset({str, int, type(None)})


def copy_key(item: Any) -> Any:
    """Return a key that two items share only if no kernel can tell them apart."""
    kind = type(item)
    if kind in _ATOMS:
        return item
    try:
        # Subclasses may hold more than their members: a tree can be a list with a label.
        if kind is tuple or kind is list:
            return kind, *map(copy_key, item)
        if kind is dict:
            return kind, *map(copy_key, item.items())
        if kind is set:
            return kind, frozenset(map(copy_key, item))
        if kind is np.ndarray and item.dtype.hasobject:
            return kind, item.shape, copy_key(item.tolist())
        if kind is np.ndarray:
            return kind, item.shape, item.dtype, item.tobytes()
        if kind.__hash__ is None or isinstance(item, tuple | np.void):
            return kind, pickle.dumps(item)
        hash(item)
        return kind, item
    except (RecursionError, TypeError, AttributeError, pickle.PicklingError):
        return object()


def value_keys(items: Items) -> Iterator[Hashable]:
    """Yield keys that are equal where the items have equal values, whatever holds them."""
    for index, item in enumerate(items):
        try:
            yield _value_key(item)
        except (TypeError, RecursionError):
            raise TypeError(
                f"{items.name(index)} is a {type(item).__name__} that cannot be compared by "
                "value; turn it into text or tuples, as in Transformed(kernel, str)"
            ) from None
        except ValueError:
            raise ValueError(
                f"{items.name(index)} holds NaN, which equals nothing; fill in missing values"
            ) from None


def _value_key(item: Any) -> Any:
    if isinstance(item, str | int):
        return item
    if isinstance(item, bytes | bytearray):
        return item.decode("utf-8", "surrogateescape")
    if hasattr(item, "tolist"):
        item = item.tolist()
    if isinstance(item, tuple) or type(item) is list:
        return tuple(map(_value_key, item))
    if isinstance(item, set | frozenset):
        return frozenset(map(_value_key, item))
    if isinstance(item, Mapping):
        return dict, frozenset(map(_value_key, item.items()))
    if isinstance(item, float) and math.isnan(item):
        raise ValueError
    if is_biopython(item):
        return str(getattr(item, "seq", item))
    hash(item)
    return item


def number(keys: Iterable[Hashable]) -> tuple[Indices, Indices]:
    """Number the distinct keys as they come. Return where each first stands, and all numbers."""
    seen: dict[Hashable, int] = {}
    codes = np.fromiter((seen.setdefault(key, len(seen)) for key in keys), np.intp)
    return np.unique(codes, return_index=True)[1], codes


def distinct(items: Items) -> tuple[Items, Indices]:
    """Return the items without their copies, and the place of each item among those."""
    first, codes = number(map(copy_key, items))
    return items.take(first), codes


def check_function(name: str, value: Any) -> None:
    """Raise unless the parameter `name` can be called."""
    if not callable(value):
        raise TypeError(f"{name} must be a function, not {value!r:.60}")


def check_flag(name: str, value: Any) -> None:
    """Raise unless the parameter `name` is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r:.60}")


@contextmanager
def working_on(name: Callable[[], str]) -> Iterator[None]:
    """Add the item's name to whatever a user's function raises."""
    try:
        yield
    except Exception as error:
        error.add_note(f"while working on {name()}")
        raise


def applied(function: Callable[[Any], Any], items: Items) -> list[Any]:
    """Return the function of each item."""
    results: list[Any] = []
    with working_on(lambda: items.name(len(results))):
        for item in items:
            results.append(function(item))
    return results


def reals(values: list[Any], what: Callable[[int], str], *, log: bool = False) -> np.ndarray:
    """Return what a user's function gave as finite floats. A logarithm may also be -inf."""
    result = np.empty(len(values))
    for i, value in enumerate(values):
        if type(value) is not float and not _is_real(value):
            raise TypeError(f"{what(i)} is {value!r:.60}, but it must be one real number")
        try:
            result[i] = value
        except OverflowError:
            result[i] = np.inf
    if len(bad := np.flatnonzero(~(result < np.inf) if log else ~np.isfinite(result))):
        raise ValueError(f"{what(int(bad[0]))} is {result[bad[0]]}, but it must be finite")
    return result


def _is_real(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.ndim == 0 and value.dtype.kind in "biuf"
    return isinstance(value, Real)
