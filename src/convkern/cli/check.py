"""``convkern check``: whether a stored Gram matrix is fit for use, and what to do if not."""

import os
import signal
import textwrap
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click
import numpy as np

import convkern as ck
from convkern import definite

_VALUES = ["normalized", "log", "raw", "distance"]


@click.command("check")
@click.argument("gram")
@click.option(
    "--values",
    type=click.Choice(_VALUES),
    help="What the matrix holds, if the file does not say.  [default: raw]",
)
@click.option(
    "--sample",
    type=click.IntRange(min=2),
    default=3000,
    show_default=True,
    metavar="N",
    help="Test at most N items. The time grows with N³.",
)
@click.option(
    "--tolerance",
    type=float,
    metavar="NUMBER",
    help="The relative error of an entry.  [default: 1e-11, or 1e-6 for float32 and tables]",
)
def command(gram: str, values: str | None, sample: int, tolerance: float | None) -> None:
    """Test a matrix for definiteness and a dominant diagonal.

    GRAM is what `convkern gram` wrote for items against themselves, or - for standard input. For
    a .zarr store, this also says how many blocks are finished. The exit status is 0 whenever a
    report is printed, whatever it says.
    """
    if tolerance is not None and not 0 <= tolerance < 1:
        raise click.UsageError(f"--tolerance must be at least 0 and below 1, not {tolerance}")
    is_store = gram != "-" and os.path.isdir(gram)
    if (read := _from_store(gram, sample) if is_store else _from_file(gram, sample)) is None:
        return
    stored, total = read
    kind = _kind(stored, values)
    matrix, ids = stored.matrix, stored.row_ids
    assumed = "" if values or stored.values else " (assumed; see --values)"
    _show("Matrix", f"{total:,} by {total:,}, {kind} values{assumed}")
    if len(ids) < total:
        _show("Sample", f"{len(ids):,} items, chosen at random with a fixed seed (see --sample)")
    if tolerance is None:
        # A table does not say in which precision it was computed.
        is_table = "dtype" not in stored.meta and not gram.lower().endswith(".npy")
        tolerance = 1e-6 if is_table or matrix.dtype == np.float32 else 1e-11
    with _stopped_by_signals():
        advice = list(_report(matrix.astype(np.float64, copy=False), kind, ids, tolerance))
    click.echo("\nWhat to do next")
    for line in advice:
        click.echo(textwrap.fill(line, 96, initial_indent="- ", subsequent_indent="  "))


def _chosen(total: int, sample: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(total)[:sample])


def _from_file(path: str, sample: int) -> tuple[ck.GramFile, int]:
    stored = ck.read_gram(path)
    if stored.row_ids != stored.column_ids:
        raise ValueError(
            f"the rows and columns of {path} are different items; the tests need a matrix that "
            "was computed without --against"
        )
    if not (total := len(stored.matrix)):
        raise ValueError(f"{path} holds no items")
    if total > sample:
        chosen = _chosen(total, sample)
        ids = [stored.row_ids[i] for i in chosen]
        stored = ck.GramFile(stored.matrix[np.ix_(chosen, chosen)], ids, ids, stored.meta)
    return stored, total


def _from_store(path: str, sample: int) -> tuple[ck.GramFile, int] | None:
    """Read only the sample, since a store may be larger than memory."""
    from convkern import store  # It says how to install Zarr, so it comes first.

    status = store.status(path)
    state = "finished" if status.finished else "not finished"
    _show("Store", f"{state}, {status.done:,} of {status.total:,} blocks")
    if not status.finished:
        click.echo("\nRun the command that began it again, and it computes only the rest.")
        return None
    import zarr

    array = zarr.open_array(path, mode="r")
    rows, columns = (np.array(array.attrs[f"{axis}_ids"], object) for axis in ("row", "column"))
    if not len(rows) or not np.array_equal(rows, columns):
        _show("Matrix", "{:,} by {:,}".format(*status.shape))
        click.echo("\nThe tests need a matrix of items against themselves, so there are none.")
        return None
    chosen = _chosen(len(rows), sample)
    ids = rows[chosen].tolist()
    return ck.GramFile(np.asarray(array.oindex[chosen, chosen]), ids, ids, status.meta), len(rows)


def _kind(stored: ck.GramFile, asked: str | None) -> str:
    if asked and stored.values not in (None, asked):
        raise ValueError(f"the file says that it holds {stored.values} values; leave out --values")
    kind, matrix = asked or stored.values, stored.matrix
    if kind is None and (np.isinf(matrix).any() or matrix.diagonal().max() <= 0):
        raise ValueError(
            "the file does not say what it holds, and these are not values of a kernel; "
            "give --values log or --values distance"
        )
    if kind == "distance" and matrix.min() < 0:
        raise ValueError(f"a distance cannot be {matrix.min():g}; check --values")
    return kind or "raw"


def _report(matrix: np.ndarray, kind: str, ids: list[str], tolerance: float) -> Iterator[str]:
    """Print each finding, and yield the advice that follows from it."""
    as_stored = kind in ("normalized", "raw")
    signed = as_stored and matrix.min() < 0
    with np.errstate(divide="ignore", over="ignore"):
        logs = np.log(np.abs(matrix)) if as_stored else matrix if kind == "log" else -(matrix**2)
    if as_stored:
        positive = definite.is_positive_definite(matrix, tolerance=tolerance)
    divisible = None if signed else definite.is_infinitely_divisible(logs, tolerance=tolerance)
    squares = _squared_distances(logs)
    if not as_stored:
        # The error of a large logarithm becomes a relative error of its exponential.
        size = np.abs(np.nan_to_num(logs.diagonal(), neginf=0)).max()
        positive = definite.is_positive_definite(
            np.exp(np.minimum(-squares, 300)), tolerance=min(tolerance * (1 + size), 0.5)
        )
    where = "" if kind == "normalized" else ", normalised at width 1"
    _verdict("Positive definite", positive, ids, "" if as_stored else where)
    if divisible is None:
        _show("Infinitely divisible", "no: some values are negative")
    else:
        _verdict("Infinitely divisible", divisible, ids, "")
        _show("Negative definite d²", f"{'yes' if divisible else 'no'} (the same test)")
    if len(null := np.flatnonzero(logs.diagonal() == -np.inf)):
        _show("Items with K(x,x) = 0", f"{len(null):,}, the first is {ids[null[0]]!r}")
        yield "Leave out the items with K(x,x) = 0, or use a kernel that sees shorter items."
    if as_stored and not signed and not divisible and ((matrix > 0) & (matrix < 1e-37)).any():
        yield "Tiny values may have lost their digits or become 0; check --values log as well."
    yield from _dominance(squares, where)
    yield from _remedies(positive, divisible)


def _squared_distances(logs: np.ndarray) -> np.ndarray:
    halves = np.where(logs.diagonal() == -np.inf, np.inf, logs.diagonal() / 2)
    return np.asarray(halves[:, None] + halves - logs)


def _verdict(label: str, report: definite.Report, ids: list[str], where: str) -> None:
    if report.triple is not None:
        i, j, k = (ids[index] for index in report.triple)
        _show(label, "no: the non-zero values do not form classes")
        _show("", f"K({i!r}, {j!r}) and K({j!r}, {k!r}) are positive, but K({i!r}, {k!r}) is 0")
    elif report.least_eigenvalue == np.inf:
        _show(label, "yes: no two items have a value above 0")
    else:
        numbers = (
            f"least eigenvalue {report.least_eigenvalue:.4g}, tolerance {report.tolerance:.2g}"
        )
        _show(label, f"{'yes' if report else 'no'}: {numbers}{where}")
        if not report:
            heaviest = np.argsort(-np.abs(report.witness).round(9), kind="stable")[:4]
            terms = (f"{report.witness[i]:+.2f} {ids[i]!r}" for i in heaviest if report.witness[i])
            _show("", f"the witness weighs most on {', '.join(terms)}")


def _dominance(squares: np.ndarray, where: str) -> Iterator[str]:
    # Exact zeros and copies of the item itself say nothing about the width.
    others = (squares > 0) & (squares < np.inf)
    if not others.any():
        _show("Diagonal", "any two items are the same to the kernel, or have the value 0")
        yield "The kernel has no degrees of similarity here; try another, or --width median."
        return
    median = float(np.median(squares[others]))
    nearest = squares.min(axis=1, where=others, initial=np.inf)
    nearest = float(np.median(nearest[nearest < np.inf]))
    dominant, flat = nearest > np.log(100), median < 0.01
    state = "dominant" if dominant else "hardly above the rest" if flat else "not dominant"
    _show("Diagonal", state + where)
    _show(
        "",
        f"beside its 1, the median value is {_exp(-median)}, "
        f"and an item's nearest has {_exp(-nearest)}",
    )
    if dominant or flat:
        effect = "resembles no other" if dominant else "is almost the same as every other"
        width = "a width of" if where else "the present width times"
        yield (
            f"A typical item {effect}, which leaves little to learn from. Compute the matrix with "
            f"--values normalized --width median, which is about {width} {median:.3g}."
        )


def _remedies(positive: definite.Report, divisible: definite.Report | None) -> Iterator[str]:
    if not positive:
        yield (
            "Methods that need a positive definite matrix may fail on this one. Use a width of 1 "
            "or 1/integer, which is safe if the kernel is, or mend the matrix with "
            "convkern.definite.repair."
        )
    elif divisible:
        yield "Every width is positive definite on these items, and their distances are Euclidean."
    elif divisible is None:
        yield "The matrix is positive definite. With negative values, only width 1 is defined."
    else:
        yield "The matrix is positive definite, but a larger width may not be: check each one."
    if divisible is not None and not divisible and divisible.triple is None:
        yield (
            "To make every width safe on these items, convkern.definite.make_infinitely_divisible "
            f"multiplies the diagonal by {_exp(-divisible.least_eigenvalue)}."
        )
    if positive:
        yield "Passing proves nothing about other items, so check again when they change."


def _exp(logarithm: float) -> str:
    return f"{np.exp(logarithm):.4g}" if abs(logarithm) < 700 else f"exp({logarithm:.4g})"


def _show(label: str, text: str) -> None:
    click.echo(f"{label:<23}{text}")


@contextmanager
def _stopped_by_signals() -> Iterator[None]:
    """Python's handlers would wait for LAPACK to return, and there is nothing here to clean up."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if callable(before := signal.getsignal(number)):
                    stack.callback(signal.signal, number, before)
                    signal.signal(number, signal.SIG_DFL)
        yield
