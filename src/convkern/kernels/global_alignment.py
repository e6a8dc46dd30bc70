"""The global alignment, or time-warping, kernel (Shin §4.2.2; Cuturi 2007, 2011)."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _checks
from .._batch import Packed
from .._core.engine import Engine
from .._core.lanes import ladders
from .._core.logspace import global_alignment as log_space
from .._items import Items
from .._run import Run
from .._series import pack_series
from .._strings import encode
from .._values import Values
from .._warn import warn
from ..alphabet import Alphabet, extend_logs, resolve
from ..kernel import Shifts
from .alignment import AlignmentKernel


class GlobalAlignment(AlignmentKernel):
    """The sum, over all ways to warp one series onto another, of the product of a local kernel λ.

    With g = w·exp(-|xᵢ-yⱼ|²/2σ²), λ = g/(2-g) and F(0,0) = 1::

        F(i,j) = λ·(F(i-1,j-1) + F(i-1,j) + F(i,j-1))          K = F(n,m)

    Parameters
    ----------
    sigma : float
        σ > 0. `median_sigma` gives a good start.
    band : float, optional
        With a band, w = max(0, 1 - |i-j|/band), and the cost is proportional to band × length.
        K is then 0 for two items whose lengths differ by `band` or more. Without one, w = 1.
    local : None, "gaussian" or array
        "gaussian" uses λ = g, which makes -2σ²·log K soft-DTW and is not known to be positive
        definite. A table over `alphabet` is λ itself, for strings of symbols, and σ plays no part;
        λ/(1+λ) should be positive definite, and is what a band multiplies by w.
    alphabet : "protein", "dna" or Alphabet, optional
        The order of the table `local`.

    Examples
    --------
    >>> import convkern as ck
    >>> round(ck.GlobalAlignment(1.0).pair([0], [1]), 7)  # g/(2-g) at g = exp(-1/2)
    0.4352666
    """

    def __init__(
        self,
        sigma: float = 1.0,
        *,
        band: float | None = None,
        local: str | ArrayLike | None = None,
        alphabet: str | Alphabet | None = None,
    ) -> None:
        self.sigma = sigma
        self.band = band
        self.local = local
        self.alphabet = alphabet
        self._check()

    def _check(self) -> None:
        self._sigma(), self._band()
        if (table := self._table()) is not None:
            letters = len(resolve(self.alphabet))
            _checks.warn_if_indefinite(
                "the table local/(1 + local)",
                -np.logaddexp(0, -table[:letters, :letters]),
                "build the table with convkern.mapping.geometric_table",
            )

    def _sigma(self) -> float:
        return _checks.number("sigma", self.sigma, above=0)

    def _band(self) -> float:
        return math.inf if self.band is None else _checks.number("band", self.band, above=0)

    def _gaussian(self) -> bool:
        return isinstance(self.local, str)

    def _table(self) -> NDArray[np.float64] | None:
        """Return log λ over all codes, or None for series."""
        if self.local is None or isinstance(self.local, str):
            if self.local is not None:
                _checks.choice("local, unless it is None or a table,", self.local, ["gaussian"])
            if self.alphabet is not None:
                raise ValueError("to warp strings over an alphabet, also give a table as local")
            return None
        if self.alphabet is None:
            raise ValueError("a table as local needs an alphabet that gives its order")
        alphabet = resolve(self.alphabet)
        table = _checks.letter_table("local", self.local, alphabet.letters)
        if (table < 0).any():
            raise ValueError(f"local must not be negative, but it holds {table.min():g}")
        # λ̄ = λ/(1+λ) is the inner product in feature space, so that is what ambiguous letters
        # average. 1 - λ̄ is averaged on its own, since it may be far below the rounding of λ̄.
        with np.errstate(divide="ignore"):
            rest = -np.log1p(table)
            return extend_logs(alphabet, np.log(table) + rest) - extend_logs(alphabet, rest)

    def _prepare(self, items: Items, run: Run) -> Packed:
        if self._table() is not None:
            return encode(items, resolve(self.alphabet))
        batch = pack_series(items)
        return replace(batch, shared=ladders.Cloud.of(batch.data))

    def _fill(
        self, rows: Packed, columns: Packed | None, run: Run, dtype: np.dtype, shifts: Shifts | None
    ) -> Values:
        x, y = rows.lengths, (rows if columns is None else columns).lengths
        if len(x) and len(y):
            n, m = max((x.max(), y.min()), (y.max(), x.min()), key=lambda nm: nm[0] - nm[1])
            if n - m >= self._band():
                warn(
                    f"items of lengths {m} and {n} cannot be aligned within band={self.band}, so "
                    f"K is 0 for such pairs; a band above {n - m} covers them all"
                )
        return super()._fill(rows, columns, run, dtype, shifts)

    def _lanes(self, batch: Packed, run: Run) -> Iterable[Engine]:
        if (table := self._table()) is not None:
            return ladders.warp_symbols(batch, run.dtype, table, self._band())
        return ladders.warp_points(batch, run.dtype, self._sigma(), self._gaussian(), self._band())

    def _log_space(self, batch: Packed) -> log_space.GlobalAlignment:
        return log_space.GlobalAlignment(
            batch.data, self._table(), self._sigma(), self._gaussian(), self._band()
        )

    def _backward(self, batch: Packed) -> log_space.GlobalAlignment:
        engine = self._log_space(batch)
        engine.skew = int(batch.lengths[0] - batch.lengths[1])
        return engine

    def _shared_weight(self, batch: Packed, x: np.ndarray, y: np.ndarray) -> NDArray[np.float64]:
        return self._log_space(batch).weights(x, y, batch.lengths[0])
