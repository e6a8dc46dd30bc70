"""Accuracy over a grid of each default that depends on the alphabet (docs/defaults.md).

This needs the public data, and takes some minutes for each alphabet.
"""

import gzip
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import measure
import numpy as np
from sklearn.metrics import average_precision_score
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.svm import SVC

import convkern as ck

sys.path.append(str(Path(__file__).parents[1] / "examples"))
import remote_homology

Task = tuple[list, Callable[[np.ndarray], Iterable[float]]]
"""Items, and a function from their Gram matrix to the figures of a table's row."""

C = 10


def cross_validated(labels: list[str], repeats: int, scoring: str, K: np.ndarray) -> list[float]:
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    svm = SVC(kernel="precomputed", C=C)
    return [cross_val_score(svm, K, labels, cv=folds, scoring=scoring).mean()]


def scop(data: Path) -> Task:
    X, roles = remote_homology.load(data / "scop153")
    return X, lambda K: remote_homology.family_scores(K, roles, C).mean(axis=0)


def promoters(data: Path) -> Task:
    rows = np.loadtxt(data / "promoters" / "promoters.data", dtype=str, delimiter=",")
    return [x.strip() for x in rows[:, 2]], partial(cross_validated, rows[:, 0], 20, "accuracy")


def binding(data: Path) -> Task:
    sites = ck.read_sequences(data / "binding" / "EP300.train.fasta")[::2]
    return list(sites), partial(cross_validated, sites.ids, 2, "roc_auc")


def rrna(data: Path) -> Task:
    """One gene from each of five genera in 30 families. The task is to retrieve a gene's family."""
    genes = ck.read_sequences(data / "rrna16s" / "gold.fasta.gz")
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for gene, description in zip(genes, genes.descriptions, strict=True):
        family, _, genus = description.rpartition("\t")[2].rpartition(";")
        families[family].setdefault(genus, gene)
    chosen = [list(genera.values())[:5] for genera in families.values() if len(genera) >= 5][:30]
    labels = np.repeat(np.arange(len(chosen)), 5)

    def precision(K: np.ndarray) -> list[float]:
        others = ~np.eye(len(K), dtype=bool)
        rows = zip(labels, K, others, strict=True)
        return [np.mean([average_precision_score(labels[o] == c, k[o]) for c, k, o in rows])]

    return [gene for family in chosen for gene in family], precision


def questions(data: Path, join: Callable[[list[str]], object]) -> Task:
    with gzip.open(data / "trec" / "train.tsv.gz", "rt", encoding="utf-8") as file:
        labels, trees = zip(*(line.split("\t") for line in list(file)[:2000]), strict=True)
    words = [re.findall(r"LEX##(.+?)::", tree) for tree in trees]
    return list(map(join, words)), partial(cross_validated, list(labels), 2, "accuracy")


def pair_hmm(alphabet: str | ck.Alphabet, size: int, insertion: float, copied: float) -> ck.Kernel:
    joint = copied * np.eye(size) / size + (1 - copied) / size**2
    return ck.PairHMM(alphabet, gamma=0.99, insertion=insertion, joint=joint)


def table(columns: list[str], tasks: list[Task], kernels: dict[str, ck.Kernel]) -> None:
    print("", "| " + " | ".join(["Kernel", *columns]) + " |", sep="\n")
    print("|---" * (len(columns) + 1) + "|")
    for name, k in kernels.items():
        figures: list[float] = []
        for X, score in tasks:
            figures.extend(score(k.normalized(ck.median_width(k, X)).gram(X)))
        print(f"| {name} | " + " | ".join(f"{x:.3f}" for x in figures) + " |", flush=True)


def soft_edits(alphabet: str | None, gammas: Iterable[float]) -> dict[str, ck.Kernel]:
    return {f"SoftEdit, γ {gamma}": ck.SoftEdit(gamma, alphabet=alphabet) for gamma in gammas}


def pair_hmms(
    alphabet: str | ck.Alphabet, size: int, insertions: list[float], shares: list[float]
) -> dict[str, ck.Kernel]:
    return {
        f"PairHMM, insertion {b}, copied {c}": pair_hmm(alphabet, size, b, c)
        for b in insertions
        for c in shares
    }


def protein(data: Path) -> None:
    kernels = soft_edits("protein", [0.5, 1, 1.5, 2, 3, 4])
    for b in (0.6, 0.5, 0.4, 0.3, 0.2, 0.1):
        kernels[f"PairHMM, insertion {b}"] = ck.PairHMM(gamma=0.99, insertion=b)
    kernels["LocalAlignment"] = ck.LocalAlignment()
    table(["SCOP ROC", "SCOP ROC50"], [scop(data)], kernels)


def dna(data: Path) -> None:
    kernels = soft_edits("dna", [0.5, 1, 1.5, 2, 3, 4])
    kernels |= pair_hmms("dna", 4, [0.3, 0.2, 0.1, 0.05], [0.6, 0.8, 0.9])
    kernels |= pair_hmms("dna", 4, [0.3], [0.2, 0.4]) | pair_hmms("dna", 4, [0.02], [0.4])
    for beta in (0.1, 0.2, 0.3, 0.5):
        kernels[f"LocalAlignment, β {beta}"] = ck.LocalAlignment("dna", beta=beta)
    columns = ["Promoters, accuracy", "16S, mean precision", "EP300, ROC"]
    table(columns, [promoters(data), rrna(data), binding(data)], kernels)


def text(data: Path) -> None:
    tasks = [questions(data, " ".join), questions(data, list)]
    table(["TREC, letters", "TREC, words"], tasks, soft_edits(None, [0.5, 1, 1.5, 2, 3, 4]))
    letters = sorted(set("".join(tasks[0][0])))
    kernels = pair_hmms(ck.Alphabet(letters), len(letters), [0.7, 0.5, 0.3, 0.1], [0.2, 0.4, 0.6])
    table(["TREC, letters"], tasks[:1], kernels)


def main() -> None:
    studies = {"protein": protein, "dna": dna, "text": text}
    parser = measure.parser(__doc__)
    parser.add_argument("--alphabet", choices=studies, help="only this one")
    arguments = parser.parse_args()
    if not arguments.data:
        parser.error("accuracy on generated data would say nothing; give --data")
    for name in [arguments.alphabet] if arguments.alphabet else studies:
        studies[name](arguments.data)


if __name__ == "__main__":
    main()
