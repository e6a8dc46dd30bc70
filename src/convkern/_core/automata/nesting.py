"""Fewer arcs for the lanes, by letting each slot of a cell begin from a share of the one before.

Where a slot can go on in every way that the next one can, at c times the weight, those arcs are
replaced by adding c times the slot to the next. Parts that may be empty give such slots. The
weights out of a slot, with c, keep their sum, on which the lanes' bound on growth rests.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .program import ROUNDING, Program


def nested(program: Program) -> tuple[Program, NDArray[np.float64]]:
    """Return the program without those arcs, and log c for each slot."""
    targets = np.repeat(np.arange(len(program.slots)), np.diff(program.bounds))
    futures = np.full((len(program.last), len(program.slots) + 1), -np.inf)
    futures[program.sources, targets], futures[:, -1] = program.weights, program.last
    shares = np.full(len(futures), -np.inf)
    for slot in range(1, len(futures) - 1):
        ways = futures[slot + 1] > -np.inf
        ratios = futures[slot, ways] - futures[slot + 1, ways]
        if ways[:-1].any() and ratios.min() > -np.inf and np.ptp(ratios) <= ROUNDING:
            shares[slot], futures[slot, ways] = ratios[0], -np.inf
    kept = futures[program.sources, targets] > -np.inf
    fewer = replace(
        program,
        bounds=np.append(0, np.cumsum(kept))[program.bounds],
        sources=program.sources[kept],
        weights=program.weights[kept],
        last=futures[:, -1].copy(),
    )
    return fewer, shares
