"""Whole matrices and diagonals from a kernel's engines, each redoing what the last declined."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import cast

import numpy as np

from .._batch import Packed
from .._run import Run
from . import driver, layout
from .engine import Engine
from .fill import Fill
from .lanes import few
from .lanes.engine import Lanes
from .sides import Side, lane_cells, parts, rank

logger = logging.getLogger("convkern")

# Below this many vectors of cells, or entries to move, waking a thread takes longer than the work.
_WORK_FOR_THREADS = 300_000


def matrix(
    engines: Iterable[Engine],
    rows: Packed,
    columns: Packed | None,
    run: Run,
    dtype: np.dtype,
    shifts: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """Return the engines' values less shifts[0][i] + shifts[1][j], computed in float64."""
    symmetric = columns is None
    columns = rows if columns is None else columns
    out = np.empty((len(rows), len(columns)), dtype)
    if not out.size:
        return out
    if columns.data is not rows.data:
        raise ValueError("rows and columns must be parts of one prepared batch")
    row_first, row_ranks = rank(rows.starts, rows.lengths)
    column_first, column_ranks = rank(columns.starts, columns.lengths)
    row_shift, column_shift = shifts or (np.zeros(len(rows)), np.zeros(len(columns)))
    sides = [
        _side(columns, column_first, np.arange(len(column_first)), column_shift),
        _side(rows, row_first, row_first * len(columns), row_shift),
    ]
    _compute(engines, sides, "triangle" if symmetric else "rectangle", out.reshape(-1), run)

    threads = min(run.threads, -(-out.size // _WORK_FOR_THREADS))
    if symmetric or not np.array_equal(column_ranks, np.arange(len(columns))):
        layout.arrange(out, row_first, column_ranks, symmetric, threads)
    originals = row_first[row_ranks]
    for row in np.flatnonzero(originals != np.arange(len(rows))):
        out[row] = out[originals[row]]
    return out


def diagonal(engines: Iterable[Engine], batch: Packed, run: Run) -> np.ndarray:
    """Return the engines' float64 value of each item with itself."""
    first, ranks = rank(batch.starts, batch.lengths)
    out = np.empty(len(first))
    if out.size:
        places, shift = np.arange(len(first)), np.zeros(len(batch))
        sides = [_side(batch, first, 0 * places, shift), _side(batch, first, places, shift)]
        _compute(engines, sides, "diagonal", out, run)
    return out[ranks]


def _side(
    batch: Packed, first: np.ndarray, places: np.ndarray, shift: np.ndarray
) -> tuple[Side, Side]:
    """Return the side as it is, and with the offsets that some engines omit."""
    side = Side(np.column_stack([batch.starts, batch.lengths])[first], places, -shift[first])
    if batch.offsets is None:
        return side, side
    return side, replace(side, terms=side.terms + batch.offsets[first])


def _compute(
    engines: Iterable[Engine], sides: list[tuple[Side, Side]], shape: str, out: np.ndarray, run: Run
) -> None:
    cells = lane_cells(sides[0][0], sides[1][0], shape, 1)
    given: dict[str, float] = {}
    left = cells
    for number, engine in enumerate(engines):
        given[engine.name] = left
        x, y = (side[engine.omits_offsets] for side in sides)
        threads = run.threads if cells / engine.lanes + 30 * out.size > _WORK_FOR_THREADS else 1
        with run.bar(cells, "cell", engine.name) as bar:
            pairs, left = _fill(engine, x, y, out, shape, number > 0, threads, bar.update)
        if not pairs:
            break
    else:
        raise RuntimeError(f"no engine could compute {pairs:.0f} of the pairs; please report this")

    shares = {name: share / max(cells, 1) for name, share in given.items()}
    in_logs = shares.get("log space", 0.0)
    logger.debug(
        "%s of %.0f cells: %.4f%% done in log space (given to %s)",
        shape,
        cells,
        100 * in_logs,
        ", ".join(f"{name}: {share:.4%}" for name, share in shares.items()),
        extra={"cells": cells, "log_space_share": in_logs, "shares": shares},
    )


def _fill(
    engine: Engine,
    x: Side,
    y: Side,
    out: np.ndarray,
    shape: str,
    redo: bool,
    threads: int,
    report: Callable[[int], object],
) -> np.ndarray:
    """Run one engine, and return the pairs and the cells that it has declined."""
    left = np.zeros(2)
    can_split = isinstance(engine, Lanes) and engine.plan.band == np.inf
    for xs, ys, part, split in parts(x, y, shape, engine.lanes, can_split):
        if split:
            left += few.fill(cast(Lanes, engine), xs, ys, out, part, redo, threads, report)
        else:
            work = Fill(engine, xs, ys, out, part, redo, threads)
            driver.run(work, work.count, work.threads, report)
            left += work.left_over()
    return left
