"""Regular probability distributions on strings (Haussler §4.2)."""

import math
import sys
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core import schedule
from .._core.automata.pair_logs import PairAutomaton
from .._items import Items
from .._run import Run
from ..alphabet import Alphabet
from . import _lengths, _sampling
from ._expression import Concatenation, Expression, Mixture, Repetition
from ._terms import Term, build


class Distribution(Expression):
    """A probability distribution g on strings, made by `empty`, `letter`, `mix`, `concat`, `star`.

    Examples
    --------
    >>> from convkern.regular import letter, star
    >>> g = star(letter("a"), 0.75)
    >>> round(g.probability("aa"), 10), g.mean(), g.variance()
    (0.1875, 4.0, 12.0)
    """

    _is_kernel = False

    def probability(self, x: Any, log: bool = False) -> float:
        """Return g(x) for one string, or its logarithm, which is in range at any length.

        Raises
        ------
        OverflowError
            Without `log`, if g(x) is positive but too small for float64.
        """
        batch, run = self._encode(Items([x, ""], lambda _: "x")), Run.of(threads=1)
        engine = PairAutomaton(batch.data, batch.shared)
        value = float(schedule.matrix([engine], batch[:1], batch[1:], run, run.dtype)[0, 0])
        if log:
            return value
        if -math.inf < value < math.log(sys.float_info.min):
            raise OverflowError(f"the probability exp({value:.6g}) is too small; use log=True")
        return math.exp(value)

    def sample(self, n: int, seed: Any = None) -> list[Any]:
        """Return `n` independent strings: `str`, or lists if the letters are other tokens.

        `seed` is anything that `numpy.random.default_rng` takes.
        """
        return _sampling.sample(self._term(), n, seed, 1)[0]

    def generating_function(self, s: ArrayLike) -> Any:
        """Return G(s) = Σₓ g(x)·s^|x|, for a real or complex number or an array of them.

        Raises
        ------
        ValueError
            If the sum diverges. It converges at least for |s| ≤ 1.
        """
        points = np.asarray(s)
        if points.dtype.kind not in "iufc":
            raise TypeError(f"s must be a number or an array of numbers, not {s!r:.60}")
        if not np.isfinite(points).all():
            raise ValueError("s must be finite")
        values = _lengths.generating_function(self._term(), points)
        return values if points.ndim else values.item()

    def mean(self) -> float:
        """Return the mean length, G'(1)."""
        return _lengths.moments(self._term())[0]

    def variance(self) -> float:
        """Return the variance of the length."""
        return _lengths.moments(self._term())[1]


class Empty(Distribution):
    """See `empty`."""

    def __init__(self, alphabet: str | Alphabet | None = None) -> None:
        self.alphabet = alphabet
        self._check()

    def _term(self) -> Term:
        return build("concat", self._alphabet())


class Letter(Distribution):
    """See `letter`."""

    def __init__(self, a: Hashable, alphabet: str | Alphabet | None = None) -> None:
        self.a = a
        self.alphabet = alphabet
        self._check()

    def _term(self) -> Term:
        a = self.a.item() if isinstance(self.a, np.generic) else self.a
        if isinstance(a, bytes):  # As in items.
            a = a.decode("utf-8", "surrogateescape")
        if isinstance(a, Expression) or not isinstance(a, Hashable):
            raise TypeError(f"a letter is a character or a hashable token, not {a!r:.60}")
        if a == "":
            raise ValueError("'' is not a letter; the empty string is empty()")
        return build("letter", self._alphabet(), letters=[a])


class Mix(Mixture, Distribution):
    """See `mix`."""


class Concat(Concatenation, Distribution):
    """See `concat`."""


class Star(Repetition, Distribution):
    """See `star`."""
