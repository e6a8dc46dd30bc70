import numpy as np
import pandas as pd
import pytest
from Bio.Align import substitution_matrices
from numpy.testing import assert_array_equal
from scoring_matrices import ScoringMatrix

from convkern._checks import in_order

TABLE = np.array([[1.0, 2, 3], [2, 4, 5], [3, 5, 6]])


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(TABLE, index=list("TGA"), columns=list("TGA")),
        pd.DataFrame(TABLE[:, ::-1], index=list("TGA"), columns=list("AGT")),
        substitution_matrices.Array("TGA", 2, TABLE),
        ScoringMatrix(TABLE, "TGA"),
        pd.DataFrame([[6, 3], [3, 1]]),
        [[6, 3], [3, 1]],
    ],
    ids=type,
)
def test_labels_give_the_order_of_a_table(table):
    assert_array_equal(in_order("scores", table, "AT"), [[6, 3], [3, 1]])


def test_labels_give_the_order_of_a_vector():
    assert_array_equal(in_order("background", pd.Series({"T": 0.9, "A": 0.1}), "AT"), [0.1, 0.9])


def test_a_letter_without_a_label_is_named():
    with pytest.raises(ValueError, match="scores has labels, so 'C'"):
        in_order("scores", ScoringMatrix(TABLE, "TGA"), "AC")
