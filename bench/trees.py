"""The tree kernels on one thread, beside plain Python, and their accuracy on TREC questions."""

import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from measure import parser, timed
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

import convkern as ck

SAMPLE = 400


def plain_subset_tree(trees: list[ck.Tree], decay: float) -> np.ndarray:
    """Collins and Duffy's recursion, with leaves, over pairs of nodes with equal productions."""
    numbers: dict[tuple[str, ...], int] = {}

    def convert(tree: ck.Tree, groups: dict[int, list]) -> tuple:
        production = (tree.label, *(child.label for child in tree.children))
        below = [convert(child, groups) for child in tree.children]
        node = numbers.setdefault(production, len(numbers)), below
        groups[node[0]].append(node)
        return node

    def delta(u: tuple, v: tuple) -> float:
        value = decay
        for a, b in zip(u[1], v[1], strict=True):
            if a[0] == b[0] and a[1]:
                value *= 1 + delta(a, b)
        return value

    grouped = [defaultdict(list) for _ in trees]
    for tree, groups in zip(trees, grouped, strict=True):
        convert(tree, groups)
    K = np.empty((len(trees), len(trees)))
    for i, x in enumerate(grouped):
        K[i, i:] = K[i:, i] = [
            sum(delta(u, v) for key in x.keys() & y.keys() for u in x[key] for v in y[key])
            for y in grouped[i:]
        ]
    return K


def random_question(rng: random.Random, depth: int = 0) -> ck.Tree:
    """Return a tree like a TREC question's, with a few common labels and many rare ones."""

    def label(kind: str) -> str:
        return f"{kind}{int(rng.paretovariate(0.4 if kind == 'word' else 0.8))}"

    below = [random_question(rng, depth + 1) for _ in range(rng.randint(0, 2 - depth // 2))]
    below += [random_question(rng, 3) for _ in range(depth == 0)]
    return ck.Tree(label("role"), [ck.Tree(label("tag"), [label("word")]), *below])


def pairs(count: int) -> int:
    return count * (count + 1) // 2


def speed(X: list[ck.Tree]) -> None:
    nodes = np.mean([tree.size for tree in X])
    print(f"| Kernel | Trees (mean {nodes:.0f} nodes) | Seconds | ns a pair |\n|---|--:|--:|--:|")

    def row(name: str, count: int, seconds: float) -> float:
        each = seconds / pairs(count)
        print(f"| {name} | {count:,} | {seconds:.2f} | {1e9 * each:,.0f} |", flush=True)
        return each

    subset = ck.SubsetTree(0.4, leaves=True)
    costs = []
    for k, part in [
        (subset, X),
        (ck.Subtree(), X),
        (ck.PartialTree(), X),
        (ck.ElasticTree(), X[::4]),
    ]:
        seconds, _ = timed(lambda k=k, part=part: k.gram(part, threads=1))
        costs.append(row(f"`{k!r}`", len(part), seconds))
    sample = X[:: len(X) // SAMPLE][:SAMPLE]
    seconds, expected = timed(lambda: plain_subset_tree(sample, 0.4))
    np.testing.assert_allclose(subset.gram(sample), expected, rtol=1e-12)
    plain = row("Subset trees in plain Python", len(sample), seconds)
    print(f"\nFor each pair, `SubsetTree` is {plain / costs[0]:.0f} times as fast as plain Python.")


def extremes() -> None:
    n = 10_000
    trees = [ck.Tree.parse("(a " * n + ")" * n), ck.Tree("S", ["a"] * n)]
    print(f"\n| Seconds when all nodes match | {n:,} levels | {n:,} children |\n|---|--:|--:|")
    for k in (ck.SubsetTree(1), ck.Subtree(1), ck.PartialTree(1, 1), ck.ElasticTree(1)):
        times = [timed(lambda k=k, x=x: k.diag([x], log=True), budget=0.1)[0] for x in trees]
        print(f"| `{k!r}` | {times[0]:.2f} | {times[1]:.2f} |", flush=True)


def accuracy(train: ck.Records, test: ck.Records) -> None:
    print("\n| Normalised, one against the rest, C = 3 | TREC accuracy | KeLP |\n|---|--:|--:|")
    for k, theirs in [(ck.SubsetTree(0.4, leaves=True), "91.4%"), (ck.PartialTree(), "91.0%")]:
        model = OneVsRestClassifier(SVC(C=3, kernel="precomputed"))
        model.fit(k.normalized().gram(train), train.labels)
        ours = model.score(k.normalized().gram(test, train), test.labels)
        print(f"| `{k!r}` | {ours:.1%} | {theirs} |", flush=True)
    print(
        "\nKeLP's figures are those that its example states. It also weights the classes, and its "
        "partial trees have other powers of the decay and weigh leaves five times."
    )


def main(data: Path | None) -> None:
    print(f"Public data: {'yes' if data else 'no'}.\n")
    if data:
        train, test = (ck.read_trees(data / f"trec/{name}.tsv.gz") for name in ("train", "test"))
        speed(list(train))
        accuracy(train, test)
    else:
        rng = random.Random(0)
        speed([random_question(rng) for _ in range(5452)])
    extremes()


if __name__ == "__main__":
    main(parser(__doc__).parse_args().data)
