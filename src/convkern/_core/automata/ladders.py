"""The engines to try in turn: float32 if asked for, float64, wide numbers, and log space."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._batch import Packed
from .. import simd
from ..engine import Engine
from ..lanes.plan import numbers
from .engine import STRIP, PairLanes, SubsequenceLanes
from .gauge import Gauge
from .nesting import nested
from .pair_logs import PairAutomaton
from .program import Program
from .subsequence_logs import Subsequence

# The lanes keep a vector for each state and letter of x. Log space needs only the shorter item.
_MOST_SCRATCH_BYTES = 2**31
# Above this many tokens, comparing them is cheaper than building a profile.
_LARGEST_PROFILE = 48


def pair_automaton(batch: Packed, dtype: np.dtype, program: Program, gauge: Gauge) -> list[Engine]:
    """Return the engines of a pair-HMM. `batch.offsets` are the sums of `gauge.background`."""
    fewer, shares = nested(program)
    logs = np.concatenate([gauge.emissions, fewer.weights, shares, fewer.last])
    lanes = _lanes(PairLanes, batch, dtype, logs, fewer, gauge)
    return [*lanes, PairAutomaton(batch.data, program)]


def subsequence(
    batch: Packed,
    dtype: np.dtype,
    table: NDArray[np.float64] | None,
    k: int,
    decay: float,
    both_strands: bool,
) -> list[Engine]:
    """The arguments are those of the recurrence in log space. `batch.shared` counts the codes."""
    exact = Subsequence(batch.data, table, k, decay, both_strands)
    if table is None:
        table = np.where(np.eye(batch.shared * (batch.shared <= _LARGEST_PROFILE)), 0, -np.inf)
    if batch.shared > 2**24:  # Tokens are compared as reals.
        dtype = np.dtype(np.float64)
    logs = np.append(table - decay, decay * np.arange(-STRIP, STRIP + 1))
    return [*_lanes(SubsequenceLanes, batch, dtype, logs, len(table), k, both_strands), exact]


def _lanes(
    make: Callable[..., Engine], batch: Packed, dtype: np.dtype, logs: np.ndarray, *model: Any
) -> list[Engine]:
    least, engines = logs.min(where=logs > -np.inf, initial=0), []
    for number in numbers(dtype, batch.longest):
        if number == "wide" or least > math.log(np.finfo(number).tiny) + 1:
            build = import_module(f"{__package__}.{simd.chosen()}_{number}")
            engine = make(f"{number} lanes", build.BUILD, batch.data, logs, *model)
            if 8 * engine.scratch_size(0, 0, batch.longest, 0) <= _MOST_SCRATCH_BYTES:
                engines.append(engine)
    return engines
