import math
import operator

import numpy as np
import pytest
from Bio.Seq import Seq
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

import convkern as ck
from contract import check_contract

NUMBERS = [1.0, 2.5, 0.5, 4.0, 3.0]
SIGNED = [1.0, -2.5, 0.5, 4.0, -3.0]


def shared_entries(x, y):
    return len(x.items() & y.items())


def test_contract():
    check_contract(ck.FunctionKernel(min), NUMBERS)
    check_contract(ck.FunctionKernel(operator.mul), SIGNED, signed=True)
    check_contract(ck.FunctionKernel(operator.mul, log=True), SIGNED)
    check_contract(ck.FunctionKernel(shared_entries), [dict(a=i, b=i % 2) for i in range(5)])
    check_contract(ck.Transformed(ck.SoftEdit(2.0), str), NUMBERS)
    check_contract(ck.Independent(float), SIGNED, signed=True)
    check_contract(ck.Independent(float, log=True), SIGNED)
    check_contract(ck.Diagonal(abs), SIGNED)
    check_contract(ck.Diagonal(float, log=True), SIGNED)
    check_contract(ck.Identity(), SIGNED)


def test_a_function_is_called_once_for_each_distinct_pair():
    calls = []
    k = ck.FunctionKernel(lambda x, y: calls.append((x, y)) or min(x, y))
    X = list(range(100)) * 2
    assert_array_equal(k.gram(X), np.minimum.outer(X, X))
    assert len(calls) <= 100 * 101 // 2 + 16


def test_equal_values_of_different_types_reach_the_function_as_they_are():
    k = ck.FunctionKernel(lambda x, y: repr(x) == repr(y))
    assert_array_equal(k.gram([1, 1.0, True, (1,), [1], (1.0,), "1", b"1"]), np.eye(8))


def test_a_function_kernel_serves_an_svm():
    model = SVC(kernel=ck.FunctionKernel(np.dot)).fit(
        [[-2, 0], [-1, 1], [1, 0], [2, 1]], list("aabb")
    )
    assert model.predict([[-3, 0], [3, 0]]).tolist() == ["a", "b"]


def test_values_and_range():
    assert_array_equal(ck.Independent(float).gram(SIGNED), np.outer(SIGNED, SIGNED))
    assert_array_equal(ck.Diagonal(abs).gram([2, -3, 2]), [[2, 0, 2], [0, 3, 0], [2, 0, 2]])
    assert_allclose(ck.Independent(float).pair(1e200, 1e300, log=True), 500 * math.log(10))
    assert ck.Independent(float, log=True).pair(-5000, -np.inf, log=True) == -np.inf
    assert ck.FunctionKernel(min, log=True).pair(-5000, 7, log=True) == -5000


def test_identity_compares_values_whatever_holds_them():
    groups = [
        ["AC", b"AC", Seq("AC"), np.str_("AC")],
        [(1, 2), [1.0, 2], np.array([1, 2])],
        [{"a": [1], "b": 2}, {"b": 2, "a": (1,)}],
        [{1, 2}, frozenset([2, 1])],
        [["ab", "c"]],
        [["a", "bc"]],
        ["ac"],
    ]
    labels = np.repeat(range(len(groups)), list(map(len, groups)))
    K = ck.Identity().gram([item for group in groups for item in group])
    assert_array_equal(K, labels[:, None] == labels)


@pytest.mark.parametrize(
    ("k", "error", "message"),
    [
        (ck.FunctionKernel(operator.sub), ValueError, "must be symmetric"),
        (ck.FunctionKernel(lambda x, y: np.nan), ValueError, "of item 0 and item 1 is nan"),
        (ck.FunctionKernel(lambda x, y: 10**400), ValueError, "is inf"),
        (ck.FunctionKernel(lambda x, y: None), TypeError, "one real number"),
        (ck.FunctionKernel(lambda x, y: 1j), TypeError, "one real number"),
        (ck.FunctionKernel(lambda x, y: 1 / (x + y)), ZeroDivisionError, "item 1 and item 1"),
        (ck.Independent(lambda x: np.inf, log=True), ValueError, "must be finite"),
        (ck.Diagonal(operator.neg), ValueError, "item 0 is -1"),
        (ck.Transformed(ck.SoftEdit(), float), TypeError, "the function of item 0 is 1.0"),
        (ck.Transformed(ck.Identity(), lambda x: (x, np.nan)), ValueError, "holds NaN"),
        (ck.Transformed(ck.Identity(), lambda x: type("T", (list,), {})()), TypeError, "by value"),
    ],
)
def test_bad_functions_are_named(k, error, message):
    with pytest.raises(error, match=message):
        k.gram([1, 0])
