"""Checks on parameters. Each returns the value in the form that the code computes with."""

import math
from collections.abc import Collection, Hashable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._warn import warn


def number(
    name: str,
    value: Any,
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
) -> float:
    """Return `value` as a finite float within the given bounds."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    try:
        result = float(value)
    except OverflowError:
        result = math.inf
    if not math.isfinite(result):
        raise ValueError(f"{name} must be finite, not {result}")
    if (
        (above is not None and result <= above)
        or (at_least is not None and result < at_least)
        or (below is not None and result >= below)
        or (at_most is not None and result > at_most)
    ):
        bounds = {">": above, ">=": at_least, "<": below, "<=": at_most}
        rule = " and ".join(f"{sign} {b:.12g}" for sign, b in bounds.items() if b is not None)
        raise ValueError(f"{name} must be {rule}, not {value}")
    return result


def integer(name: str, value: Any, *, at_least: int = 0, at_most: int | None = None) -> int:
    """Return `value` as an int within the given bounds."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    number(name, value, at_least=at_least, at_most=at_most)
    return int(value)


def choice(name: str, value: Any, options: Collection[str]) -> str:
    """Return `value` if it is one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value


def array(name: str, value: Any, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Return a finite float64 copy of `value`, which has an entry for each letter on each axis."""
    try:
        if np.iscomplexobj(value):
            raise TypeError
        result = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise TypeError(f"{name} must be an array of real numbers with shape {shape}") from None
    if result.shape != shape:
        raise ValueError(
            f"{name} must have shape {shape}, in the order of the alphabet, not {result.shape}"
        )
    if not np.isfinite(result).all():
        raise ValueError(f"{name} must hold finite numbers only")
    return result


def in_order(name: str, value: Any, letters: Sequence[Hashable]) -> Any:
    """Return a vector or table in the order of `letters`, if it has labels of its own.

    pandas objects have them, and so do the matrices of Biopython and scoring-matrices.
    """
    if getattr(value, "alphabet", None) is not None:
        axes = [list(value.alphabet)] * np.ndim(value)
    elif hasattr(value, "iloc"):
        axes = [list(axis) for axis in value.axes]
    else:
        return value
    picks = []
    for labels in axes:
        if labels == list(range(len(labels))):  # These are what pandas gives to unlabelled data.
            picks.append(labels)
        elif missing := [letter for letter in letters if labels.count(letter) != 1]:
            raise ValueError(
                f"{name} has labels, so {missing[0]!r} must stand once among them; "
                "or give a plain array in the order of the alphabet"
            )
        else:
            picks.append([labels.index(letter) for letter in letters])
    return np.asarray(value)[np.ix_(*picks)]


def letter_table(name: str, value: Any, letters: Sequence[Hashable]) -> NDArray[np.float64]:
    """Return a symmetric table over `letters`, in their order."""
    return symmetric_table(name, in_order(name, value, letters), len(letters))


def symmetric_table(name: str, value: Any, size: int) -> NDArray[np.float64]:
    """Return `value` as an exactly symmetric table, if it is symmetric up to rounding."""
    table = array(name, value, (size, size))
    uneven = np.argwhere(~np.isclose(table, table.T, rtol=1e-9, atol=0))
    if len(uneven):
        i, j = uneven[0]
        raise ValueError(
            f"{name} must be symmetric, but [{i}, {j}] is {table[i, j]:g} "
            f"and [{j}, {i}] is {table[j, i]:g}"
        )
    return np.asarray(table / 2 + table.T / 2)


def probabilities(name: str, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return `values` if they are a distribution, up to what rounded figures leave over."""
    if (values < 0).any():
        raise ValueError(f"{name} holds probabilities, so it cannot hold {values.min():g}")
    if abs(values.sum() - 1) > 1e-6:
        raise ValueError(f"{name} must sum to 1, not {values.sum():.9g}; divide it by its sum")
    return values


def warn_if_indefinite(what: str, log_table: NDArray[np.float64], remedy: str) -> None:
    """Warn if the table with these logarithms has a negative eigenvalue beyond rounding."""
    top = log_table.max()
    if top == -np.inf:
        return
    least = np.linalg.eigvalsh(np.exp(log_table - top))[0]
    if least < -1e-13 * len(log_table):
        size = f"{least * math.exp(top):.4g}" if top < 700 else f"{least:.4g}·exp({top:.4g})"
        warn(
            f"{what} has the negative eigenvalue {size}, so Gram matrices may not be "
            f"positive definite; {remedy}"
        )
