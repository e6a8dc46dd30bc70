"""``convkern plot``: a picture of a stored Gram matrix."""

import tempfile
from pathlib import Path

import click
import numpy as np

import convkern as ck

from ._common import check_writable
from ._messages import say

_SUFFIXES = (".png", ".pdf", ".svg")


@click.command("plot")
@click.argument("gram")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .png, .pdf or .svg file.")
@click.option("--labels", metavar="FILE", help="An id and a label a line, for the colours.")
def command(gram: str, output: str, labels: str | None) -> None:
    """Draw a matrix as a clustered heat map and by kernel PCA.

    GRAM is what `convkern gram` wrote for items against themselves, or - for standard input.
    """
    from convkern import plot  # It says how to install Matplotlib, so it comes first.

    # isort: split
    from matplotlib.figure import Figure

    if (suffix := Path(output).suffix.lower()) not in _SUFFIXES:
        raise click.UsageError(f"{output} does not end in one of {', '.join(_SUFFIXES)}")
    check_writable(output, [gram, labels])
    stored = ck.read_gram(gram)
    if stored.row_ids != stored.column_ids:
        raise ValueError(
            f"the rows and columns of {gram} are different items; a picture needs a matrix that "
            "was computed without --against"
        )
    classes = None if labels is None else ck.read_labels(labels, stored.row_ids)
    K = _normalized(stored)

    figure = Figure(figsize=(13, 7), dpi=150, layout="constrained")
    left, right = figure.subplots(1, 2)
    plot.heatmap(K, classes, ids=stored.row_ids, ax=left).set_title("Gram matrix")
    plot.kernel_pca(K, classes, ax=right).set_title("Kernel PCA")
    target = Path(output).resolve()
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as folder:
        figure.savefig(partial := Path(folder, "picture" + suffix))
        partial.replace(target)


def _normalized(stored: ck.GramFile) -> np.ndarray:
    """Return the matrix as exp(-d²/width) at the median width, if it is in another form.

    Raw values of long items span so many orders of magnitude that one item would fill the picture.
    """
    K, values = stored.matrix, stored.values
    if values in (None, "normalized") or (values == "raw" and K.min(initial=0) < 0):
        return K
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if values == "distance":
            squares = np.square(K, out=K)
        else:
            logs = np.log(K, out=K) if values == "raw" else K
            halves = logs.diagonal() / 2
            for half, row in zip(halves, logs, strict=True):
                # An item with K(x, x) = 0 is infinitely far from everything.
                row[:] = np.where(row > -np.inf, half + halves - row, np.inf)
            squares = logs
        sample = squares[:: max(1, len(K) // 200)]
        sample = sample[(sample > 0) & (sample < np.inf)]
        width = np.median(sample) if len(sample) else 1.0
        say(f"The file holds {values} values; drawing them normalised at width {width:.4g}.")
        squares /= -width
        return np.exp(squares, out=squares)
