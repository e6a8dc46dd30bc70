"""Variable elimination, for a whole batch of assignments to the observed variables at once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from . import _order, _tables
from ._tables import ITEMS, Table

_ENTRIES = 2**22
"""A batch is sized to hold about this many entries at a time."""


@dataclass(frozen=True)
class Model:
    """Variables 0, 1, … with these numbers of states, and a table of log weights on each scope."""

    sizes: list[int]
    scopes: list[tuple[int, ...]]
    logs: list[np.ndarray]
    """Scopes with the same table share one array."""


@dataclass(frozen=True)
class _Source:
    """A clique's table. If it has observed variables, its last axis runs over their states."""

    table: Table
    observed: tuple[int, ...]


class Plan:
    """The steps that sum over all but the first `observed` variables of a model."""

    def __init__(self, model: Model, observed: int, remedy: str) -> None:
        self.sizes = model.sizes
        free = free_scopes(model.sizes, model.scopes, observed)
        self.order = _order.choose(model.sizes, free, remedy)
        self.step_of = {v: step for step, v in enumerate(self.order)}
        # Each table waits for the first of its variables. The last bucket is for those with none.
        self.buckets: list[list[_Source]] = [[] for _ in range(len(self.order) + 1)]
        made: dict[tuple[int, ...], Table] = {}
        for scope, hidden, logs in zip(model.scopes, free, model.logs, strict=True):
            seen = tuple(v for v in scope if v < observed)
            moved = [scope.index(v) for v in (*hidden, *seen)]
            if (key := (id(logs), len(hidden), len(seen), *moved)) not in made:
                shape = [self.sizes[v] for v in hidden] + [-1] * bool(seen)
                rest = [axis for axis in range(len(scope)) if axis not in moved]
                logs = np.ascontiguousarray(logs.transpose(moved + rest)).reshape(shape)
                made[key] = _tables.from_logs(tuple(range(len(shape))), logs)
            table = replace(made[key], axes=hidden + (ITEMS,) * bool(seen))
            self.buckets[self._step(hidden)].append(_Source(table, seen))
        self.batch_size = max(1, min(4096, _ENTRIES // (self._peak() + observed)))

    def _step(self, axes: Sequence[int]) -> int:
        return min((self.step_of[v] for v in axes if v != ITEMS), default=len(self.order))

    def _peak(self) -> int:
        """Return the most entries that are held at one time for one item."""
        scopes = [{v for s in bucket for v in s.table.axes} - {ITEMS} for bucket in self.buckets]
        waiting = [0] * len(self.buckets)
        held, peak = 0, 1
        for step, v in enumerate(self.order):
            size = math.prod(self.sizes[u] for u in scopes[step])
            peak = max(peak, held + size)
            rest = scopes[step] - {v}
            later = self._step(list(rest))
            scopes[later] |= rest
            waiting[later] += size // self.sizes[v]
            held += size // self.sizes[v] - waiting[step]
        return peak

    def _eliminate(self, states: np.ndarray, joints: list[Table] | None = None) -> Table:
        """Return a table without variables. `joints` receives the product formed at each step."""
        waiting: list[list[Table]] = [[] for _ in self.buckets]
        for step, v in enumerate(self.order):
            first, second = self._products(step, waiting[step], states)
            waiting[step] = []
            if joints is not None:
                joints.append(first if second is None else _tables.multiply(first, second))
            message = _tables.sum_out(v, first, second)
            waiting[self._step(message.axes)].append(message)
        first, second = self._products(len(self.order), waiting[-1], states)
        return first if second is None else _tables.multiply(first, second)

    def _products(
        self, step: int, messages: list[Table], states: np.ndarray
    ) -> tuple[Table, Table | None]:
        """Multiply the tables that differ between items apart from those that all share."""
        products: dict[bool, Table] = {}
        for table in self._tables(step, messages, states):
            kind = ITEMS in table.axes
            products[kind] = _tables.multiply(products[kind], table) if kind in products else table
        first, *rest = products.values()
        return first, rest[0] if rest else None

    def _tables(self, step: int, messages: list[Table], states: np.ndarray) -> Iterator[Table]:
        yield from messages
        for source in self.buckets[step]:
            if source.observed:
                index = reduce(lambda i, v: i * self.sizes[v] + states[v], source.observed, 0)
                yield replace(source.table, data=source.table.data.take(index, axis=-1))
            else:
                yield source.table

    def log_sums(self, states: np.ndarray) -> NDArray[np.float64]:
        """Return the log of the total weight for each column of states of observed variables."""
        result = np.empty(states.shape[1])
        for start in range(0, len(result), self.batch_size):
            batch = slice(start, start + self.batch_size)
            total = self._eliminate(np.ascontiguousarray(states[:, batch], dtype=np.intp))
            result[batch] = total.logs() + total.scale
        return result

    def log_total(self) -> float:
        """With nothing observed, return the log of the partition function."""
        return float(self.log_sums(np.empty((0, 1), dtype=np.intp))[0])

    def sample(self, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """With nothing observed, draw all variables, in the reverse of their elimination."""
        joints: list[Table] = []
        self._eliminate(np.empty((0, 1), dtype=np.intp), joints)
        states = np.zeros((len(self.sizes), count), dtype=np.intp)
        for v, joint in zip(self.order[::-1], joints[::-1], strict=True):
            logs = np.moveaxis(joint.logs(), joint.axes.index(v), -1)
            given = logs[tuple(states[u] for u in joint.axes if u != v)]
            # The largest log weight after adding Gumbel noise is a draw from those weights.
            states[v] = (given + rng.gumbel(size=(count, self.sizes[v]))).argmax(axis=1)
        return states


def free_scopes(
    sizes: Sequence[int], scopes: Sequence[tuple[int, ...]], observed: int
) -> list[tuple[int, ...]]:
    """Return the variables of each scope that have to be summed over, in the order of axes."""
    return [
        tuple(sorted((v for v in scope if v >= observed and sizes[v] > 1), reverse=True))
        for scope in scopes
    ]
