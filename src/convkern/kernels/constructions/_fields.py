"""Records, and which of their fields each kernel is given."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from ..._items import Items, Row, is_biopython
from ...algebra import check_kernel
from ...kernel import Kernel

Kernels: TypeAlias = Sequence[Kernel] | dict[Any, Kernel]


def members(kernels: Any) -> list[Kernel]:
    """Return the kernels of a list or dict, in order."""
    return list(kernels.values() if isinstance(kernels, dict) else kernels)


def check_kernels(kernels: Any) -> None:
    """Raise unless `kernels` is a list or dict of at least one kernel."""
    if not isinstance(kernels, list | tuple | dict):
        raise TypeError(
            f"kernels must be a list or dict with a kernel for each field, not {kernels!r:.60}"
        )
    if not kernels:
        raise ValueError("kernels is empty; give at least one")
    for key, kernel in kernels.items() if isinstance(kernels, dict) else enumerate(kernels):
        check_kernel(f"kernels[{key!r}]", kernel)


def count(records: Items, index: int) -> int:
    """Return the number of fields of a record that has them in an order."""
    record = records.values[index]
    if isinstance(record, Mapping):
        raise TypeError(
            f"{records.name(index)} is a dict, so kernels must be a dict too, from the name of a "
            "field to its kernel"
        )
    _refuse_other(records, index)
    try:
        return len(record)
    except TypeError:
        raise TypeError(
            f"{records.name(index)} is {record!r:.60}, but a record is expected: a tuple or list "
            "of fields, or a dict or object with a dict of kernels"
        ) from None


def split(records: Items, kernels: Any, hint: str = "") -> list[Items]:
    """Return, for each kernel, its field of every record. `hint` ends a message on the count."""
    if isinstance(kernels, dict):
        columns = {k: [_field(records, i, k) for i in range(len(records))] for k in kernels}
    else:
        for index, record in enumerate(records):
            size = len(record) if type(record) is tuple else count(records, index)
            if size != len(kernels):
                raise ValueError(
                    f"{records.name(index)} has {size} field{'s' * (size != 1)}, but "
                    f"{len(kernels)} {'is' if len(kernels) == 1 else 'are'} expected, one for "
                    f"each kernel{hint}"
                )
        fields = zip(*records, strict=True) if len(records) else [()] * len(kernels)
        columns = dict(enumerate(map(list, fields)))

    def named(key: Any) -> Items:
        return Items(columns[key], lambda i: f"field {key!r} of {records.name(i)}")

    return list(map(named, columns))


def _field(records: Items, index: int, key: Any) -> Any:
    record = records.values[index]
    _refuse_other(records, index)
    names = getattr(getattr(record, "dtype", None), "names", None) or ()
    if hasattr(record, "keys"):
        names = record.keys()
    if isinstance(record, Row):
        names = record.names
    if key in names:
        return record[names.index(key) if isinstance(record, Row) else key]
    if isinstance(key, tuple):
        return tuple(_field(records, index, part) for part in key)
    if not isinstance(record, Mapping):
        if isinstance(key, Integral) and -count(records, index) <= int(key) < len(record):
            return getattr(record, "iloc", record)[key]
        plain = len(names) or type(record) in (tuple, list, np.ndarray)
        if isinstance(key, str) and not plain and hasattr(record, key):
            return getattr(record, key)
    remedy = f"its fields are {list(names)!r:.200}" if len(names) else "check the keys of kernels"
    if isinstance(record, np.ndarray) and isinstance(key, str):
        remedy = "use positions as keys, or pass a data frame as frame.to_dict('records')"
    raise ValueError(f"{records.name(index)} has no field {key!r}; {remedy}")


def _refuse_other(records: Items, index: int) -> None:
    """Text has a length and members, but one record taken for a collection would look like that."""
    record = records.values[index]
    if isinstance(record, str | bytes | set | frozenset) or is_biopython(record):
        raise TypeError(
            f"{records.name(index)} is {record!r:.60}, but a record is expected, such as a tuple "
            "of fields; for the letters of a string as fields, use tuple(x)"
        )
