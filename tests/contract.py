"""What every kernel promises. A family's test file calls `check_contract` for each of its own."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import convkern as ck
from convkern._run import Run


def check_contract(k, items, *, signed=False, definite=True):
    """`items` are at least five distinct items, short enough for raw values, with K(x,x) > 0."""
    assert isinstance(k, ck.Kernel)
    X = [*items, items[0], items[2]]
    state = pickle.dumps(k)
    K = k.gram(X)
    assert K.shape == (len(X), len(X)) and K.dtype == np.float64 and np.isfinite(K).all()
    unit = np.sqrt(np.outer(K.diagonal(), K.diagonal()))

    def same(actual, expected, scale=unit, tolerance=1e-8):
        assert_allclose(actual / scale, expected / scale, rtol=tolerance, atol=tolerance)

    # Symmetry, copies and threads are exact.
    assert_array_equal(K, K.T)
    assert_array_equal(K[-2:], K[[0, 2]])
    assert_array_equal(k.gram(X, X), K)
    assert_array_equal(k(iter(X)), K)
    for threads in (1, 3):
        assert_array_equal(k.gram(X, threads=threads), K)

    # A value does not depend on how it is asked for, or on the rest of the batch.
    same(k.gram(X[:2], X[1:]), K[:2, 1:], unit[:2, 1:])
    same(k.gram(X[::-1], X[:3]), K[::-1, :3], unit[::-1, :3])
    same(k.diag(X), K.diagonal(), K.diagonal())
    same(k.pair(X[1], X[3]), K[1, 3], unit[1, 3])
    assert k.gram([]).shape == (0, 0) and k.diag([]).shape == (0,)
    assert k.gram(X, []).shape == (len(X), 0) and k.gram([], X).shape == (0, len(X))
    single = k.gram(X, dtype="float32")
    assert single.dtype == np.float32 and k.diag(X, dtype="float32").dtype == np.float32
    same(single, K, tolerance=1e-3)

    # Blocks of a prepared batch, which may have travelled to another process, tile the matrix.
    run = Run.of()
    batch = pickle.loads(pickle.dumps(k._operands(X, None, run)[0]))
    rows, columns = np.array([3, 0]), slice(1, 4)
    block = k._matrix(batch[rows], batch[columns], run).plain()
    same(block, K[rows, columns], unit[rows, columns])
    assert k._error(batch[rows], run).shape == (2,)

    normalized = k.normalized().gram(X)
    assert_array_equal(normalized.diagonal(), 1)
    assert_array_equal(normalized, normalized.T)
    assert_array_equal(normalized[-2:], normalized[[0, 2]])
    assert_allclose(normalized, K / unit, atol=1e-8)
    if definite:
        assert np.linalg.eigvalsh(normalized)[0] > -1e-8
    own = K.diagonal()[:, None] + K.diagonal()
    same(k.distance(X, kind="feature") ** 2, own - 2 * K, own)
    same((k + 2.0 * k).gram(X), 3 * K)
    same((k * k).gram(X), K * K, unit**2)
    same((k**3).gram(X), K**3, unit**3)
    if signed:
        assert K.min() < 0
        with pytest.raises(ValueError, match="negative"):
            k.gram(X, log=True)
    else:
        same(np.exp(k.gram(X, log=True)), K)
        same(np.exp(k.diag(X, log=True)), K.diagonal(), K.diagonal())
        assert_allclose(np.exp(-(k.distance(X) ** 2)), normalized, atol=1e-8)
        assert_allclose(k.normalized(2.5).gram(X[:2], X) ** 2.5, normalized[:2], atol=1e-8)

    # A kernel is its parameters.
    assert pickle.dumps(k) == state
    for twin in (clone(k), pickle.loads(state), copy.deepcopy(k), type(k)(**k.get_params(False))):
        assert twin == k and hash(twin) == hash(k)
        assert_array_equal(twin.gram(X), K)
    assert clone(k).set_params(**k.get_params()) == k
    assert k != 2.0 * k
    assert repr(k).startswith(type(k).__name__ + "(")
    with pytest.raises(ValueError, match="gama"):
        k.set_params(gama=1)
    with pytest.raises(TypeError, match="pair"):
        k.gram("ACGT")
