"""Hidden Markov random fields (Haussler §3.4)."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _checks
from .._items import Items, collect, is_biopython
from .._params import Parameterized
from .._strings import encode
from ..alphabet import Alphabet, resolve
from ..kernels.constructions._objects import check_flag
from ._elimination import Model, Plan

NARROWER = "use smaller cliques, fewer loops or fewer states"


class Field(Parameterized):
    """P(v) = h(v)/Z, where h(v) = Σᵤ Π h_d(u, v) sums over the hidden variables (eq. 9 and 10).

    An item is an assignment v: a sequence with the state of each visible variable, in order.
    States are the integers from 0, or letters if there is an `alphabet`.

    Parameters
    ----------
    cliques : dict
        From each clique, a tuple of variables' names, to its compatibility table h_d. A table has
        one axis for each of these variables, as long as it has states, and no negative entry.
    visible : sequence
        The names of the visible variables. All others are hidden.
    alphabet : "protein", "dna" or Alphabet, optional
        The states of every visible variable. Ambiguous letters are refused.
    log : bool
        The tables hold log h_d, with ``-inf`` for 0.

    Examples
    --------
    Two visible variables that tend to follow one hidden variable:

    >>> follows = [[3, 1], [1, 3]]
    >>> field = Field({("u", "a"): follows, ("u", "b"): follows}, visible=["a", "b"])
    >>> round(field.partition_function(), 9), round(field.probability([0, 0]), 9)
    (32.0, 0.3125)
    """

    def __init__(
        self,
        cliques: dict[tuple[Hashable, ...], ArrayLike],
        visible: Sequence[Hashable],
        *,
        alphabet: str | Alphabet | None = None,
        log: bool = False,
    ) -> None:
        self.cliques = cliques
        self.visible = visible
        self.alphabet = alphabet
        self.log = log
        self._check()

    def __repr__(self) -> str:
        return f"Field(<{len(self.cliques)} cliques>, <{len(self.visible)} visible variables>)"

    def partition_function(self, *, log: bool = False) -> float:
        """Return Z = Σ h(v), or its logarithm."""
        return reported(Plan(self._model(), 0, NARROWER).log_total(), log, "Z")

    def probability(self, x: Any, *, log: bool = False) -> float:
        """Return P(x) for one assignment, or its logarithm."""
        return float(self.probabilities(Items([x], lambda _: "x"), log=log)[0])

    def probabilities(self, X: Iterable[Any], *, log: bool = False) -> NDArray[np.float64]:
        """Return P(x) for each assignment, or its logarithm. Z is computed once."""
        model = self._model()
        states = self._states(collect(X), model)
        logs = Plan(model, len(self.visible), NARROWER).log_sums(states.T)
        logs = np.minimum(logs - divisor(Plan(model, 0, NARROWER)), 0)
        if log:
            return logs
        return np.array([reported(value, False, "a probability") for value in logs])

    def sample(self, n: int, *, seed: Any = None) -> list[Any]:
        """Draw `n` assignments from P, exactly. They are strings if the states are characters."""
        return self._items(draw(self._model(), n, seed)[: len(self.visible)])

    def _check(self) -> None:
        self._model()

    def _model(self) -> Model:
        """Check the parameters, and number the variables with the visible ones first."""
        check_flag("log", self.log)
        if not isinstance(self.cliques, dict) or not self.cliques:
            raise TypeError("cliques must be a dict from tuples of variables to their tables")
        if isinstance(self.visible, str | bytes) or not isinstance(
            self.visible, Sequence | np.ndarray
        ):
            raise TypeError(f"visible must be a list of variables, not {self.visible!r:.60}")
        numbers = {name: v for v, name in enumerate(self.visible)}
        if not 0 < len(numbers) == len(self.visible):
            raise ValueError("visible must name at least one variable, and each only once")
        sizes: dict[Hashable, int] = {}
        tables: dict[int, np.ndarray] = {}
        for clique, given in self.cliques.items():
            if not isinstance(clique, tuple) or not 0 < len(set(clique)) == len(clique):
                raise TypeError(
                    f"a clique is a tuple of distinct variables, such as ('u',), not {clique!r:.60}"
                )
            if id(given) not in tables:
                tables[id(given)] = log_table(f"the table of {clique}", given, self.log)
            shape = tables[id(given)].shape
            if len(shape) != len(clique) or 0 in shape:
                raise ValueError(
                    f"the table of {clique} has shape {shape}, but it needs one axis for each "
                    "variable, with an entry for each state"
                )
            for name, size in zip(clique, shape, strict=True):
                numbers.setdefault(name, len(numbers))
                if sizes.setdefault(name, size) != size:
                    raise ValueError(
                        f"{name!r} has {size} states in the table of {clique}, but {sizes[name]} "
                        "in an earlier one; check the order of the axes"
                    )
        self._check_visible(sizes)
        return Model(
            [sizes[name] for name in numbers],
            [tuple(numbers[name] for name in clique) for clique in self.cliques],
            [tables[id(given)] for given in self.cliques.values()],
        )

    def _check_visible(self, sizes: dict[Hashable, int]) -> None:
        letters = None if self.alphabet is None else len(resolve(self.alphabet))
        for name in self.visible:
            if name not in sizes:
                raise ValueError(f"the visible variable {name!r} is in no clique; give it a table")
            if letters not in (None, sizes[name]):
                raise ValueError(
                    f"{name!r} has {sizes[name]} states, but the alphabet has {letters} letters"
                )

    def _states(self, items: Items, model: Model) -> NDArray[np.intp]:
        """Return a row of checked states for each item."""
        sizes = np.array(model.sizes[: len(self.visible)])
        if self.alphabet is None:
            rows = [_numbers(items, index) for index in range(len(items))]
        else:
            packed = encode(items, resolve(self.alphabet))
            rows = [packed.item(index) for index in range(len(items))]
        for index, row in enumerate(rows):
            if len(row) != len(sizes):
                raise ValueError(
                    f"{items.name(index)} has length {len(row)}, but the field has {len(sizes)} "
                    "visible variables; give one state for each"
                )
            if len(bad := np.flatnonzero(~((row >= 0) & (row < sizes) & (row == np.floor(row))))):
                at = bad[0]
                found = f"{row[at]:g}" if self.alphabet is None else "an ambiguous letter"
                raise ValueError(
                    f"{items.name(index)} has {found} at position {at}, but "
                    f"{self.visible[at]!r} must be in one of its {sizes[at]} states"
                    + (f", 0 to {sizes[at] - 1}" if self.alphabet is None else "")
                )
        return np.array(rows, dtype=np.intp).reshape(len(items), len(sizes))

    def _items(self, states: np.ndarray) -> list[Any]:
        """Return each column of states as an item."""
        if self.alphabet is None:
            return list(map(tuple, states.T.tolist()))
        letters = resolve(self.alphabet).letters
        join: Any = "".join if all(isinstance(a, str) and len(a) == 1 for a in letters) else tuple
        return [join([letters[state] for state in column]) for column in states.T.tolist()]


def _numbers(items: Items, index: int) -> np.ndarray:
    item = items.values[index]
    if not (isinstance(item, str | bytes | Mapping) or is_biopython(item)):
        row = np.asarray(item, dtype=getattr(item, "dtype", object))
        if row.ndim == 1 and (
            row.dtype.kind in "biuf" or all(isinstance(state, Real | np.bool_) for state in row)
        ):
            return row.astype(np.float64)
    raise TypeError(
        f"{items.name(index)} is {item!r:.60}, but an assignment is a sequence of integer states; "
        "for letters, give the field an alphabet"
    )


def log_table(name: str, value: Any, is_log: bool) -> NDArray[np.float64]:
    """Return the logarithms of a user's table of weights."""
    try:
        table = np.asarray(value).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be an array of numbers, not {value!r:.60}") from None
    allowed = (np.abs(table) < 1e100) | (table == -np.inf) if is_log else table >= 0
    if (bad := ~(allowed & (table < np.inf))).any():
        rule = "-inf or within ±1e100" if is_log else "finite and at least 0"
        raise ValueError(f"{name} holds {table[bad][0]:g}, but its entries must be {rule}")
    with np.errstate(divide="ignore"):
        return table if is_log else np.log(table)


def divisor(plan: Plan) -> float:
    """Return log Z, if there is a distribution to be had by dividing by it."""
    if (total := plan.log_total()) == -np.inf:
        raise ValueError(
            "every assignment has weight 0, so there is no distribution; check the tables' zeros"
        )
    return total


def draw(model: Model, n: int, seed: Any) -> NDArray[np.intp]:
    """Return a column of states of all variables for each of `n` draws."""
    count, plan = _checks.integer("n", n), Plan(model, 0, NARROWER)
    divisor(plan)
    return plan.sample(count, np.random.default_rng(seed))


def reported(logarithm: float, log: bool, what: str) -> float:
    """Return a logarithm as it is, or its number if that is in range."""
    if not log and logarithm > -np.inf and not -708 < logarithm < 709:
        raise OverflowError(f"{what} is exp({logarithm:.6g}), beyond float64; use log=True")
    return float(logarithm) if log else math.exp(logarithm)
