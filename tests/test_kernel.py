import inspect
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import RESIDUES, UNITS, Table, assert_within_bound, series, strings
from sklearn.svm import SVC

import convkern as ck
from oracles import alignments as oracle

DNA = strings("ACGT", [*range(41), 70, 150])
KERNELS = [
    (ck.SoftEdit(2.0), DNA),
    (ck.PairHMM("dna", gamma=0.9, insertion=0.2), DNA),
    (ck.LocalAlignment("dna", gap_open=1, gap_extend=4), DNA),
    (ck.GlobalAlignment(2.0), series([*range(1, 41), 70, 150])),
]
IN_LOG_SPACE = {}
each_kernel = pytest.mark.parametrize(
    ("k", "X"), KERNELS, ids=[type(k).__name__ for k, _ in KERNELS]
)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (
            ck.Kernel.gram,
            "self X Y=None * log=False dtype='float64' threads=None progress=False",
        ),
        (ck.Kernel.pair, "self x y * log=False"),
        (ck.Kernel.normalized, "self width=1.0"),
        (ck.SoftEdit, "gamma=None * substitution=1.0 gap=1.0 alphabet=None"),
        (ck.PairHMM, "alphabet='protein' * gamma=None insertion=None joint=None background=None"),
        (ck.LocalAlignment, "alphabet='protein' * beta=0.5 gap_open=11 gap_extend=1 scores=None"),
        (ck.GlobalAlignment, "sigma=1.0 * band=None local=None alphabet=None"),
    ],
)
def test_frozen_signatures(function, expected):
    bare = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    assert str(inspect.Signature(bare))[1:-1].replace(",", "") == expected


@each_kernel
@pytest.mark.parametrize("dtype", UNITS)
def test_a_value_does_not_depend_on_its_batch(k, X, dtype, backend, monkeypatch):
    """All lengths to 40, and batch sizes on both sides of every lane count."""
    if k not in IN_LOG_SPACE:
        with monkeypatch.context() as patch:
            patch.setenv("CONVKERN_SIMD", "none")
            IN_LOG_SPACE[k] = k.gram(X, log=True)
    whole = IN_LOG_SPACE[k]
    order = np.random.default_rng(0).permutation(len(X))
    sizes = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, len(X)]
    for size in sizes[:8] if backend == "none" else sizes:
        chosen = np.roll(order, size)[:size]
        some = [X[i] for i in chosen]
        actual = k.gram(some, log=True, dtype=dtype)
        assert_within_bound(actual, whole[np.ix_(chosen, chosen)], some, dtype=dtype)
        actual = k.gram(some, X[20:23], log=True, dtype=dtype)
        assert_within_bound(actual, whole[chosen, 20:23], some, X[20:23], dtype)


@each_kernel
@pytest.mark.parametrize("dtype", UNITS)
def test_equal_items_and_thread_counts_give_equal_bits(k, X, dtype, backend):
    picks = np.random.default_rng(0).integers(20 if backend == "none" else len(X), size=60)
    _, first, inverse = np.unique(picks, return_index=True, return_inverse=True)
    items, twin = [X[i] for i in picks], first[inverse]
    for kernel in (k, k.normalized(7.0)):
        square = kernel.gram(items, log=True, dtype=dtype, threads=1)
        assert_array_equal(square, square.T)
        assert_array_equal(square, square[twin])
        assert_array_equal(square, kernel.gram(items, items, log=True, dtype=dtype, threads=2))
        wide = kernel.gram(items, list(items), log=True, dtype=dtype, threads=1)
        assert_array_equal(wide, wide[np.ix_(twin, twin)])


@each_kernel
def test_an_item_is_at_distance_zero_from_its_copy(k, X, backend):
    X, unit = X[::6], k.normalized(50.0)
    for dtype in UNITS:
        assert_array_equal(unit.gram(X, dtype=dtype).diagonal(), 1)
        assert_array_equal(unit.diag(X, dtype=dtype), 1)
        assert_array_equal(k.distance(X[:3], kind="feature", dtype=dtype).diagonal(), 0)
    assert_array_equal(unit.gram(X, list(X)).diagonal(), 1)
    assert_array_equal(k.distance(X, list(X)).diagonal(), 0)


@each_kernel
def test_storing_in_float32_does_not_part_an_item_from_its_copy(k, X, monkeypatch):
    """Lanes of float32 may round a diagonal and a rectangle differently. Log space does not."""
    monkeypatch.setenv("CONVKERN_SIMD", "none")
    for kind in ("radial", "feature"):
        assert_array_equal(k.distance(X[:12], X[:12], kind=kind, dtype="float32").diagonal(), 0)


def test_distances_follow_their_formulas():
    k, X = ck.SoftEdit(0.8), ["", "a", "ab", "bba", "abab"]
    logs = oracle.log_gram(oracle.soft_edit, X, 0.8)
    own, K = logs.diagonal(), np.exp(logs)
    radial = np.sqrt((own[:, None] + own) / 2 - logs)
    feature = np.sqrt(np.exp(own)[:, None] + np.exp(own) - 2 * K)
    assert_allclose(k.distance(X), radial, atol=1e-9)
    assert_allclose(k.distance(X[:2], X[2:], kind="radial"), radial[:2, 2:], atol=1e-9)
    assert_allclose(k.distance(X, kind="feature"), feature, atol=1e-9)
    assert_allclose(k.distance(X[:2], X[2:], kind="feature"), feature[:2, 2:], atol=1e-9)
    assert_allclose(k.normalized(2.5).gram(X), np.exp(-(radial**2) / 2.5), atol=1e-9)
    assert_allclose(k.normalized(4.0).distance(X), radial / 2, atol=1e-9)
    assert not np.signbit(k.distance(X)).any()


def test_an_indefinite_kernel_has_no_distance():
    k = Table([[1, 2], [2, 1]])
    for kind in ("radial", "feature"):
        with pytest.raises(ValueError, match="not positive definite"):
            k.distance([0, 1], kind=kind)


@pytest.mark.parametrize(
    "k",
    [ck.SoftEdit(2.0, alphabet="dna"), ck.PairHMM("dna"), ck.LocalAlignment("dna")],
    ids=lambda k: type(k).__name__,
)
def test_a_difference_late_in_a_long_item_is_seen(k):
    start, first, second = strings("ACGT", [2500, 500, 500])
    assert 0 < k.normalized(1000.0).pair(start + first, start + second) < 0.99


@pytest.mark.parametrize(
    ("k", "long", "too"),
    [(ck.LocalAlignment(), "W" * 200, "large"), (ck.PairHMM(), "W" * 400, "small")],
    ids=["overflow", "underflow"],
)
def test_raw_values_out_of_range_point_to_the_way_out(k, long, too, backend):
    for call in (
        lambda: k.gram(["MKV", long]),
        lambda: k.gram([long], ["MKV", long]),
        lambda: k.diag(["MKV", long]),
        lambda: k.pair(long, long),
        lambda: k.distance(["MKV", long], kind="feature"),
        lambda: (2.0 * k).gram([long]),
        lambda: k.gram([long[:30]], dtype="float32"),
        lambda: k.diag([long[:30]], dtype="float32"),
    ):
        with pytest.raises(OverflowError, match=f"too {too}.*log=True.*median_width"):
            call()
    assert np.isfinite(k.gram(["MKV", long], log=True)).all()
    assert np.isfinite(k.distance(["MKV", long])).all()
    assert k.gram([long[:30]])[0, 0] > 0


def test_a_value_between_different_items_may_underflow(backend):
    assert_array_equal(ck.SoftEdit(1000.0).gram(["a", "b"])[0, 1], 0)
    assert ck.SoftEdit(1000.0).pair("a", "b") == 0


def test_logarithms_beyond_float32_are_refused():
    k = ck.LocalAlignment(beta=1e38)
    for call in (k.gram, k.diag):
        with pytest.raises(OverflowError, match="float64"):
            call(["WW"], log=True, dtype="float32")


def test_a_result_that_cannot_fit_is_refused_before_the_items_are_read():
    with pytest.raises(MemoryError, match=r"1,000,000 by 1,000,000.*8,000\.0 GB.*nearest"):
        ck.PairHMM("dna").gram(["not DNA"] * 1_000_000)


def test_support_vector_machine():
    X = strings("ILVM", [12] * 10) + strings("DEKR", [12] * 10)
    k = ck.LocalAlignment()
    model = SVC(kernel=k.normalized(ck.median_width(k, X))).fit(X[::2], [0] * 5 + [1] * 5)
    assert_array_equal(model.predict(X[1::2]), [0] * 5 + [1] * 5)


def test_progress_goes_to_standard_error_on_request(capsys):
    k, X = ck.LocalAlignment(), strings(RESIDUES, [20] * 5)
    quiet = k.gram(X)
    assert capsys.readouterr() == ("", "")
    assert_array_equal(k.gram(X, progress=True), quiet)
    out, err = capsys.readouterr()
    assert not out and "100%" in err


@pytest.mark.parametrize("dtype", ["float32", np.float32, np.dtype("f4")])
def test_ways_to_name_a_dtype(dtype):
    assert ck.SoftEdit().distance(["a", "b"], dtype=dtype).dtype == np.float32


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"dtype": "float16"}, ValueError),
        ({"dtype": int}, ValueError),
        ({"dtype": "double precision"}, ValueError),
        ({"threads": 0}, ValueError),
        ({"threads": -1}, ValueError),
        ({"threads": 1.5}, TypeError),
        ({"kind": "cosine"}, ValueError),
    ],
)
def test_bad_options(options, error):
    with pytest.raises(error, match=next(iter(options))):
        ck.SoftEdit().distance(["a"], **options)


def test_pair_gives_a_float():
    value = ck.SoftEdit(1.0).pair("a", "")
    assert type(value) is float and value == pytest.approx(math.exp(-1))


def test_info(backend):
    info = ck.info()
    assert sorted(info) == ["openmp", "simd", "threads", "version"]
    assert info["simd"] == backend and info["version"] == ck.__version__
    assert isinstance(info["openmp"], bool) and info["threads"] >= 1
