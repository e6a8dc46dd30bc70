import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import convkern as ck
from convkern.sklearn import GramTransformer, Nystroem, _transformers

KERNEL = ck.SoftEdit(2.0)
BOTH = [GramTransformer(KERNEL), Nystroem(KERNEL, 8, random_state=0)]


def strings(count):
    rng = np.random.default_rng(0)
    return ["".join(rng.choice(list("ACGT"), rng.integers(5, 12))) for _ in range(count)]


def lookup(table):
    """Return the kernel whose items are indices into a matrix."""
    return ck.FunctionKernel(lambda i, j: table[i, j])


def noisy(count, rank, noise):
    rng = np.random.default_rng(0)
    points, flaw = rng.normal(size=(count, rank)), rng.normal(size=(count, count))
    return points @ points.T + noise * (flaw + flaw.T)


@parametrize_with_checks(
    [
        GramTransformer(ck.RadialBasis(3.0), width=1.0),
        GramTransformer(ck.RadialBasis(3.0), repair="clip"),
        Nystroem(ck.RadialBasis(3.0), 1),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("width", ["median", 3.0, None])
def test_rows_are_against_the_training_items_at_their_width(width):
    X, new = strings(12)[:9], strings(12)[9:]
    expected = ck.median_width(KERNEL, X) if width == "median" else width
    k = KERNEL if width is None else KERNEL.normalized(expected)
    model = GramTransformer(KERNEL, width=width)
    assert_array_equal(model.fit_transform(iter(X)), k.gram(X))
    assert model.width_ == expected
    assert_array_equal(model.transform(iter(new)), k.gram(new, X))


@pytest.mark.parametrize(
    "model", [*BOTH, *(GramTransformer(KERNEL, width=200.0, repair=r) for r in ("shift", "clip"))]
)
def test_nothing_is_fitted_on_test_rows(model):
    X, y = [*strings(12), "A" * 60, "C" * 90, "AG" * 50, "T"], [0, 1] * 8
    pipeline = make_pipeline(model, SVC(kernel="linear"))
    result = cross_validate(pipeline, X, y, cv=list(KFold(4).split(X))[-1:], return_estimator=True)
    fitted, alone = result["estimator"][0][0], clone(model).fit(X[:12])
    state = pickle.dumps(fitted)
    rows = fitted.transform(X[12:])
    assert pickle.dumps(fitted) == state
    assert fitted.width_ == alone.width_
    assert_allclose(rows, [alone.transform([x])[0] for x in X[12:]], atol=1e-10)
    assert model.width != "median" or alone.width_ != clone(model).fit(X).width_


def test_shift_changes_the_training_diagonal_alone():
    K = noisy(12, 3, 0.1)
    model = GramTransformer(lookup(K), width=None, repair="shift")
    least = np.linalg.eigvalsh(K[:9, :9])[0]
    assert least < -0.1
    assert_allclose(model.fit_transform(range(9)), K[:9, :9] - least * np.eye(9))
    assert_array_equal(model.transform(range(12)), K[:, :9])


def test_clip_projects_all_rows_alike():
    K = noisy(12, 3, 0.1)
    values, vectors = np.linalg.eigh(K[:9, :9])
    expected = K[:, :9] @ (vectors * (values > 0)) @ vectors.T
    model = GramTransformer(lookup(K), width=None, repair="clip")
    training = model.fit_transform(range(9))
    assert_array_equal(training, training.T)
    assert_allclose(training, expected[:9], atol=1e-12)
    assert_allclose(model.transform(range(12)), expected, atol=1e-12)
    assert_allclose(clone(model).fit(range(9)).transform(range(12)), expected, atol=1e-12)


def test_nystroem_follows_its_formula_in_any_blocks(monkeypatch):
    X = strings(30)
    monkeypatch.setattr(_transformers, "_BLOCK_ENTRIES", 70)
    model = Nystroem(KERNEL, 10, random_state=0)
    features = model.fit_transform(iter(X))
    K, chosen = KERNEL.normalized(ck.median_width(KERNEL, X)).gram(X), model.component_indices_
    assert model.components_ == [X[i] for i in chosen]
    expected = K[:, chosen] @ np.linalg.solve(K[np.ix_(chosen, chosen)], K[chosen])
    assert_allclose(features @ features.T, expected, atol=1e-10)
    with pytest.raises(TypeError, match="item 30 is None"):
        model.transform([*X, None])


@pytest.mark.parametrize("noise", [0, 1e-4])
def test_nystroem_with_singular_or_indefinite_landmarks(noise):
    K = noisy(300, 4, noise)
    for seed in range(15):
        features = Nystroem(lookup(K), 60, width=None, random_state=seed).fit_transform(range(300))
        assert features.shape == (300, 60)
        assert abs(features @ features.T - K).max() < 1e-11 + 100 * noise


def test_nystroem_warns_of_a_matrix_that_no_features_can_match():
    X = strings(80)
    with pytest.warns(UserWarning, match="far from positive definite.*width=1"):
        Nystroem(ck.Spectrum(3), 80).fit(X)
    features = Nystroem(ck.Spectrum(3), 80, width=1).fit_transform(X)
    assert_allclose(features @ features.T, ck.Spectrum(3).normalized().gram(X), atol=1e-10)


def test_nystroem_with_few_items_is_exact():
    X = strings(4) * 2
    with pytest.warns(UserWarning, match="there are 8 training items"):
        features = Nystroem(KERNEL, 20, width=2.0).fit_transform(X)
    assert_allclose(features @ features.T, KERNEL.normalized(2.0).gram(X), atol=1e-12)


@pytest.mark.parametrize("model", BOTH)
def test_tables_go_in_and_come_out(model):
    frame = pd.DataFrame({"sequence": strings(8)}, index=range(10, 18))
    result = clone(model).set_output(transform="pandas").fit_transform(frame)
    assert list(result.index) == list(frame.index)
    assert_array_equal(result, clone(model).fit_transform(frame["sequence"]))
    assert_array_equal(result, clone(model).fit_transform(strings(8)))


@pytest.mark.parametrize("model", BOTH)
def test_a_fitted_model_keeps_its_own_kernel(model):
    model = clone(model).fit(strings(8))
    before = model.transform(["ACGT"])
    model.kernel.set_params(gamma=9.0)
    assert_array_equal(model.transform(["ACGT"]), before)


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (GramTransformer("rbf"), ["A", "C"], "convkern kernel"),
        (GramTransformer(KERNEL, width="mean"), ["A", "C"], "'median'"),
        (GramTransformer(KERNEL, width=0), ["A", "C"], "width must be > 0"),
        (GramTransformer(KERNEL, repair="flip"), ["A", "C"], "'shift', 'clip'"),
        (GramTransformer(KERNEL, width=None), ["A", None], "item 1 is None"),
        (GramTransformer(KERNEL), [], "no items"),
        (GramTransformer(KERNEL), "ACGT", "one string"),
        (Nystroem(KERNEL, 0), ["A", "C"], "n_components must be >= 1"),
    ],
)
def test_bad_input_is_named(model, X, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(X)


@pytest.mark.parametrize("model", BOTH)
def test_transform_needs_a_fit(model):
    with pytest.raises(NotFittedError):
        model.transform(["A"])
