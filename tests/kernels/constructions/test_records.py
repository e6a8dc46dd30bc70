import math
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import convkern as ck
from contract import check_contract
from oracles.convolution import anova

RECORDS = [("ACG", 1.0, 2), ("AG", -0.5, 2), ("TTG", 0.3, -1), ("ACGT", 2.0, 1), ("C", 0.0, 3)]
KERNELS = [ck.SoftEdit(2.0), ck.RadialBasis(1.5), ck.Independent(abs)]
SIGNED = [*KERNELS[:2], ck.Independent(float)]


def grams(kernels):
    return [k.gram([record[d] for record in RECORDS]) for d, k in enumerate(kernels)]


def test_contract():
    check_contract(ck.TensorProduct(KERNELS), RECORDS)
    check_contract(ck.TensorProduct(SIGNED), RECORDS, signed=True)
    check_contract(ck.DirectSum({0: KERNELS[0], (1, 2): KERNELS[1]}), RECORDS)
    check_contract(ck.ANOVA(2, KERNELS), RECORDS)
    check_contract(ck.ANOVA(2, ck.RadialBasis()), list(np.random.default_rng(0).random((5, 4))))
    edits = [ck.SoftEdit(gamma) for gamma in (1.0, 2.0, 3.0)]
    check_contract(ck.ANOVA(2, edits, diagonal=True), [record[0] for record in RECORDS])


def test_the_ends_of_the_anova_family_are_the_direct_sum_and_the_tensor_product():
    a, b, c = grams(SIGNED)
    for k in (ck.DirectSum(SIGNED), ck.ANOVA(1, SIGNED)):
        assert_allclose(k.gram(RECORDS), a + b + c)
    for k in (ck.TensorProduct(SIGNED), ck.ANOVA(3, SIGNED)):
        assert_allclose(k.gram(RECORDS), a * b * c)


def test_the_ends_of_the_diagonal_projection_are_the_sum_and_the_product():
    kernels = [ck.RadialBasis(1.0), ck.SimpleExponential(2.0), ck.Independent(float)]
    X = [-1.0, 0.5, 2.0]
    a, b, c = (k.gram(X) for k in kernels)
    assert_allclose(ck.ANOVA(1, kernels, diagonal=True).gram(X), a + b + c)
    assert_allclose(ck.ANOVA(3, kernels, diagonal=True).gram(X), a * b * c)


@pytest.mark.parametrize("order", range(1, 8))
def test_anova_agrees_with_enumeration(order):
    X = np.random.default_rng(order).normal(size=(4, 7))
    kernels = [ck.Independent(float) if d % 2 else ck.SimpleExponential() for d in range(7)]
    expected = [
        [anova(order, [v if d % 2 else np.exp(v) for d, v in enumerate(x * y)]) for y in X]
        for x in X
    ]
    assert_allclose(ck.ANOVA(order, kernels).gram(X), expected, rtol=1e-10)


def test_anova_counts_exactly_and_goes_on_in_logarithms():
    assert ck.ANOVA(25, ck.Identity()).pair([0] * 50, [0] * 50) == math.comb(50, 25)
    log = ck.ANOVA(30, 1e30 * ck.Identity()).pair([0] * 60, [0] * 60, log=True)
    assert log == pytest.approx(math.log(math.comb(60, 30) * 10**900), rel=1e-13)
    # exp(-5000)·exp(-20000) is by far the largest of the three terms.
    far = ck.ANOVA(2, ck.RadialBasis()).pair([0, 0, 0], [100, 200, 300], log=True)
    assert far == -25000


def test_tiles_join_up_where_only_some_need_logarithms_or_signs():
    x = np.linspace(-3, 40, 1100)
    k = ck.TensorProduct([ck.Independent(float), ck.Independent(lambda v: 1e170 if v > 39 else 1)])
    X = np.column_stack([x, x])
    assert_allclose(k.normalized().gram(X), np.sign(np.outer(x, x)))
    assert_allclose(k.gram(X[:3], X), np.outer(x[:3], x * np.where(x > 39, 1e170, 1)))


def test_every_kind_of_record_gives_the_same_values():
    expected = ck.TensorProduct(KERNELS).gram(RECORDS)
    frame = pd.DataFrame(RECORDS, columns=["dna", "count", "dose"])
    for X in (list(map(list, RECORDS)), frame, frame.to_records(index=False)):
        assert_array_equal(ck.TensorProduct(KERNELS).gram(X), expected)
        assert_array_equal(ck.TensorProduct(dict(enumerate(KERNELS))).gram(X), expected)
    by_name = ck.TensorProduct(dict(zip(frame.columns, KERNELS, strict=True)))
    dicts = frame.to_dict("records")
    for X in (
        [{"unused": None} | dict(reversed(d.items())) for d in dicts],
        [SimpleNamespace(**d) for d in dicts],
        [namedtuple("Row", frame.columns)(**d) for d in dicts],
        [row for _, row in frame.iterrows()],
        frame.to_records(),
        frame[frame.columns[::-1]],
    ):
        assert_array_equal(by_name.gram(X), expected)
    assert by_name.set_params(kernels__dna__gamma=3.0).kernels["dna"] == ck.SoftEdit(3.0)


@pytest.mark.parametrize(
    ("kernels", "X", "error", "message"),
    [
        (KERNELS, [RECORDS[0], ("A", 1)], ValueError, "item 1 has 2 fields, but 3"),
        (KERNELS, ["ACG"], TypeError, r"use tuple\(x\)"),
        (KERNELS, [3], TypeError, "a record is expected"),
        (KERNELS, [dict(a=1, b=2, c=3)], TypeError, "kernels must be a dict too"),
        (KERNELS, [("A", np.nan, 1)], ValueError, "field 1 of item 0 has NaN"),
        ({"c": KERNELS[0]}, [dict(a=1)], ValueError, r"no field 'c'; its fields are \['a'\]"),
        ({3: KERNELS[0]}, RECORDS, ValueError, "item 0 has no field 3"),
        ({"size": KERNELS[1]}, np.ones((2, 2)), ValueError, "use positions"),
    ],
)
def test_bad_records_are_named(kernels, X, error, message):
    with pytest.raises(error, match=message):
        ck.DirectSum(kernels).gram(X)


def test_bad_parameters():
    with pytest.raises(ValueError, match="at most the number of components, 3"):
        ck.ANOVA(4, KERNELS)
    with pytest.raises(ValueError, match="at most the number of components, 2"):
        ck.ANOVA(3, ck.Identity()).gram([(1, 2)])
    with pytest.raises(ValueError, match="item 1 has 3 fields, but 2"):
        ck.ANOVA(1, ck.Identity()).gram([(1, 2), (1, 2, 3)])
    with pytest.raises(TypeError, match="list or dict"):
        ck.ANOVA(1, ck.Identity(), diagonal=True)
    with pytest.raises(ValueError, match="empty"):
        ck.TensorProduct([])
