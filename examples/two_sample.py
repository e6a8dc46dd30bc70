"""Test whether two files of sequences, such as natural and designed proteins, are alike."""

import argparse
from pathlib import Path

import convkern as ck


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=2, type=Path, metavar="FILE")
    parser.add_argument("--alphabet", choices=["protein", "dna"], default="protein")
    arguments = parser.parse_args()
    X, Y = map(ck.read_sequences, arguments.files)

    # The width comes from the pooled items, so it is the same for every split that the test tries.
    k = ck.PairHMM(arguments.alphabet)
    k = k.normalized(width=ck.median_width(k, X + Y))
    result = ck.mmd_test(k, X, Y, permutations=9999, seed=0)
    print(f"{len(X)} against {len(Y)} sequences")
    print(f"squared MMD: {result.statistic:.4g}")
    print(f"p-value: {result.pvalue:.4g}")


if __name__ == "__main__":
    main()
