"""The functions that expressions are written with."""

from collections.abc import Hashable, Iterable
from typing import Any, TypeVar, cast

from numpy.typing import ArrayLike

from ..alphabet import Alphabet
from ._distributions import Concat, Distribution, Empty, Letter, Mix, Star
from ._expression import Concatenation
from ._kernels import (
    Diagonal,
    Independent,
    KernelConcat,
    KernelMix,
    KernelStar,
    RegularKernel,
    Substitution,
)

Part = TypeVar("Part", Distribution, RegularKernel)


def empty(*, alphabet: str | Alphabet | None = None) -> Distribution:
    """Return the distribution that always gives the empty string.

    Examples
    --------
    >>> empty().probability("")
    1.0
    """
    return Empty(alphabet)


def letter(a: Hashable, *, alphabet: str | Alphabet | None = None) -> Distribution:
    """Return the distribution that always gives the one letter, or token, `a`.

    An ambiguous letter of a built-in alphabet gives each of its members equally often.

    Examples
    --------
    >>> letter("N", alphabet="dna").probability("g")
    0.25
    """
    return Letter(a, alphabet)


def mix(
    parts: Iterable[Part],
    weights: ArrayLike | None = None,
    *,
    alphabet: str | Alphabet | None = None,
) -> Part:
    """Return Σ weights[i]·parts[i]: one of the parts, chosen at random.

    The parts are all distributions or all kernels. The weights sum to 1, and are equal by default.

    Examples
    --------
    >>> mix([empty(), letter("a")], [0.75, 0.25]).probability("a")
    0.25
    """
    if not isinstance(parts, Iterable):
        raise TypeError("mix takes its parts in a list, as in mix([a, b], [0.25, 0.75])")
    parts = list(parts)
    return cast(Any, KernelMix if _has_kernel(parts) else Mix)(parts, weights, alphabet)


def concat(*parts: Part, alphabet: str | Alphabet | None = None) -> Part:
    """Return the convolution of the parts: a draw from each, one after another.

    The parts are all distributions or all kernels.

    Examples
    --------
    >>> concat(*map(letter, "TATA")).sample(1)
    ['TATA']
    """
    # Splicing keeps an expression shallow when it is grown in a loop.
    flat: list[Any] = []
    for part in parts:
        flat += part.parts if isinstance(part, Concatenation) and part.alphabet is None else [part]
    return cast(Any, KernelConcat if _has_kernel(flat) else Concat)(flat, alphabet)


def star(part: Part, gamma: float, *, alphabet: str | Alphabet | None = None) -> Part:
    """Return (1-γ)·Σ γʳ⁻¹·(`part` convolved r times), over r ≥ 1 and for 0 ≤ γ < 1.

    This is one or more repetitions. For zero or more, mix it with `empty` at weights γ and 1-γ.

    Examples
    --------
    >>> g = star(letter("a"), 0.5)
    >>> g.probability(""), g.probability("aa")
    (0.0, 0.25)
    """
    return cast(Any, KernelStar if _has_kernel([part]) else Star)(part, gamma, alphabet)


def independent(g: Distribution, *, alphabet: str | Alphabet | None = None) -> RegularKernel:
    """Return the kernel K(x, y) = g(x)·g(y): two separate draws from `g`.

    Examples
    --------
    >>> round(independent(mix([letter("a"), letter("b")])).pair("a", "b"), 10)
    0.25
    """
    return Independent(g, alphabet)


def diagonal(g: Distribution, *, alphabet: str | Alphabet | None = None) -> RegularKernel:
    """Return the kernel K(x, y) = g(x) if x = y, else 0: one draw from `g`, and its copy.

    Examples
    --------
    >>> diagonal(mix([letter("a"), letter("b")])).gram(["a", "b"])
    array([[0.5, 0. ],
           [0. , 0.5]])
    """
    return Diagonal(g, alphabet)


def substitution(alphabet: str | Alphabet, joint: ArrayLike | None = None) -> RegularKernel:
    """Return the kernel K(a, b) = joint[a, b] on single letters, which is 0 on other strings.

    This is the K₁ of `PairHMM`, with the same default. `joint` is symmetric and sums to 1, and a
    negative eigenvalue draws a warning.

    Examples
    --------
    >>> k = substitution(Alphabet("AB"), [[0.375, 0.125], [0.125, 0.375]])
    >>> round(k.pair("A", "B"), 10)
    0.125
    """
    return Substitution(alphabet, joint)


def _has_kernel(parts: Iterable[Any]) -> bool:
    return any(isinstance(part, RegularKernel) for part in parts)
