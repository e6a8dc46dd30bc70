"""Regular kernels against the hand-written PairHMM, on SCOP and on one thread."""

from functools import partial

import corpora
import numpy as np
from measure import in_turns, parser

import convkern as ck
from convkern.regular import RegularKernel, concat, empty, independent, letter, mix, star

GAMMA, BETA = 0.9, 0.5


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--every", type=int, default=6, help="take every n-th domain")
    arguments = options.parse_args()
    X = corpora.scop(arguments.data)[:: arguments.every]
    lengths = np.array([len(x) for x in X], dtype=float)
    cells = (lengths.sum() ** 2 + (lengths**2).sum()) / 2

    # An ancestor's residue is kept half of the time, and otherwise drawn from the background.
    counts = np.array([sum(x.upper().count(a) for x in X) for a in corpora.RESIDUES])
    q = counts / counts.sum()
    conditional = (np.eye(20) + q) / 2
    residues = [letter(a, alphabet="protein") for a in corpora.RESIDUES]

    def inserts(begin: float, extend: float) -> RegularKernel:
        return independent(mix([empty(), star(mix(residues, q), extend)], [1 - begin, begin]))

    K1 = mix([independent(mix(residues, row)) for row in conditional], q)
    K2, gap, flank = inserts(BETA, BETA), inserts(0.02, 0.6), inserts(0.99, 0.99)
    equation_12 = mix([concat(K2, star(concat(K1, K2), GAMMA)), K2], [GAMMA, 1 - GAMMA])
    core = mix([K1, concat(K1, star(concat(gap, K1), 0.95))], [0.05, 0.95])
    affine = concat(flank, core, flank)
    pair_hmm = ck.PairHMM.from_ancestor(
        "protein", q, conditional, gamma=GAMMA, insertion=BETA, background=q
    )

    print(f"{len(X):,} domains, all against all: {cells:.3g} cells\n")
    print("| Kernel | States | dtype | 10⁹ cells/s | Share of PairHMM's speed | Error / bound |")
    print("|---|---|---|---|---|---|")
    kernels = {"PairHMM": pair_hmm, "Eq. 12": equation_12, "Affine, flanks": affine}
    exact = pair_hmm.gram(X, log=True)
    for dtype, unit in [("float64", 1e-11), ("float32", 1e-6)]:
        calls = [partial(k.gram, X, log=True, dtype=dtype, threads=1) for k in kernels.values()]
        runs = in_turns(calls, budget=0)
        base = 0.0
        for (name, k), (seconds, logs) in zip(kernels.items(), runs, strict=True):
            base, error = base or seconds, ""
            if k is equation_12:
                bound = unit * (lengths[:, None] + lengths + abs(exact))
                share = (abs(logs - exact) / bound).max()
                assert share <= 1, "the values disagree"
                error = f"{share:.1g}"
            row = [name, getattr(k, "states", ""), dtype, f"{cells / seconds / 1e9:.2f}"]
            print("|", " | ".join(map(str, [*row, f"{base / seconds:.3f}", error])), "|")


if __name__ == "__main__":
    main()
