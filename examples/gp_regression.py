"""Predict a property of proteins, with error bars, by Gaussian process regression.

Give a file of sequences and a file with an id and a number a line. Without them, the script
simulates a mutational scan, with substitutions and deletions.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, WhiteKernel
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

import convkern as ck
from convkern.sklearn import GPKernel


def simulate(count: int = 160, length: int = 16) -> tuple[list[str], np.ndarray]:
    """Return variants of a random peptide, and a noisy activity that each change adds to."""
    rng = np.random.default_rng(0)
    residues = list("ARNDCQEGHILKMFPSTWYV")
    parent = rng.permutation(residues)[:length]
    changes = [rng.choice([r for r in residues if r != old] + [""] * 4) for old in parent]
    effects = rng.normal(size=length)
    changed = rng.random((count, length)) < 0.2
    variants = ["".join(np.where(row, changes, parent)) for row in changed]
    return variants, changed @ effects + rng.normal(0, 0.2, count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", nargs=2, type=Path, metavar=("SEQUENCES", "VALUES"))
    if files := parser.parse_args().files:
        X = ck.read_sequences(files[0])
        y = np.array(ck.read_labels(files[1], X.ids), dtype=float)
    else:
        X, y = simulate()
    X_train, X_test, y_train, y_test = train_test_split(list(X), y, random_state=0)

    k = ck.LocalAlignment()
    width = ck.median_width(k, X_train)
    bounds = {"kernel__beta": (0.2, 2), "width": (width / 10, width * 100)}
    # At a wide width the matrix can be slightly indefinite. The noise term has to cover that.
    covariance = ConstantKernel() * GPKernel(k.normalized(width), bounds) + WhiteKernel(0.1)
    gp = GaussianProcessRegressor(covariance, normalize_y=True).fit(X_train, y_train)

    mean, deviation = gp.predict(X_test, return_std=True)
    print(gp.kernel_)
    print(f"R2 on {len(y_test)} held-out sequences: {r2_score(y_test, mean):.2f}")
    print(f"share within the 95% interval: {np.mean(abs(y_test - mean) < 1.96 * deviation):.2f}")


if __name__ == "__main__":
    main()
