import math
import warnings
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import assert_log_gram, assert_within_bound, least_eigenvalue, lookup, series, strings

import convkern as ck
from oracles import alignments as oracle

LENGTHS = [1, 1, 2, 3, 4, 5, 5]
LOCAL = np.array([[2, 0.2, 0.5, 0], [0.2, 1, 0.1, 0.3], [0.5, 0.1, 3, 0.2], [0, 0.3, 0.2, 0.9]])
OUTSIDE_THE_BAND = pytest.mark.filterwarnings("ignore:items of lengths")


@cache
def enumerated(channels, *params):
    return oracle.log_gram(oracle.global_alignment, series(LENGTHS, channels), *params)


@OUTSIDE_THE_BAND
@pytest.mark.parametrize("channels", [(), (3,)], ids=["flat", "3 channels"])
@pytest.mark.parametrize("local", [None, "gaussian"])
@pytest.mark.parametrize(
    ("sigma", "band"),
    [(1, None), (0.01, None), (1e4, None), (1, 0.5), (1, 1), (2, 2), (1, 2.5), (0.05, 3), (1, 40)],
)
def test_equals_enumeration(sigma, band, local, channels, backend):
    k = ck.GlobalAlignment(sigma, band=band, local=local)
    assert_log_gram(k, series(LENGTHS, channels), enumerated(channels, sigma, band, local))


@pytest.mark.parametrize("alphabet", ["dna", ck.Alphabet("ACGT")], ids=repr)
def test_a_table_warps_strings(alphabet, backend):
    local, items = lookup(LOCAL, "ACGT"), [*strings("ACGT", LENGTHS), "AA", "T", ""]

    def paths(x, y):
        with np.errstate(divide="ignore"):
            return list(oracle.warping(x, y, lambda i, j: np.log(local(x[i], y[j]))))

    k = ck.GlobalAlignment(local=LOCAL, alphabet=alphabet)
    assert_log_gram(k, items, oracle.log_gram(paths, items))
    assert k.pair("AA", "AA") == pytest.approx(2**2 + 2 * 2**3)  # Three paths, none merged.


@OUTSIDE_THE_BAND
@pytest.mark.parametrize("band", [None, 2, 3.5])
def test_a_table_of_the_local_kernel_gives_what_the_points_give(band, backend):
    points = np.array([0.0, 0.4, 1.5, -1.0])
    g = np.exp(-(np.subtract.outer(points, points) ** 2) / 2)
    items = strings("ACGT", LENGTHS)
    expected = oracle.log_gram(
        oracle.global_alignment, [[points["ACGT".index(a)] for a in x] for x in items], 1.0, band
    )
    k = ck.GlobalAlignment(local=g / (2 - g), alphabet="dna", band=band)
    assert_log_gram(k, items, expected)


def test_the_formula_of_the_docstring(backend):
    g = math.exp(-1 / 2)
    assert ck.GlobalAlignment(1.0).pair([0], [1]) == pytest.approx(g / (2 - g), rel=1e-11)
    assert round(g / (2 - g), 7) == 0.4352666


@cache
def from_tslearn():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        metrics = pytest.importorskip("tslearn.metrics")
    items = [x.cumsum(axis=0) / 4 for x in series([20, 33, 33, 48, 60], (2,))]
    return items, metrics.cdist_gak(items, sigma=4.0), metrics.unnormalized_gak(*items[:2], 4.0)


def test_agrees_with_tslearn(backend):
    items, normalized, raw = from_tslearn()
    k = ck.GlobalAlignment(4.0)
    assert_allclose(k.normalized().gram(items), normalized, rtol=1e-10)
    assert k.pair(*items[:2]) == pytest.approx(raw, rel=1e-10)


def test_the_gaussian_form_is_soft_dtw(backend):
    (x, y), sigma = series([30, 41], (2,)), 0.7
    smoothing = 2 * sigma**2
    cost = np.full((31, 42), np.inf)
    cost[0, 0] = 0
    for i, j in np.ndindex(30, 41):
        before = np.array([cost[i, j], cost[i + 1, j], cost[i, j + 1]])
        least = -smoothing * np.logaddexp.reduce(-before / smoothing)
        cost[i + 1, j + 1] = np.sum((x[i] - y[j]) ** 2) + least
    actual = -smoothing * ck.GlobalAlignment(sigma, local="gaussian").pair(x, y, log=True)
    assert actual == pytest.approx(cost[-1, -1], rel=1e-11)


def test_long_series_do_not_overflow(backend):
    n = 1000 if backend == "none" else 5000
    k, items = ck.GlobalAlignment(), [np.zeros(n), np.zeros(n)]
    expected = np.full((2, 2), oracle.log_delannoy(n - 1, n - 1))
    assert_within_bound(k.gram(items, log=True), expected, items)
    assert k.normalized().pair(*items) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_lengths_that_a_band_cannot_join(order, backend):
    k, (x, y) = ck.GlobalAlignment(band=2), series([4, 9])[::order]
    for call, expected in [
        (lambda: k.pair(x, y), 0),
        (lambda: k.pair(x, y, log=True), -np.inf),
        (lambda: k.normalized(3.0).gram([x, y])[0, 1], 0),
        (lambda: k.distance([x], [y])[0, 0], np.inf),
    ]:
        with pytest.warns(UserWarning, match="lengths 4 and 9.*band") as record:
            assert call() == expected
        assert len(record) == 1


@OUTSIDE_THE_BAND
def test_the_band_keeps_the_matrix_definite(backend):
    K = ck.GlobalAlignment(band=2).normalized().gram([np.zeros(n) for n in range(1, 13)])
    assert np.linalg.eigvalsh(K)[0] == pytest.approx(0.413, abs=5e-4)


def test_a_band_makes_long_series_cheap(backend):
    """Without the band these are 4e10 cells. With one of 1 only the diagonal is left."""
    x, y = series([200_000, 200_000])
    g = np.exp(-((x - y) ** 2) / 2)
    actual = ck.GlobalAlignment(band=1).gram([x], [y], log=True)
    assert_within_bound(actual, [[math.fsum(np.log(g / (2 - g)))]], [x], [y])


@OUTSIDE_THE_BAND
@pytest.mark.parametrize("band", [None, 2, 4.5])
def test_gram_matrices_are_positive_semidefinite(band, backend):
    for sigma in (0.5, 3.0, 30.0):
        k = ck.GlobalAlignment(sigma, band=band)
        assert least_eigenvalue(k, series([*range(1, 9)] * 6)) > -1e-10
    k = ck.GlobalAlignment(local=LOCAL, alphabet="dna", band=band)
    assert least_eigenvalue(k, strings("ACGTNR", [*range(1, 7)] * 8)) > -1e-10


@pytest.mark.parametrize("scale", [1e-300, 1e-160, 1e160, 1e300])
def test_only_the_ratio_of_points_to_sigma_matters(scale, backend):
    items = [scale * x for x in series(LENGTHS)]
    assert_log_gram(ck.GlobalAlignment(scale), items, enumerated((), 1, None, None))


def test_a_large_common_offset_costs_no_accuracy(backend):
    items = [np.round(x * 1024) / 1024 for x in series(LENGTHS, (3,))]
    expected = oracle.log_gram(oracle.global_alignment, items, 1.0)
    assert_log_gram(ck.GlobalAlignment(1.0), [x + 2.0**30 for x in items], expected)


def test_points_too_far_apart_for_a_float_give_zero(backend):
    K = ck.GlobalAlignment(1e-300).gram([[1e308, 1e308], [-1e308]])
    assert_allclose(K, [[3, 0], [0, 1]])


def test_a_table_that_is_not_geometrically_divisible_is_reported():
    # This table is positive definite, but λ/(1+λ) is not.
    local = np.outer([1, 10], [1, 10]) + 0.01 * np.eye(2)
    least = np.linalg.eigvalsh(local / (1 + local))[0]
    with pytest.warns(UserWarning, match=f"eigenvalue {least:.4g}.*geometric_table"):
        ck.GlobalAlignment(local=local, alphabet=ck.Alphabet("ab"))


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"sigma": 0}, "sigma"),
        ({"sigma": math.inf}, "sigma"),
        ({"band": 0}, "band"),
        ({"local": "laplace"}, "gaussian"),
        ({"local": LOCAL}, "alphabet"),
        ({"alphabet": "dna"}, "local"),
        ({"local": -LOCAL, "alphabet": "dna"}, "negative"),
        ({"local": np.triu(LOCAL), "alphabet": "dna"}, "symmetric"),
    ],
)
def test_bad_parameters(params, words):
    with pytest.raises(ValueError, match=words):
        ck.GlobalAlignment(**params)
