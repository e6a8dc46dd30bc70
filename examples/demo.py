"""From 120 real 16S genes to a Gram matrix and a picture, through the `convkern` command."""

import argparse
import importlib.util
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np

import convkern as ck

DATA = Path(os.path.relpath(Path(__file__).parent / "data"))


def convkern(*arguments: str | Path) -> None:
    """Show a command and run it."""
    words = list(map(str, arguments))
    print("$ convkern", shlex.join(words), flush=True)
    if status := subprocess.run([sys.executable, "-m", "convkern", *words]).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=Path, default=DATA / "16s.fasta")
    parser.add_argument("--labels", type=Path, default=DATA / "16s_genera.tsv")
    parser.add_argument("--out", type=Path, default=Path("out"), help="the folder to write to")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    matrix, picture = options.out / "demo.npz", options.out / "demo.png"

    convkern("gram", options.genes, "-o", matrix)
    stored = ck.read_gram(matrix)
    genera = np.array(ck.read_labels(options.labels, stored.row_ids))
    np.fill_diagonal(stored.matrix, -np.inf)
    same = genera[stored.matrix.argmax(axis=1)] == genera
    print(
        f"The nearest neighbour has the same genus for {same.sum()} of {len(same)} genes "
        f"({same.mean():.1%}), among {len(set(genera))} genera."
    )

    if importlib.util.find_spec("matplotlib") is None:
        print(f"Wrote {matrix}. For a picture too: pip install 'convkern[plot]'")
        return
    convkern("plot", matrix, "--labels", options.labels, "-o", picture)
    print(f"Wrote {matrix} and {picture}.")


if __name__ == "__main__":
    main()
