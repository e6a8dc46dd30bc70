"""Substitution matrices by name, and the probabilities that a matrix implies."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scoring_matrices import ScoringMatrix

from ..alphabet import DNA, Alphabet


@cache
def named_scores(name: str, alphabet: Alphabet) -> NDArray[np.float64]:
    """Return a published matrix, such as BLOSUM62, in the order of `alphabet`."""
    names = ScoringMatrix.BUILTIN_MATRICES  # type: ignore[attr-defined]
    known = {matrix.upper(): matrix for matrix in names}
    if name.upper() not in known:
        raise ValueError(
            f"scores names no known matrix: {name!r}; give a table, or one of "
            + ", ".join(sorted(known.values()))
        )
    matrix = ScoringMatrix.from_name(known[name.upper()])
    order = {letter: i for i, letter in enumerate(matrix.alphabet)}
    # A, C, G and T are amino acids too, so a protein matrix would pass for DNA in silence.
    if any(letter not in order for letter in alphabet.letters) or (
        alphabet == DNA and "L" in order
    ):
        raise ValueError(f"{name} is not a matrix for the alphabet {alphabet!r:.80}; give a table")
    rows = [order[str(letter)] for letter in alphabet.letters]
    table = np.array(matrix, dtype=np.float64)[np.ix_(rows, rows)]
    table.flags.writeable = False
    return table


@cache
def implied_joint(name: str, alphabet: Alphabet) -> NDArray[np.float64]:
    """Return the table K₁ = q·qᵀ ∘ exp(λ·S) whose margins are q, for a named matrix S.

    q is the row sums of exp(λ·S)⁻¹, and λ is where those add up to 1.
    """
    scores = named_scores(name, alphabet)

    def margins(scale: float) -> NDArray[np.float64]:
        return np.asarray(np.linalg.solve(np.exp(scale * scores), np.ones(len(scores))))

    low, high = 0.25, 0.5  # This brackets λ for scores in half bits.
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if margins(middle).sum() > 1 else (low, middle)
    joint = np.outer(margins(low), margins(low)) * np.exp(low * scores)
    joint.flags.writeable = False
    return joint
