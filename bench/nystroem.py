"""Time, peak memory and error of Nystroem features, with 500 landmarks."""

import time

import corpora
import measure
import numpy as np

import convkern as ck
from convkern.sklearn import Nystroem

LANDMARKS = 500


def row(name: str, kernel: ck.Kernel, width: str | None, X: list[str]) -> str:
    start = time.perf_counter()
    model = Nystroem(kernel, LANDMARKS, width=width, random_state=0)
    features = model.fit_transform(X)
    seconds, peak = time.perf_counter() - start, measure.peak_bytes()

    # Against a landmark the features give the kernel's own value, but for dropped directions.
    sample = np.random.default_rng(0).choice(len(X), 300, replace=False)
    items, own = [X[i] for i in sample], features[sample]
    exact = model.kernel_.gram(items, model.components_)
    assert abs(own @ features[model.component_indices_].T - exact).mean() < 0.01
    errors = (own @ own.T - model.kernel_.gram(items))[np.triu_indices(len(sample), 1)]
    return (
        f"| {name} | {len(X):,} | {type(kernel).__name__} | {seconds:.1f} | "
        f"{features.nbytes / 1e6:.0f} | {peak / 1e6:.0f} | {1.3 * features.nbytes / 1e6 + 200:.0f} "
        f"| {np.sqrt(np.mean(errors**2)):.4f} |"
    )


def main() -> None:
    data = measure.parser(__doc__).parse_args().data
    print("The peak is that of the whole process, imports and items included.\n")
    print("| Items | Count | Kernel | s | Result, MB | Peak, MB | 1.3 × result + 200 | RMS error |")
    print("|---" * 8 + "|")
    both = ck.PairHMM().normalized(20) + ck.Spectrum(2).normalized()
    for name, kernel, width, X in [
        ("peptides", ck.LocalAlignment(), "median", corpora.peptides(25_000)),
        ("peptides", ck.LocalAlignment(), "median", corpora.peptides(100_000)),
        ("peptides", both, None, corpora.peptides(100_000)),
        ("SCOP domains", ck.PairHMM(), "median", corpora.scop(data)),
    ]:
        print(measure.isolated(row, name, kernel, width, X), flush=True)


if __name__ == "__main__":
    main()
