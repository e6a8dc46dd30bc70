"""Classify time series with the global alignment kernel and an SVM.

σ, the width and C are chosen by cross-validation on the training file. The series are aligned once
for each σ, and the test series only with the support vectors.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.svm import SVC

import convkern as ck

# Multiples of the median σ and of the median width. Among equal scores, the earliest wins.
SIGMAS = (1, 0.5, 2, 0.25, 0.125)
WIDTHS = (1, 4, 0.25)
PENALTIES = (1, 10, 100, 1000)


def choose(X: ck.Records, y: np.ndarray) -> tuple[ck.Kernel, float]:
    """Return the normalised kernel and the C with the best cross-validated accuracy."""
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
    candidates = []
    for sigma in ck.median_sigma(X) * np.array(SIGMAS):
        k = ck.GlobalAlignment(float(sigma))
        squares = k.distance(X) ** 2
        for width, C in product(np.median(squares[squares > 0]) * np.array(WIDTHS), PENALTIES):
            svm = SVC(kernel="precomputed", C=C)
            accuracy = cross_val_score(svm, np.exp(-squares / width), y, cv=folds).mean()
            candidates.append((round(accuracy, 9), k.normalized(float(width)), C))
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def nearest_by_dtw(train: ck.Records, test: ck.Records) -> list[str]:
    """Return the label of each test series' nearest training series, by unconstrained DTW."""
    from dtaidistance.dtw_ndim import distance_fast

    known, new = ([np.array(x).reshape(len(x), -1) for x in part] for part in (train, test))
    nearest = [np.argmin([distance_fast(x, y, use_pruning=False) for y in known]) for x in new]
    return [train.labels[i] for i in nearest]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="labelled series, such as GunPoint_TRAIN.ts")
    parser.add_argument("test", type=Path)
    parser.add_argument("--dtw", action="store_true", help="add 1-NN DTW (needs dtaidistance)")
    arguments = parser.parse_args()
    train, test = ck.read_series(arguments.train), ck.read_series(arguments.test)
    if train.labels is None or test.labels is None:
        parser.error("both files need labels")
    y, truth = np.array(train.labels), np.array(test.labels)

    k, C = choose(train, y)
    svm = SVC(kernel="precomputed", C=C).fit(k.gram(train), y)
    rows = np.zeros((len(test), len(train)))
    rows[:, svm.support_] = k.gram(test, train[svm.support_])
    print(f"sigma {k.kernel.sigma:.3g}, width {k.width:.3g}, C {C}")
    print(f"test error of GlobalAlignment: {np.mean(svm.predict(rows) != truth):.3f}")
    if arguments.dtw:
        print(f"test error of 1-NN DTW: {np.mean(nearest_by_dtw(train, test) != truth):.3f}")


if __name__ == "__main__":
    main()
