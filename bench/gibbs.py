"""Time and peak memory of a Gibbs kernel on a chain of 200 hidden and 200 visible variables.

The target is a 500 by 500 Gram matrix in under 1 GB. The peer is the forward algorithm of the
chain of pairs, written for this one shape in NumPy and run on all pairs of the triangle at once.
"""

import time
from pathlib import Path

import corpora
import measure
import numpy as np

from convkern.gibbs import Field, GibbsKernel

LENGTH, ITEMS, COUPLING = 200, 500, 0.5


def tables(states: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    return rng.dirichlet(np.ones(states), states), rng.dirichlet(np.ones(4), states)


def windows(data: Path | None) -> list[str]:
    genes = corpora.rrna(data, 2 * ITEMS)
    found = dict.fromkeys(gene[300 : 300 + LENGTH].upper() for gene in genes)
    return [x for x in found if len(x) == LENGTH and set(x) <= set("ACGT")][:ITEMS]


def ours(X: list[str], states: int) -> np.ndarray:
    transition, emission = tables(states)
    cliques = {(f"u{i}", f"u{i + 1}"): transition for i in range(LENGTH - 1)}
    cliques |= {(f"u{i}", i): emission for i in range(LENGTH)}
    k = GibbsKernel(Field(cliques, range(LENGTH), alphabet="dna"), COUPLING)
    return k.gram(X, log=True)[np.triu_indices(len(X))]


def forward(X: list[str], states: int) -> np.ndarray:
    def paired(h: np.ndarray) -> np.ndarray:
        K = (1 - COUPLING) * np.outer(h, h) + COUPLING * np.diag(h.ravel())
        return K.reshape(h.shape * 2).transpose(0, 2, 1, 3).reshape(states**2, -1)

    moves, emits = map(paired, tables(states))
    emits = np.column_stack([emits, emits.sum(axis=1)])  # The last column gives Z.
    codes = np.array([["ACGT".index(letter) for letter in x] for x in X]).T
    rows, columns = np.triu_indices(len(X))
    alpha, logs = 1.0, 0.0
    for i, letters in enumerate(codes):
        pairs = np.append(4 * letters[rows] + letters[columns], 16)
        alpha = (moves.T @ alpha if i else alpha) * emits.take(pairs, axis=1)
        total = alpha.sum(axis=0)
        alpha /= total
        logs += np.log(total)
    return logs[:-1] - logs[-1]


def measured(function, X: list[str], states: int) -> tuple[float, int, np.ndarray]:
    start = time.perf_counter()
    logs = function(X, states)
    return time.perf_counter() - start, measure.peak_bytes(), logs


def main() -> None:
    X = windows(measure.parser(__doc__).parse_args().data)
    assert len(X) == ITEMS
    print("| Hidden states | GibbsKernel, s | Peak, MB | Forward, s | Peak, MB | Gap in log K |")
    print("|---|---|---|---|---|---|")
    for states in (2, 4):
        seconds, peak, logs = measure.isolated(measured, ours, X, states)
        peer_seconds, peer_peak, expected = measure.isolated(measured, forward, X, states)
        gap = np.abs(logs - expected).max()
        assert gap < 1e-9 and peak < 1e9
        print(
            f"| {states} | {seconds:.2f} | {peak / 1e6:.0f} | {peer_seconds:.2f} "
            f"| {peer_peak / 1e6:.0f} | {gap:.1e} |"
        )


if __name__ == "__main__":
    main()
