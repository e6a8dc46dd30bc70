"""Stored matrices and models rely on these figures, so they can never change."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import convkern as ck

X = ["ACGTWA", "AGGT", "TTACG"]
OWN = ck.Alphabet("ACGTW")


def same(default, explicit):
    assert_allclose(default.gram(X, log=True), explicit.gram(X, log=True), rtol=1e-12)


@pytest.mark.parametrize(("alphabet", "gamma"), [("protein", 3), ("dna", 2), (OWN, 2), (None, 2)])
def test_soft_edit(alphabet, gamma):
    same(ck.SoftEdit(alphabet=alphabet), ck.SoftEdit(gamma, alphabet=alphabet))


@pytest.mark.parametrize(
    ("alphabet", "insertion", "joint"),
    [
        ("protein", 0.3, None),
        ("dna", 0.2, np.where(np.eye(4), 0.2125, 0.0125)),
        (OWN, 0.3, np.where(np.eye(5), 0.104, 0.024)),
    ],
)
def test_pair_hmm(alphabet, insertion, joint):
    same(ck.PairHMM(alphabet), ck.PairHMM(alphabet, gamma=0.99, insertion=insertion, joint=joint))
