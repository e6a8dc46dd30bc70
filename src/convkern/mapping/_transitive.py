"""Transitivity of a mapping system (Definition 2), and what follows without it (Theorem 3)."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, TypeAlias

from .._items import Items, collect
from ..kernels.constructions._objects import copy_key, distinct, working_on
from . import _systems
from ._kernel import MappingKernel
from ._systems import Between, Levels, System, check_system, level_count

Node: TypeAlias = tuple[int, Any]
"""The index of an item, and one of its parts."""
Relation: TypeAlias = dict[Node, dict[Node, None]]
"""Each node's partners. Unlike sets, dicts keep an order, so the same fault is found each time."""

_LOOK_AHEAD = 100_000


@dataclass(frozen=True, kw_only=True)
class TransitivityReport:
    """The outcome of `is_transitive`. It is true if there is neither a `pair` nor a `triple`.

    Attributes
    ----------
    pair : ((i, x'), (j, y')) or None
        Items, by index, with one part each: (x', y') is in M(x,y), but (y', x') is not in M(y,x).
    triple : ((i, x'), (j, y'), (k, z')) or None
        In a symmetric system: (x', y') is in M(x,y) and (y', z') in M(y,z), but (x', z') is not
        in M(x,z). The items need not differ, and z' may be x'.
    checked : int
        How many pairs of parts were looked at.

    Examples
    --------
    >>> from convkern.mapping import is_transitive
    >>> is_transitive(lambda x, y: [("a", "b")], ["item"]).pair
    ((0, 'a'), (0, 'b'))
    """

    pair: tuple[Node, Node] | None = None
    triple: tuple[Node, Node, Node] | None = None
    checked: int

    def __bool__(self) -> bool:
        return self.pair is None and self.triple is None

    def __repr__(self) -> str:
        return f"<TransitivityReport {bool(self)}: {self._finding()}>"

    def _finding(self) -> str:
        shown = [f"{part!r:.60} of item {i}" for i, part in self.pair or self.triple or ()]
        if self.pair:
            return "{} is paired with {}, but not the other way round".format(*shown)
        if self.triple:
            return "{} is paired with {}, and that with {}, but the first not with the last".format(
                *shown
            )
        return f"{self.checked:,} pairs of parts"


def is_transitive(
    mappings: System, items: Iterable[Any], *, levels: int | None = None
) -> TransitivityReport:
    """Test Definition 2: pairs of parts can be reversed, and (x',y') and (y',z') give (x',z').

    A transitive system gives a positive definite kernel for every positive definite κ.

    Parameters
    ----------
    mappings : callable or Levels
        As for `MappingKernel`. Parts must be hashable, and no pair may be yielded twice.
    items : iterable
        A sample. Its sets M(x,y) may hold up to two million pairs in all.
    levels : int, optional
        How many levels of an infinite system to look at.

    Examples
    --------
    >>> from convkern.mapping import is_transitive
    >>> def nearby(x, y):
    ...     return [(i, j) for i in range(len(x)) for j in range(len(y)) if abs(i - j) <= 1]
    >>> report = is_transitive(nearby, ["ACG"])
    >>> bool(report), report.triple
    (False, ((0, 0), (0, 1), (0, 2)))
    """
    check_system(mappings)
    sample, count = collect(items), level_count(levels, mappings)
    return verdict(mappings, sample, count, relation(mappings, sample, count))


def relation(mappings: System, items: Items, levels: int) -> Relation:
    """Return the system on these items as one relation between parts."""
    partners: Relation = {}
    room = _systems.MAX_PAIRS
    for i, j in product(originals(items), repeat=2):
        pairs = Between(mappings, items, i, j).numbered(levels, room)
        room -= len(pairs)
        for a, b in pairs:
            partners.setdefault((i, a), {})[j, b] = None
    if not partners and (isinstance(mappings, Levels) or not len(items)):
        raise ValueError("there is no pair to check; give more levels, or more items")
    return partners


def originals(items: Items) -> list[int]:
    """Return the indices of the items that are no copy of an earlier one."""
    first: dict[int, int] = {}
    for index, code in enumerate(distinct(items)[1].tolist()):
        first.setdefault(code, index)
    return list(first.values())


def verdict(mappings: System, items: Items, levels: int, partners: Relation) -> TransitivityReport:
    """Test a relation, in time linear in its pairs."""
    checked = sum(map(len, partners.values()))
    links = [(u, v) for u, others in partners.items() for v in others]
    for u, v in links:
        if u not in partners.get(v, ()):
            _refuse_if_later(mappings, items, levels, v, u)
            return TransitivityReport(pair=(u, v), checked=checked)
    # A symmetric relation is transitive if and only if partners have the same partners.
    numbers: dict[frozenset[Node], int] = {}
    kind = {u: numbers.setdefault(frozenset(vs), len(numbers)) for u, vs in partners.items()}
    for u, v in links:
        if kind[u] != kind[v]:
            if partners[v].keys() <= partners[u].keys():
                u, v = v, u
            w = next(w for w in partners[v] if w not in partners[u])
            _refuse_if_later(mappings, items, levels, u, w)
            return TransitivityReport(triple=(u, v, w), checked=checked)
    return TransitivityReport(checked=checked)


def _refuse_if_later(mappings: System, items: Items, levels: int, u: Node, v: Node) -> None:
    """A pair that is missing only from the first levels is a fault of the levels, not of M."""
    between = Between(mappings, items, u[0], v[0])
    with working_on(between.name):
        if (u[1], v[1]) in islice(between.levels(levels, 2 * levels), _LOOK_AHEAD):
            raise ValueError(
                f"the first {levels} levels hold the parts {u[1]!r:.60} and {v[1]!r:.60}, but "
                "their pair comes later; put each pair in the level of its larger part"
            )


def counterexample(
    mappings: System, items: Iterable[Any], *, levels: int | None = None
) -> MappingKernel:
    """Return a kernel over `mappings` with a positive definite κ, yet indefinite (Theorem 3).

    Its `evaluate` gives 1, -1 and 1 for the three parts at which transitivity fails, and 0 for all
    others. Its `kernel` is the product of two numbers. The entries of its Gram matrix on the
    distinct `items` then add up to -1 or less. The arguments are those of `is_transitive`.

    Raises
    ------
    ValueError
        If the system is transitive on these items, or is not symmetric.

    Examples
    --------
    >>> from convkern.mapping import counterexample
    >>> def nearby(x, y):
    ...     return [(i, j) for i in range(len(x)) for j in range(len(y)) if abs(i - j) <= 1]
    >>> counterexample(nearby, ["ACG"]).gram(["ACG"])
    array([[-1.]])
    """
    sample = collect(items)
    report = is_transitive(mappings, sample, levels=levels)
    if report.pair is not None:
        raise ValueError(
            f"the system is not symmetric: {report._finding()}; Theorem 3 promises an indefinite "
            "matrix only for a symmetric one"
        )
    if report.triple is None:
        raise ValueError(
            "the system is transitive on these items, so every positive definite κ gives a "
            "positive definite matrix; try other items"
        )
    # The two links that are there give -4 and the three loops at most 3; or -2 and 1 if z' is x'.
    marks = zip(report.triple, (1, -1, 1), strict=True)
    evaluate = _Marks(tuple((sample.values[i], part, sign) for (i, part), sign in marks))
    if isinstance(mappings, Levels):
        count = level_count(levels, mappings)
        mappings = Levels(mappings.level, _NothingAfter(count), max_levels=count + 1)
    return MappingKernel(mappings, operator.mul, evaluate)


@dataclass(frozen=True)
class _Marks:
    """An evaluation that is 0 but for a few parts, listed as (item, part, value)."""

    marks: tuple[tuple[Any, Any, int], ...]

    def __call__(self, x: Any, part: Any) -> int:
        for item, marked, value in self.marks:
            if part == marked and (x is item or copy_key(x) == copy_key(item)):
                return value
        return 0


@dataclass(frozen=True)
class _NothingAfter:
    """The tail of terms that are 0 beyond the first levels."""

    levels: int

    def __call__(self, x: Any, y: Any, n: int) -> float:
        return 0.0 if n + 1 >= self.levels else float("inf")
