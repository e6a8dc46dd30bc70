"""Defaults that depend on the alphabet. They never change; `docs/defaults.md` has the evidence."""

from ..alphabet import DNA, PROTEIN, Alphabet

MAX_LOG_WEIGHT = 1e250
"""A bound on the logarithm of one step's weight, under which no sum of them overflows."""


def soft_edit_gamma(alphabet: Alphabet | None) -> float:
    """Return γ for `SoftEdit`."""
    return 3.0 if alphabet == PROTEIN else 2.0


def pair_hmm_rates(alphabet: Alphabet) -> tuple[float, float]:
    """Return γ and the insertion probability β for `PairHMM`."""
    return 0.99, (0.2 if alphabet == DNA else 0.3)


def pair_hmm_identity(alphabet: Alphabet) -> float:
    """Return the chance that the letters of a pair are copies, and not independent draws."""
    return 0.8 if alphabet == DNA else 0.4
