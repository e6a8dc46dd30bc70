"""Seeded inputs, the accuracy bound, and the simplest kernel that can be negative."""

import numpy as np
from numpy.testing import assert_array_equal

import convkern as ck
from convkern._values import Values

RESIDUES = "ARNDCQEGHILKMFPSTWYV"
UNITS = {"float64": 1e-11, "float32": 1e-6}


def strings(letters, lengths, seed=0):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list(letters), n)) for n in lengths]


def series(lengths, channels=(), seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(n, *channels)) for n in lengths]


def lookup(table, letters):
    """Return a vector or table over `letters` as a function of letters."""
    return lambda *symbols: float(np.asarray(table)[tuple(map(letters.index, symbols))])


def assert_within_bound(actual, expected, X, Y=None, dtype="float64"):
    """The promise for log K: an error of at most unit·(n + m + |log K|), and -inf for 0."""
    expected = np.asarray(expected, dtype=np.float64)
    assert actual.dtype == dtype and actual.shape == expected.shape
    assert_array_equal(actual == -np.inf, expected == -np.inf)
    finite = expected > -np.inf
    sizes = np.add.outer([len(x) for x in X], [len(y) for y in (X if Y is None else Y)])
    errors = np.abs(actual[finite] - expected[finite])
    assert (errors <= UNITS[dtype] * (sizes + np.abs(expected))[finite]).all(), errors.max()


def assert_log_gram(k, X, expected):
    """The triangle, the rectangle and the diagonal all give `expected`, in both precisions."""
    for dtype in UNITS:
        assert_within_bound(k.gram(X, log=True, dtype=dtype), expected, X, dtype=dtype)
        assert_within_bound(k.gram(X[1:], X, log=True, dtype=dtype), expected[1:], X[1:], X, dtype)
        own = np.diag(k.diag(X, log=True, dtype=dtype))
        assert_within_bound(own, np.diag(expected.diagonal()), X, dtype=dtype)


def least_eigenvalue(k, X):
    """Of the Gram matrix scaled to a unit diagonal here, so that nothing has been clipped."""
    logs = k.gram(X, log=True)
    half = logs.diagonal() / 2
    return np.linalg.eigvalsh(np.exp(logs - half[:, None] - half))[0]


class Table(ck.Kernel):
    """K(i, j) = table[i][j], whatever the table: items are its indices."""

    def __init__(self, table):
        self.table = table

    def _prepare(self, items, run):
        return np.array(items.values, dtype=np.intp)

    def _matrix(self, rows, columns, run):
        index = np.ix_(rows, rows if columns is None else columns)
        return Values(np.array(self.table, dtype=np.float64)[index], False)

    def _diagonal(self, batch, run):
        return Values(np.array(self.table, dtype=np.float64)[batch, batch], False)
