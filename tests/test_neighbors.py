import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import convkern as ck
from convkern import neighbors


def words(count, longest, seed, letters="ab"):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list(letters), n)) for n in rng.integers(1, longest + 1, count)]


def by_sorting(logs, k, skip_self):
    order = np.argsort(-logs, axis=1, kind="stable")
    if skip_self:
        order = order[order != np.arange(len(logs))[:, None]].reshape(len(logs), -1)
    return order[:, :k], np.take_along_axis(logs, order[:, :k], axis=1)


@pytest.mark.parametrize("side", [3, 16, 2048])
@pytest.mark.parametrize("k", [1, 4, 59])
@pytest.mark.parametrize("longest", [2, 7])
@pytest.mark.parametrize("against", ["itself", "the same", "others"])
def test_ties_zeros_and_copies_come_in_index_order(monkeypatch, side, k, longest, against):
    """Counts are exact and often equal or 0, so the order is fixed to the last place."""
    monkeypatch.setattr(neighbors, "MAX_SIDE", side)
    monkeypatch.setattr(neighbors, "_GROUPS", 1)
    kernel, X = ck.Spectrum(2, alphabet="dna"), words(60, longest, 0, "ACG")
    Y = {"itself": None, "the same": X, "others": words(70, longest, 1, "ACG")}[against]
    expected = by_sorting(kernel.gram(X, Y, log=True), k, Y is None)
    found = ck.nearest(kernel, X, Y, k=k, threads=1)
    assert_array_equal(found.indices, expected[0])
    assert_array_equal(found.log_values, expected[1])


@pytest.mark.parametrize(("dtype", "bound"), [("float64", 1e-9), ("float32", 1e-4)])
@pytest.mark.parametrize("items", ["strings", "series"])
def test_equals_sorting_the_matrix(monkeypatch, backend, dtype, bound, items):
    monkeypatch.setattr(neighbors, "MAX_SIDE", 17)
    if items == "strings":
        kernel, X = ck.SoftEdit(2.0).normalized(3.0), words(40, 12, 2)
    else:
        rng = np.random.default_rng(0)
        kernel, X = ck.GlobalAlignment(2.0), [rng.normal(size=n) for n in rng.integers(3, 9, 40)]
    X += X[:5]
    logs = kernel.gram(X, log=True)
    indices, values = ck.nearest(kernel, iter(X), k=6, dtype=dtype, threads=1)
    assert values.dtype == dtype
    assert_allclose(values, by_sorting(logs, 6, True)[1], rtol=0, atol=bound)
    assert_allclose(values, np.take_along_axis(logs, indices, axis=1), rtol=0, atol=bound)
    for i, row in enumerate(indices.tolist()):
        assert len(set(row) - {i}) == 6
        assert all(j - 40 in [i, *row[:at]] for at, j in enumerate(row) if j >= 40)


def test_no_block_is_larger_than_the_limit_and_each_pair_is_computed_once(monkeypatch):
    monkeypatch.setattr(neighbors, "MAX_SIDE", 10)
    kernel, shapes, stored = ck.SoftEdit(2.0), [], ck.SoftEdit._stored

    def counting(self, rows, columns, *rest):
        shapes.append((len(rows), columns and len(columns)))
        return stored(self, rows, columns, *rest)

    monkeypatch.setattr(ck.SoftEdit, "_stored", counting)
    ck.nearest(kernel, [f"{i:b}" for i in range(30)] * 2, k=3)
    assert shapes == [(10, None)] * 3 + [(10, 10)] * 3


def test_a_warning_comes_once_and_not_for_each_block(monkeypatch):
    monkeypatch.setattr(neighbors, "MAX_SIDE", 3)
    with pytest.warns(UserWarning, match="cannot be aligned") as caught:
        ck.nearest(ck.GlobalAlignment(band=2), [np.zeros(n) for n in range(1, 13)], k=2)
    assert len(caught) == 1


def test_edges():
    kernel = ck.SoftEdit()
    assert ck.nearest(kernel, [], ["a"], k=1).indices.shape == (0, 1)
    with pytest.raises(ValueError, match="k is 2, but an item has only 1"):
        ck.nearest(kernel, ["a", "b"], k=2)
    with pytest.raises(ValueError, match="k must be >= 1"):
        ck.nearest(kernel, ["a", "b"], k=0)
    with pytest.raises(TypeError, match="one string"):
        ck.nearest(kernel, "ab", k=1)
