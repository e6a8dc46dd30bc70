"""From a term to the program that the engines run."""

import math
from collections.abc import Hashable
from functools import lru_cache

import numpy as np

from .._core.automata.program import Program
from ..alphabet import extend_logs
from . import _automaton
from ._automaton import BOTH, X_ONLY, Y_ONLY, Automaton, State
from ._merge import futures, merged
from ._terms import Term


@lru_cache(maxsize=8)
def compiled(term: Term) -> Program:
    """Return the program of a kernel, or for a distribution g one with K(x, "") = g(x)."""
    states, arcs = _translate(term, term.codes(), len(term.symbols))
    slots, leaving = futures(arcs)
    order = np.argsort(slots, kind="stable")
    states, into = [states[s] for s in order], leaving[:, order + 1].T

    def extend(logs: np.ndarray) -> np.ndarray:
        if term.alphabet is None:  # One more code stands for every letter that is not in the term.
            return np.pad(logs, (0, 1), constant_values=-np.inf)
        return extend_logs(term.alphabet, logs)

    # States with equal tables share one.
    starts: dict[bytes, int] = {}
    tables, end = [], 0
    for state in states:
        table = extend(state.emission)
        tables.append(starts.setdefault(table.tobytes(), end))
        end = max(end, tables[-1] + table.size)
    targets, sources = np.nonzero(into > -np.inf)
    return Program(
        letters=len(extend(np.zeros(len(term.symbols)))),
        steps=np.array([state.step for state in states], dtype=np.int32).reshape(-1, 2),
        slots=slots[order],
        tables=np.array(tables, dtype=np.intp),
        emissions=np.frombuffer(b"".join(starts)),
        bounds=np.searchsorted(targets, np.arange(len(states) + 1)),
        sources=np.ascontiguousarray(sources),
        weights=into[targets, sources],
        last=leaving[:, 0].copy(),
    )


def _translate(term: Term, codes: dict[Hashable, list[int]], size: int) -> Automaton:
    """Return the automaton of a term, over `size` letters. A distribution emits x alone."""
    if term.operation == "letter":
        members, emission = codes[term.letters[0]], np.full(size, -np.inf)
        emission[members] = math.log(1 / len(members))
        return _automaton.single(State(X_ONLY, emission))
    if term.operation == "substitution":
        with np.errstate(divide="ignore"):
            return _automaton.single(State(BOTH, np.log(term.numbers).reshape(size, size)))
    if term.operation == "concat":
        return merged(_automaton.concat(_translate(part, codes, size) for part in term.parts))
    if term.operation == "mix":
        parts = zip(term.numbers, term.parts, strict=True)
        choices = ((math.log(w), _translate(part, codes, size)) for w, part in parts if w)
        return merged(_automaton.mix(choices))
    inner = _translate(term.parts[0], codes, size)
    if term.operation == "star":
        return merged(_automaton.star(inner, term.numbers[0]))
    return _diagonal(inner, size) if term.operation == "diagonal" else _independent(inner)


def _diagonal(g: Automaton, size: int) -> Automaton:
    _automaton.check_size(len(g.states), len(g.states) * size**2)
    same = np.eye(size, dtype=bool)
    return Automaton([State(BOTH, np.where(same, q, -np.inf)) for _, q in g.states], g.arcs)


def _independent(g: Automaton) -> Automaton:
    if len(g.states) == 1 and g.arcs[0, 0] == g.arcs[1, 1] == -np.inf:
        q = g.states[0].emission
        return _automaton.single(State(BOTH, q[:, None] + q))
    return _automaton.concat([g, Automaton([State(Y_ONLY, q) for _, q in g.states], g.arcs)])
