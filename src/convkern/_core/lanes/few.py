"""Filling part of a matrix pair by pair, with each pair's table split into blocks."""

from collections.abc import Callable

import numpy as np

from ..sides import Side
from .engine import Lanes
from .wavefront import Wavefront

_LETTERS_AT_ONCE = 100_000
_LARGEST_BLOCK = 256


def fill(
    engine: Lanes,
    x: Side,
    y: Side,
    out: np.ndarray,
    shape: str,
    redo: bool,
    threads: int,
    report: Callable[[int], object],
) -> tuple[float, float]:
    """Do what `Fill` does, and return the pairs and the cells that are left over."""
    if shape == "diagonal":
        i = j = np.arange(len(x.spans))
    else:
        wanted = np.ones((len(x.spans), len(y.spans)), dtype=bool)
        i, j = np.nonzero(np.triu(wanted) if shape == "triangle" else wanted)
    if redo:
        undone = np.isnan(out[x.places[i] + y.places[j]])
        i, j = i[undone], j[undone]
    n, m = x.lengths[i], y.lengths[j]
    values = np.where((n != m) & (engine.plan.kind == "warp"), -np.inf, 0.0)  # For empty items.
    pairs = np.flatnonzero(n * m)
    groups = np.cumsum((n + m)[pairs]) // _LETTERS_AT_ONCE
    for group in np.split(pairs, np.flatnonzero(np.diff(groups)) + 1) if len(pairs) else []:
        size = _block_size(n[group], m[group], engine.lanes)
        values[group] = Wavefront(engine, x.spans[i[group]], y.spans[j[group]], size, threads).run(
            report
        )
    with np.errstate(over="ignore"):
        out[x.places[i] + y.places[j]] = values + (x.terms[i] + y.terms[j])
    failed = np.isnan(values)
    return float(failed.sum()), float(np.sum(n * 1.0 * m, where=failed))


def _block_size(n: np.ndarray, m: np.ndarray, lanes: int) -> int:
    """Return a size that gives a few vectors of blocks on a front, and pads short items little."""
    shorter = np.minimum(n, m)
    wanted = min(max(32, int(shorter.sum()) // (6 * lanes)), int(shorter.max()), _LARGEST_BLOCK)
    return -(-wanted // 8) * 8
