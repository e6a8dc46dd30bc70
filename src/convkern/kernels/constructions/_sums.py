"""Weighted sums of rows of kernel values: exact for counts, and in range for logarithms."""

from typing import Any

import numpy as np

from ..._values import Values
from ._tiles import Canvas, runs

# Values within exp(±500) times weights within exp(±150) are normal doubles, and so are their sums.
_VALUE_RANGE, _WEIGHT_RANGE = 500, 150


def weighted_sums(weights: Any, values: Values) -> Values:
    """Return weights · values, for a sparse CSR matrix without an empty row or a stored zero."""
    if np.abs(np.log(np.abs(weights.data))).max() < _WEIGHT_RANGE:
        if not values.is_log:
            sizes = np.abs(values.data)
            limit = np.exp(_VALUE_RANGE)
            if sizes.max() < limit and not ((sizes < 1 / limit) & (sizes > 0)).any():
                return Values(weights @ values.data, False)
        values = values.logs()
        top = np.nan_to_num(values.data.max(axis=0), neginf=0)
        shifted = values.data - top
        if not ((shifted < -_VALUE_RANGE) & (shifted > -np.inf)).any():
            sums = Values(weights @ Values(shifted, True, values.negative).plain(), False).logs()
            sums.data += top
            return sums
    return _each_to_its_own_scale(weights, values.logs())


def _each_to_its_own_scale(weights: Any, values: Values) -> Values:
    starts, lengths = weights.indptr[:-1], np.diff(weights.indptr)
    log_weights, signs = np.log(np.abs(weights.data))[:, None], np.sign(weights.data)[:, None]
    result = Canvas(len(starts), values.data.shape[1])
    for columns in runs(values.data.shape[1], max(1, 2**18 // weights.nnz)):
        logs = values.data[weights.indices, columns] + log_weights
        top = np.nan_to_num(np.maximum.reduceat(logs, starts), neginf=0)
        logs -= np.repeat(top, lengths, axis=0)
        negative = None if values.negative is None else values.negative[weights.indices, columns]
        terms = Values(logs, True, negative).plain() * signs
        sums = Values(np.add.reduceat(terms, starts), False).logs()
        sums.data += top
        result.put((slice(None), columns), sums)
    return result.values
