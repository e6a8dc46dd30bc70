"""Kernels whose values come from engines in the compiled core."""

from abc import abstractmethod
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .._batch import Packed
from .._core import schedule
from .._core.engine import Engine
from .._run import Run
from .._values import Values
from ..kernel import Kernel, Shifts


class CompiledKernel(Kernel):
    """A subclass defines `_prepare`, which returns a `Packed`, and `_engines`."""

    _in_logs = True
    """Whether the engines give log K. Those that count give K itself."""

    @abstractmethod
    def _engines(self, batch: Packed, run: Run) -> Iterable[Engine]:
        """Return engines, fastest first, the last of which declines no pair.

        They are for any items in `batch.data` that are no longer than `batch.longest`.
        """

    def _fill(
        self, rows: Packed, columns: Packed | None, run: Run, dtype: np.dtype, shifts: Shifts | None
    ) -> Values:
        longer = rows if columns is None or rows.longest >= columns.longest else columns
        engines = self._engines(longer, run)
        return Values(schedule.matrix(engines, rows, columns, run, dtype, shifts), self._in_logs)

    def _matrix(self, rows: Packed, columns: Packed | None, run: Run) -> Values:
        return self._fill(rows, columns, run, np.dtype(np.float64), None)

    def _stored(
        self, rows: Packed, columns: Packed | None, run: Run, shifts: Shifts | None
    ) -> Values:
        if self._in_logs:
            return self._fill(rows, columns, run, run.dtype, shifts)
        return super()._stored(rows, columns, run, shifts)

    def _diagonal(self, batch: Packed, run: Run) -> Values:
        return Values(schedule.diagonal(self._engines(batch, run), batch, run), self._in_logs)

    def _error(self, batch: Packed, run: Run) -> NDArray[np.float64]:
        return run.unit * (batch.lengths + 1.0)
