"""The length of a random string: its generating function and moments (Haussler §3.2, §4.1)."""

import math

import numpy as np

from ._terms import Term


def generating_function(term: Term, s: np.ndarray) -> np.ndarray:
    """Return Σₓ g(x)·s^|x| at each point of `s`."""
    points = s.astype(np.result_type(s, np.float64))
    try:
        with np.errstate(over="raise", under="ignore"):
            # Coefficients are positive, so the series converges where it does at |s|.
            _series(term, np.abs(points))
            return np.asarray(_series(term, points))
    except FloatingPointError:
        raise OverflowError("the generating function is too large for float64 at this s") from None


def _series(term: Term, s: np.ndarray) -> np.ndarray:
    if term.operation == "letter":
        return s
    if term.operation == "concat":
        return math.prod((_series(part, s) for part in term.parts), start=np.ones_like(s))
    if term.operation == "mix":
        parts = zip(term.numbers, term.parts, strict=True)
        return sum((w * _series(part, s) for w, part in parts if w), start=np.zeros_like(s))
    (gamma,), inner = term.numbers, _series(term.parts[0], s)
    if (diverges := np.abs(gamma * inner) >= 1).any():
        raise ValueError(
            f"the generating function diverges at |s| = {np.abs(s[diverges]).min():g}, because of "
            f"the star with gamma {gamma:g}; it converges at least for |s| <= 1"
        )
    return (1 - gamma) * inner / (1 - gamma * inner)


def moments(term: Term) -> tuple[float, float]:
    """Return the mean and the variance. Each step adds only positive terms."""
    if term.operation == "letter":
        return 1.0, 0.0
    parts = [moments(part) for part in term.parts]
    if term.operation == "concat":
        mean, variance = sum(m for m, _ in parts), sum(v for _, v in parts)
    elif term.operation == "mix":
        weighted = list(zip(term.numbers, parts, strict=True))
        mean = sum(w * m for w, (m, _) in weighted)
        variance = sum(w * (v + (m - mean) * (m - mean)) for w, (m, v) in weighted)
    else:
        # The number of repetitions has mean 1/(1-γ) and variance γ/(1-γ)².
        (gamma,), ((m, v),) = term.numbers, parts
        mean = m / (1 - gamma)
        variance = v / (1 - gamma) + gamma * mean * mean
    if not math.isfinite(variance):
        raise OverflowError("the moments of the length are too large for float64; lower a gamma")
    return float(mean), float(variance)
