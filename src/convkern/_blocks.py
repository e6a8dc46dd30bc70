"""A matrix that is computed one block at a time, as stores and searches do."""

import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._items import Items, collect

MAX_SIDE = 2048
"""A block of this side takes 32 MB in float64, and its cost in Python is lost in its work."""


def collect_both(X: Any, Y: Any) -> tuple[Items, Items | None]:
    """Read the rows' items once, and the columns' unless they are the same."""
    if Y is None or Y is X:
        return collect(X), None
    return collect(X, "X"), collect(Y, "Y")


def sizes(items: Items) -> NDArray[np.intp]:
    """Return the items' lengths, as a guess at their cost that needs nothing from the kernel."""

    def size(item: Any) -> int:
        try:
            return len(item)
        except TypeError:
            return 1

    return np.fromiter(map(size, items), np.intp, len(items))


def even_step(count: int, at_most: int) -> int:
    """Return the side of equal blocks that cover `count` items with the least left over."""
    return -(-count // -(-count // at_most)) if count else 1


@contextmanager
def each_warning_once() -> Iterator[None]:
    """Show one of the warnings that differ from block to block only in their figures."""
    shown: set[str] = set()
    before = warnings.showwarning

    def show(message: Warning | str, *rest: Any, **more: Any) -> None:
        if (kind := re.sub(r"[\d.,]+", "", str(message))) not in shown:
            shown.add(kind)
            before(message, *rest, **more)

    # The hook is global, so threads that took turns with it could leave it in place.
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    warnings.showwarning = show
    try:
        yield
    finally:
        warnings.showwarning = before


@contextmanager
def placed(rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Iterator[None]:
    """Make an error about an entry of a block name its place in the whole matrix."""

    def place(match: re.Match[str]) -> str:
        i, j = int(match[1]), int(match[2])
        return f"at [{rows[i]}, {columns[j]}]" if i < len(rows) and j < len(columns) else match[0]

    try:
        yield
    except (ValueError, OverflowError) as error:
        if error.args and isinstance(text := error.args[0], str):
            text = re.sub(r"at \[(\d+), (\d+)\]", place, text)
            # Which side of the block an item was on is not known here.
            text = re.sub(r"K\(x, x\) of item \d+", "K(x, x) of an item", text)
            error.args = (text, *error.args[1:])
        raise
