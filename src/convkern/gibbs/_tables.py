"""Products and sums of tables of weights that neither overflow nor underflow.

Logarithms always have the range, but cost an exponential for each entry. So a table is held as
plain numbers of at most 1 for as long as it is known that no product of them can underflow. Its
scale, which is one number for each item, is carried apart as a logarithm.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

ITEMS = -1
"""The label of the axis that runs over a batch. It is a table's last, if it has one."""
_DEEPEST = 690.0
"""exp(-690) is still a normal double."""


@dataclass(frozen=True)
class Table:
    """Weights over some variables, divided by exp(scale). The arrays are never changed."""

    axes: tuple[int, ...]
    data: np.ndarray
    scale: np.ndarray
    depth: float
    """No weight lies between 0 and exp(-depth). From `_DEEPEST` on, `data` is in logarithms."""

    @property
    def is_log(self) -> bool:
        return self.depth >= _DEEPEST

    def logs(self) -> np.ndarray:
        """Return the logarithms of the weights, still without the scale."""
        with np.errstate(divide="ignore"):
            return self.data if self.is_log else np.log(self.data)


def from_logs(axes: tuple[int, ...], logs: np.ndarray, scale: np.ndarray | float = 0.0) -> Table:
    """Return a table whose largest weight is 1 for each item, unless all are 0."""
    top = np.nan_to_num(logs.max(axis=_variable_axes(axes)), neginf=0)
    logs = logs - top
    depth = -float(logs.min(initial=0, where=logs > -np.inf))
    return Table(axes, logs if depth >= _DEEPEST else np.exp(logs), scale + top, depth)


def multiply(a: Table, b: Table) -> Table:
    """Return the product over the variables of both."""
    axes, depth = _joined(a, b), a.depth + b.depth
    if depth < _DEEPEST:
        data = _spread(a.data, a.axes, axes) * _spread(b.data, b.axes, axes)
    else:
        data = _spread(a.logs(), a.axes, axes) + _spread(b.logs(), b.axes, axes)
    return Table(axes, data, a.scale + b.scale, depth)


def sum_out(variable: int, a: Table, b: Table | None) -> Table:
    """Return the product of one or two tables, summed over a variable that each has."""
    joined = a.axes if b is None else _joined(a, b)
    axes = tuple(v for v in joined if v != variable)
    if b is not None and a.depth + b.depth < _DEEPEST - np.log(
        a.data.shape[a.axes.index(variable)]
    ):
        # With `optimize` this is a matrix product, which never forms the joint table.
        x, y, out = ([joined.index(v) for v in labels] for labels in (a.axes, b.axes, axes))
        sums = np.einsum(a.data, x, b.data, y, out, optimize=True)
        return _from_sums(axes, sums, a.scale + b.scale)
    whole = reduce(multiply, [a] if b is None else [a, b])
    axis = joined.index(variable)
    if whole.depth < _DEEPEST - np.log(whole.data.shape[axis]):
        return _from_sums(axes, whole.data.sum(axis), whole.scale)
    logs = whole.logs()
    top = np.nan_to_num(logs.max(axis, keepdims=True), neginf=0)
    terms = logs - top
    with np.errstate(divide="ignore", under="ignore"):
        logs = np.log(np.exp(terms, out=terms).sum(axis)) + top.squeeze(axis)
    return from_logs(axes, logs, whole.scale)


def _from_sums(axes: tuple[int, ...], sums: np.ndarray, scale: np.ndarray) -> Table:
    top = sums.max(axis=_variable_axes(axes))
    top = np.where(top > 0, top, 1.0)
    data = sums / top
    least = data.min() or data.min(initial=1, where=data > 0)
    return Table(axes, data, scale + np.log(top), -float(np.log(least)))


def _variable_axes(axes: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(range(len(axes) - (ITEMS in axes)))


def _joined(a: Table, b: Table) -> tuple[int, ...]:
    """Axes are in falling order of their labels, so tables line up without being transposed."""
    return tuple(sorted({*a.axes, *b.axes}, reverse=True))


def _spread(data: np.ndarray, own: tuple[int, ...], axes: tuple[int, ...]) -> np.ndarray:
    return np.asarray(data[tuple(slice(None) if v in own else None for v in axes)])
