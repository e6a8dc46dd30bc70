"""The Gibbs kernel of a hidden Markov random field (Haussler §3.5).

Two copies of a field, tied by a kernel on each clique, are again a field: each variable's state is
a pair of states. So the kernel is that field's Gibbs distribution, and shares its code.
"""

import math
from collections.abc import Hashable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _checks
from .._batch import Packed, pack
from .._items import Items
from .._run import Run
from .._values import Values
from ..alphabet import resolve
from ..kernel import Kernel
from ..kernels.constructions._objects import check_flag
from ..kernels.constructions._tiles import tiled
from . import _order
from ._elimination import Model, Plan, free_scopes
from ._field import NARROWER, Field, divisor, draw, log_table, reported

_SQUARED = f"a kernel squares the size that the field alone needs, so {NARROWER}"
_WITHOUT_Z = f"{_SQUARED}, or do without the partition function by unit_sum=False"


class GibbsKernel(Kernel):
    """P(x, y) = Σ Π K_d(x_d, y_d) / Z, summed over the hidden variables of both items (§3.5).

    K_d is a kernel on the assignments to clique d. By default it is made from the clique's table:

        K_d(a, b) = (1 - coupling)·h_d(a)·h_d(b) + coupling·h_d(a)·δ(a, b)

    so the kernel is P(x)·P(y) at coupling 0 and P(x)·δ(x, y) at 1. In between, the scale of a
    table matters: multiplying it by more than 1 weakens the coupling.

    Parameters
    ----------
    field : Field
        It also says what an item is.
    coupling : float in [0, 1]
    kernels : dict, optional
        From some or all of the field's cliques to their own K_d, which may not be negative. Each
        is a kernel on tuples of states, or a symmetric matrix over the assignments to the clique
        in the order of ``table.ravel()``.
    unit_sum : bool
        Divide by Z, which makes this a P-kernel. Z also sums over the visible variables, so it
        can be too wide to compute where single values are not. `normalized` cancels it anyway.

    Examples
    --------
    >>> follows = [[3, 1], [1, 3]]
    >>> field = Field({("u", "a"): follows, ("u", "b"): follows}, visible=["a", "b"])
    >>> GibbsKernel(field, coupling=1).gram([(0, 0), (0, 1)]).round(6)
    array([[0.3125, 0.    ],
           [0.    , 0.1875]])
    """

    def __init__(
        self,
        field: Field,
        coupling: float = 0.5,
        *,
        kernels: dict[tuple[Hashable, ...], Kernel | ArrayLike] | None = None,
        unit_sum: bool = True,
    ) -> None:
        self.field = field
        self.coupling = coupling
        self.kernels = kernels
        self.unit_sum = unit_sum
        self._check()

    def partition_function(self, *, log: bool = False) -> float:
        """Return Z, the sum over all pairs of items before any division, or its logarithm."""
        return reported(Plan(self._doubled(), 0, _SQUARED).log_total(), log, "Z")

    def sample(self, n: int, *, seed: Any = None) -> list[tuple[Any, Any]]:
        """Draw `n` pairs (x, y) from P, exactly."""
        visible = len(self.field.visible)
        sizes = np.array(self.field._model().sizes[:visible])
        x, y = np.divmod(draw(self._doubled(), n, seed)[:visible], sizes[:, None])
        return list(zip(self.field._items(x), self.field._items(y), strict=True))

    def _check(self) -> None:
        if not isinstance(self.field, Field):
            raise TypeError(f"field must be a convkern.gibbs.Field, not {self.field!r:.60}")
        _checks.number("coupling", self.coupling, at_least=0, at_most=1)
        check_flag("unit_sum", self.unit_sum)
        if not isinstance(self.kernels, dict | None):
            raise TypeError("kernels must be a dict from cliques of the field to their kernels")
        for clique in self.kernels or ():
            if clique not in self.field.cliques:
                raise ValueError(
                    f"kernels has the key {clique!r}, which is not a clique of the field; "
                    "write it as it stands in cliques"
                )
        model = self.field._model()
        for clique, logs in zip(self.field.cliques, model.logs, strict=True):
            _order.check_size(logs.size**2, f"the kernel on the clique {clique}", _SQUARED)
        sizes = [size**2 for size in model.sizes]
        _order.choose(sizes, free_scopes(sizes, model.scopes, len(self.field.visible)), _SQUARED)
        if self.unit_sum:
            _order.choose(sizes, free_scopes(sizes, model.scopes, 0), _WITHOUT_Z)
        if self.kernels:
            self._doubled(review=True)

    def _doubled(self, review: bool = False) -> Model:
        """Return the field of pairs. The states a and b of a variable with s states are a·s + b."""
        model, visible = self.field._model(), len(self.field.visible)
        made: dict[Any, np.ndarray] = {}
        tables = []
        for clique, scope, logs in zip(self.field.cliques, model.scopes, model.logs, strict=True):
            given = (self.kernels or {}).get(clique)
            shown = tuple(v < visible for v in scope)
            key = id(logs) if given is None else (id(given), logs.shape, shown)
            if key not in made:
                if given is None:
                    matrix = _coupled(logs.ravel(), float(self.coupling))
                else:
                    name = f"the kernel on the clique {clique}"
                    matrix = self._given(name, given, logs.shape, shown)
                    if review and len(matrix) <= 1024:
                        _checks.warn_if_indefinite(name, matrix, "see convkern.definite.repair")
                axes = np.arange(2 * logs.ndim).reshape(2, -1).T.ravel()
                paired = matrix.reshape(logs.shape * 2).transpose(axes)
                made[key] = paired.reshape([size**2 for size in logs.shape])
            tables.append(made[key])
        return Model([size**2 for size in model.sizes], model.scopes, tables)

    def _given(
        self, name: str, given: Any, shape: tuple[int, ...], shown: tuple[bool, ...]
    ) -> NDArray[np.float64]:
        """Return the log matrix of a user's clique kernel."""
        if isinstance(given, Kernel):
            letters = None if self.field.alphabet is None else resolve(self.field.alphabet).letters
            states = [
                letters if letters and is_visible else range(size)
                for size, is_visible in zip(shape, shown, strict=True)
            ]
            items = list(product(*states))
            return given.gram(Items(items, lambda i: f"{items[i]} in {name}"), log=True)
        logs, size = log_table(name, given, False), math.prod(shape)
        if logs.shape != (size, size):
            raise ValueError(
                f"{name} must have shape {(size, size)}, with a row for each assignment to the "
                f"clique, not {logs.shape}"
            )
        with np.errstate(divide="ignore"):
            return np.log(_checks.symmetric_table(name, given, size))

    def _prepare(self, items: Items, run: Run) -> Packed:
        single, visible = self.field._model(), len(self.field.visible)
        states, model = self.field._states(items, single), self._doubled()
        log_z = divisor(Plan(model, 0, _WITHOUT_Z)) if self.unit_sum else 0.0
        shared = Plan(model, visible, _SQUARED), np.array(single.sizes[:visible]), log_z
        return pack(states, np.ones(len(states)), shared)

    def _matrix(self, rows: Packed, columns: Packed | None, run: Run) -> Values:
        plan, sizes, log_z = rows.shared

        def tile(x: Packed, y: Packed | None) -> Values:
            first, second = x.data[x.starts] * sizes, x.data[(x if y is None else y).starts]
            pairs = first.T[:, :, None] + second.T[:, None, :]
            logs = plan.log_sums(pairs.reshape(len(sizes), -1)) - log_z
            return Values(logs.reshape(len(first), len(second)), True)

        return tiled(rows, columns, run, tile, math.isqrt(plan.batch_size))

    def _diagonal(self, batch: Packed, run: Run) -> Values:
        plan, sizes, log_z = batch.shared
        own, places = np.unique(batch.starts, return_inverse=True)
        return Values(plan.log_sums((batch.data[own] * (sizes + 1)).T)[places] - log_z, True)

    def _error(self, batch: Packed, run: Run) -> NDArray[np.float64]:
        return np.full(len(batch), run.unit * (len(self.field.cliques) + abs(batch.shared[2])))


def _coupled(log_h: NDArray[np.float64], coupling: float) -> NDArray[np.float64]:
    with np.errstate(divide="ignore"):
        matrix = log_h[:, None] + log_h + np.log1p(-coupling)
        np.fill_diagonal(matrix, np.logaddexp(matrix.diagonal(), log_h + np.log(coupling)))
    return np.asarray(matrix)
