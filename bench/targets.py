"""What is compared with what, and the least ratio of their rates that is aimed at."""

from dataclasses import dataclass, replace

from trials import Trial

STRINGS = ("PairHMM", "SoftEdit", "LocalAlignment")
WARP = "GlobalAlignment"
DTYPES = ("float64", "float32")


@dataclass(frozen=True)
class Comparison:
    group: str
    ours: Trial
    other: Trial
    target: float | None = None


def against_peers() -> list[Comparison]:
    rows = []
    for name in STRINGS:
        targets = (0.9, 1.6) if name == "LocalAlignment" else (2.0, 3.5)
        for dtype, target in zip(DTYPES, targets, strict=True):
            rows.append(
                Comparison("peers", Trial("SCOP", name, dtype), Trial("SCOP", "pyopal"), target)
            )
    for workload, items, targets in [
        ("GunPoint", None, (15, 30)),
        ("OSULeaf", 64, (15, 30)),
        ("JapaneseVowels", None, (100, 100)),
    ]:
        for dtype, target in zip(DTYPES, targets, strict=True):
            ours = Trial(workload, WARP, dtype)
            rows.append(Comparison("peers", ours, Trial(workload, "tslearn", items=items), target))
            rows.append(Comparison("peers", ours, Trial(workload, "dtaidistance", items=items)))
    return rows


def other_lengths() -> list[Comparison]:
    rows = []
    for name in STRINGS:
        for dtype in DTYPES:
            scop = Trial("SCOP", name, dtype)
            genes, peptides = (
                replace(scop, workload=w) for w in ("200 16S genes", "5,000 peptides")
            )
            rows.append(Comparison("lengths", genes, Trial("SCOP", name), 0.9))
            rows.append(Comparison("lengths", peptides, scop, 0.2))
    return rows


def against_log_space() -> list[Comparison]:
    trials = [
        *((Trial("300 SCOP domains", name), 60, 200) for name in STRINGS[:2]),
        (Trial("300 SCOP domains", "LocalAlignment"), 60, 100),
        *((Trial("mitochondria", name), None, 150) for name in STRINGS[:2]),
        (Trial("GunPoint", WARP, setting="σ/300"), 50, 15),
        (Trial("300 SCOP domains", "SoftEdit", setting="γ = 50"), 60, 15),
    ]
    return [
        Comparison("log space", ours, replace(ours, simd="none", items=items), target)
        for ours, items, target in trials
    ]


def on_avx2() -> list[Comparison]:
    trials = [*(Trial("a tenth of SCOP", name) for name in STRINGS), Trial("GunPoint", WARP)]
    return [
        Comparison("avx2", replace(t, dtype=dtype, simd="avx2"), replace(t, dtype=dtype), 0.45)
        for t in trials
        for dtype in DTYPES
    ]


def scaling() -> list[Comparison]:
    rows = []
    for name in STRINGS:
        rows.append(Comparison("scaling", Trial("SCOP", name), Trial("a tenth of SCOP", name), 0.8))
    rows.append(
        Comparison("scaling", Trial("OSULeaf", WARP), Trial("OSULeaf", WARP, items=44), 0.8)
    )
    for name, unit in [*((name, "bases") for name in STRINGS), (WARP, "points")]:
        long, short = (Trial(f"32 × {length} {unit}", name) for length in ("10,000", "1,000"))
        rows.append(Comparison("scaling", long, short, 0.8))
    whole = Trial("32 × 10,000 points", WARP)
    return [*rows, Comparison("band", replace(whole, setting="band 50"), whole, 20)]


def memory() -> list[Trial]:
    return [
        *(Trial("titin", name) for name in STRINGS),
        Trial("SCOP", "PairHMM", threads=2, setting="normalised"),
        Trial("SCOP", "PairHMM", "float32", threads=2, setting="normalised"),
    ]
