"""What the tree kernels have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import _checks
from ..._batch import Packed
from ..._core.engine import Engine
from ..._run import Run
from ..._values import Values, row_blocks
from ...kernel import Shifts
from ..compiled import CompiledKernel


class TreeKernel(CompiledKernel):
    """Its engines give K itself, so that counts are exact, or -log K where K would overflow."""

    _in_logs = False

    def __init__(self, decay: float = 0.4) -> None:
        self.decay = decay
        self._check()

    def _check(self) -> None:
        check_decay("decay", self.decay)

    @abstractmethod
    def _engine(self, nodes: np.ndarray, wide: bool) -> Engine:
        """Return the engine that computes in doubles, or the one whose numbers cannot overflow."""

    def _engines(self, batch: Packed, run: Run) -> Sequence[Engine]:
        return [self._engine(batch.data, wide) for wide in (False, True)]

    def _fill(
        self, rows: Packed, columns: Packed | None, run: Run, dtype: np.dtype, shifts: Shifts | None
    ) -> Values:
        return _decoded(super()._fill(rows, columns, run, dtype, shifts).data)

    def _diagonal(self, batch: Packed, run: Run) -> Values:
        return _decoded(super()._diagonal(batch, run).data)


def _decoded(data: np.ndarray) -> Values:
    if data.min(initial=0) >= 0:
        return Values(data, False)
    matrix = np.atleast_2d(data)
    with np.errstate(divide="ignore"):
        for rows in row_blocks(matrix):
            sizes = np.abs(matrix[rows])
            matrix[rows] = np.where(matrix[rows] < 0, sizes, np.log(sizes))
    return Values(data, True)


def check_decay(name: str, value: Any) -> float:
    """Return a decay. The lower bound is what makes underflow harmless; see ``numbers.pxd``."""
    return _checks.number(name, value, at_least=1e-30, at_most=1)
