"""Pair-HMMs without empty steps, and the three closure operations on them.

All weights are logarithms, since a long run of optional parts can be less likely than 1e-308.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_STATES = 1000
MAX_ENTRIES = 2**25

Step = tuple[int, int]
BOTH, X_ONLY, Y_ONLY = (1, 1), (1, 0), (0, 1)


class State(NamedTuple):
    """It takes `step` letters from x and y. `emission` sums to 1, with an axis for each letter."""

    step: Step
    emission: NDArray[np.float64]


class Automaton(NamedTuple):
    """Row and column s + 1 of `arcs` belong to states[s]. Each row sums to 1.

    Row 0 is the start and column 0 the end, so arcs[0, 0] is the chance of emitting nothing.
    """

    states: list[State]
    arcs: NDArray[np.float64]


def single(state: State) -> Automaton:
    """Return the automaton that passes through `state` once."""
    return Automaton([state], np.array([[-np.inf, 0], [0, -np.inf]]))


def concat(parts: Iterable[Automaton]) -> Automaton:
    """Return the automaton that runs the parts one after another."""
    whole, placed = _side_by_side(parts)
    exits = whole.arcs[:, 0]
    exits[0] = 0
    for arcs, block in placed:
        whole.arcs[: block.start, block] = exits[: block.start, None] + arcs[0, 1:]
        exits += arcs[0, 0]
        exits[block] = arcs[1:, 0]
    return whole


def mix(parts: Iterable[tuple[float, Automaton]]) -> Automaton:
    """Return the automaton that runs one of the parts, given with the logs of their weights.

    States that are a whole path by themselves are pooled into one table for each kind of step.
    """

    def pieces() -> Iterable[Automaton]:
        pooled: dict[Step, np.ndarray] = {}
        for weight, (states, arcs) in parts:
            inner = arcs[1:, 1:] > -np.inf
            linked = np.asarray((inner | inner.T).any(axis=0))
            for s in np.flatnonzero(~linked):
                step, emission = states[s]
                share = weight + arcs[0, s + 1] + emission
                pooled[step] = np.logaddexp(pooled.get(step, -np.inf), share)
            rest = select(Automaton(states, arcs), linked)
            rest.arcs[0] += weight
            yield rest
        for step, table in pooled.items():
            total = np.logaddexp.reduce(table, axis=None)
            piece = single(State(step, table - total))
            piece.arcs[0] += total
            yield piece

    whole, placed = _side_by_side(pieces())
    for arcs, block in placed:
        whole.arcs[0, 0] = np.logaddexp(whole.arcs[0, 0], arcs[0, 0])
        whole.arcs[0, block], whole.arcs[block, 0] = arcs[0, 1:], arcs[1:, 0]
    return whole


def star(part: Automaton, gamma: float) -> Automaton:
    """Return the automaton that runs `part`, and then runs it again with probability γ.

    If the part is empty with probability z, the weight c of any number of empty rounds solves
    c = 1 + γz·c. Inner stars have already been solved, so this one equation is the whole linear
    system of empty steps. 1 - γz is taken as (1-γ) + γ(1-z), which cannot cancel.
    """
    again, stop = math.log(gamma) if gamma else -math.inf, math.log1p(-gamma)
    first, last = part.arcs[0, 1:], part.arcs[1:, 0]
    rounds = -np.logaddexp(stop, again + np.logaddexp.reduce(first))
    arcs = part.arcs.copy()
    arcs[1:, 1:] = np.logaddexp(arcs[1:, 1:], last[:, None] + (again + rounds + first))
    arcs[0, 1:] += rounds
    arcs[:, 0] += stop + rounds
    return Automaton(part.states, arcs)


def select(automaton: Automaton, kept: NDArray[np.bool_]) -> Automaton:
    """Return a copy with only some of the states."""
    rows = np.flatnonzero(np.concatenate([[True], kept]))
    return Automaton([automaton.states[s - 1] for s in rows[1:]], automaton.arcs[rows][:, rows])


def check_size(states: int, entries: int) -> None:
    """Refuse an automaton that is about to grow beyond the limits."""
    if states > MAX_STATES:
        raise ValueError(
            f"the expression needs more than {MAX_STATES:,} states, which is the limit; "
            "repeat with star, or split a mix of kernels into a sum with +"
        )
    if entries > MAX_ENTRIES:
        raise ValueError(
            f"the expression's emission tables have more than {MAX_ENTRIES:,} entries, which is "
            "the limit; use fewer letters, or fewer states that take a letter of both strings"
        )


def _side_by_side(parts: Iterable[Automaton]) -> tuple[Automaton, list[tuple[np.ndarray, slice]]]:
    """Return the parts' states with only their inner arcs, and each part's arcs and place."""
    states: list[State] = []
    placed, entries = [], 0
    for part in parts:
        placed.append((part.arcs, slice(len(states) + 1, len(states) + len(part.arcs))))
        states += part.states
        entries += sum(state.emission.size for state in part.states)
        check_size(len(states), entries)
    whole = np.full((len(states) + 1,) * 2, -np.inf)
    for arcs, block in placed:
        whole[block, block] = arcs[1:, 1:]
    return Automaton(states, whole), placed
