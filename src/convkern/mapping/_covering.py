"""The covering technique (Shin §4.1)."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, product
from typing import Any

import numpy as np

from .. import _checks, definite
from .._items import Items, collect
from .._params import Parameterized
from .._run import Run
from ..kernel import Kernel
from ..kernels.constructions import FunctionKernel
from ..kernels.constructions._objects import check_function, distinct, working_on
from ..kernels.constructions._tiles import Canvas
from . import _systems, _terms
from ._kernel import MappingKernel, relative
from ._systems import ROUNDING, Between, Pair, Summation, as_pair, hashable, level_count
from ._transitive import Relation, TransitivityReport, originals, relation, verdict

MAX_PARTS = 3000
"""The most evaluated parts whose matrix of κ̄ a check computes."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CoveringReport:
    """The outcome of `Covering.check`. It is true if all four conditions hold.

    Attributes
    ----------
    onto : bool
        φ takes the pairs of the cover to pairs of the base, and reaches all of those.
    transitive : TransitivityReport
        Of the cover.
    definite : convkern.definite.Report
        Of the matrix of κ̄ on `parts`.
    fibres : bool
        For each pair of the base, κ̄ over the pairs that φ takes there sums to κ.
    parts : list
        The distinct evaluated parts of the cover, in the order of ``definite.witness``.
    faults : tuple of str
        Where each condition that fails does so.

    Examples
    --------
    >>> from convkern.mapping import edit_covering
    >>> report = edit_covering(2.0, epsilon=0.01).check(["", "a", "b"], levels=2)
    >>> report.onto, bool(report.transitive), bool(report.definite), report.fibres
    (True, True, False, True)
    """

    onto: bool
    transitive: TransitivityReport
    definite: definite.Report
    fibres: bool
    parts: list[Any]
    faults: tuple[str, ...]

    def __bool__(self) -> bool:
        return not self.faults

    def __repr__(self) -> str:
        passed = f"{self.transitive.checked:,} pairs and {len(self.parts):,} parts of the cover"
        return f"<CoveringReport {bool(self)}: {'; '.join(self.faults) or passed}>"


class Covering(Parameterized):
    """A mapping kernel written again over a transitive system M̄ (Definitions 10 and 11).

    If φ maps M̄(x,y) onto M(x,y), κ̄ is positive definite, and κ̄ sums to κ over each fibre of φ,
    then the two kernels are equal and positive definite (Theorem 12).

    Parameters
    ----------
    base : MappingKernel
        The kernel in question, with M and κ. If it has `Levels`, φ must not raise a pair's level.
    cover : MappingKernel
        M̄ and κ̄.
    project : callable
        φ: ``project(x, y, pair)`` takes a pair of parts in M̄(x,y) to one in M(x,y).

    Examples
    --------
    >>> from convkern.mapping import edit_covering
    >>> edit_covering(gamma=3.0).check(["", "a", "ab"], levels=4)
    <CoveringReport True: 70 pairs and 14 parts of the cover>
    """

    def __init__(
        self, base: MappingKernel, cover: MappingKernel, project: Callable[[Any, Any, Pair], Pair]
    ) -> None:
        self.base = base
        self.cover = cover
        self.project = project
        self._check()

    def _check(self) -> None:
        for name, kernel in (("base", self.base), ("cover", self.cover)):
            if not isinstance(kernel, MappingKernel):
                raise TypeError(f"{name} must be a MappingKernel, not {kernel!r:.60}")
        check_function("project", self.project)

    def check(
        self, items: Iterable[Any], *, levels: int | None = None, tolerance: float = 1e-6
    ) -> CoveringReport:
        """Test the four conditions on sample items.

        Parameters
        ----------
        items : iterable
            A few small items.
        levels : int, optional
            On how many levels of an infinite cover transitivity and κ̄ are tested. They may hold
            two million pairs and 3,000 evaluated parts.
        tolerance : float
            Fibres are summed, over further levels, until at most this share of the absolute sum
            for the two items is left, in up to two million terms. A smaller fault may go unseen.
        """
        sample, run = collect(items), Run.of()
        tolerance = _checks.number("tolerance", tolerance, above=0, below=1)
        levels = level_count(levels, self.base.mappings, self.cover.mappings)
        partners = relation(self.cover.mappings, sample, levels)
        transitive = verdict(self.cover.mappings, sample, levels, partners)
        parts = self._parts(sample, partners)
        kernel = self.cover.kernel
        matrix = (kernel if isinstance(kernel, Kernel) else FunctionKernel(kernel)).gram(parts)
        positive = definite.is_positive_definite(matrix)

        onto = sums = None
        for i, j in product(originals(sample), repeat=2):
            fibres = _Fibres(self, sample, i, j, levels, tolerance, run)
            onto, sums = onto or fibres.onto_fault(), sums or fibres.sum_fault()
        faults = [
            onto,
            None if transitive else f"the cover is not transitive: {transitive._finding()}",
            None if positive else f"κ̄ has the eigenvalue {positive.least_eigenvalue:.4g}",
            sums,
        ]
        return CoveringReport(
            onto=not onto,
            transitive=transitive,
            definite=positive,
            fibres=not sums,
            parts=parts.values,
            faults=tuple(filter(None, faults)),
        )

    def _parts(self, items: Items, partners: Relation) -> Items:
        nodes = list(dict.fromkeys([*partners, *(v for vs in partners.values() for v in vs)]))
        values: list[Any] = []

        def name(p: int) -> str:
            return f"the part {nodes[p][1]!r:.40} of {items.name(nodes[p][0])}"

        with working_on(lambda: name(len(values))):
            values.extend(self.cover._evaluated(items.values[i], part) for i, part in nodes)
        parts = distinct(Items(values, name))[0]
        if len(parts) > MAX_PARTS:
            raise ValueError(
                f"the cover has {len(parts):,} distinct parts here, above the limit of "
                f"{MAX_PARTS:,}; use fewer levels, or fewer or smaller items"
            )
        return parts


class _Fibres:
    """The sums of κ̄ over the fibres of φ for two items, beside κ."""

    def __init__(
        self, of: Covering, items: Items, i: int, j: int, levels: int, tolerance: float, run: Run
    ) -> None:
        self.project, self.run = of.project, run
        self.base = Between(of.base.mappings, items, i, j)
        self.numbers = self.base.numbered(levels, _systems.MAX_PAIRS)
        self.later: set[Pair] = set()
        """Pairs of an infinite base beyond the levels that are checked."""
        self.reached: set[int] = set()
        self.stray: tuple[Pair, Pair] | None = None
        self.counter = count(1)

        wanted, sizes = self._sums(of.base, self.base, enumerate(self.numbers))
        cover = Between(of.cover.mappings, items, i, j)
        summation, found = Summation(cover, tolerance), Canvas(len(self.numbers) + 1)
        # Fibres too light to delay convergence must still be reached, so go on while new ones come.
        news = True
        while not summation.finished or (
            summation.levels < getattr(cover.mappings, "max_levels", 1)
            and len(self.reached) < len(self.numbers)
            and (news or summation.levels < levels)
        ):
            before = len(self.reached)
            if summation.levels >= levels:
                self.later.update(map(hashable, self.base.level(summation.levels)))
            level, size = self._sums(of.cover, cover, self._projected(cover, summation.levels))
            found.add(slice(None), level)
            summation.add(np.logaddexp.reduce(size))
            news = len(self.reached) > before
        self.levels = summation.levels
        self.scale = max(summation.size, np.logaddexp.reduce(sizes))
        self.wanted, self.found = (relative(v, self.scale)[:-1] for v in (wanted, found.values))
        self.slack = ROUNDING + (np.exp(summation.rest - self.scale) if self.scale > -np.inf else 0)

    def _sums(
        self, kernel: MappingKernel, between: Between, pairs: Iterable[tuple[int, Pair]]
    ) -> tuple[Any, np.ndarray]:
        """The last sum is that of the pairs which φ takes to none of `numbers`."""
        terms, size = kernel._listed(between, pairs), len(self.numbers) + 1
        return _terms.sums(kernel.kernel, terms, size, lambda _: between.name(), self.run)

    def _projected(self, cover: Between, level: int) -> Iterator[tuple[int, Pair]]:
        x, y = cover.ends
        for pair in cover.level(level):
            if next(self.counter) > _systems.MAX_PAIRS:
                raise _systems.too_many("a larger tolerance, or smaller items")
            image = hashable(as_pair(self.project(x, y, pair)))
            if image in self.numbers:
                self.reached.add(self.numbers[image])
            elif image not in self.later:
                self.stray = self.stray or (pair, image)
            yield self.numbers.get(image, len(self.numbers)), pair

    def onto_fault(self) -> str | None:
        """Describe a pair that shows that φ is not onto, if there is one."""
        if self.stray is not None:
            return "φ takes {!r:.100} to {!r:.100}, which is not in M of {}".format(
                *self.stray, self.base.name()
            )
        for pair, number in self.numbers.items():
            if number not in self.reached:
                return (
                    f"φ takes nothing to {pair!r:.100} of {self.base.name()} "
                    f"(levels summed: {self.levels})"
                )
        return None

    def sum_fault(self) -> str | None:
        """Describe the worst fibre, if together they miss κ by more than the tail can make up."""
        gaps = np.abs(self.found - self.wanted)
        if gaps.sum() <= self.slack:
            return None
        worst = int(gaps.argmax())
        with np.errstate(over="ignore", invalid="ignore"):
            found, wanted = np.exp(self.scale) * np.array([self.found[worst], self.wanted[worst]])
        return (
            f"the fibre of {list(self.numbers)[worst]!r:.100} of {self.base.name()} "
            f"sums to {found:.8g}, but κ is {wanted:.8g}"
        )
