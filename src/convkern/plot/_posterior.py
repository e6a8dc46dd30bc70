"""The picture of an alignment's posterior."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._items import is_biopython
from ..algebra import Normalized, Scaled
from ..kernel import Kernel
from ..kernels.alignment import AlignmentKernel
from . import _canvas

_PIXELS = 250
"""Few enough that a path of one pixel's width is still drawn at any usual size of figure."""


def posterior(kernel: Kernel, x: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """Draw ``kernel.posterior(x, y)``, the probability that each two positions are aligned.

    `x` runs down and `y` across. A string of up to 50 letters or tokens is written on its axis.
    Above 250 positions, a pixel is the largest value of a block, so a thin path stays visible.

    Parameters
    ----------
    kernel : Kernel
        `SoftEdit`, `PairHMM`, `LocalAlignment` or `GlobalAlignment`. It may be normalised or
        scaled, which does not change the posterior.
    x, y : items
    ax : Axes, optional
        By default those of a new figure.

    Examples
    --------
    >>> import convkern as ck
    >>> from convkern import plot
    >>> ax = plot.posterior(ck.SoftEdit(gamma=3.0), "kitten", "sitting")
    >>> ax.images[0].get_array().shape
    (6, 7)
    """
    while isinstance(kernel, Normalized | Scaled):
        kernel = kernel.kernel
    if not isinstance(kernel, AlignmentKernel):
        raise TypeError(
            "kernel must be a SoftEdit, PairHMM, LocalAlignment or GlobalAlignment, "
            f"not {kernel!r:.80}"
        )
    table = kernel.posterior(x, y)
    n, m = table.shape
    if not table.size:
        raise ValueError(f"{'y' if n else 'x'} is empty, so there are no positions to draw")
    ax = _canvas.axes(ax)
    for axis, length in enumerate((n, m)):
        table = np.maximum.reduceat(table, _canvas.bins(length, _PIXELS)[:-1], axis=axis)
    image = ax.imshow(
        table,
        cmap="Blues",
        vmin=0,
        vmax=1,
        extent=(-0.5, m - 0.5, n - 0.5, -0.5),
        aspect="equal" if max(n, m) <= 3 * min(n, m) else "auto",
        interpolation="nearest",
    )
    ax.figure.colorbar(image, ax.inset_axes((1.03, 0, 0.035, 1)), label="probability of alignment")
    for side, name, item, length in ((ax.yaxis, "x", x, n), (ax.xaxis, "y", y, m)):
        side.set_label_text(f"position in {name}")
        if length <= _canvas.MAX_TICKS and len(symbols := _symbols(item, length)) == length:
            words = side is ax.xaxis and max(map(len, symbols)) > 1
            _canvas.name_ticks(side, range(length), symbols, rotation=90 * words)
        else:
            side.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return ax


def _symbols(item: Any, length: int) -> Sequence[str]:
    """Return the letters or words at the `length` positions of an item. A series has none."""
    if is_biopython(item):
        item = str(getattr(item, "seq", item))
    if isinstance(item, bytes | bytearray):
        item = item.decode("utf-8", "surrogateescape")
    symbols = list(item)
    if not all(isinstance(symbol, str) for symbol in symbols):
        return []
    if len(symbols) > length:  # The alphabet has dropped gap marks, and perhaps a final stop.
        symbols = [symbol for symbol in symbols if symbol not in ("-", ".", "~")]
    return symbols[:length]
