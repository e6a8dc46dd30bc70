import json
from pathlib import Path

import pytest

import convkern as ck

LINES = (Path(__file__).parents[1] / "data" / "reference_values.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=[f"{c['kernel']}-{c['name']}" for c in CASES])
def test_reference_value(case, backend):
    k = getattr(ck, case["kernel"])(**case["params"])
    x, y, expected = case["x"], case["y"], case["log_k"]
    size = len(x) + len(y) + abs(expected)
    assert abs(k.pair(x, y, log=True) - expected) <= 1e-11 * size
    if backend != "none":
        assert abs(k.pair(y, x, log=True) - expected) <= 1e-11 * size
        assert abs(k.gram([x], [y], log=True, dtype="float32")[0, 0] - expected) <= 1e-6 * size
