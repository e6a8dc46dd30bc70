"""The tables and the chart of `speed.py`."""

from pathlib import Path
from typing import Any

from targets import Comparison
from trials import PEERS, Outcome, Trial

TITLES = {
    "peers": "Against peers",
    "lengths": "Long and short items",
    "log space": "Against log space",
    "threads": "Two threads against one",
    "avx2": "AVX2 against AVX-512",
    "scaling": "Ten times as many items, or ten times as long",
    "band": "A band (the ratio is of seconds, not of rates)",
}


def describe(trial: Trial, beside: Trial | None = None) -> str:
    """Name a trial, or with `beside` only what differs from that."""
    parts = {
        "workload": trial.workload,
        "program": trial.program,
        "dtype": "" if trial.program in PEERS else trial.dtype,
        "threads": f"{trial.threads} thread{'s' * (trial.threads > 1)}",
        "simd": {"": "default lanes", "none": "log space"}.get(trial.simd, trial.simd),
        "setting": trial.setting or "no band",
        "items": f"{trial.items} of the items",
    }
    usual = beside or Trial("", "", "")
    shown = [text for key, text in parts.items() if getattr(trial, key) != getattr(usual, key)]
    return ", ".join(filter(None, shown))


def _table(title: str, header: str, rows: list[list[str]]) -> list[str]:
    lines = [header, " | ".join("---" for _ in header.split("|")), *map(" | ".join, rows)]
    return [f"### {title}", "", *(f"| {line} |" for line in lines), ""] if rows else []


def tables(
    comparisons: list[Comparison],
    memory: list[Trial],
    outcomes: dict[Trial, Outcome],
    setup: dict[str, Any],
) -> str:
    """Return everything as Markdown. Rates are in 10⁹ cells a second."""
    peak = setup["multiply_add_peak"]

    def row(comparison: Comparison) -> list[str]:
        ours, other = outcomes[comparison.ours], outcomes[comparison.other]
        ratio = (
            other.seconds / ours.seconds if comparison.group == "band" else ours.rate / other.rate
        )
        target = comparison.target
        if (
            target
            and setup["convkern"]["simd"] != "avx512"
            and comparison.group in ("peers", "log space")
        ):
            target /= 2
        capacity = peak * comparison.ours.threads * (2 if comparison.ours.dtype == "float32" else 1)
        return [
            describe(comparison.ours),
            f"{ours.rate / 1e9:.3g}",
            f"{ours.rate * (ours.multiply_adds or 0) / capacity:.0%}",
            f"{ours.peak_megabytes:.0f}",
            describe(comparison.other, comparison.ours),
            f"{other.rate / 1e9:.3g}",
            f"{ratio:.3g}" if ratio < 100 else f"{ratio:.0f}",
            "" if target is None else f"{target:g}" + " **missed**" * bool(ratio < target),
        ]

    peers = ", ".join(f"{name} {number}" for name, number in setup["peers"].items())
    redone = max(o.log_space_share or 0 for t, o in outcomes.items() if t.simd != "none")
    lines = [
        f"{setup['processor']}, {setup['convkern']['simd']}, {setup['data']} data, best of "
        f"{setup['rounds']}.",
        f"One core peaks at {peak / 1e9:.1f}·10⁹ float64 multiply-adds a second.",
        f"Peers: {peers}. At most {redone:.3%} of any trial's cells were redone in log space.",
        "",
    ]
    header = "Trial | Rate | Of peak | MB | Against | Its rate | Ratio | Target"
    for group, title in TITLES.items():
        lines += _table(title, header, [row(c) for c in comparisons if c.group == group])
    sizes = [
        [describe(t), f"{outcomes[t].result_megabytes:.0f}", f"{outcomes[t].peak_megabytes:.0f}"]
        for t in memory
    ]
    return "\n".join(lines + _table("Memory", "Trial | Result, MB | Peak, MB", sizes))


def chart(comparisons: list[Comparison], outcomes: dict[Trial, Outcome], path: Path) -> None:
    """Draw the rates beside the peers', a panel for each workload."""
    from matplotlib.figure import Figure

    panels: dict[str, dict[Trial, float]] = {}
    for trial in (t for c in comparisons if c.group == "peers" for t in (c.ours, c.other)):
        panels.setdefault(trial.workload, {})[trial] = outcomes[trial].rate / 1e9
    quantity = {"pyopal": "Smith-Waterman", "dtaidistance": "DTW", "tslearn": "cdist_gak"}
    figure = Figure(figsize=(7.5, 7), layout="constrained")
    heights = [len(rates) for rates in panels.values()]
    for axes, (workload, rates) in zip(
        figure.subplots(len(panels), height_ratios=heights), panels.items(), strict=True
    ):
        order = sorted(rates, key=lambda t: t.program in PEERS)
        bars = axes.barh(
            [f"{t.program} {quantity.get(t.program, t.dtype)}" for t in order],
            [rates[t] for t in order],
            color=[
                "0.6" if t.program in PEERS else "#1f5fa8" if t.dtype == "float64" else "#7db3e8"
                for t in order
            ],
        )
        axes.bar_label(bars, fmt="%.3g", padding=3)
        axes.set_title(workload, loc="left", fontweight="bold", fontsize=10)
        axes.invert_yaxis()
        axes.margins(x=0.1)
        axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("10⁹ cells a second, one thread")
    figure.savefig(path, dpi=110)
