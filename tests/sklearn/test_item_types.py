"""Every kind of item goes through every kind of estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.decomposition import KernelPCA
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

import convkern as ck
from convkern.sklearn import GPKernel, GramTransformer, Nystroem, as_samples

Y = np.arange(24) % 2


def make(kind):
    """Return a kernel, a parameter of it with a useless and a good value, and items of class Y."""
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list(["AC", "GT"][c]), rng.integers(6, 10))) for c in Y]
    edit = ck.SoftEdit(2.0), "substitution", [0.0, 1.0]
    if kind == "strings":
        return *edit, ck.Records(texts)
    if kind == "tokens":
        return *edit, [[letter * 2 for letter in text] for text in texts]
    if kind == "series":
        series = [rng.normal(c, 0.2, (rng.integers(6, 10), 2)) for c in Y]
        return ck.GlobalAlignment(), "sigma", [1e9, 1.0], series
    if kind == "trees":
        # The classes have the same productions, so only larger fragments tell them apart.
        forms = ["(S (A (X a)) (B (X b)) (C {}))", "(S (A (X b)) (B (X a)) (C {}))"]
        trees = [forms[c].format(len(x)) for x, c in zip(texts, Y, strict=True)]
        return ck.SubsetTree(0.4), "decay", [1e-30, 0.4], trees
    records = list(zip(texts, rng.normal(size=len(Y)), strict=True))
    if kind == "records":
        k = ck.TensorProduct([ck.SoftEdit(2.0), ck.RadialBasis(3.0)])
        return k, "kernels__0__substitution", [0.0, 1.0], records
    k = ck.TensorProduct({"text": ck.SoftEdit(2.0), "dose": ck.RadialBasis(3.0)})
    frame = pd.DataFrame(records, columns=["text", "dose"])
    return k, "kernels__text__substitution", [0.0, 1.0], frame.to_dict("records")


@pytest.fixture(params=["strings", "tokens", "series", "trees", "records", "dicts"])
def case(request):
    return make(request.param)


def test_estimators_agree_with_their_precomputed_forms(case):
    kernel, _, _, X = case
    train, test, y = X[:16], X[16:], Y[:16]
    k = kernel.normalized(ck.median_width(kernel, train))
    K, rows = k.gram(train), k.gram(test, train)
    expected = SVC(kernel="precomputed").fit(K, y).decision_function(rows)
    assert_array_equal(expected > 0, Y[16:])
    assert_allclose(SVC(kernel=k).fit(train, y).decision_function(test), expected)
    for last, method in [
        (SVC(kernel="precomputed"), "decision_function"),
        (KernelRidge(kernel="precomputed"), "predict"),
        (KernelPCA(2, kernel="precomputed"), "transform"),
    ]:
        model = clone(make_pipeline(GramTransformer(kernel), last)).fit(train, y)
        actual = getattr(pickle.loads(pickle.dumps(model)), method)(test)
        assert_allclose(actual, getattr(last.fit(K, y), method)(rows), atol=1e-10)

    linear = make_pipeline(Nystroem(kernel, 10, random_state=0), RidgeClassifier()).fit(train, y)
    assert_array_equal(pickle.loads(pickle.dumps(linear)).predict(test), Y[16:])
    gp = GaussianProcessRegressor(GPKernel(k, {}), alpha=1.0).fit(as_samples(train), y)
    ridge = KernelRidge(kernel="precomputed").fit(K, y)
    assert_allclose(gp.predict(as_samples(test)), ridge.predict(rows))


def test_searches_over_nested_parameters_in_two_processes(case):
    kernel, name, values, X = case
    steps = [("gram", GramTransformer(kernel, width=4.0)), ("svm", SVC(kernel="precomputed"))]
    piped = GridSearchCV(Pipeline(steps), {f"gram__kernel__{name}": values}, cv=2, n_jobs=2)
    svm = SVC(kernel=kernel.normalized(4.0))
    direct = GridSearchCV(svm, {f"kernel__kernel__{name}": values}, cv=2, n_jobs=2)
    for search in (piped, direct):
        worse, better = search.fit(X, Y).cv_results_["mean_test_score"]
        assert worse < better == 1
        assert pickle.loads(pickle.dumps(search)).score(X, Y) == 1
