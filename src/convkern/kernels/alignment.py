"""What the four alignment kernels share: lanes before log space, and posteriors."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._batch import Packed
from .._core import schedule
from .._core.engine import Engine
from .._core.logspace.base import Recurrence
from .._items import Items
from .._run import Run
from .compiled import CompiledKernel

MAX_POSTERIOR_CELLS = 300_000_000


class AlignmentKernel(CompiledKernel):
    """A sum over alignments, which is the same for the two items reversed."""

    @abstractmethod
    def _log_space(self, batch: Packed) -> Recurrence:
        """Return the recurrence in log space."""

    @abstractmethod
    def _lanes(self, batch: Packed, run: Run) -> Iterable[Engine]:
        """Return the vector engines that suit these parameters."""

    @abstractmethod
    def _shared_weight(self, batch: Packed, x: np.ndarray, y: np.ndarray) -> NDArray[np.float64]:
        """Return the log of the factor that forward and backward paths both have at a match.

        `x` and `y` are rows of `batch.data`. The result broadcasts to (len(x), len(y)).
        """

    def _backward(self, batch: Packed) -> Recurrence:
        """Return the recurrence for a batch of two reversed items, the longer first."""
        return self._log_space(batch)

    def _engines(self, batch: Packed, run: Run) -> Iterable[Engine]:
        yield from self._lanes(batch, run)
        yield self._log_space(batch)

    def posterior(self, x: Any, y: Any) -> NDArray[np.float64]:
        """Return the probability that position i of `x` is aligned with position j of `y`.

        It is the share of K(x, y) that comes from alignments with that pair. Positions do not
        count the gap marks that an alphabet drops. The table may have up to 300 million entries,
        and needs 16 bytes for each.

        Examples
        --------
        >>> import convkern as ck
        >>> ck.SoftEdit(gamma=20.0).posterior("cat", "at").round(3)
        array([[0., 0.],
               [1., 0.],
               [0., 1.]])
        """
        run = Run.of(threads=1)
        batch = self._prepare(Items([x, y], "xy".__getitem__), run)
        n, m = map(int, batch.lengths)
        if n * m > MAX_POSTERIOR_CELLS:
            raise ValueError(
                f"the posterior of lengths {n:,} and {m:,} has {n * m:,} entries, above the limit "
                f"of {MAX_POSTERIOR_CELLS:,}; cut out the region of interest"
            )
        return self._posterior(batch, 0, 1, run) if n >= m else self._posterior(batch, 1, 0, run).T

    def _posterior(self, batch: Packed, longer: int, shorter: int, run: Run) -> NDArray[np.float64]:
        x, y = batch.item(longer), batch.item(shorter)
        spans = {"starts": np.array([0, len(x)]), "lengths": np.array([len(x), len(y)])}
        ahead = replace(batch, data=np.concatenate([x, y]), offsets=None, **spans)
        behind = replace(ahead, data=np.concatenate([x[::-1], y[::-1]]))
        forward, log_k = _matches(self._log_space(ahead), ahead, run)
        if log_k == -np.inf:
            raise ValueError("K(x, y) is 0: no alignment is possible, so there is no posterior")
        backward = _matches(self._backward(behind), behind, run)[0][::-1, ::-1]
        step = max(1, 2**16 // max(1, y.size))
        for start in range(0, len(x), step):
            rows = slice(start, start + step)
            logs = forward[rows] + backward[rows] - log_k
            shared = self._shared_weight(ahead, np.arange(len(x))[rows], len(x) + np.arange(len(y)))
            np.subtract(logs, shared, out=logs, where=logs > -np.inf)
            forward[rows] = np.exp(np.minimum(logs, 0))
        return forward


def _matches(engine: Recurrence, pair: Packed, run: Run) -> tuple[NDArray[np.float64], float]:
    """Return the table that `Recurrence.record` describes, and log K."""
    matches = np.full(pair.lengths, -np.inf)
    engine.record(matches)
    return matches, float(schedule.matrix([engine], pair[:1], pair[1:], run, run.dtype)[0, 0])
