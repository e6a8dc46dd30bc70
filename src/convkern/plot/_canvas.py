"""What the pictures share: axes, images of large tables, and users' text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from numpy.typing import NDArray

MAX_TICKS = 50
_MAX_CHARACTERS = 28

# The strong colours come first, then the pale ones. Grey is kept for all further classes.
_COLORS = colormaps["tab20"]([i for i in (*range(0, 20, 2), *range(1, 20, 2)) if i // 2 != 7])
_GREY = (0.78, 0.78, 0.78, 1.0)
_MARKERS = "os^Dv"


def axes(ax: Axes | None) -> Axes:
    """Return `ax`, or else the axes of a new figure."""
    if ax is None:
        from matplotlib import pyplot

        return pyplot.subplots(figsize=(7, 6.5), layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one Matplotlib Axes, not {type(ax).__name__}")
    return ax


def texts(name: str, values: Iterable[Any], count: int) -> list[str]:
    """Return the argument `name` as one string an item."""
    if isinstance(values, str | bytes | dict) or not isinstance(values, Iterable):
        raise TypeError(
            f"{name} must be a list in the order of the items, not {type(values).__name__}"
        )
    result = [str(value) for value in values]
    if len(result) != count:
        raise ValueError(f"there are {len(result):,} {name} for {count:,} items; give one for each")
    return result


def shown(text: str) -> str:
    """Return text that a font can draw, with the middle cut out if it would crowd the picture."""
    if len(text) > _MAX_CHARACTERS:
        text = text[: _MAX_CHARACTERS - 11] + "…" + text[-10:]
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text)


def name_ticks(axis: Axis, positions: Iterable[int], names: Sequence[str], **style: Any) -> None:
    """Put a user's names on an axis, as plain text."""
    size = min(9.0, 280 / max(1, len(names)))
    labels = [shown(name) for name in names]
    axis.set_ticks(list(positions), labels, fontsize=size, parse_math=False, usetex=False, **style)


def bins(count: int, pixels: int) -> NDArray[np.intp]:
    """Return the bounds of at most `pixels` runs of nearly equal length that cover `count` rows."""
    return np.arange(min(count, pixels) + 1) * count // min(count, pixels)


class Classes:
    """A colour and a marker for each label, from the most common down. The rarest share one."""

    def __init__(self, labels: list[str]) -> None:
        counts = Counter(labels)
        self.names = sorted(counts, key=lambda name: (-counts[name], name))[: len(_COLORS)]
        number = {name: i for i, name in enumerate(self.names)}
        self.codes = np.array([number.get(label, len(number)) for label in labels])
        self.colors = np.vstack([_COLORS[: len(number)], _GREY])
        self.markers = [_MARKERS[i % len(_MARKERS)] for i in range(len(number))] + ["o"]
        if others := len(counts) - len(number):
            self.names.append(f"{others:,} other label" + "s" * (others > 1))

    def legend(self, ax: Axes, drop: float, marker: str | None = None) -> None:
        """Put the key `drop` font sizes below the axes."""
        handles = [
            Line2D([], [], linestyle="", marker=marker or own, color=color)
            for own, color, _ in zip(self.markers, self.colors, self.names, strict=False)
        ]
        names = [shown(name) for name in self.names]
        legend = ax.legend(
            handles,
            [""] * len(names),
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=drop,
            ncols=min(5, 84 // (max(map(len, names)) + 6)),
            fontsize=8,
            frameon=False,
            columnspacing=1,
            handletextpad=0.2,
        )
        # Given to `legend` itself, a name that starts with an underscore may be left out.
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=name, parse_math=False, usetex=False)
