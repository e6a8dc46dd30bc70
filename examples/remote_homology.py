"""Remote homology on SCOP 1.53, by the protocol of Liao and Noble.

For each family, an SVM learns from the rest of its superfamily and has to find the family.
The folder holds domains.fasta and membership.txt. That table has a row for each domain and a column
for each family: 1 and 2 mark positive and negative training items, 3 and 4 such test items.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

import convkern as ck
from convkern import definite


def load(folder: Path) -> tuple[list[str], np.ndarray]:
    """Return the domains, and their roles with a column for each family."""
    domains = ck.read_sequences(folder / "domains.fasta")
    by_id = dict(zip(domains.ids, domains, strict=True))
    table = np.loadtxt(folder / "membership.txt", dtype=str, skiprows=1)
    return [by_id[name] for name in table[:, 0]], table[:, 1:].astype(int)


def roc50(positive: np.ndarray, scores: np.ndarray) -> float:
    """Return the area under the ROC curve up to the 50th false positive, scaled to at most 1."""
    worst = np.sort(scores[~positive])[-50:]
    return float(np.mean(np.sign(scores[positive, None] - worst) + 1) / 2)


def family_scores(K: np.ndarray, roles: np.ndarray, C: float) -> np.ndarray:
    """Return a row with ROC and ROC50 for each family."""
    results = []
    for role in roles.T:
        train, test = np.flatnonzero((role == 1) | (role == 2)), np.flatnonzero(role >= 3)
        svm = SVC(kernel="precomputed", C=C, class_weight="balanced")
        svm.fit(K[np.ix_(train, train)], role[train] == 1)
        scores, positive = svm.decision_function(K[np.ix_(test, train)]), role[test] == 3
        results.append((roc_auc_score(positive, scores), roc50(positive, scores)))
    return np.array(results)


def matrices(X: list[str]) -> Iterator[tuple[str, str, float, np.ndarray]]:
    """Yield a kernel's name, how its matrix was made, the SVM's C and the matrix."""
    K = definite.repair(ck.LocalAlignment().gram(X, log=True), method="shift")
    K /= np.sqrt(np.outer(K.diagonal(), K.diagonal()))
    yield "LocalAlignment", "log K, shifted and normalised", 1, K
    for k in (ck.LocalAlignment(), ck.PairHMM(), ck.SoftEdit(alphabet="protein")):
        yield type(k).__name__, "median width", 10, k.normalized(ck.median_width(k, X)).gram(X)
    yield (
        "Mismatch(5, 1)",
        "width 1",
        10,
        ck.Mismatch(5, 1, alphabet="protein").normalized().gram(X),
    )
    yield "Spectrum(3)", "width 1", 10, ck.Spectrum(3, alphabet="protein").normalized().gram(X)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    X, roles = load(parser.parse_args().folder)
    print("| Kernel | Matrix | C | Mean ROC | Mean ROC50 |\n|---|---|---|---|---|")
    for kernel, matrix, C, K in matrices(X):
        roc, early = family_scores(K, roles, C).mean(axis=0)
        print(f"| `{kernel}` | {matrix} | {C} | {roc:.3f} | {early:.3f} |", flush=True)


if __name__ == "__main__":
    main()
