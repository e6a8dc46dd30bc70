"""Regular expressions evaluated from their definitions, by trying every way to split a string.

An expression is a nested tuple such as ("star", ("letter", "a"), 0.5). A distribution is applied
to one string and a kernel to two.
"""

from functools import cache
from itertools import product


def strings(letters, longest):
    return ["".join(word) for n in range(longest + 1) for word in product(letters, repeat=n)]


def splits(items):
    for cuts in product(*(range(len(x) + 1) for x in items)):
        pairs = list(zip(items, cuts, strict=True))
        yield tuple(x[:cut] for x, cut in pairs), tuple(x[cut:] for x, cut in pairs)


@cache
def value(expression, *items):
    match expression:
        case ("empty",):
            return float(items == ("",))
        case ("letter", a):
            return float(items == (a,))
        case ("independent", g):
            return value(g, items[0]) * value(g, items[1])
        case ("diagonal", g):
            return value(g, items[0]) * (items[0] == items[1])
        case ("mix", parts, weights):
            return sum(w * value(part, *items) for part, w in zip(parts, weights, strict=True))
        case ("concat", first, second):
            return sum(value(first, *a) * value(second, *b) for a, b in splits(items))
        case ("star", part, gamma):
            # The series itself, term by term. For γ ≤ 0.6 what it leaves out is below 1e-17.
            return sum((1 - gamma) * gamma**r * repeated(part, r + 1, items) for r in range(80))
    raise ValueError(expression)


@cache
def repeated(part, times, items):
    if times == 1:
        return value(part, *items)
    heads = ((value(part, *a), b) for a, b in splits(items))
    return sum(head * repeated(part, times - 1, b) for head, b in heads if head)


def random_expression(rng, depth, kernel):
    """Return a random distribution or kernel over a and b. Many of its parts can be empty."""
    if kernel and (depth == 0 or rng.random() < 0.15):
        return rng.choice(["independent", "diagonal"]), random_expression(rng, 2, False)
    if depth == 0:
        return rng.choice([("empty",), ("letter", "a"), ("letter", "b")])
    # Repeating a part gives states that can be merged, and some that nearly can.
    first, second = (random_expression(rng, depth - 1, kernel) for _ in range(2))
    match rng.choice(["mix", "mix", "concat", "star", "shared"]):
        case "mix":
            w = rng.uniform(0.1, 0.9)
            return "mix", (first, second), (w, 1 - w)
        case "concat":
            return "concat", first, second
        case "star":
            return "star", first, rng.uniform(0.1, 0.6)
    shared = first, ("concat", first, second), ("concat", second, first)
    return "mix", shared, (0.5, 0.3, 0.2)
