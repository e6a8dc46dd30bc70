"""The scripts in examples/ run, and find what was planted in their data."""

import re
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

EXAMPLES = Path(__file__).parents[1] / "examples"
RESIDUES = list("ARNDCQEGHILKMFPSTWYV")


@pytest.fixture
def run(monkeypatch, capsys):
    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return capsys.readouterr().out

    return run


def figure(output, name):
    return float(re.search(rf"{name}.*: (\S+)", output)[1])


def family(seed, count):
    rng = np.random.default_rng(seed)
    parent = rng.choice(RESIDUES, 25)
    changes = (
        np.where(rng.random(25) < 0.2, rng.choice(RESIDUES, 25), parent) for _ in range(count)
    )
    return ["".join(letters) for letters in changes]


def fasta(path, sequences):
    path.write_text("".join(f">s{i}\n{s}\n" for i, s in enumerate(sequences)))
    return path


def test_remote_homology(run, tmp_path):
    fasta(tmp_path / "domains.fasta", [x for seed in range(3) for x in family(seed, 8)])
    roles = [[(1 if i // 8 == f else 2) + 2 * (i % 2) for f in range(2)] for i in range(24)]
    lines = [f"s{i} {a} {b}" for i, (a, b) in enumerate(roles)]
    (tmp_path / "membership.txt").write_text("\n".join(["ID 1.1 1.2", *lines[::-1]]))
    rows = run("remote_homology.py", tmp_path).splitlines()[2:]
    assert len(rows) == 6 and all(row.endswith("| 1.000 | 1.000 |") for row in rows)


def test_roc50_is_the_area_up_to_the_50th_false_positive():
    roc50 = runpy.run_path(str(EXAMPLES / "remote_homology.py"))["roc50"]
    scores = -np.arange(103.0)
    positive = np.isin(np.arange(103), [0, 11, 102])  # They follow 0, 10 and 100 negatives.
    assert roc50(positive, scores) == pytest.approx((50 + 40 + 0) / 150)
    tied = scores[:40] // 4
    assert roc50(positive[:40], tied) == pytest.approx(roc_auc_score(positive[:40], tied))


def test_time_series(run, tmp_path):
    dtw = find_spec("dtaidistance") is not None
    rng = np.random.default_rng(0)
    for name in ("train.tsv", "test.tsv"):
        waves = [np.sin(np.linspace(0, 3 + 3 * (i % 2), 12)) for i in range(10)]
        table = np.column_stack([np.arange(10) % 2, rng.normal(waves, 0.1)])
        np.savetxt(tmp_path / name, table, fmt="%g", delimiter="\t")
    output = run("time_series.py", tmp_path / "train.tsv", tmp_path / "test.tsv", *["--dtw"] * dtw)
    assert re.findall("error.*: (.*)", output) == ["0.000"] * (1 + dtw)


def test_gp_regression(run, tmp_path):
    X, y = runpy.run_path(str(EXAMPLES / "gp_regression.py"))["simulate"](80, 10)
    (tmp_path / "values.csv").write_text("".join(f"s{i},{v}\n" for i, v in enumerate(y)))
    files = fasta(tmp_path / "variants.fasta", X), tmp_path / "values.csv"
    output = run("gp_regression.py", "--files", *files)
    assert figure(output, "R2") > 0.7 and figure(output, "95%") >= 0.8


def test_two_sample(run, tmp_path):
    same = family(0, 20)
    a, b, c = (
        fasta(tmp_path / name, sequences)
        for name, sequences in [("a.fa", same[:10]), ("b.fa", same[10:]), ("c.fa", family(1, 10))]
    )
    assert figure(run("two_sample.py", a, b), "p-value") > 0.01
    assert figure(run("two_sample.py", a, c), "p-value") < 0.001
