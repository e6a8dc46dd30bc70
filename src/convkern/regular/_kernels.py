"""Regular string kernels (Haussler §4.3)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks
from .._batch import Packed
from .._core.automata import ladders
from .._core.automata.gauge import gauge
from .._core.engine import Engine
from .._items import Items
from .._run import Run
from ..alphabet import Alphabet, resolve
from ..kernels.compiled import CompiledKernel
from ..kernels.pair_hmm import PairHMM
from . import _sampling
from ._distributions import Distribution
from ._expression import Concatenation, Expression, Mixture, Repetition, term_of
from ._terms import Term, build


class RegularKernel(Expression, CompiledKernel):
    """A positive definite kernel that is also a probability distribution on pairs of strings.

    It is made by `independent`, `diagonal`, `substitution`, `mix`, `concat` and `star`, and is
    computed as a pair-HMM of at most 1,000 `states`.

    Examples
    --------
    >>> from convkern.regular import diagonal, letter, star
    >>> diagonal(star(letter("a"), 0.5)).gram(["a", "aa"])
    array([[0.5 , 0.  ],
           [0.  , 0.25]])
    """

    _is_kernel = True

    def sample(self, n: int, seed: Any = None) -> list[tuple[Any, Any]]:
        """Return `n` independent pairs (x, y), each drawn with probability K(x, y).

        `seed` is anything that `numpy.random.default_rng` takes.
        """
        return list(zip(*_sampling.sample(self._term(), n, seed, 2), strict=True))

    def _prepare(self, items: Items, run: Run) -> Packed:
        batch = self._encode(items)
        divided = gauge(batch.shared)
        return replace(
            batch, shared=(batch.shared, divided), offsets=batch.sums(divided.background)
        )

    def _engines(self, batch: Packed, run: Run) -> Sequence[Engine]:
        return ladders.pair_automaton(batch, run.dtype, *batch.shared)


class _OfDistribution(RegularKernel):
    _operation: str

    def __init__(self, g: Distribution, alphabet: str | Alphabet | None = None) -> None:
        self.g = g
        self.alphabet = alphabet
        self._check()

    def _term(self) -> Term:
        part = term_of(self.g, f"the argument of {self._operation}", False)
        return build(self._operation, self._alphabet(), [part])


class Independent(_OfDistribution):
    """See `independent`."""

    _operation = "independent"


class Diagonal(_OfDistribution):
    """See `diagonal`."""

    _operation = "diagonal"


class Substitution(RegularKernel):
    """See `substitution`."""

    def __init__(self, alphabet: str | Alphabet, joint: ArrayLike | None = None) -> None:
        self.alphabet = alphabet
        self.joint = joint
        self._check()

    def _check(self) -> None:
        with np.errstate(divide="ignore"):
            logs = np.log(self._joint())
        _checks.warn_if_indefinite("joint", logs, "a mix of independent letters is always sound")

    def _joint(self) -> np.ndarray:
        alphabet = resolve(self.alphabet)
        if self.joint is None:
            return PairHMM(alphabet)._joint()
        joint = _checks.letter_table("joint", self.joint, alphabet.letters)
        return np.asarray(_checks.probabilities("joint", joint) / joint.sum())

    def _term(self) -> Term:
        return build("substitution", self._alphabet(), numbers=self._joint().ravel().tolist())


class KernelMix(Mixture, RegularKernel):
    """See `mix`."""


class KernelConcat(Concatenation, RegularKernel):
    """See `concat`."""


class KernelStar(Repetition, RegularKernel):
    """See `star`."""
