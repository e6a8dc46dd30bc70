import sys

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import convkern as ck
from convkern import plot
from convkern.cli import main

WORDS = ["kitten", "flaw", "mitten", "claws", "bitten"]
KERNEL = ck.SoftEdit(3.0)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ck.write_gram("k.npz", KERNEL.normalized(9.0).gram(WORDS), row_ids=WORDS, values="normalized")
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, ["plot", *arguments])


@pytest.mark.parametrize(
    ("name", "mark"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<!-- $group$ -->")]
)
def test_the_extension_picks_the_format(folder, name, mark):
    (folder / "labels.csv").write_text("".join(f"{word},$group$\n" for word in WORDS))
    result = run("k.npz", "-o", name, "--labels", "labels.csv")
    assert (result.exit_code, result.output) == (0, "")
    assert mark in (folder / name).read_bytes()
    assert {path.name for path in folder.iterdir()} == {"k.npz", "labels.csv", name}


@pytest.mark.parametrize("values", ["log", "raw", "distance"])
def test_other_values_are_normalised_at_the_median_width(monkeypatch, values):
    stored = {
        "log": KERNEL.gram(WORDS, log=True),
        "raw": KERNEL.gram(WORDS),
        "distance": KERNEL.distance(WORDS),
    }
    ck.write_gram("other.tsv", stored[values], values=values)
    drawn = []
    monkeypatch.setattr(plot, "heatmap", lambda K, *_, ax, **__: drawn.append(K) or ax)
    monkeypatch.setattr(Figure, "savefig", lambda _, path: path.touch())
    assert f"holds {values} values" in run("other.tsv", "-o", "a.png").stderr
    assert_allclose(drawn[0], KERNEL.normalized(ck.median_width(KERNEL, WORDS)).gram(WORDS))


def test_an_item_without_a_value_is_drawn():
    ck.write_gram("counts.npz", [[4, 1, 0], [1, 2, 0], [0, 0, 0]], values="raw")
    result = run("counts.npz", "-o", "a.svg")
    assert result.exit_code == 0 and "Warning" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["k.npz", "-o", "old.jpeg2"], ".png, .pdf, .svg"),
        (["k.npz", "-o", "missing/a.png"], "cannot be written"),
        (["missing.npz", "-o", "old.png"], "missing.npz"),
        (["against.npz", "-o", "old.png"], "without --against"),
        (["distances.npy", "-o", "old.png"], "distances or logarithms"),
        (["k.npz", "-o", "old.png", "--labels", "few.tsv"], "no label for 4 of the 5"),
    ],
)
def test_errors_are_one_line_and_leave_the_output_alone(folder, arguments, message):
    ck.write_gram("against.npz", np.eye(2), row_ids=["a", "b"], column_ids=["c", "d"])
    ck.write_gram("distances.npy", KERNEL.distance(WORDS))
    (folder / "few.tsv").write_text("flaw\t1\n")
    (folder / "old.png").write_text("old")
    result = run(*arguments)
    assert result.exit_code and message in result.stderr and result.stderr.count("\n") == 1
    assert (folder / "old.png").read_text() == "old"


def test_a_missing_matplotlib_is_explained(monkeypatch):
    monkeypatch.delattr(ck, "plot")
    monkeypatch.delitem(sys.modules, "convkern.plot")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "convkern[plot]" in run("k.npz", "-o", "a.png").stderr
