"""``convkern nearest``."""

import shlex
from typing import Any

import click

import convkern as ck

from ._common import Options, check_writable, counted, shared_options
from ._messages import say


@click.command("nearest")
@click.argument("source", metavar="QUERIES")
@click.option("--against", metavar="DATABASE", help="Where to search.  [default: the queries]")
@click.option(
    "-k", type=click.IntRange(min=1), default=10, show_default=True, help="How many neighbours."
)
@click.option("-o", "--output", default="-", metavar="FILE", help="[default: standard output]")
@click.option("--raw", is_flag=True, help="Rank by K itself, and not by its normalised value.")
@shared_options
def command(
    source: str, against: str | None, k: int, output: str, raw: bool, **shared: Any
) -> None:
    """Write each item's nearest neighbours as TSV.

    The search is exact, and never holds the whole matrix. Without --against, an item is not its
    own neighbour. The kernel is picked as for gram.
    """
    options = Options(**shared)
    if raw and options.width is not None:
        raise click.UsageError("--width has no effect with --raw")
    if output.lower().endswith((".npz", ".npy", ".zarr", ".libsvm", ".csv", ".xlsx", ".gz")):
        raise click.UsageError(f"neighbours are written as plain TSV, so {output} would mislead")
    check_writable(output, [source, against])
    rows, columns = options.read(source, against)
    others = len(rows) - 1 if columns is None else len(columns)
    if not others:
        raise ValueError(f"{source} holds a single item; give a database with --against")
    if k > others and not options.quiet:
        say(f"there are only {others:,} neighbours for each query")

    choice = options.choose(columns or rows)
    kernel, picked = choice.kernel, [*choice.options, "--raw"]
    if not raw:
        width = options.width or choice.usual_width
        if isinstance(width, str):
            width = _width(kernel, columns or rows, options.threads)
        kernel, picked = kernel.normalized(width), [*choice.options, "--width", repr(width)]
    if not options.quiet:
        say(f"{counted(rows, columns)}: {shlex.join(picked)} --dtype {options.dtype}")
    found = ck.nearest(kernel, rows, columns, k=min(k, others), **options.run())
    column_ids = None if columns is None else columns.ids
    ck.write_neighbors(output, found, row_ids=rows.ids, column_ids=column_ids)


def _width(kernel: ck.Kernel, reference: ck.Records, threads: int | None) -> float:
    """The width changes no rank, so the lack of a median is no reason to stop."""
    try:
        return ck.median_width(kernel, reference, threads=threads)
    except ValueError:  # Any fault in the items comes up again in the search.
        return 1.0
