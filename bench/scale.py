"""Stored, distributed and streamed matrices against the matrix in memory.

The large store writes 10 GB under --scratch, which is deleted afterwards. On a slow disk it takes
longer than the other parts together; leave it out with --parts.
"""

import _thread
import shutil
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import corpora
import measure
import numpy as np
from distributed import Client, LocalCluster

import convkern as ck
from convkern import store

Rows = Iterator[tuple[str, str, str]]
KERNEL = ck.PairHMM().normalized(50.0)


@contextmanager
def cluster(workers: int) -> Iterator[Client]:
    """Start one-thread workers. Other settings would make Dask probe an outside address."""
    with (
        LocalCluster(
            host="127.0.0.1",
            processes=True,
            dashboard_address=None,
            n_workers=workers,
            threads_per_worker=1,
        ) as local,
        Client(local) as client,
    ):
        yield client


def stored_seconds(X: list[str], expected: np.ndarray, scratch: Path, **options: object) -> float:
    """Return the time to make a new store, after checking its values."""
    with tempfile.TemporaryDirectory(dir=scratch) as path:
        start = time.perf_counter()
        array = store.gram(KERNEL, X, path=path, **options)
        seconds = time.perf_counter() - start
        np.testing.assert_allclose(array[:], expected, rtol=1e-8)
    return seconds


def rates(X: list[str], name: str, scratch: Path) -> Rows:
    """Compare the store and the search with `gram`, on one thread."""
    (memory, K), (search, found) = measure.in_turns(
        [lambda: KERNEL.gram(X, threads=1), lambda: ck.nearest(KERNEL, X, k=10, threads=1)]
    )
    lengths = np.array([len(x) for x in set(X)], dtype=float)
    cells = (lengths.sum() ** 2 + (lengths**2).sum()) / 2
    yield f"{name}: `gram` in memory", f"{cells / memory / 1e9:.1f}·10⁹ cells a second", ""
    if name == "SCOP":
        share = memory / min(stored_seconds(X, K, scratch, threads=1) for _ in range(3))
        yield f"{name}: stored, share of that rate", f"{share:.0%}", "85%"
    np.fill_diagonal(K, 0)
    np.testing.assert_allclose(np.exp(found.log_values), -np.sort(-K)[:, :10], rtol=1e-8)
    yield f"{name}: `nearest`, k = 10, share of that rate", f"{memory / search:.0%}", "85%"


def workers(X: list[str], scratch: Path) -> Rows:
    """Compare two one-thread workers with one."""
    K, seconds = KERNEL.gram(X), {}
    for count in (1, 2):
        with cluster(count) as client:
            few = X[:600]  # The workers import what they need before the clock starts.
            stored_seconds(few, K[:600, :600], scratch, client=client, block_size=100)
            seconds[count] = stored_seconds(X, K, scratch, client=client)
    yield "SCOP: two one-thread workers against one", f"{seconds[1] / seconds[2]:.2f}×", "1.6×"


def _large_store(count: int, scratch: Path) -> tuple[int, float, int]:
    X = corpora.peptides(count)
    with tempfile.TemporaryDirectory(dir=scratch) as path:
        start = time.perf_counter()
        array = store.gram(KERNEL, X, path=path, dtype="float32")
        seconds, peak = time.perf_counter() - start, measure.peak_bytes()
        expected = KERNEL.gram(X[-1:], X)[0]
        for edge in (array[-1], array[:, -1]):
            np.testing.assert_allclose(edge, expected, rtol=1e-4)
        return array.nbytes, seconds, peak


def large(count: int, scratch: Path) -> Rows:
    """Store a matrix of peptides that is far larger than the memory it takes to make."""
    if shutil.disk_usage(scratch).free < 4.4 * count**2:
        yield f"{count:,} peptides", f"not run: {scratch} is too full", ""
        return
    size, seconds, peak = measure.isolated(_large_store, count, scratch)
    what = f"{count:,} peptides in float32, {size / 1e9:.1f} GB"
    yield f"{what}: peak memory", f"{peak / 1e6:,.0f} MB", "1,000 MB"
    yield f"{what}: time, with threads={ck.info()['threads']}", f"{seconds:.0f} s", ""


def _million(scratch: Path) -> tuple[int, float, int]:
    # A shell's background jobs ignore SIGINT, and this one would then go on to fill the disk.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    codes = np.frombuffer(corpora.RESIDUES.encode(), np.uint8)
    rng = np.random.default_rng(0)
    X = [row.tobytes().decode() for row in rng.choice(codes, (1_000_000, 14))]
    with tempfile.TemporaryDirectory(dir=scratch) as path, cluster(1) as client:
        done = threading.Event()

        def stop_at_the_first_block() -> None:
            while not done.wait(0.1):
                if any(Path(path).glob("c/*/*[0-9]")):
                    return _thread.interrupt_main()

        threading.Thread(target=stop_at_the_first_block).start()
        start = time.perf_counter()
        try:
            with suppress(KeyboardInterrupt), warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".* GB more, but its disk has")
                store.gram(KERNEL, X, path=path, client=client, dtype="float32")
        finally:
            done.set()
        return store.status(path).total, time.perf_counter() - start, measure.peak_bytes()


def million(scratch: Path) -> Rows:
    """Begin a store of a million items on a cluster, and stop when the first block is on disk."""
    blocks, seconds, peak = measure.isolated(_million, scratch)
    what = f"A million peptides, {blocks:,} blocks"
    yield f"{what}: time to the first block", f"{seconds:.0f} s", ""
    yield f"{what}: peak memory of client and scheduler", f"{peak / 1e6:,.0f} MB", ""


def main() -> None:
    parser = measure.parser(__doc__)
    names = ["scop", "peptides", "workers", "million", "large"]
    parser.add_argument("--parts", nargs="+", choices=names, default=names)
    parser.add_argument("--scratch", type=Path, default=Path(tempfile.gettempdir()))
    parser.add_argument("--peptides", type=int, default=50_000, help="items of the large store")
    options = parser.parse_args()
    scratch = options.scratch
    parts: dict[str, Callable[[], Rows]] = {
        "scop": lambda: rates(corpora.scop(options.data), "SCOP", scratch),
        "peptides": lambda: rates(corpora.peptides(5000), "5,000 peptides", scratch),
        "workers": lambda: workers(corpora.scop(options.data), scratch),
        "million": lambda: million(scratch),
        "large": lambda: large(options.peptides, scratch),
    }
    print("| Normalised `PairHMM` | Measured | Target |\n|---|---|---|")
    for name in options.parts:
        for row in parts[name]():
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
