"""Expressions that several tests of convkern.regular use."""

import random

from convkern import regular
from convkern.regular import concat, empty, independent, letter, mix, star, substitution
from oracles.regular import random_expression


def built(expression):
    """Return an expression of the oracle in convkern's terms."""
    match expression:
        case ("letter", a):
            return letter(a)
        case ("mix", parts, weights):
            return mix(map(built, parts), weights)
        case ("star", part, gamma):
            return star(built(part), gamma)
    return getattr(regular, expression[0])(*map(built, expression[1:]))


def drawn(seed, kernel):
    return random_expression(random.Random(seed), 2 if kernel else 3, kernel)


def run(part, begin, extend):
    """Return nothing, or with probability `begin` some repetitions of a distribution."""
    return mix([empty(), star(part, extend)], [1 - begin, begin])


def equation_12(letters, prior, conditional, background, gamma, beta, alphabet):
    parts = [letter(a) for a in letters]
    K1 = mix([independent(mix(parts, row)) for row in conditional], prior)
    K2 = independent(run(mix(parts, background), beta, beta))
    return mix([concat(K2, star(concat(K1, K2), gamma)), K2], [gamma, 1 - gamma], alphabet=alphabet)


def affine(alphabet="dna", joint=None):
    """Return gaps with their own opening and extension, between free flanks."""
    anything = letter("N" if alphabet == "dna" else "X")
    match = substitution(alphabet, joint)
    gap, flank = independent(run(anything, 0.02, 0.6)), independent(run(anything, 0.99, 0.99))
    core = mix([match, concat(match, star(concat(gap, match), 0.95))], [0.05, 0.95])
    return concat(flank, core, flank)
