import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import convkern as ck

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_demo_on_three_genera(tmp_path):
    pytest.importorskip("matplotlib")
    X = ck.read_sequences(EXAMPLES / "data" / "16s.fasta")
    genera = ck.read_labels(EXAMPLES / "data" / "16s_genera.tsv", X.ids)
    assert list(Counter(genera).values()) == [10] * 12
    assert genera == [description.split()[0] for description in X.descriptions]

    names = ["Flavobacterium", "Streptomyces", "Vibrio"]  # Each is of another phylum.
    chosen = [i for name in names for i in [j for j, g in enumerate(genera) if g == name][:3]]
    (tmp_path / "few.fasta").write_text("".join(f">{X.ids[i]}\n{X[i]}\n" for i in chosen))
    command = [sys.executable, EXAMPLES / "demo.py", "--genes", "few.fasta"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "same genus for 9 of 9 genes" in result.stdout
    assert (tmp_path / "out" / "demo.png").read_bytes().startswith(b"\x89PNG")
