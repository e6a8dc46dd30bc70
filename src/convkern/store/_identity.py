"""What a store was made from, so that a later run can tell whether it may continue it."""

import hashlib
import io
import json
import math
import pickle
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .._items import Items, is_biopython
from .._run import Run
from ..io._meta import describe
from ..io.records import numbered
from ..kernel import Kernel

_PROBED_ITEMS = 6
# A width or σ that was picked from the data differs in its last bits between processors.
_SAME_PARAMETER = 1e-12
_SAME_PROBE = 1e-8


def ids_of(collection: Any, items: Items) -> list[str]:
    """Return the ids that a collection or its items carry, or else numbers."""
    ids = getattr(collection, "ids", None)
    if isinstance(ids, Sequence) and len(ids) == len(items):
        return list(map(str, ids))
    return [str(getattr(v, "id", n)) for v, n in zip(items, numbered(len(items)), strict=True)]


def digest(items: Items) -> str:
    """Return a SHA-256 of the items that is the same in every process."""
    total = hashlib.sha256()
    for piece in _pieces(items.values):
        total.update(len(piece).to_bytes(8, "little") + piece)
    return total.hexdigest()


def _pieces(value: Any) -> Iterator[bytes]:
    """Walk nested items without recursion. Each piece starts with a mark of its type."""
    stack = [value]
    while stack:
        value = stack.pop()
        if isinstance(value, bytes | bytearray):
            value = value.decode("utf-8", "surrogateescape")
        elif isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str):
            yield b"s" + value.encode("utf-8", "surrogatepass")
        elif value is None or isinstance(value, int | float):
            yield b"n" + repr(value).encode()
        elif isinstance(value, list | tuple):
            # An NLTK tree is a list with a label.
            label = method() if callable(method := getattr(value, "label", None)) else ""
            yield f"l{len(value)} {label}".encode("utf-8", "surrogatepass")
            stack.extend(reversed(value))
        elif isinstance(value, set | frozenset):
            stack.append(("set", sorted(value, key=repr)))
        elif isinstance(value, Mapping):
            stack.append(("mapping", list(value.items())))
        elif is_biopython(value):
            stack.append(str(getattr(value, "seq", value)))
        elif hasattr(value, "__array__"):
            if np.ma.is_masked(value) or (array := np.asarray(value)).dtype.kind not in "biuf":
                stack.append(np.asanyarray(value).tolist())
            else:
                yield f"a{array.shape}{array.dtype.str}".encode() + array.tobytes()
        else:
            yield b"o" + _pickled(value)


def _pickled(value: Any) -> bytes:
    pickler = pickle.Pickler(buffer := io.BytesIO(), protocol=5)
    pickler.fast = True  # Otherwise the bytes depend on which equal parts are the same object.
    try:
        pickler.dump(value)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return repr(value).encode("utf-8", "surrogatepass")
    return buffer.getvalue()


def probe(kernel: Kernel, meta: dict[str, Any], items: Items) -> Any:
    """Return a few values of a kernel that holds a user's function, and otherwise None.

    A function's name and code say nothing of the tables and globals that it reads.
    """
    if '{"opaque": ' not in json.dumps(meta["parameters"]):
        return None
    run = Run.of(threads=1)
    sample = items.take(np.arange(len(items))[:: max(1, -(-len(items) // _PROBED_ITEMS))])
    with warnings.catch_warnings(action="ignore"):  # The whole collection gives them again.
        logs = kernel._matrix(kernel._prepare(sample, run), None, run).logs()
    return describe([logs.data, logs.signs()])


def differences(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> list[str]:
    """Return what keeps a store with the attributes `stored` from being the matrix `asked`."""
    found: list[str] = []
    for key in ["kernel", "parameters", "width", "values", "dtype", "symmetric"]:
        if key != "parameters" or stored.get("kernel") == asked["kernel"]:
            name = "" if key == "parameters" else key
            found += _compare(name, stored.get(key), asked[key], _SAME_PARAMETER)
    other_items = []
    for axis in ["row"] if asked["symmetric"] else ["row", "column"]:
        old, new = stored.get(f"{axis}_ids", []), asked[f"{axis}_ids"]
        if len(old) != len(new):
            other_items.append(f"it has {len(old):,} {axis} items, not {len(new):,}")
        elif old != new:
            at = next(i for i, name in enumerate(new) if name != old[i])
            other_items.append(f"{axis} item {at} has the id {old[at]!r}, not {new[at]!r}")
        elif stored.get(f"{axis}_digest") != asked[f"{axis}_digest"]:
            other_items.append(f"its {axis} items have the same ids, but other contents")
    found = other_items + found
    if not found and any(_compare("", stored.get("probe"), asked["probe"], _SAME_PROBE, 1e-8)):
        found.append("a function inside the kernel now gives other values")
    return found


def _compare(name: str, old: Any, new: Any, relative: float, absolute: float = 0) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for key in new:
            inner = name if key in ("parameters", "opaque") else f"{name}__{key}" if name else key
            yield from _compare(inner, old[key], new[key], relative, absolute)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from _compare(f"{name}[{at}]", *pair, relative, absolute)
    elif old != new and not (
        isinstance(old, float | int)
        and isinstance(new, float | int)
        and math.isclose(old, new, rel_tol=relative, abs_tol=absolute)
    ):
        yield f"{name} is {old!r:.60}, not {new!r:.60}"
