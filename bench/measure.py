"""Timing, peak memory and options, as every benchmark takes them."""

import argparse
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def parser(description: str | None) -> argparse.ArgumentParser:
    """Return a parser with the option `--data`."""
    result = argparse.ArgumentParser(description=description)
    result.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("CONVKERN_DATA") or None,
        help="the folder of public data (default: $CONVKERN_DATA, or else generated data)",
    )
    return result


def timed(call: Callable[[], Any], budget: float = 2.0) -> tuple[float, Any]:
    """Return the least seconds of a call that is repeated for `budget` seconds, and its result."""
    times: list[float] = []
    while not times or sum(times) < budget:
        result = None  # The last result is freed before the next is made.
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def in_turns(calls: list[Callable[[], Any]], budget: float = 2.0) -> list[tuple[float, Any]]:
    """Return each call's best of three `timed` rounds, so that no slow spell falls on one alone."""
    best = [timed(call, budget) for call in calls]
    for _ in range(2):
        for i, call in enumerate(calls):
            best[i] = min(best[i], timed(call, budget), key=lambda run: run[0])
    return best


@contextmanager
def simd(name: str) -> Iterator[None]:
    """Force one of convkern's back ends."""
    before = os.environ.get("CONVKERN_SIMD", "")
    os.environ["CONVKERN_SIMD"] = name
    try:
        yield
    finally:
        os.environ["CONVKERN_SIMD"] = before


def peak_bytes() -> int:
    """Return the most memory that this process has held."""
    status = Path("/proc/self/status")
    if status.exists():  # On Linux, ru_maxrss would start from the parent's peak.
        return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (sys.platform == "darwin" or 1024)


def isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    """Return `function(*arguments)` from a new process, whose peak memory is then its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
