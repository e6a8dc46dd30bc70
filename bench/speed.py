"""Time the alignment kernels beside their peers, and write a table, JSON and a chart."""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

import measure
import numpy as np
import report
import targets
import trials
from targets import Comparison
from trials import Outcome, Trial

import convkern as ck

GROUPS = ("peers", "lengths", "log space", "avx2", "scaling", "band", "threads", "memory")


def multiply_add_peak() -> float:
    """Return the float64 multiply-adds a second of one core."""
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder, "peak"))
        flags = ["-O3", "-ffp-contract=fast", *["-march=native"] * (platform.machine() == "x86_64")]
        source = str(Path(__file__).with_name("peak.c"))
        subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", program], check=True)
        return float(subprocess.run([program], check=True, capture_output=True).stdout)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.machine()


def check_values(trial: Trial, outcome: Outcome, data: Path | None) -> None:
    """Hold a peer or log space to the lanes, wherever both compute the same thing."""
    load, alphabet = trials.WORKLOADS[trial.workload]
    X, theirs = load(data), np.array(outcome.sample)
    sigma = None if alphabet else ck.median_sigma(X)
    X = X[:: len(X) // trial.items][: trial.items] if trial.items else X
    if trial.program == "tslearn":
        ours = ck.GlobalAlignment(sigma).normalized().gram(X[: len(theirs)], log=True)
        np.testing.assert_allclose(np.exp(ours), theirs, rtol=0, atol=1e-10)
    elif trial.program == "pyopal":  # The best score is the limit of log K / β.
        longest = sorted(X, key=len, reverse=True)[: len(theirs)]
        ours = ck.LocalAlignment(beta=500.0).gram(longest, log=True) / 500
        plain = np.array(["X" not in x for x in longest])  # The two score X differently.
        compared = np.triu(np.outer(plain, plain))
        np.testing.assert_allclose(ours[compared], theirs[compared], rtol=0, atol=0.5)
    elif trial.simd == "none":
        operands = (X[:1], X[1:]) if trial.workload in trials.PAIRS else (X[: len(theirs)],)
        ours = trials.kernel(trial, sigma).gram(*operands, log=True)
        np.testing.assert_allclose(ours, theirs, rtol=2e-11, atol=4e-11 * max(map(len, X)))


def main() -> None:
    parser = measure.parser(__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/bench"), help="the output folder")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--rounds", type=int, default=1, help="keep each trial's best of so many")
    options = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its idle threads would spin beside ours.

    main_table = [*targets.against_peers(), *targets.other_lengths(), *targets.against_log_space()]
    comparisons = [*main_table, *targets.scaling()]
    if ck.info()["simd"] == "avx512":
        comparisons += targets.on_avx2()
    comparisons = [c for c in comparisons if c.group in options.only]
    memory = targets.memory() if "memory" in options.only else []
    threaded = dict.fromkeys(c.ours for c in main_table) if "threads" in options.only else {}
    outcomes: dict[Trial, Outcome] = {}

    def take(trial: Trial) -> None:
        outcome = measure.isolated(trials.run, trial, options.data)
        print(f"{report.describe(trial)}: {outcome.rate / 1e9:.3g}e9 cells/s", file=sys.stderr)
        if trial not in outcomes:
            check_values(trial, outcome, options.data)
        outcomes[trial] = min(outcome, outcomes.get(trial, outcome), key=lambda o: o.seconds)

    wanted = [*(t for c in comparisons for t in (c.other, c.ours)), *threaded, *memory]
    for _ in range(options.rounds):
        for trial in dict.fromkeys(wanted):
            take(trial)
            if trial in threaded and outcomes[trial].seconds > 0.5:
                take(replace(trial, threads=2))
    comparisons += [
        Comparison("threads", replace(trial, threads=2), trial, 1.85)
        for trial in threaded
        if outcomes[trial].seconds > 0.5
    ]

    setup = {
        "processor": processor(),
        "data": "public" if options.data else "generated",
        "rounds": options.rounds,
        "multiply_add_peak": multiply_add_peak(),
        "convkern": ck.info(),
        "peers": {name: version(name) for name in trials.PEERS},
    }
    records = [
        asdict(trial) | asdict(outcome) | {"sample": None, "cells_per_second": outcome.rate}
        for trial, outcome in outcomes.items()
    ]
    options.out.mkdir(parents=True, exist_ok=True)
    document = {"format_version": 1, "setup": setup, "trials": records}
    (options.out / "speed.json").write_text(json.dumps(document, indent=1) + "\n")
    table = report.tables(comparisons, memory, outcomes, setup)
    (options.out / "speed.md").write_text(table, encoding="utf-8")
    if "peers" in options.only:
        report.chart(comparisons, outcomes, options.out / "speed.png")
    print(table)


if __name__ == "__main__":
    main()
