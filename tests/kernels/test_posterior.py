from functools import partial
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import lookup, series, strings

import convkern as ck
from oracles import alignments as oracle

DNA = strings("ACGT", [0, 1, 3, 4, 4, 5])
SAME_LENGTH = strings("ACGT", [4, 4])
COSTS = np.array([[0.1, 2, 1, 2], [2, 0, 2, 1], [1, 2, -0.2, 2], [2, 1, 2, 0]])
JOINT, Q = 0.15 * np.eye(4) + 0.025, [0.1, 0.2, 0.3, 0.4]
LOCAL = 0.2 + np.diag([1, 2, 0.5, 1])


def soft_edit(gamma, costs, gap):
    k = ck.SoftEdit(gamma, substitution=costs, gap=gap, alphabet="dna" if np.ndim(costs) else None)
    cost = lookup(costs if np.ndim(costs) else costs * (1 - np.eye(4)), "ACGT")
    return k, partial(oracle.soft_edit, gamma=gamma, cost=cost, gap=gap), DNA


def pair_hmm(gamma, insertion, joint=JOINT, items=DNA):
    k = ck.PairHMM("dna", gamma=gamma, insertion=insertion, joint=joint, background=Q)
    tables = lookup(joint, "ACGT"), lookup(Q, "ACGT")
    return k, lambda x, y: oracle.pair_hmm(x, y, gamma, insertion, *tables), items


def local(beta, opening, extension):
    k = ck.LocalAlignment("dna", beta=beta, gap_open=opening, gap_extend=extension)
    score = lookup(9 * np.eye(4) - 4, "ACGT")
    return k, lambda x, y: oracle.local_alignment(x, y, beta, score, opening, extension), DNA


def warped(lengths, channels, **params):
    definition = partial(oracle.global_alignment, **params)
    return ck.GlobalAlignment(**params), definition, series(lengths, channels)


def warped_strings():
    log = lookup(np.log(LOCAL), "ACGT")
    k = ck.GlobalAlignment(local=LOCAL, alphabet="dna")
    return k, lambda x, y: oracle.warping(x, y, lambda i, j: log(x[i], y[j])), DNA[1:]


CASES = [
    soft_edit(0.7, 1.3, 0.6),
    soft_edit(1.0, COSTS, 0.8),
    soft_edit(1000.0, 1.0, 1.0),
    pair_hmm(0.8, 0.3),
    pair_hmm(0.8, 0.3, joint=np.eye(4) / 4),
    pair_hmm(0.0, 0.3),
    pair_hmm(0.8, 0.0, items=SAME_LENGTH),
    local(0.3, 2, 1),
    local(0.3, 1, 4),
    local(0.0, 11, 1),
    local(300.0, 3, 1),
    warped([1, 2, 4, 5], (), sigma=1.0),
    warped([1, 2, 4, 5], (3,), sigma=0.05),
    warped([3, 4, 5, 5], (), sigma=1.0, band=2.5),
    warped([3, 4, 5, 5], (2,), sigma=2.0, band=3, local="gaussian"),
    warped_strings(),
]


@pytest.mark.parametrize(("k", "definition", "items"), CASES, ids=[repr(c[0])[:60] for c in CASES])
def test_equals_enumeration(k, definition, items):
    for x, y in product(items, repeat=2):
        actual = k.posterior(x, y)
        assert actual.shape == (len(x), len(y))
        assert_allclose(actual, oracle.posterior(definition(x, y), len(x), len(y)), atol=1e-10)


@pytest.mark.parametrize(
    "k",
    [
        ck.SoftEdit(3.0, alphabet="dna"),
        ck.PairHMM("dna", gamma=0.99, insertion=0.05, joint=JOINT),
        ck.LocalAlignment("dna"),
    ],
    ids=lambda k: type(k).__name__,
)
def test_finds_a_deletion_where_raw_values_are_out_of_range(k):
    (x,) = strings("ACGT", [600])
    table = k.posterior(x, x[:300] + x[305:])
    assert table.min() >= 0 and max(table.sum(0).max(), table.sum(1).max()) < 1 + 1e-8
    assert np.median(table.diagonal()[:290]) > 0.8 and np.median(table.diagonal(-5)[310:]) > 0.8


def test_a_warping_path_visits_every_point():
    table = ck.GlobalAlignment(0.3).posterior(*series([400, 250]))
    assert_allclose([table[0, 0], table[-1, -1]], 1, rtol=1e-8)
    assert min(table.sum(0).min(), table.sum(1).min()) > 1 - 1e-8


def test_positions_do_not_count_gap_marks():
    k = ck.LocalAlignment()
    assert_array_equal(k.posterior("mk-v*", "M.KW"), k.posterior("MKV", "MKW"))


def test_no_alignment_means_no_posterior():
    with pytest.raises(ValueError, match="no alignment"):
        ck.GlobalAlignment(band=2).posterior(*series([4, 9]))
    with pytest.raises(ValueError, match="no alignment"):
        ck.PairHMM("dna", insertion=0).posterior("AC", "A")


def test_the_size_limit_is_stated():
    with pytest.raises(ValueError, match=r"100,000 and 100,000.*limit"):
        ck.SoftEdit().posterior("A" * 100_000, "C" * 100_000)


def test_a_bad_item_is_named():
    with pytest.raises(ValueError, match=r"^y has 'L' at position 1"):
        ck.PairHMM("dna").posterior("ACGT", "AL")
