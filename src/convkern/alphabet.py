"""Alphabets: which letters there are, and how ambiguous ones are read."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_LETTERS = 4096


class Alphabet:
    """Letters, or any hashable tokens, in the order that tables over them follow.

    They are compared exactly: case matters, and nothing is dropped. The built-in alphabets,
    ``"protein"`` and ``"dna"``, are given by name instead.

    Examples
    --------
    >>> import convkern as ck
    >>> ck.SoftEdit(alphabet=ck.Alphabet("HEC")).gram(["HHEC", "HEEC"]).shape
    (2, 2)
    """

    def __init__(self, letters: Iterable[Hashable]) -> None:
        if isinstance(letters, set | frozenset):
            raise TypeError("an alphabet needs an order, which a set lacks; pass sorted(letters)")
        if not isinstance(letters, Iterable):
            raise TypeError(f"letters must be a string or a list of tokens, not {letters!r}")
        if isinstance(letters, bytes):
            letters = letters.decode("utf-8", "surrogateescape")
        self._letters = tuple(v.item() if isinstance(v, np.generic) else v for v in letters)
        if not 0 < len(self._letters) <= MAX_LETTERS:
            raise ValueError(
                f"an alphabet has 1 to {MAX_LETTERS} letters, not {len(self._letters)}"
            )
        self._codes = {letter: code for code, letter in enumerate(self._letters)}
        if len(self._codes) < len(self._letters):
            twice = next(v for code, v in enumerate(self._letters) if self._codes[v] != code)
            raise ValueError(f"the letter {twice!r} stands twice in the alphabet")

    @property
    def letters(self) -> tuple[Hashable, ...]:
        """The unambiguous letters, in order."""
        return self._letters

    def __len__(self) -> int:
        return len(self._letters)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._letters == other._letters  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash(self._letters)

    def __repr__(self) -> str:
        if all(isinstance(letter, str) and len(letter) == 1 for letter in self._letters):
            return f"Alphabet({''.join(map(str, self._letters))!r})"
        return f"Alphabet({list(self._letters)!r})"


class BuiltIn(Alphabet):
    """An alphabet that ignores case. Codes from `len(self)` on are ambiguous letters."""

    def __init__(self, name: str, letters: str, ambiguous: dict[str, str], aliases: str) -> None:
        super().__init__(letters)
        self.name = name
        self.members = [[letters.index(member) for member in group] for group in ambiguous.values()]
        self._codes.update({letter: len(letters) + i for i, letter in enumerate(ambiguous)})
        self._codes.update({pair[0]: self._codes[pair[1]] for pair in aliases.split()})
        self._codes.update({str(letter).lower(): code for letter, code in self._codes.items()})

    def __repr__(self) -> str:
        return repr(self.name)


_RESIDUES = "ARNDCQEGHILKMFPSTWYV"
PROTEIN = BuiltIn("protein", _RESIDUES, dict(B="ND", Z="QE", J="IL", X=_RESIDUES), "UC OK *X")
DNA = BuiltIn(
    "dna",
    "ACGT",
    dict(R="AG", Y="CT", S="CG", W="AT", K="GT", M="AC")
    | dict(B="CGT", D="AGT", H="ACT", V="ACG", N="ACGT"),
    "UT",
)


def resolve(alphabet: Any) -> Alphabet:
    """Return the alphabet that a kernel's `alphabet` parameter stands for."""
    if isinstance(alphabet, Alphabet):
        return alphabet
    for built_in in (PROTEIN, DNA):
        if isinstance(alphabet, str) and alphabet == built_in.name:
            return built_in
    raise ValueError(f"alphabet must be 'protein', 'dna' or ck.Alphabet(letters), not {alphabet!r}")


def extend_logs(alphabet: Alphabet, logs: NDArray[np.float64]) -> NDArray[np.float64]:
    """Extend a vector or table of log weights over the letters to all codes.

    An ambiguous letter is the plain average of its members in feature space: T becomes W·T·Wᵀ and
    q becomes W·q. Averaging in logs keeps weights such as exp(-1000) apart from 0.
    """
    groups = alphabet.members if isinstance(alphabet, BuiltIn) else []
    for _ in range(logs.ndim):
        means = [np.logaddexp.reduce(logs[group]) - np.log(len(group)) for group in groups]
        logs = np.concatenate([logs, np.reshape(means, (len(groups), *logs.shape[1:]))]).T
    return np.ascontiguousarray(np.maximum(logs, logs.T))
