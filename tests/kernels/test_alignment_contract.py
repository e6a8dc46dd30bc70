import numpy as np
import pytest

import convkern as ck
from contract import check_contract

DNA = ["ACGT", "ACCT", "", "GGTAN", "ACGTAC", "T"]
PROTEINS = ["MKV", "MKIV", "", "WWHEX", "MKVLA", "P"]
TOKENS = [["ab", "c"], ["a", "bc"], "abc", [1, 2, "c"], [("x", 1)], []]
SERIES = [[0, 1, 2], [0.5, 1], [2, 2, 1, 0], [1], [0, 0.1, 0.2, 2]]
CHANNELS = [np.random.default_rng(n).normal(size=(n, 3)) for n in range(2, 8)]

CASES = [
    (ck.SoftEdit(), TOKENS),
    (ck.SoftEdit(1.5, alphabet="dna", substitution=1 - np.eye(4), gap=0.7), DNA),
    (ck.PairHMM(), PROTEINS),
    (ck.PairHMM("dna"), DNA),
    (ck.LocalAlignment(), PROTEINS),
    (ck.LocalAlignment("dna"), DNA),
    (ck.GlobalAlignment(), SERIES),
    (ck.GlobalAlignment(3.0, band=7), CHANNELS),
    (ck.GlobalAlignment(local=0.2 + np.eye(4), alphabet="dna"), DNA),
    ((ck.SoftEdit() + 3.0 * ck.PairHMM("dna")).normalized(0.5) ** 2 * ck.SoftEdit(0.5), DNA),
]


@pytest.mark.parametrize(("kernel", "items"), CASES, ids=[type(k).__name__ for k, _ in CASES])
def test_contract(kernel, items, backend):
    check_contract(kernel, items)
