"""Subsequence against strkernels, on one thread.

strkernels gives the sum of the orders 1 to k from one pass, so it is held both to the order k alone
and to the same sum, which takes convkern a pass for each order.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"  # strkernels has no other way to set it.

import corpora
import numpy as np
from measure import parser, timed
from strkernels import SubsequenceStringKernel

import convkern as ck

DECAY = 0.5


def main() -> None:
    data = parser(__doc__).parse_args().data
    sets = {
        "SCOP domains": corpora.scop(data)[::16],
        "DNA of 100 bases": corpora.random_strings("ACGT", np.full(320, 100)),
    }
    print("| Items | k | strkernels, s | Order k, s | Ratio | Orders 1 to k, s | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for name, X in sets.items():
        for k in (3, 5):
            orders = [ck.Subsequence(order, DECAY) for order in range(1, k + 1)]
            peer = SubsequenceStringKernel(normalizer=None, maxlen=k, ssk_lambda=DECAY)
            theirs, expected = timed(lambda peer=peer, X=X: peer(X, X))
            row = [f"{len(X)} {name}", str(k), f"{theirs:.2f}"]
            for kernel in (orders[-1], sum(orders[1:], orders[0])):
                ours, K = timed(lambda kernel=kernel, X=X: kernel.gram(X, threads=1), budget=1)
                row += [f"{ours:.3f}", f"{theirs / ours:.0f}"]
            np.testing.assert_allclose(K, expected, rtol=1e-10)
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
