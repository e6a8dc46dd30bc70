import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import strings
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import convkern as ck
from convkern._params import Parameterized

COSTS = 1 - np.eye(4)


class Holder(Parameterized):
    def __init__(self, kernels):
        self.kernels = kernels


def test_parameters_come_back_as_they_were_given():
    k = ck.SoftEdit(2, substitution=COSTS, alphabet="dna")
    params = k.get_params()
    assert params.pop("substitution") is COSTS
    assert params == {"gamma": 2, "gap": 1.0, "alphabet": "dna"}
    assert vars(k).keys() == k.get_params().keys()


@pytest.mark.parametrize("wrap", [lambda k: k.normalized(), lambda k: 2 * k, lambda k: k**2])
def test_the_inner_kernel_of_a_wrapper(wrap):
    inner = ck.SoftEdit(2.0)
    k = wrap(inner)
    assert k.get_params()["kernel"] is inner and k.get_params()["kernel__gamma"] == 2
    assert "kernel__gamma" not in k.get_params(deep=False)
    assert k.set_params(kernel__gamma=3.0) is k
    assert k == wrap(ck.SoftEdit(3.0)) and inner.gamma == 2


def test_a_kernel_used_twice_is_changed_in_one_place():
    k = ck.SoftEdit(2.0)
    total = (k + k).normalized().set_params(kernel__k2__gamma=3.0, width=2.0)
    assert total == (ck.SoftEdit(2.0) + ck.SoftEdit(3.0)).normalized(2.0)


def test_a_new_inner_kernel_takes_the_nested_parameters():
    k = ck.SoftEdit().normalized().set_params(kernel__beta=0.4, kernel=ck.LocalAlignment())
    assert k == ck.LocalAlignment(beta=0.4).normalized()


@pytest.mark.parametrize(
    ("box", "key"), [(list, "1"), (tuple, "1"), (lambda ks: dict(zip("ab", ks, strict=True)), "b")]
)
def test_kernels_in_lists_and_dicts(box, key):
    holder = Holder(box([ck.SoftEdit(1.0), ck.SoftEdit(2.0)]))
    assert holder.get_params()[f"kernels__{key}__gamma"] == 2
    holder.set_params(**{f"kernels__{key}__gamma": 5.0})
    assert holder.kernels == box([ck.SoftEdit(1.0), ck.SoftEdit(5.0)])


@pytest.mark.parametrize("family", [ck.SoftEdit, ck.PairHMM, ck.LocalAlignment])
def test_a_new_alphabet_leaves_nothing_stale(family):
    k, X = family(alphabet="protein"), ["ACGT", "GGN"]
    k.gram(X)
    assert_array_equal(k.set_params(alphabet="dna").gram(X), family(alphabet="dna").gram(X))


def test_a_misspelt_name_gets_the_real_ones():
    with pytest.raises(ValueError, match=r"'gama'.*gamma, substitution, gap, alphabet"):
        ck.SoftEdit().set_params(gama=1)
    with pytest.raises(ValueError, match=r"SoftEdit has no parameter 'gama'.*gamma"):
        ck.SoftEdit().normalized().set_params(kernel__gama=1)
    with pytest.raises(ValueError, match=r"'gamma'.*kernel__gamma"):
        ck.SoftEdit().normalized().set_params(gamma=1)
    with pytest.raises(ValueError, match="no parameter 'x'"):
        ck.SoftEdit().set_params(gap__x=1)
    with pytest.raises(TypeError, match="gama"):
        ck.SoftEdit(gama=1)


def test_changes_are_made_all_or_none():
    k = ck.SoftEdit(2.0).normalized(3.0)
    for bad in ({"width": 1.0, "kernel__gamma": -1}, {"kernel__gamma": 1.0, "width": -1}):
        with pytest.raises(ValueError):
            k.set_params(**bad)
        assert k == ck.SoftEdit(2.0).normalized(3.0)


def test_parameters_that_only_fit_together_change_together():
    k = ck.LocalAlignment("dna", scores=np.eye(4))
    k.set_params(alphabet=ck.Alphabet("ab"), scores=np.eye(2))
    assert k.pair("a", "b") == pytest.approx(2)


def test_equality():
    k = ck.SoftEdit(2, substitution=COSTS, alphabet="dna")
    assert k == ck.SoftEdit(np.float64(2), substitution=COSTS.tolist(), alphabet="dna")
    assert k in {clone(k)} and pickle.loads(pickle.dumps(k)) == k
    assert k != ck.SoftEdit(2, substitution=2 * COSTS, alphabet="dna")
    assert k != ck.SoftEdit(2, substitution=COSTS, alphabet=ck.Alphabet("ACGT"))
    assert k != ck.SoftEdit(2, alphabet="dna")
    assert k + k != k * k and k != "precomputed" and k.normalized(1) != k.normalized(2)


def test_repr_shows_what_differs_from_the_defaults():
    assert repr(ck.LocalAlignment()) == "LocalAlignment()"
    assert repr(ck.SoftEdit(np.float64(2), alphabet="dna").normalized(3)) == (
        "Normalized(kernel=SoftEdit(gamma=2.0, alphabet='dna'), width=3)"
    )
    for scores in (np.eye(20), np.eye(20).tolist()):
        assert len(repr(ck.LocalAlignment(scores=scores))) < 100


def test_a_grid_search_reaches_nested_parameters():
    X, y = strings("ab", [6] * 6) + strings("cd", [6] * 6), [0] * 6 + [1] * 6
    k = ck.SoftEdit(1.0).normalized(4.0)
    search = GridSearchCV(SVC(kernel=k), {"kernel__kernel__gamma": [2.0, 3.0]}, cv=2).fit(X, y)
    assert search.best_score_ == 1 and search.best_estimator_.kernel.kernel.gamma == 2
    assert k.kernel.gamma == 1


def test_scikit_learn_is_not_imported():
    program = (
        "import sys, convkern as ck; k = ck.SoftEdit().normalized(); "
        "k.set_params(**k.get_params()).gram(['a']); "
        "print({'sklearn', 'pandas', 'Bio'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
