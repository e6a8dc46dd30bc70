"""The options and first steps that `gram` and `nearest` share."""

import errno
import math
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import click

import convkern as ck

from . import _kernels

_FORMATS = ["auto", "fasta", "fastq", "lines", "series", "trees"]


def _width(ctx: click.Context, param: click.Parameter, text: str | None) -> float | str | None:
    if text in (None, "median"):
        return text
    with suppress(ValueError):
        if 0 < (width := float(str(text))) < math.inf:
            return width
    raise click.BadParameter(f"{text!r} is not 'median' or a positive number")


_OPTIONS = [
    click.option(
        "--kernel",
        type=click.Choice(list(_kernels.KERNELS)),
        metavar="NAME",
        help=f"One of {', '.join(_kernels.KERNELS)}.  [default: picked from the items]",
    ),
    click.option(
        "-p",
        "--param",
        "assignments",
        multiple=True,
        metavar="NAME=VALUE",
        help="A parameter of the kernel. May be repeated.",
    ),
    click.option(
        "--alphabet",
        type=click.Choice(["auto", "protein", "dna", "text"], case_sensitive=False),
        default="auto",
        help="How to read the letters of sequences.",
    ),
    click.option(
        "--width",
        metavar="median|NUMBER",
        callback=_width,
        help="Normalised values are exp(-d²/width).  [default: median for alignments, else 1]",
    ),
    click.option(
        "--format", type=click.Choice(_FORMATS), default="auto", help="What the inputs hold."
    ),
    click.option(
        "--dtype",
        type=click.Choice(["float64", "float32"]),
        default="float64",
        show_default=True,
        help="The precision of the computation and the result.",
    ),
    click.option("--threads", type=click.IntRange(min=1), metavar="N", help="[default: all cores]"),
    click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors."),
]


def shared_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the options that `Options` holds to a command."""
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


@dataclass(frozen=True)
class Options:
    """The values of `shared_options`."""

    kernel: str | None
    assignments: tuple[str, ...]
    alphabet: str
    width: float | str | None
    format: str
    dtype: str
    threads: int | None
    quiet: bool

    def read(self, path: str, against: str | None) -> tuple[ck.Records, ck.Records | None]:
        """Return the items of the rows, and those of the columns if they are others."""
        if path == against == "-":
            raise click.UsageError("standard input can serve only one of the two inputs")
        rows = ck.read_items(path, format=self.format)
        columns = None if against is None else ck.read_items(against, format=self.format)
        if columns and (kind := _kernels.kind_of(rows)) != (other := _kernels.kind_of(columns)):
            raise ValueError(f"{path} holds {kind}, but {against} holds {other}")
        return rows, columns

    def choose(self, reference: ck.Records) -> _kernels.Choice:
        """Return the kernel, before any normalising."""
        return _kernels.choose(self.kernel, self.assignments, self.alphabet, reference)

    def run(self) -> dict[str, Any]:
        """Return the options of the library's calls. A bar would only clutter a log file."""
        progress = not self.quiet and sys.stderr.isatty()
        return {"dtype": self.dtype, "threads": self.threads, "progress": progress}


def counted(rows: ck.Records, columns: ck.Records | None) -> str:
    """Return, for instance, "20 sequences against 300"."""
    against = "" if columns is None else f" against {len(columns):,}"
    kind = _kernels.kind_of(rows)
    noun = kind[:-1] if len(rows) == 1 and kind != "series" else kind
    return f"{len(rows):,} {noun}{against}"


def check_writable(output: str, inputs: list[str | None], *, folder: bool = False) -> None:
    """Raise now what writing `output` would raise after the computation."""
    if output == "-":
        return
    try:
        os.stat(output)
    except FileNotFoundError:
        pass
    else:
        if any(name and os.path.exists(name) and os.path.samefile(name, output) for name in inputs):
            raise ValueError(f"{output} is also an input; choose another name for the output")
        if os.path.isdir(output) and not folder:
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), output)
        if not os.access(output, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES), output)
        if not os.path.isfile(output):
            return
    try:
        tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(output))).close()
    except OSError as error:
        raise OSError(error.errno, f"cannot be written: {error.strerror}", output) from None
