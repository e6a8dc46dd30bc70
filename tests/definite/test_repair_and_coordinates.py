import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import convkern as ck
from convkern import definite

POINTS = np.random.default_rng(0).normal(size=(12, 3))
SQUARES = cdist(POINTS, POINTS) ** 2
INDEFINITE = np.exp(-(SQUARES**2) / 20)


def test_a_shift_is_the_least_and_a_clip_is_the_nearest():
    values, vectors = np.linalg.eigh(INDEFINITE)
    assert values[0] < -0.1
    assert_allclose(definite.repair(INDEFINITE), INDEFINITE - values[0] * np.eye(12))
    clipped = definite.repair(INDEFINITE, method="clip")
    assert_allclose(clipped, (vectors * np.maximum(values, 0)) @ vectors.T, atol=1e-13)
    assert_array_equal(clipped, clipped.T)
    with pytest.raises(ValueError, match="'shift', 'clip'"):
        definite.repair(INDEFINITE, method="flip")


@pytest.mark.parametrize("method", ["shift", "clip"])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_a_repaired_matrix_passes_and_is_then_left_alone(method, dtype):
    rng = np.random.default_rng(0)
    for spread in [0, 1, 3, 8] * 10:
        n = rng.integers(1, 13)
        scales = 10 ** rng.uniform(-spread, spread, n)
        K = INDEFINITE[:n, :n] * np.outer(scales, scales) * rng.choice([1, 1, -1])
        repaired = definite.repair(K.astype(dtype), method)
        assert repaired.dtype == dtype and definite.is_positive_definite(repaired)
        again = definite.repair(repaired, method)
        assert again is not repaired
        assert_array_equal(again, repaired)


def test_the_factor_on_the_diagonal_suffices_and_no_smaller_one_does():
    logs = np.full((13, 13), -np.inf)
    logs[:6, :6], logs[6:12, 6:12] = -(SQUARES[:6, :6] ** 2), -SQUARES[6:, 6:]
    mended = definite.make_infinitely_divisible(logs)
    added = mended[0, 0]
    assert_array_equal(mended, logs + added * np.eye(13))
    assert definite.is_infinitely_divisible(mended)
    assert not definite.is_infinitely_divisible(logs + 0.999 * added * np.eye(13))
    assert all(np.linalg.eigvalsh(np.exp(t * mended))[0] > -1e-12 for t in (1e-4, 0.01, 0.5))
    assert_array_equal(definite.make_infinitely_divisible(-SQUARES), -SQUARES)


def test_a_band_cannot_be_made_infinitely_divisible():
    with pytest.warns(UserWarning, match="band"):
        logs = ck.GlobalAlignment(band=2).gram([np.zeros(n) for n in (1, 2, 3)], log=True)
    with pytest.raises(ValueError, match=r"triple \(0, 1, 2\)"):
        definite.make_infinitely_divisible(logs)
    with pytest.raises(ValueError, match=r"triple \(0, 1, 2\)"):
        definite.embed(-logs)


@pytest.mark.parametrize("spread", [0, 100])
def test_features_reproduce_each_entry_with_as_many_columns_as_the_rank(spread):
    scales = np.logspace(-spread, spread, 12)
    unit = np.outer(scales, scales)
    F = definite.features(POINTS @ POINTS.T * unit)
    assert F.shape == (12, 3)
    assert_allclose(F @ F.T / unit, POINTS @ POINTS.T, atol=1e-12)


def test_features_of_nothing_and_of_what_has_none():
    assert definite.features(np.zeros((0, 0))).shape == (0, 0)
    assert definite.features(np.zeros((3, 3))).shape == (3, 0)
    assert_allclose(np.abs(definite.features([[0, 0], [0, 4]])), [[0], [2]])
    with pytest.raises(ValueError, match="least eigenvalue is -1"):
        definite.features([[1, 2], [2, 1]])


def test_the_embedding_keeps_distances_within_each_class():
    labels = np.array([0, 1, 0, 0, 1, 0, 2, 0, 0, 1, 0, -1])
    together = (labels[:, None] == labels) & (labels >= 0)
    points, classes = definite.embed(np.where(together, SQUARES, np.inf))
    assert points.shape == (12, 3)
    assert_array_equal(classes, labels)
    assert_allclose((cdist(points, points) ** 2)[together], SQUARES[together], atol=1e-12)
    assert definite.embed(np.zeros((0, 0))).coordinates.shape == (0, 0)


def test_what_cannot_be_embedded_is_refused():
    with pytest.raises(ValueError, match="not negative definite"):
        definite.embed(SQUARES**2)
    with pytest.raises(ValueError, match="distance 0 from itself"):
        definite.embed(np.exp(-SQUARES))
