"""What distributions and kernels share: an alphabet, and the three closure operations."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks
from .._batch import Packed, pack
from .._items import Items, join
from .._params import Parameterized
from .._strings import encode
from ..alphabet import Alphabet, resolve
from ._compile import compiled
from ._terms import Term, build


class Expression(Parameterized, ABC):
    """Its term is made anew for each use, because `set_params` can change a part at any time."""

    alphabet: str | Alphabet | None
    _is_kernel: bool

    @property
    def states(self) -> int:
        """The number of states of the compiled model, not counting its start and end."""
        return len(compiled(self._term()).slots)

    @abstractmethod
    def _term(self) -> Term:
        """Check the parameters, and return the expression as a term."""

    def _check(self) -> None:
        self._term()

    def _alphabet(self) -> Alphabet | None:
        return None if self.alphabet is None else resolve(self.alphabet)

    def _encode(self, items: Items) -> Packed:
        """Return the items as codes, with the compiled program as the batch's `shared`."""
        term = self._term()
        program = compiled(term)
        if term.alphabet is not None:
            return replace(encode(items, term.alphabet), shared=program)
        # Encoding the expression's letters with the items shows which codes they were given.
        own = "".join(map(str, term.letters)) if term.is_text() else term.letters
        batch = encode(join(items, Items([own], lambda _: "the expression")), None)
        codes = np.full(batch.shared, len(own), dtype=np.int32)
        codes[batch.item(len(items))] = np.arange(len(own))
        return pack(codes[batch.data[: len(batch.data) - len(own)]], batch.lengths[:-1], program)


def term_of(part: Any, name: str, is_kernel: bool) -> Term:
    """Return the term of a part, which must be a regular kernel or else a distribution."""
    if isinstance(part, Expression) and part._is_kernel == is_kernel:
        return part._term()
    if not isinstance(part, Expression):
        raise TypeError(
            f"{name} must be an expression of convkern.regular, not {part!r:.60}; "
            "write a letter as letter(a), and a word as concat(*map(letter, word))"
        )
    if is_kernel:
        raise TypeError(
            f"{name} is a distribution, but it stands among kernels; "
            "make it one with independent(g) or diagonal(g)"
        )
    raise TypeError(f"{name} is a kernel, but a distribution on single strings is needed here")


class Combination(Expression):
    parts: Sequence[Any]

    def _build(self, operation: str, numbers: Sequence[float] = ()) -> Term:
        parts = (
            term_of(part, f"part {i} of {operation}", self._is_kernel)
            for i, part in enumerate(self.parts)
        )
        return build(operation, self._alphabet(), parts, numbers)


class Mixture(Combination):
    def __init__(
        self,
        parts: Sequence[Any],
        weights: ArrayLike | None = None,
        alphabet: str | Alphabet | None = None,
    ) -> None:
        self.parts = parts
        self.weights = weights
        self.alphabet = alphabet
        self._check()

    def _term(self) -> Term:
        count = len(self.parts)
        if not count:
            raise ValueError("mix needs at least one part")
        if self.weights is None:
            return self._build("mix", [1 / count] * count)
        if np.ndim(self.weights) == 1 and np.size(self.weights) != count:
            raise ValueError(f"mix has {count} parts, but {np.size(self.weights)} weights")
        weights = _checks.probabilities("weights", _checks.array("weights", self.weights, (count,)))
        return self._build("mix", (weights / weights.sum()).tolist())


class Concatenation(Combination):
    def __init__(self, parts: Sequence[Any], alphabet: str | Alphabet | None = None) -> None:
        self.parts = parts
        self.alphabet = alphabet
        self._check()

    def _term(self) -> Term:
        return self._build("concat")


class Repetition(Expression):
    def __init__(self, part: Any, gamma: float, alphabet: str | Alphabet | None = None) -> None:
        self.part = part
        self.gamma = gamma
        self.alphabet = alphabet
        self._check()

    def _term(self) -> Term:
        part = term_of(self.part, "the part of star", self._is_kernel)
        gamma = _checks.number("gamma", self.gamma, at_least=0, below=1)
        return build("star", self._alphabet(), [part], [gamma])
