"""The k-mer kernels on one thread, beside scikit-learn and gkmsvm-lite, and a binding AUC."""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["NUMBA_NUM_THREADS"] = "1"

from collections.abc import Callable
from pathlib import Path

import corpora
import numpy as np
from gkmsvm import one_hot_encode
from gkmsvm.gram import compute_gram
from gkmsvm.kernels.direct import DirectGkmKernel
from measure import parser, timed
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC
from sklearn.utils.extmath import safe_sparse_dot

import convkern as ck

Peers = dict[str, Callable[[], np.ndarray]]


def report(data: str, k: ck.Kernel, X: list[str], peers: Peers | None = None) -> None:
    """Print a row for each peer, whose matrix must equal ours."""
    ours, K = timed(lambda: k.gram(X, threads=1), budget=1.5)
    shown = [f"{name}={value!r}" for name, value in k.get_params().items() if value]
    start = f"| `{type(k).__name__}({', '.join(shown)})` | {len(X):,} {data} | {ours:.3f} |"
    if not peers:
        print(start, "| | |", flush=True)
    for name, call in (peers or {}).items():
        theirs, expected = timed(call)
        np.testing.assert_array_equal(K, expected)
        print(start, f"{name} | {theirs:.3f} | {theirs / ours:.1f} |", flush=True)


def scikit_learn(X: list[str], k: int) -> Peers:
    """Its counts are float32, which is exact here and the fastest."""
    counter = CountVectorizer(analyzer="char", ngram_range=(k, k), lowercase=False, dtype="f4")

    def sparse() -> np.ndarray:
        counts = counter.fit_transform(X)
        return (counts @ counts.T).toarray()

    def dense() -> np.ndarray:
        counts = counter.fit_transform(X)
        return safe_sparse_dot(counts, counts.T, dense_output=True)

    return {"`CountVectorizer`, sparse product": sparse, "the same, with `dense_output`": dense}


def gkmsvm_lite(X: list[str], both_strands: bool) -> Peers:
    """Encoding and compiling are not timed, and small tiles let it use the symmetry."""
    kernel = DirectGkmKernel(10, 6, normalize=False, include_rc=both_strands)
    encoded = np.stack([one_hot_encode(x.upper()) for x in X])
    compute_gram(kernel, encoded[:2])
    return {"gkmsvm-lite": lambda: compute_gram(kernel, encoded, chunk_size=50)}


def binding_auc(train: ck.Records, test: ck.Records) -> float:
    k = ck.GappedKmer(10, 4).normalized()
    model = SVC(C=1, kernel="precomputed").fit(k.gram(train), train.ids)
    return roc_auc_score(test.ids, model.decision_function(k.gram(test, train)))


def main(data: Path | None) -> None:
    domains = corpora.scop(data)
    if data:
        sets = [ck.read_sequences(data / f"binding/EP300.{n}.fasta") for n in ("train", "test")]
        sites = list(dict.fromkeys(sets[0]))
    else:
        sites = corpora.random_strings("ACGT", np.full(2000, 100))
    print(f"Public data: {'yes' if data else 'no'}. Instruction set: {ck.info()['simd']}.\n")
    print("| Kernel | Distinct items | Seconds | Peer | Its seconds | Ratio |")
    print("|---|---|--:|---|--:|--:|")
    for k in (3, 5):
        report("SCOP domains", ck.Spectrum(k), domains, scikit_learn(domains, k))
    report("SCOP domains", ck.Mismatch(5, 1), domains)
    for both in (False, True):
        k = ck.GappedKmer(10, 4, reverse_complement=both)
        report("binding sites", k, sites[:600], gkmsvm_lite(sites[:600], both))
    report("binding sites", ck.GappedKmer(10, 4), sites)
    report("binding sites", ck.WeightedDegree(8), sites)
    report("16S genes", ck.Spectrum(8, alphabet="dna"), corpora.rrna(data, 1000))
    if data:
        auc = binding_auc(*sets)
        print(f"\nEP300 binding sites, normalised `GappedKmer(10, 4)`, `SVC(C=1)`: AUC {auc:.4f}.")


if __name__ == "__main__":
    main(parser(__doc__).parse_args().data)
