"""The two alignment kernels of Shin §4.2 as mapping kernels, each with its covering.

A part is one row of an alignment, written as indices into its item. Letters would not do: they
make the three paths of AA with AA into two pairs of strings.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate, combinations, groupby, product
from typing import Any, TypeAlias

import numpy as np

from .. import _checks
from ..kernel import Kernel
from ..kernels.constructions._objects import check_function
from ._covering import Covering
from ._kernel import MappingKernel
from ._systems import ROUNDING, Levels, Pair

Row: TypeAlias = tuple[int | None, ...]
Weight: TypeAlias = Callable[[Any, Any], float]

MAX_LATTICE = 100
"""The largest (n+1)·(m+1). Two items of length 9 have 1.5 million alignments."""

_STEPS = ((1, 1), (1, 0), (0, 1))


class _Mark(Enum):
    """A gap that equals no letter or token."""

    GAP = "-"

    def __repr__(self) -> str:
        return self.value


def edit_covering(
    gamma: float, *, substitution: float = 1.0, gap: float = 1.0, epsilon: float | None = None
) -> Covering:
    """Return the covering of the soft edit kernel by alignments with gap-gap columns (§4.2.1).

    Its `base` is ``SoftEdit(gamma, substitution=substitution, gap=gap)``, one term an alignment.
    Its `cover` has the alignments of n columns as level n. A gap-gap column weighs ε, any other
    (1-ε)·exp(-γ·cost), and κ̄ is (1-ε) times their product. A part is a tuple of indices, with
    None for a gap. Items of lengths n and m need (n+1)·(m+1) ≤ 100.

    Parameters
    ----------
    gamma, substitution, gap : float
        As for `convkern.SoftEdit`.
    epsilon : float, optional
        0 ≤ ε < 1. The default is the least for which κ̄ is positive definite over any alphabet:
        ε/(1-ε) = exp(-γ·(2·gap - substitution)), which is exp(-γ) at unit costs.

    Examples
    --------
    >>> from convkern.mapping import edit_covering
    >>> list(edit_covering(2.0).base.mappings("a", "b"))
    [((0,), (0,)), ((0, None), (None, 0)), ((None, 0), (0, None))]
    """
    gamma = _checks.number("gamma", gamma, above=0)
    mismatch = gamma * _checks.number("substitution", substitution, at_least=0)
    indel = gamma * _checks.number("gap", gap, at_least=0)
    if epsilon is None:
        epsilon = float(np.exp(-np.logaddexp(0, 2 * indel - mismatch)))
    epsilon = _checks.number("epsilon", epsilon, at_least=0, below=1)
    s, g, rest = math.exp(-mismatch), math.exp(-indel), 1 - epsilon
    plain, padded = _EditWeight(1.0, s, g, 1.0), _EditWeight(rest, rest * s, rest * g, epsilon)
    return Covering(
        MappingKernel(_alignments, _Columns(plain), _spelt),
        MappingKernel(
            Levels(_padded_alignments, _EditTail(padded)), _Columns(padded, rest), _spelt
        ),
        _without_double_gaps,
    )


def warping_covering(local: Weight) -> Covering:
    """Return the covering of the time-warping kernel by paths that may repeat a point (§4.2.2).

    Its `base` sums, over the warping paths, the product of λ along each. Its `cover` has the paths
    of n points, repeats included, as level n, with λ̄ = λ/(1+λ) in place of λ. So κ̄ is positive
    definite if λ is geometrically divisible. A part is a tuple of indices. Items of lengths n and
    m need (n+1)·(m+1) ≤ 100.

    Parameters
    ----------
    local : callable
        λ, a function of two points or letters. Its values must be above -1/2.

    Examples
    --------
    >>> from convkern.mapping import warping_covering
    >>> covering = warping_covering(lambda a, b: 0.25 if a == b else 0.1)
    >>> covering.base.pair("AA", "AA")  # One path of two points, and two of three.
    0.09375
    >>> bool(covering.check(["A", "AC", "CA"], levels=4))
    True
    """
    check_function("local", local)
    local = local.pair if isinstance(local, Kernel) else local
    divided = _Divided(local)
    return Covering(
        MappingKernel(_paths, _Columns(local), _spelt),
        MappingKernel(Levels(_stalling_paths, _WarpingTail(divided)), _Columns(divided), _spelt),
        _without_repeats,
    )


def _symbols(item: Any) -> tuple[Any, ...]:
    return tuple(item.decode("utf-8", "surrogateescape") if isinstance(item, bytes) else item)


def _lengths(x: Any, y: Any) -> tuple[int, int]:
    n, m = len(_symbols(x)), len(_symbols(y))
    if (n + 1) * (m + 1) > MAX_LATTICE:
        raise ValueError(
            f"items of lengths {n} and {m} have too many alignments to list: (n+1)·(m+1) is above "
            f"the limit of {MAX_LATTICE}; use shorter ones, or SoftEdit and GlobalAlignment"
        )
    return n, m


def _spelt(item: Any, row: Row) -> tuple[Any, ...]:
    symbols = _symbols(item)
    return tuple([_Mark.GAP if i is None else symbols[i] for i in row])


def _walks(n: int, m: int) -> Iterator[tuple[tuple[int, int], ...]]:
    """Yield the sequences of steps that add up to (n, m)."""
    if n == m == 0:
        yield ()
    for di, dj in _STEPS:
        if di <= n and dj <= m:
            for rest in _walks(n - di, m - dj):
                yield ((di, dj), *rest)


def _moves(length: int, count: int) -> Iterator[list[int]]:
    """Yield the lists of `length` zeros and ones that have `count` ones."""
    for ones in combinations(range(length), count):
        yield [int(place in ones) for place in range(length)]


def _gapped(moves: list[int]) -> Row:
    return tuple(i - 1 if move else None for move, i in zip(moves, accumulate(moves), strict=True))


def _visited(moves: list[int]) -> Row:
    return tuple(accumulate(moves, initial=0))


def _alignments(x: Any, y: Any) -> Iterator[Pair]:
    for walk in _walks(*_lengths(x, y)):
        yield _gapped([di for di, _ in walk]), _gapped([dj for _, dj in walk])


def _padded_alignments(x: Any, y: Any, columns: int) -> Iterator[Pair]:
    top, bottom = (map(_gapped, _moves(columns, n)) for n in _lengths(x, y))
    return product(top, bottom)


def _without_double_gaps(x: Any, y: Any, pair: Pair) -> Pair:
    return _rows([column for column in zip(*pair, strict=True) if column != (None, None)])


def _paths(x: Any, y: Any) -> Iterator[Pair]:
    n, m = _lengths(x, y)
    if n and m:
        for walk in _walks(n - 1, m - 1):
            yield _visited([di for di, _ in walk]), _visited([dj for _, dj in walk])
    elif n == m:
        yield (), ()


def _stalling_paths(x: Any, y: Any, points: int) -> Iterator[Pair]:
    def rows(n: int) -> list[Row]:
        if n and points:
            return [_visited(moves) for moves in _moves(points - 1, n - 1)]
        return [()] if n == points else []

    top, bottom = map(rows, _lengths(x, y))
    return product(top, bottom)


def _without_repeats(x: Any, y: Any, pair: Pair) -> Pair:
    return _rows([point for point, _ in groupby(zip(*pair, strict=True))])


def _rows(columns: list[Pair]) -> Pair:
    top, bottom = zip(*columns, strict=True) if columns else ((), ())
    return top, bottom


@dataclass(frozen=True)
class _Columns:
    """κ: a factor times the weights of the columns, or 0 for rows of unequal length."""

    weight: Weight
    factor: float = 1.0

    def __call__(self, a: tuple[Any, ...], b: tuple[Any, ...]) -> float:
        return math.prod(map(self.weight, a, b), start=self.factor) if len(a) == len(b) else 0.0


@dataclass(frozen=True)
class _EditWeight:
    """The weight of each kind of column."""

    match: float
    mismatch: float
    gap: float
    two_gaps: float

    def __call__(self, a: Any, b: Any) -> float:
        if a is _Mark.GAP or b is _Mark.GAP:
            return self.two_gaps if a is b else self.gap
        return self.match if a == b else self.mismatch


@dataclass(frozen=True)
class _Divided:
    """λ̄ = λ/(1+λ)."""

    local: Weight

    def __call__(self, a: Any, b: Any) -> float:
        value = self.local(a, b)
        if not -0.5 < value < math.inf:
            raise ValueError(
                f"local is {value} for {a!r:.40} and {b!r:.40}, but the series of λ/(1+λ) "
                "converges only for finite values above -1/2"
            )
        return value / (1 + value)


@dataclass(frozen=True)
class _EditTail:
    weight: _EditWeight

    def __call__(self, x: Any, y: Any, n: int) -> float:
        a, b = _symbols(x), _symbols(y)

        def step(i: int, j: int, di: int, dj: int) -> float:
            return self.weight(a[i] if di else _Mark.GAP, b[j] if dj else _Mark.GAP)

        return (1 - self.weight.two_gaps) * _longer_walks(*_lengths(x, y), step, n)


@dataclass(frozen=True)
class _WarpingTail:
    weight: _Divided

    def __call__(self, x: Any, y: Any, n: int) -> float:
        table = [[abs(self.weight(a, b)) for b in _symbols(y)] for a in _symbols(x)]

        def step(i: int, j: int, di: int, dj: int) -> float:
            # Row and column 0 lie before the first point, so the only way in is the diagonal.
            return table[i + di - 1][j + dj - 1] if i + di and j + dj else 0.0

        return _longer_walks(*_lengths(x, y), step, n)


def _longer_walks(n: int, m: int, weight: Callable[[int, int, int, int], float], k: int) -> float:
    """Return the weight of all walks from (0, 0) to (n, m) in more than k steps, (0, 0) included.

    With T the matrix of one step, that is an entry of Tᵏ⁺¹·(I - T)⁻¹. T is triangular and has no
    negative entry, so nothing cancels, however small the result is.
    """
    from scipy.linalg import solve_triangular

    steps = np.zeros((n + 1, m + 1, n + 1, m + 1))
    for i, j, (di, dj) in product(range(n + 1), range(m + 1), ((0, 0), *_STEPS)):
        if i + di <= n and j + dj <= m:
            steps[i, j, i + di, j + dj] = weight(i, j, di, dj)
    T = steps.reshape((n + 1) * (m + 1), -1)
    if T.diagonal().max() >= 1:
        return math.inf
    identity = np.eye(len(T))
    to_the_end = solve_triangular(identity - T, identity[-1])
    return float(np.linalg.matrix_power(T, k + 1)[0] @ to_the_end) * (1 + ROUNDING)
