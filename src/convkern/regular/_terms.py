"""A checked expression as an immutable tree, which is what everything is computed from."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ..alphabet import MAX_LETTERS, Alphabet, BuiltIn

MAX_PARTS = 200_000
MAX_DEPTH = 100
"""Pickling and copying recurse, and at this depth they stay within Python's default limit."""


class Term(NamedTuple):
    """`operation` is the name of the public function, and `numbers` are its probabilities."""

    operation: str
    parts: tuple["Term", ...]
    numbers: tuple[float, ...]
    alphabet: Alphabet | None
    """The one that is named here or on any part."""
    letters: tuple[Hashable, ...]
    """The distinct letters of the expression, as they were written."""
    size: int
    depth: int

    @property
    def symbols(self) -> tuple[Hashable, ...]:
        """The letters in the order of their codes. This, like `codes`, is asked of the root."""
        return self.letters if self.alphabet is None else self.alphabet.letters

    def codes(self) -> dict[Hashable, list[int]]:
        """Return the codes that each letter stands for: several if it is ambiguous."""
        if self.alphabet is None:
            return {a: [code] for code, a in enumerate(self.letters)}
        groups = [[code] for code in range(len(self.alphabet))]
        if isinstance(self.alphabet, BuiltIn):
            groups += self.alphabet.members
        return {a: groups[self.alphabet._codes[a]] for a in self.letters}

    def is_text(self) -> bool:
        """Say whether strings over `symbols` can be written as `str`."""
        return all(isinstance(a, str) and len(a) == 1 for a in self.symbols)


def build(
    operation: str,
    alphabet: Alphabet | None,
    parts: Iterable[Term] = (),
    numbers: Iterable[float] = (),
    letters: Iterable[Hashable] = (),
) -> Term:
    """Return a term that is within the limits and whose parts agree on the alphabet."""
    found, kept, size, depth = dict.fromkeys(letters), [], 1, 1
    for part in parts:
        kept.append(part)
        found.update(dict.fromkeys(part.letters))
        size, depth = size + part.size, max(depth, part.depth + 1)
        if size > MAX_PARTS:
            raise ValueError(
                f"written out in full, the expression has more than {MAX_PARTS:,} parts, which is "
                "the limit; repeat with star, and give a table of letter pairs to substitution"
            )
        if alphabet is None:
            alphabet = part.alphabet
        elif part.alphabet is not None and part.alphabet != alphabet:
            raise ValueError(
                f"the expression names two alphabets, {alphabet!r:.80} and "
                f"{part.alphabet!r:.80}; name one, which then holds for all its parts"
            )
    if depth > MAX_DEPTH:
        raise ValueError(
            f"the expression is nested more than {MAX_DEPTH} deep, which is the limit; "
            "give mix all its parts at once"
        )
    if alphabet is not None:
        for a in found:
            if a not in alphabet._codes:
                raise ValueError(
                    f"the expression has letter({a!r}), which is not in the alphabet "
                    f"{alphabet!r:.80}; a word is written concat(*map(letter, word))"
                )
    elif len(found) > MAX_LETTERS:
        raise ValueError(f"an expression has at most {MAX_LETTERS} letters, not {len(found)}")
    return Term(operation, tuple(kept), tuple(numbers), alphabet, tuple(found), size, depth)
