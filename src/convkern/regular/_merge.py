"""Fewer states for the same function: the time of a cell is in proportion to states and arcs."""

from itertools import product

import numpy as np

from .._core.automata.program import ROUNDING
from ._automaton import Automaton, State, select


def merged(automaton: Automaton) -> Automaton:
    """Merge states that emit alike and have the same past, or the same future, until none do."""
    while len(automaton.states) > 1:
        arcs, kept = automaton.arcs.copy(), np.ones(len(automaton.states), dtype=bool)
        for backward, own_loops in product([False, True], repeat=2):
            _merge_pasts(automaton.states, arcs.T if backward else arcs, kept, backward, own_loops)
        if kept.all():
            break
        automaton = select(Automaton(automaton.states, arcs), kept)
    return automaton


def futures(arcs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of `arcs`. Return each state's number, and the rows themselves.

    The start's row is number 0, and is never shared.
    """
    rows, numbers = [arcs[0]], []
    seen: dict[bytes, int] = {}
    for row in arcs[1:]:
        number = seen.setdefault(_key(row), len(rows))
        if number == len(rows) or not _same(row, rows[number]):
            number = len(rows)
            rows.append(row)
        numbers.append(number)
    return np.array(numbers, dtype=np.intp), np.array(rows)


def _key(logs: np.ndarray) -> bytes:
    return (logs.round(8) + 0.0).tobytes()  # Adding 0 turns -0 into 0.


def _same(logs: np.ndarray, others: np.ndarray) -> bool:
    return np.allclose(logs, others, rtol=0, atol=ROUNDING)


def _merge_pasts(
    states: list[State], arcs: np.ndarray, kept: np.ndarray, backward: bool, own_loops: bool
) -> None:
    """Merge in place. With `backward`, the arcs are transposed and so pasts are futures.

    Let p and q have equal emissions, and let every arc into q be c times that from the same state
    into p. Then F_q = c·F_p in every cell, so p can take over the arcs out of q, times c. The same
    holds if, with `own_loops`, each also has a loop to itself of the same weight.
    """

    def past(s: int) -> tuple[bytes, np.ndarray, float]:
        """Return the states that lead to s, all that decides F_s up to a factor, and the factor."""
        sources = np.flatnonzero(arcs[:, s] > -np.inf)
        sources, loop = (sources[sources != s], arcs[s, s]) if own_loops else (sources, 0)
        factor = arcs[sources[0], s]
        weights = [arcs[sources, s] - factor, [loop], states[s - 1].emission.ravel()]
        return sources.tobytes(), np.concatenate(weights), factor

    seen: dict[tuple[object, ...], int] = {}
    for q in (np.flatnonzero(kept) + 1)[:: -1 if backward else 1]:
        sources, weights, factor = past(q)
        p = seen.setdefault((states[q - 1].step, sources, _key(weights)), q)
        if p == q:
            continue
        # The key only proposes p: it is rounded, and merges since may have changed p's arcs.
        its_sources, its_weights, its_factor = past(p)
        if sources == its_sources and _same(weights, its_weights):
            c = factor - its_factor
            # Going forward, p now carries F_p + F_q. That keeps the sum of each row at 1.
            growth = 0.0 if backward else np.logaddexp(0, c)
            arcs[p] = np.logaddexp(arcs[p], c + arcs[q]) - growth
            arcs[:, p] += growth
            arcs[q] = arcs[:, q] = -np.inf
            kept[q - 1] = False
