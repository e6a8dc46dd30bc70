"""How many cores and how much memory this process may use."""

import math
import os
from functools import cache
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def default_threads() -> int:
    """Return OMP_NUM_THREADS if it is set, or else the cores that affinity and quotas allow."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_cpu_quotas()])


@cache
def memory_limit() -> int:
    """Return the bytes of memory that the machine and this process's control groups allow."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for folder in _folders("memory"):
        limits += _numbers(folder / "memory.max", folder / "memory.limit_in_bytes")
    return min(limits)


@cache
def _cpu_quotas() -> list[int]:
    found = [
        _numbers(folder / "cpu.max", folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us")
        for folder in _folders("cpu")
    ]
    # "max" and -1, which mean no quota, are not counted as numbers and leave the period alone.
    return [math.ceil(pair[0] / pair[1]) for pair in found if len(pair) == 2]


def _folders(controller: str) -> list[Path]:
    """Return this process's control groups and their ancestors, for cgroup versions 1 and 2."""
    folders = []
    for line in _read(_MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            folders += [_CGROUPS / controllers / level for level in (group, *group.parents)]
    return folders


def _numbers(*paths: Path) -> list[int]:
    return [int(word) for path in paths for word in _read(path).split() if word.isdecimal()]


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
