import copy
import pickle

import numpy as np
import pytest
from sklearn.base import clone

import convkern as ck
from convkern.regular import concat, diagonal, empty, independent, letter, mix, star, substitution

a, b = letter("a"), letter("b")
AB = ck.Alphabet("ab")


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: star(a, gamma=1.0), ValueError, "gamma must be >= 0 and < 1"),
        (lambda: star(diagonal(a), -0.1), ValueError, "gamma must be >= 0 and < 1"),
        (lambda: mix([]), ValueError, "at least one part"),
        (lambda: mix(a, b), TypeError, "in a list"),
        (lambda: mix([a, b], [1]), ValueError, "2 parts, but 1 weights"),
        (lambda: mix([a, b], [1, 1]), ValueError, "sum to 1"),
        (lambda: mix([a, b], [1.5, -0.5]), ValueError, "probabilities"),
        (lambda: mix([a, b], [np.nan, 1]), ValueError, "finite"),
        (lambda: mix([diagonal(a), empty()]), TypeError, r"part 1 of mix.*independent\(g\)"),
        (lambda: concat(a, "b"), TypeError, r"part 1 of concat.*letter\(a\)"),
        (lambda: concat(diagonal(a), ck.SoftEdit()), TypeError, "expression of convkern.regular"),
        (lambda: independent(diagonal(a)), TypeError, "is a kernel"),
        (lambda: letter(""), ValueError, r"empty\(\)"),
        (lambda: letter(["a"]), TypeError, "hashable"),
        (lambda: letter("AC", alphabet="dna"), ValueError, "a word is written"),
        (lambda: diagonal(letter("E"), alphabet="dna"), ValueError, "not in the alphabet 'dna'"),
        (lambda: concat(letter("a", alphabet=AB), alphabet="dna"), ValueError, "two alphabets"),
        (lambda: empty(alphabet="rna"), ValueError, "alphabet must be"),
        (lambda: substitution(AB, [[0.5, 0.5], [0, 0]]), ValueError, "symmetric"),
        (lambda: substitution(AB, np.eye(2)), ValueError, "sum to 1"),
    ],
)
def test_bad_expressions(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_an_indefinite_table_draws_one_warning():
    with pytest.warns(UserWarning, match="eigenvalue -0.5") as caught:
        star(substitution(AB, [[0, 0.5], [0.5, 0]]), 0.5).gram(["ab"])
    assert len(caught) == 1


def test_choices_of_one_letter_share_a_state():
    tokens = [letter(i) for i in range(2000)]
    assert mix(tokens).states == 1
    assert mix([mix([empty(), a]), mix([b, concat(a, b, a)])]).states <= 4
    assert mix([independent(a), independent(mix([a, b])), diagonal(mix([a, b]))]).states == 1


def test_states_that_are_nearly_alike_stay_apart():
    g = mix([star(a, 0.5), star(a, 0.5 + 1e-10)])
    assert g.states == 2 and mix([star(a, 0.5), star(a, 0.5)]).states == 1
    expected = np.logaddexp(*(np.log(1 - q) + 99_999 * np.log(q) for q in (0.5, 0.5 + 1e-10)))
    assert g.probability("a" * 100_000, log=True) == pytest.approx(expected - np.log(2), abs=1e-7)


def test_limit_on_states():
    assert diagonal(concat(*[a] * 1000)).pair("a" * 3, "a") == 0
    with pytest.raises(ValueError, match="more than 1,000 states"):
        independent(concat(*[a] * 501)).gram(["a"])
    with pytest.raises(ValueError, match="emission tables"):
        diagonal(concat(*map(letter, range(400)))).gram([[1]])


def test_limit_on_size():
    with pytest.raises(ValueError, match="more than 200,000 parts"):
        mix([mix([a] * 1000)] * 1_000_000)


def test_the_deepest_expression_can_be_copied_and_a_deeper_one_is_refused():
    k = diagonal(a)
    for _ in range(98):
        k = mix([k, diagonal(b)], [0.99, 0.01])
    assert pickle.loads(pickle.dumps(k)) == copy.deepcopy(k) == clone(k) and repr(k)
    assert k.pair("a", "a") == pytest.approx(0.99**98)
    with pytest.raises(ValueError, match="nested more than 100"):
        star(k, 0.5)


def test_a_word_can_be_grown_in_a_loop():
    g = empty()
    for _ in range(150):
        g = concat(g, a)
    assert g.probability("a" * 150) == 1


def test_changed_parameters_leave_nothing_stale():
    g = star(letter("A"), 0.5)
    k = concat(diagonal(g))
    assert k.pair("A", "A") == pytest.approx(0.5) and k.pair("a", "a") == 0
    g.set_params(gamma=0.75)
    assert k.pair("A", "A") == pytest.approx(0.25)
    k.set_params(parts__0__g__gamma=0.0, alphabet="dna")
    assert k.pair("a", "a") == pytest.approx(1) and g.gamma == 0.75
    with pytest.raises(ValueError, match="gamma"):
        k.set_params(parts__0__g__gamma=1.0)
