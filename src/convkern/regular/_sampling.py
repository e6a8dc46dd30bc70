"""Random strings and pairs, drawn as the expression is written, for all samples at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _checks
from ._terms import Term

MAX_DRAWS = 50_000_000
"""The most letters, and the most repetitions of one star, in one call."""


def sample(term: Term, n: int, seed: Any, sides: int) -> list[list[Any]]:
    """Return `n` strings for each side: x alone for a distribution, x and y for a kernel."""
    n = _checks.integer("n", n, at_least=0, at_most=MAX_DRAWS)
    letters = _in_order(_Sampler(term, np.random.default_rng(seed)).draw(term, n))
    result, symbols, is_text = [], term.symbols, term.is_text()
    for side in range(sides):
        owners, _, codes = letters[:, letters[1] == side]
        run: Any = [symbols[code] for code in codes.tolist()]
        run = "".join(run) if is_text else run
        bounds = np.searchsorted(owners, np.arange(n + 1)).tolist()
        result.append([run[bounds[i] : bounds[i + 1]] for i in range(n)])
    return result


class _Sampler:
    def __init__(self, root: Term, rng: np.random.Generator) -> None:
        self.codes, self.size, self.rng = root.codes(), len(root.symbols), rng
        self.letters_drawn = 0

    def draw(self, term: Term, n: int) -> NDArray[np.int32]:
        """Return a column for each letter of `n` draws: which draw, which side, and its code.

        The letters of one draw and side are in order, though others may stand between them.
        """
        if not n:
            return _join([])
        if term.operation == "letter":
            return self._letters(self.rng.choice(self.codes[term.letters[0]], n))
        if term.operation == "substitution":
            pairs = self.rng.choice(len(term.numbers), n, p=term.numbers)
            return _pair(self._letters(pairs // self.size), self._letters(pairs % self.size))
        if term.operation == "concat":
            return _join([self.draw(part, n) for part in term.parts])
        if term.operation == "mix":
            counts = self.rng.multinomial(n, term.numbers)
            groups = np.split(self.rng.permutation(n), np.cumsum(counts)[:-1])
            parts = zip(term.parts, groups, strict=True)
            return _join([_owned(self.draw(part, len(group)), group) for part, group in parts])
        part = term.parts[0]
        if term.operation == "star":
            repeats = self.rng.geometric(1 - term.numbers[0], n)
            _check_draws(repeats.sum(dtype=np.float64))
            owners = np.repeat(np.arange(n, dtype=np.int32), repeats)
            return _owned(_in_order(self.draw(part, len(owners))), owners)
        x = self.draw(part, n)
        return _pair(x, x.copy() if term.operation == "diagonal" else self.draw(part, n))

    def _letters(self, codes: np.ndarray) -> NDArray[np.int32]:
        self.letters_drawn += len(codes)
        _check_draws(self.letters_drawn)
        return np.array([np.arange(len(codes)), np.zeros_like(codes), codes], dtype=np.int32)


def _check_draws(count: float) -> None:
    if count > MAX_DRAWS:
        raise ValueError(
            f"the sample needs more than {MAX_DRAWS:,} letters or repetitions, which is the limit "
            "for one call; draw fewer at a time, or lower a gamma"
        )


def _join(groups: list[NDArray[np.int32]]) -> NDArray[np.int32]:
    return np.concatenate([np.empty((3, 0), np.int32), *groups], axis=1)


def _pair(x: NDArray[np.int32], y: NDArray[np.int32]) -> NDArray[np.int32]:
    y[1] = 1
    return _join([x, y])


def _owned(letters: NDArray[np.int32], owners: np.ndarray) -> NDArray[np.int32]:
    letters[0] = owners[letters[0]]
    return letters


def _in_order(letters: NDArray[np.int32]) -> NDArray[np.int32]:
    return letters[:, np.argsort(letters[0], kind="stable")]
