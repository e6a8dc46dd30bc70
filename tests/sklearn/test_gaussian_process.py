import pickle

import numpy as np
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, WhiteKernel
from sklearn.model_selection import GridSearchCV

import convkern as ck
from convkern.sklearn import GPKernel, as_samples
from oracles import complex_step

WIDE = (1e-3, 1e3)


def strings(count, shortest, longest):
    rng = np.random.default_rng(0)
    return [
        "".join(rng.choice(list("ACGT"), rng.integers(shortest, longest))) for _ in range(count)
    ]


def ragged(count, channels=()):
    rng = np.random.default_rng(0)
    return [rng.normal(size=(rng.integers(3, 7), *channels)) for _ in range(count)]


@pytest.fixture(scope="module")
def cases():
    X, series = strings(4, 30, 45), ragged(4, (2,))
    edit = complex_step.soft_edit
    return [
        (
            ck.SoftEdit(2.0, gap=0.8).normalized(30.0),
            ["kernel__gap", "width", "kernel__gamma"],
            X,
            complex_step.gradient(edit, X, {"gap": 0.8, "width": 30.0, "gamma": 2.0}),
        ),
        (
            ck.SoftEdit(0.3),
            ["gamma", "gap"],
            X[:2],
            complex_step.gradient(edit, X[:2], {"gamma": 0.3, "gap": 1.0}),
        ),
        (
            1.0 * ck.GlobalAlignment(0.7).normalized(3.0),
            ["kernel__kernel__sigma", "kernel__width"],
            as_samples(series),
            complex_step.gradient(
                complex_step.global_alignment, series, {"sigma": 0.7, "width": 3}
            ),
        ),
    ]


def test_gradient_equals_the_complex_step(backend, cases):
    for kernel, names, X, expected in cases:
        k = GPKernel(kernel, dict.fromkeys(names, WIDE))
        K, gradient = k(X, eval_gradient=True)
        assert_allclose(K, k(X), rtol=1e-14)
        assert_allclose(gradient, expected, rtol=1e-7, atol=1e-8)


@pytest.mark.parametrize("gamma", [0.9, 0.99, 0.9999])
def test_gradient_near_a_pole_of_the_logarithm(gamma):
    k = GPKernel(ck.PairHMM("dna", gamma=gamma, insertion=0.5), {"gamma": (0.5, 1)})
    # K("", "") = (1-γ)(1-β)²
    assert k([""], eval_gradient=True)[1].item() == pytest.approx(-gamma / 4, rel=1e-6)


def test_gradient_at_the_end_of_a_valid_range():
    kernel = ck.PairHMM("dna", gamma=1 - 1e-9, insertion=0.5).normalized(5.0)
    k = GPKernel(kernel, dict.fromkeys(["kernel__gamma", "kernel__insertion"], (0.1, 1)))
    gradient = k(strings(4, 5, 9), eval_gradient=True)[1]
    # Both act through κ = γ(1-β)²/β² alone, and d log κ / d log β = -2/(1-β).
    assert gradient[0, 1].all()
    assert_allclose(-4 * gradient[..., 0], gradient[..., 1], atol=1e-8)


def test_gradient_of_a_kernel_with_both_signs():
    X = [1.0, -2.0, 0.0]
    k = GPKernel(3.0 * ck.FunctionKernel(np.multiply), {"factor": WIDE})
    assert_allclose(k(X, eval_gradient=True)[1][..., 0], 3 * np.outer(X, X))


def test_gradient_is_zero_where_the_kernel_is():
    k = GPKernel(ck.GlobalAlignment(band=2).normalized(), {"kernel__sigma": WIDE, "width": WIDE})
    with pytest.warns(UserWarning, match="band"):
        K, gradient = k(as_samples([[0.0], [1.0], [0.0] * 5]), eval_gradient=True)
    assert K[0, 2] == 0 and not gradient[0, 2].any() and gradient[0, 1].all()


def test_a_parameter_is_recovered_from_a_draw_of_the_prior():
    X = as_samples(ragged(200))
    truth = ck.GlobalAlignment(1.5).normalized()
    prior = GPKernel(truth, {}) + WhiteKernel(1e-4)
    y = GaussianProcessRegressor(prior).sample_y(X, random_state=0)[:, 0]
    start = GPKernel(ck.GlobalAlignment(0.4).normalized(), {"kernel__sigma": (0.1, 10)})
    gp = GaussianProcessRegressor(start + WhiteKernel(1e-4, "fixed")).fit(X, y)
    assert gp.kernel_.k1.kernel.kernel.sigma == pytest.approx(1.5, rel=0.1)
    assert start.kernel.kernel.sigma == 0.4


def test_regression_on_strings_follows_the_formulas():
    X, k = strings(12, 4, 9), ck.SoftEdit(2.0).normalized(4.0)
    y = np.arange(9.0)
    covariance = ConstantKernel(2.0) * GPKernel(k, {"kernel__gamma": WIDE}) + WhiteKernel(0.1)
    gp = GaussianProcessRegressor(covariance, optimizer=None, alpha=0).fit(X[:9], y)
    mean, deviation = gp.predict(X[9:], return_std=True)
    rows = 2 * k.gram(X[9:], X[:9])
    weights = np.linalg.solve(2 * k.gram(X[:9]) + 0.1 * np.eye(9), rows.T).T
    assert_allclose(mean, weights @ y)
    assert_allclose(deviation**2, 2.1 - (weights * rows).sum(axis=1))

    theta, value = gp.kernel_.theta, gp.log_marginal_likelihood
    slopes = [(value(theta + step) - value(theta - step)) / 2e-5 for step in 1e-5 * np.eye(3)]
    assert_allclose(value(theta, eval_gradient=True)[1], slopes, rtol=1e-6)


def test_classification_and_search_on_ragged_series():
    y = np.arange(24) % 3
    X = as_samples(x / 4 + 2 * c for x, c in zip(ragged(24), y, strict=True))
    k = GPKernel(ck.GlobalAlignment().normalized(), {"kernel__sigma": WIDE})
    model = GaussianProcessClassifier(k, optimizer=None)
    search = GridSearchCV(model, {"kernel__kernel__kernel__sigma": [1e5, 1.0]}, cv=2).fit(X, y)
    assert search.best_params_ == {"kernel__kernel__kernel__sigma": 1.0}
    assert pickle.loads(pickle.dumps(search)).score(X, y) == 1


def test_samples_keep_their_items():
    k = GPKernel(ck.SoftEdit(2.0).normalized(4.0), {})
    for items in ([["ab"], ["cb"]], [SeqRecord(Seq("AC")), SeqRecord(Seq("A"))]):
        X = as_samples(as_samples(items))
        gp = GaussianProcessRegressor(k).fit(X, [0, 1])
        assert_allclose(gp.L_ @ gp.L_.T, k.kernel.gram(items), atol=1e-9)


def test_hyperparameters_follow_scikit_learn():
    inner = ck.SoftEdit(2.0).normalized(4.0)
    k = GPKernel(inner, {"width": (1, 9), "kernel__gap": "fixed", "kernel__gamma": (0.5, 8)})
    assert [h.name for h in k.hyperparameters] == ["kernel__width", "kernel__kernel__gamma"]
    assert_array_equal(k.theta, np.log([4, 2]))
    assert_array_equal(k.bounds, np.log([[1, 9], [0.5, 8]]))
    assert k == clone(k) == pickle.loads(pickle.dumps(k)) != k.clone_with_theta(np.zeros(2))
    assert k.clone_with_theta(np.zeros(2)).kernel == ck.SoftEdit(1.0).normalized(1.0)
    assert k.set_params(kernel__width=5, bounds={"width": (1, 9)}).theta == np.log([5])
    assert inner.width == 4
    assert repr(k) == "GPKernel(Normalized(kernel=SoftEdit(gamma=2.0), width=5), {'width': (1, 9)})"


@pytest.mark.parametrize(
    ("kernel", "names"), [(ck.SoftEdit(), ["gamma"]), (ck.PairHMM("dna"), ["gamma", "insertion"])]
)
def test_a_default_is_where_the_search_starts(kernel, names):
    k, X = GPKernel(kernel, dict.fromkeys(names, (0.01, 0.999))), strings(3, 3, 6)
    assert_allclose(k.clone_with_theta(k.theta)(X), kernel.gram(X))


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ({"sigma": WIDE}, "parameters are kernel, width, kernel__sigma"),
        ({"width": (0, 1)}, "lower bound of width must be > 0"),
        ({"width": (2, 1)}, "upper bound of width must be >= 2"),
        ({"width": 3}, "a pair"),
        ({"kernel__band": WIDE}, "kernel__band must be a number, not None"),
        (WIDE, "must be a dict"),
    ],
)
def test_bad_bounds_are_named(bounds, message):
    with pytest.raises((ValueError, TypeError), match=message):
        GPKernel(ck.GlobalAlignment().normalized(), bounds)
