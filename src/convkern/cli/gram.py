"""``convkern gram``."""

import math
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

import convkern as ck

from ._common import Options, check_writable, counted, shared_options
from ._messages import say

_SUFFIXES = [".npz", ".npy", ".tsv", ".libsvm", ".zarr"]
_SECONDS_TO_CONNECT = 10


@click.command("gram")
@click.argument("source", metavar="INPUT")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="OUTPUT",
    help=f"Ends in one of {', '.join(_SUFFIXES)}; or - for TSV on standard output.",
)
@click.option("--against", metavar="REFERENCE", help="The columns, and the source of every choice.")
@click.option(
    "--values",
    type=click.Choice(["normalized", "log", "raw", "distance"]),
    default="normalized",
    show_default=True,
    help="exp(-d²/width), log K, K, or the radial distance d.",
)
@shared_options
@click.option("--labels", metavar="FILE", help="For .libsvm: an id and a label a line.")
@click.option("--scheduler", metavar="ADDRESS", help="For .zarr: the Dask cluster to compute on.")
def command(
    source: str,
    output: str,
    against: str | None,
    values: str,
    labels: str | None,
    scheduler: str | None,
    **shared: Any,
) -> None:
    """Write the Gram matrix of the items in a file.

    INPUT holds sequences (FASTA, FASTQ or one a line), time series or trees, and - is standard
    input. What the options leave open is picked from the items, and reported.
    """
    options = Options(**shared)
    suffix = ".tsv" if output == "-" else Path(output).suffix.lower()
    if suffix not in _SUFFIXES:
        raise click.UsageError(f"the output must end in one of {', '.join(_SUFFIXES)}, or be -")
    for option, given, applies, case in [
        ("--width", options.width, values == "normalized", "--values normalized"),
        ("--labels", labels, suffix == ".libsvm", "a .libsvm output"),
        ("--scheduler", scheduler, suffix == ".zarr", "a .zarr output"),
    ]:
        if given is not None and not applies:
            raise click.UsageError(f"{option} is only for {case}")
    check_writable(output, [source, against, labels], folder=suffix == ".zarr")

    rows, columns = options.read(source, against)
    reference = columns or rows
    classes = _classes(labels, rows, reference, options.quiet) if suffix == ".libsvm" else None
    choice = options.choose(reference)
    kernel, picked = choice.kernel, [*choice.options, "--values", values]
    if values == "normalized":
        width = options.width or choice.usual_width
        if isinstance(width, str):
            # A lone item has no median, and its one value is 1 at any width.
            lone = columns is None and len(rows) == 1
            width = 1.0 if lone else ck.median_width(kernel, reference, threads=options.threads)
        kernel, picked = kernel.normalized(width), [*picked, "--width", repr(width)]
    picked += ["--dtype", options.dtype]
    picked += [] if options.format == "auto" else ["--format", options.format]
    if not options.quiet:
        say(f"{counted(rows, columns)}: {shlex.join(picked)}")

    notes = {"input": source, "against": against, "options": picked}
    run: dict[str, Any] = options.run() | ({} if values == "distance" else {"log": values == "log"})
    if suffix == ".zarr":
        from convkern import store

        write = store.distance if values == "distance" else store.gram
        with _client(scheduler) as client:
            if not options.quiet:
                _announce(output, client)
            write(kernel, rows, columns, path=output, client=client, notes=notes, **run)
        return
    ck.write_gram(
        output,
        (kernel.distance if values == "distance" else kernel.gram)(rows, columns, **run),
        row_ids=rows.ids,
        column_ids=None if columns is None else columns.ids,
        values=values,
        kernel=kernel,
        labels=classes,
        notes=notes,
    )


def _classes(path: str | None, rows: ck.Records, reference: ck.Records, quiet: bool) -> list[str]:
    """Return the rows' labels as numbers, which is all that LIBSVM reads."""

    def labels_of(items: ck.Records) -> list[str]:
        labels = items.labels if path is None else ck.read_labels(path, items.ids)
        if labels is None:
            raise click.UsageError("a .libsvm output needs --labels FILE")
        return labels

    labels = labels_of(rows)
    if all(map(_is_number, labels)):
        return labels
    # Numbering the reference's classes first gives a test file the numbers of its training file.
    try:
        known = set(labels if reference is rows else labels_of(reference))
    except ValueError as error:
        raise ValueError(f"named classes are numbered from the reference, but {error}") from None
    names = [*sorted(known), *sorted(set(labels) - known)]
    numbers = {name: str(number) for number, name in enumerate(names, 1)}
    if not quiet:
        say("classes: " + ", ".join(f"{number} = {name}" for name, number in numbers.items()))
    return [numbers[label] for label in labels]


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text)) and text.isascii() and "_" not in text
    except ValueError:
        return False


def _announce(output: str, client: Any) -> None:
    from convkern import store

    with suppress(OSError, ValueError):  # Writing the store reports these in full.
        status = store.status(output)
        say(f"{output} has {status.done:,} of its {status.total:,} blocks already")
    if client is not None:
        threads = sum(client.nthreads().values())
        say(f"the cluster has {threads:,} threads" if threads else "waiting for a first worker")


@contextmanager
def _client(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise ImportError("--scheduler needs Dask: pip install 'convkern[dask]'") from None
    with Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False) as client:
        yield client
