"""What is stored with a matrix, as JSON. Nothing here is ever turned back into an object."""

import hashlib
import math
from collections.abc import Mapping
from types import CodeType
from typing import Any

from .._info import __version__
from ..alphabet import Alphabet
from ._text import PathLike, name_of

FORMAT_VERSION = 1
VALUES = ("normalized", "log", "raw", "distance")


def meta_of(
    kernel: Any, values: str | None, dtype: Any, symmetric: bool, notes: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Describe a matrix. A normalised kernel is given as the kernel inside it and the `width`."""
    width = None
    if type(kernel).__name__ == "Normalized":
        kernel, width = kernel.kernel, float(kernel.width)
    return {
        "format_version": FORMAT_VERSION,
        "convkern_version": __version__,
        "values": values,
        **({"kernel": None, "parameters": {}} if kernel is None else describe(kernel)),
        "width": width,
        "dtype": str(dtype),
        "symmetric": symmetric,
        "notes": describe(dict(notes or {})),
    }


def check_version(path: PathLike, version: Any) -> None:
    """Refuse a file that this release cannot be sure to understand."""
    if type(version) is not int or version < 1:
        raise ValueError(f"{name_of(path)} has no format_version, so convkern did not write it")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{name_of(path)} has format_version {version}, but convkern {__version__} reads up "
            f"to {FORMAT_VERSION}; upgrade convkern"
        )


def describe(value: Any) -> Any:
    """Return a parameter as JSON data. What cannot be spelt out becomes {"opaque": its name}."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, Alphabet):
        return {"letters": describe(value.letters)}
    if isinstance(value, list | tuple):
        return list(map(describe, value))
    if isinstance(value, set | frozenset):
        return sorted(map(describe, value), key=repr)
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else repr(key): describe(v) for key, v in value.items()}
    if not isinstance(value, type):
        if hasattr(value, "get_params"):
            return {"kernel": type(value).__name__, "parameters": describe(value.get_params(False))}
        if hasattr(value, "__array__"):
            return describe(value.__array__().tolist())
    name = getattr(value, "__qualname__", type(value).__qualname__)
    if isinstance(code := getattr(value, "__code__", None), CodeType):
        name += " " + hashlib.sha256(repr(_instructions(code)).encode()).hexdigest()[:12]
    return {"opaque": name}


def _instructions(code: CodeType) -> list[Any]:
    """Return what a function does, without where it stands in its file."""
    constants = (
        _instructions(c) if isinstance(c, CodeType) else describe(c) for c in code.co_consts
    )
    return [code.co_code, code.co_names, *constants]
