"""Time series items, checked and packed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import Packed, pack
from ._items import Items


def pack_series(items: Items) -> Packed:
    """Return the items as float64 rows of one point each, without their NaN padding."""
    series = [_points(item, items, index) for index, item in enumerate(items)]
    lengths = np.fromiter(map(len, series), np.intp, len(series))
    items.check_lengths(lengths)
    for index, points in enumerate(series):
        if points.shape[1] != series[0].shape[1]:
            raise ValueError(
                f"{items.name(0)} has shape {np.shape(items.values[0])} and {items.name(index)} "
                f"has shape {np.shape(items.values[index])}, but series are (length, channels) "
                "with the same channels; transpose those that are (channels, length)"
            )
    data = np.concatenate(series) if series else np.empty((0, 1))
    if not np.isfinite(data).all():
        series = [_unpadded(points, items, index) for index, points in enumerate(series)]
        data, lengths = np.concatenate(series), np.array([len(points) for points in series])
    if not lengths.all():
        raise ValueError(f"{items.name(int(lengths.argmin()))} has no points; leave it out")
    data += 0.0  # This turns -0.0 into 0.0, so that equal series have equal bytes.
    return pack(data, lengths)


def _points(item: Any, items: Items, index: int) -> NDArray[np.float64]:
    try:
        points = np.asarray(item)
        if points.dtype.kind not in "biufO":
            raise TypeError
        points = points.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise TypeError(
            f"{items.name(index)} is {item!r:.60}, but this kernel takes series: "
            "arrays of real numbers with shape (length,) or (length, channels)"
        ) from None
    if np.ma.is_masked(item):
        points = np.where(np.ma.getmaskarray(item), np.nan, points)
    if points.ndim == 0:
        raise TypeError(
            f"{items.name(index)} is a single number, but an item is a whole series; "
            "put one series in a list, or use pair(x, y)"
        )
    if points.ndim > 2 or points.shape[1:] == (0,):
        raise ValueError(
            f"{items.name(index)} has shape {points.shape}, "
            "but a series has shape (length,) or (length, channels)"
        )
    return points if points.ndim == 2 else points[:, None]


def _unpadded(points: NDArray[np.float64], items: Items, index: int) -> NDArray[np.float64]:
    real = np.flatnonzero(~np.isnan(points).all(axis=1))
    points = points[: real[-1] + 1 if len(real) else 0]
    if len(bad := np.argwhere(~np.isfinite(points))):
        raise ValueError(
            f"{items.name(index)} has {points[tuple(bad[0])]} at position {bad[0][0]}; "
            "fill or remove it (NaN may only pad the end of a series)".replace(" nan ", " NaN ")
        )
    return points
