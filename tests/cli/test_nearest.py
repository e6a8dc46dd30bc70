from pathlib import Path

import numpy as np
import pytest

import convkern as ck

WORDS = ">=a\nKITTEN\n>b\nSITTING\n>c\nMITTEN\n>d\nKITTEN\n"


def table(text):
    head, *rows = (line.split("\t") for line in text.splitlines())
    return {name: [row[i] for row in rows] for i, name in enumerate(head)}


@pytest.mark.parametrize(("ours", "theirs"), [("", ""), ("--raw", "--values raw")])
def test_values_are_those_of_gram(convkern, ours, theirs):
    found = table(convkern(f"nearest - -k 2 {ours}", input=WORDS).stdout)
    convkern(f"gram - -o out.npy {theirs}", input=WORDS)
    logs = np.log(np.load("out.npy"))
    np.fill_diagonal(logs, -np.inf)
    best = np.argsort(-logs, axis=1, kind="stable")[:, :2]
    assert found["query"] == np.repeat(["'=a", "b", "c", "d"], 2).tolist()
    assert found["rank"] == ["1", "2"] * 4
    assert found["neighbor"] == np.array(["'=a", "b", "c", "d"])[best.ravel()].tolist()
    places = tuple(np.array(found[f"{side}_index"], int) for side in ("query", "neighbor"))
    assert np.array(found["log_value"], float) == pytest.approx(logs[places], abs=1e-9)


def test_a_small_database_without_a_median(convkern):
    Path("database").write_text(">only\nMITTEN\n")
    result = convkern("nearest - --against database -o out.tsv", input=WORDS)
    found = table(Path("out.tsv").read_text())
    assert "only 1 neighbours" in result.stderr
    assert found["neighbor"] == ["only"] * 4
    expected = ck.LocalAlignment().normalized().pair("KITTEN", "MITTEN", log=True)
    assert float(found["log_value"][0]) == pytest.approx(expected)


def test_errors(convkern):
    assert "plain TSV" in convkern("nearest - -o out.npz", input=WORDS, status=2).stderr
    assert "single item" in convkern("nearest -", input=">a\nMKV\n", status=1).stderr
    assert "'1' at position 9" in convkern("nearest -", input=WORDS + "KIT1\n", status=1).stderr
