"""One program on one workload, timed in a process of its own."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import corpora
import numpy as np
from measure import peak_bytes, timed

import convkern as ck

# Name: the items, and the alphabet if they are strings. Workloads of PAIRS are x against y.
WORKLOADS: dict[str, tuple[Callable[[Path | None], list[Any]], str | None]] = {
    "SCOP": (corpora.scop, "protein"),
    "a tenth of SCOP": (lambda data: corpora.scop(data)[::10], "protein"),
    "300 SCOP domains": (lambda data: corpora.scop(data)[::11][:300], "protein"),
    "200 16S genes": (lambda data: corpora.rrna(data, 200), "dna"),
    "5,000 peptides": (lambda _: corpora.peptides(5000), "protein"),
    "mitochondria": (corpora.mitochondria, "dna"),
    "titin": (lambda data: [corpora.titin(data)] * 2, "protein"),
    "32 × 1,000 bases": (lambda _: corpora.random_strings("ACGT", np.full(32, 1000)), "dna"),
    "32 × 10,000 bases": (lambda _: corpora.random_strings("ACGT", np.full(32, 10_000)), "dna"),
    "32 × 1,000 points": (lambda _: corpora.walks(np.full(32, 1000)), None),
    "32 × 10,000 points": (lambda _: corpora.walks(np.full(32, 10_000)), None),
    **{name: (lambda data, name=name: corpora.series(data, name), None) for name in corpora.SERIES},
}
PAIRS = ("mitochondria", "titin")


@dataclass(frozen=True)
class Trial:
    """`program` is one of the four kernels, or a peer."""

    workload: str
    program: str
    dtype: str = "float64"
    threads: int = 1
    simd: str = ""
    setting: str = ""
    """"γ = 50", "σ/300", "band 50" or "normalised"."""
    items: int | None = None
    """A program that is far slower gets only this many of the items, spread evenly."""


@dataclass
class Outcome:
    seconds: float
    cells: float
    peak_megabytes: float
    """Above what the process held before the call."""
    result_megabytes: float
    log_space_share: float | None
    """Of the cells, for convkern."""
    multiply_adds: float | None
    """For each cell, in the recurrence and the distance between points."""
    sample: list[list[float]]
    """The corner of the result."""

    @property
    def rate(self) -> float:
        return self.cells / self.seconds


def run(trial: Trial, data: Path | None) -> Outcome:
    """Time whole calls, from Python objects to the finished array."""
    os.environ["CONVKERN_SIMD"] = trial.simd
    load, alphabet = WORKLOADS[trial.workload]
    X = load(data)
    sigma = None if alphabet else ck.median_sigma(X)
    if trial.items:
        X = X[:: len(X) // trial.items][: trial.items]
    shares = _Shares()
    logging.getLogger("convkern").addHandler(shares)
    logging.getLogger("convkern").setLevel(logging.DEBUG)
    call = PEERS[trial.program](X, sigma) if trial.program in PEERS else _ours(trial, X, sigma)

    before = _reset_peak()
    seconds, result = timed(call, budget=1.0)
    lengths = np.array([len(x) for x in X], dtype=np.float64)
    cells = (
        lengths.prod() if trial.workload in PAIRS else (lengths.sum() ** 2 + lengths @ lengths) / 2
    )
    per_cell = {"SoftEdit": 1, "PairHMM": 1, "LocalAlignment": 3}.get(trial.program)
    if trial.program == "GlobalAlignment":
        per_cell = 1 + X[0].shape[1]
    if trial.setting == "band 50":
        cells = len(X) * (len(X) + 1) / 2 * (99 * lengths[0] - 49 * 50)
    return Outcome(
        seconds,
        cells,
        (peak_bytes() - before) / 1e6,
        result.nbytes / 1e6,
        shares.largest,
        per_cell,
        np.asarray(result[:40, :40], dtype=np.float64).tolist(),
    )


class _Shares(logging.Handler):
    largest: float | None = None

    def emit(self, record: Any) -> None:
        self.largest = max(self.largest or 0, record.log_space_share)


def _reset_peak() -> int:
    """Return the memory in use, and on Linux forget any earlier peak from loading the data."""
    if (reset := Path("/proc/self/clear_refs")).exists():
        reset.write_text("5")
    return peak_bytes()


def kernel(trial: Trial, sigma: float | None) -> ck.Kernel:
    """Return the kernel of a trial, at its defaults unless the setting says otherwise."""
    if sigma is None:
        k = getattr(ck, trial.program)(alphabet=WORKLOADS[trial.workload][1])
        return k.set_params(gamma=50.0) if trial.setting == "γ = 50" else k
    sigma /= 300 if trial.setting == "σ/300" else 1
    return ck.GlobalAlignment(sigma, band=50 if trial.setting == "band 50" else None)


def _ours(trial: Trial, X: list[Any], sigma: float | None) -> Callable[[], np.ndarray]:
    k, log = kernel(trial, sigma), True
    if trial.setting == "normalised":
        k, log = k.normalized(ck.median_width(k, X) if sigma is None else 1), False
    operands = (X[:1], X[1:]) if trial.workload in PAIRS else (X,)
    return lambda: k.gram(*operands, log=log, dtype=trial.dtype, threads=trial.threads)


def _pyopal(X: list[str], _: None) -> Callable[[], np.ndarray]:
    import pyopal

    def call() -> np.ndarray:
        # It is not asked to put its scores back in the input's order, or to mirror them.
        ordered = sorted(X, key=len, reverse=True)
        database, scores = pyopal.Database(ordered), np.zeros((len(X), len(X)), np.int32)
        aligner = pyopal.Aligner("BLOSUM62", gap_open=11, gap_extend=1)
        for i, query in enumerate(ordered):
            hits = aligner.align(
                query, database, mode="score", overflow="simple", algorithm="sw", start=i
            )
            scores[i, i:] = [hit.score for hit in hits]
        return scores

    return call


def _tslearn(X: list[np.ndarray], sigma: float) -> Callable[[], np.ndarray]:
    from tslearn.metrics import cdist_gak
    from tslearn.utils import to_time_series_dataset

    dataset = to_time_series_dataset(X)
    cdist_gak(dataset[:3], sigma=sigma)
    return lambda: cdist_gak(dataset, sigma=sigma)


def _dtaidistance(X: list[np.ndarray], _: float) -> Callable[[], np.ndarray]:
    from dtaidistance import dtw, dtw_ndim

    single = X[0].shape[1] == 1
    series = [np.ascontiguousarray(x[:, 0] if single else x) for x in X]
    matrix = (dtw if single else dtw_ndim).distance_matrix_fast
    matrix(series[:3], parallel=False)
    return lambda: matrix(series, parallel=False)


PEERS: dict[str, Callable[..., Callable[[], np.ndarray]]] = {
    "pyopal": _pyopal,
    "tslearn": _tslearn,
    "dtaidistance": _dtaidistance,
}
