"""Mapping systems, finite or in levels, and how far a sum over one has to go."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from .. import _checks
from .._items import Items
from .._params import Parameterized
from ..kernel import Kernel
from ..kernels.constructions._objects import check_function, working_on

Pair: TypeAlias = tuple[Any, Any]

MAX_PAIRS = 2_000_000
"""The most pairs of parts that a check keeps, or sums for two items."""

ROUNDING = 1e-9
"""The relative error that is allowed for in a sum of terms."""


class Levels(Parameterized):
    """A countably infinite mapping system, M(x,y) = M₀ ∪ M₁ ∪ …, whose levels are finite (§2).

    It stands wherever a function `mappings` can. A sum over it stops once the bound on what is
    left is at most `tolerance` times the absolute sum so far, and raises `ValueError` if that has
    not happened within `max_levels`. One more level is then summed, to put the bound to a test.

    Checks look at the first few levels, so these must be closed: if two parts have both occurred
    by level n, their pair is in one of those levels or in none. Levels by the size of parts are.

    Parameters
    ----------
    level : callable
        ``level(x, y, n)`` yields the pairs of parts in level n = 0, 1, 2, … of M(x,y).
    tail : callable, optional
        ``tail(x, y, n)`` is an upper bound on the sum of abs(κ) over all levels after n. It may be
        ``inf``. Only `is_transitive` and `counterexample` work without it.
    tolerance : float
    max_levels : int

    Examples
    --------
    The series of 1/(1 - xy), with one pair of parts in each level:

    >>> from convkern.mapping import Levels, MappingKernel
    >>> powers = Levels(
    ...     level=lambda x, y, n: [(x**n, y**n)],
    ...     tail=lambda x, y, n: abs(x * y) ** (n + 1) / (1 - abs(x * y)),
    ... )
    >>> round(MappingKernel(powers, lambda a, b: a * b).pair(0.5, 0.4), 10)
    1.25
    """

    def __init__(
        self,
        level: Callable[[Any, Any, int], Iterable[Pair]],
        tail: Callable[[Any, Any, int], float] | None = None,
        *,
        tolerance: float = 1e-12,
        max_levels: int = 1000,
    ) -> None:
        self.level = level
        self.tail = tail
        self.tolerance = tolerance
        self.max_levels = max_levels
        self._check()

    def _check(self) -> None:
        check_function("level", self.level)
        if self.tail is not None:
            check_function("tail", self.tail)
        _checks.number("tolerance", self.tolerance, above=0, below=1)
        _checks.integer("max_levels", self.max_levels, at_least=1)


System: TypeAlias = Callable[[Any, Any], Iterable[Pair]] | Levels


def check_system(mappings: Any) -> None:
    """Raise unless `mappings` is a mapping system."""
    if isinstance(mappings, Kernel):  # A kernel can be called, but gives a matrix.
        raise TypeError("mappings is a kernel; for a MappingKernel k, pass k.mappings")
    if not isinstance(mappings, Levels) and not callable(mappings):
        raise TypeError(f"mappings must be a function of two items or Levels, not {mappings!r:.60}")


def level_count(levels: int | None, *systems: System) -> int:
    """Return how many levels a check looks at. A finite system is a single one."""
    if levels is None and any(isinstance(system, Levels) for system in systems):
        raise ValueError(
            "an infinite system is checked on its first levels; say how many, as in levels=5"
        )
    return 1 if levels is None else _checks.integer("levels", levels, at_least=1)


@dataclass(frozen=True)
class Between:
    """M(x, y) for two of the items."""

    mappings: System
    items: Items
    i: int
    j: int

    @property
    def ends(self) -> Pair:
        return self.items.values[self.i], self.items.values[self.j]

    def name(self) -> str:
        return f"{self.items.name(self.i)} and {self.items.name(self.j)}"

    def level(self, n: int) -> Iterator[Pair]:
        """Yield the pairs in one level."""
        if isinstance(self.mappings, Levels):
            found = self.mappings.level(*self.ends, n)
        else:
            found = () if n else self.mappings(*self.ends)
        if not isinstance(found, Iterable):
            raise TypeError(f"mappings must yield pairs of parts, but it returned {found!r:.60}")
        return map(as_pair, found)

    def levels(self, start: int, stop: int) -> Iterator[Pair]:
        """Yield the pairs in a range of levels."""
        return chain.from_iterable(map(self.level, range(start, stop)))

    def numbered(self, levels: int, room: int) -> dict[Pair, int]:
        """Number the pairs of the first levels, which must be distinct and at most `room`."""
        numbers: dict[Pair, int] = {}
        with working_on(self.name):
            for count, pair in enumerate(self.levels(0, levels)):
                if count >= room:
                    raise too_many("fewer levels, or fewer or smaller items")
                if numbers.setdefault(hashable(pair), count) != count:
                    raise ValueError(
                        f"mappings yields {pair!r:.100} twice, but M(x, y) is a set; let a part be "
                        "a place in the item, and let evaluate give what stands there"
                    )
        return numbers


def as_pair(pair: Any) -> Pair:
    """Return what a user's function gave as a pair of parts. A string of two letters is none."""
    if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
        raise TypeError(f"a pair (part of x, part of y) is expected, not {pair!r:.60}")
    return pair[0], pair[1]


def hashable(pair: Pair) -> Pair:
    """Return a pair of parts that a check can look up."""
    try:
        hash(pair)
    except TypeError:
        raise TypeError(
            f"a check compares parts, so they must be hashable, unlike {pair!r:.100}; "
            "use indices or tuples, and let evaluate give the rest"
        ) from None
    return pair


def too_many(remedy: str) -> ValueError:
    """Return the error for a check that has passed `MAX_PAIRS`."""
    return ValueError(f"this check has passed the limit of {MAX_PAIRS:,} pairs; use {remedy}")


class Summation:
    """The state of a sum over M(x, y), a level at a time. Sizes are logarithms of absolute sums."""

    def __init__(self, between: Between, tolerance: float | None = None) -> None:
        self.between = between
        self.tolerance = tolerance
        self.levels = 0
        self.size = -math.inf
        self.rest = -math.inf
        """A bound on the size of the levels still to come."""
        self.finished = False
        self._converged = False
        self._ceiling = math.inf

    def add(self, size: float) -> None:
        """Record that the next level has been summed."""
        self.levels += 1
        self.size = float(np.logaddexp(self.size, size))
        system = self.between.mappings
        if not isinstance(system, Levels):
            self.finished = True
            return
        if self.size > self._ceiling + ROUNDING:
            raise ValueError(
                f"tail is no upper bound for {self.between.name()}: by level {self.levels - 1}, "
                "the absolute values of the terms add up to more than it allowed"
            )
        bound = self._bound(system)
        self.rest = math.log(bound) if bound else -math.inf
        self._ceiling = min(self._ceiling, float(np.logaddexp(self.size, self.rest)))
        tolerance = self.tolerance or system.tolerance
        was, self._converged = self._converged, self.rest <= math.log(tolerance) + self.size
        last = self.levels >= system.max_levels
        self.finished = self._converged and (was or last)
        if last and not self.finished:
            raise ValueError(
                f"the sum for {self.between.name()} has not converged within {self.levels} levels: "
                f"up to {bound:.3g} is left, which is above {tolerance:g} of the terms so far; "
                "raise max_levels or tolerance, or give a tighter tail"
            )

    def _bound(self, system: Levels) -> float:
        assert system.tail is not None
        with working_on(self.between.name):
            bound = system.tail(*self.between.ends, self.levels - 1)
            if not isinstance(bound, Real) or not float(bound) >= 0:
                raise ValueError(f"tail must give a number of at least 0, not {bound!r:.60}")
        # Beside terms that only logarithms can hold, a bound of 0 may be one that underflowed.
        return max(float(bound), sys.float_info.min * (self.size > -math.inf))
