import numpy as np
import pytest

import convkern as ck

collect_ignore_glob = []
try:
    import distributed  # noqa: F401
    import zarr  # noqa: F401
except ImportError:
    collect_ignore_glob = ["test_*.py"]


def _strings(rng):
    return ["".join(rng.choice(list("ACGT"), n)) for n in rng.integers(5, 30, 9)]


def _series(rng):
    return [rng.normal(size=(n, 2)) for n in rng.integers(3, 12, 9)]


def _trees(rng):
    return [f"(S (A {a}) (B (A {b}) (C {c})))" for a, b, c in rng.choice(list("xyz"), (9, 3))]


CASES = {
    "strings": (lambda: ck.PairHMM("dna"), _strings),
    "series": (lambda: ck.GlobalAlignment(2.0), _series),
    "trees": (lambda: ck.SubsetTree(0.5), _trees),
    "composed": (
        lambda: (ck.SoftEdit(1.0) ** 2 + 0.5 * ck.Spectrum(2, alphabet="dna")).normalized(2.0),
        _strings,
    ),
}


@pytest.fixture(params=CASES)
def case(request):
    """A kernel and eleven items, of which the last two repeat the first two."""
    kernel, items = CASES[request.param]
    X = items(np.random.default_rng(0))
    return kernel(), X + X[:2]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.zarr"


@pytest.fixture
def snapshot(path):
    """Return each file of the store with what would change if it were written again."""

    def take(pattern="**/*"):
        files = (f for f in path.glob(pattern) if f.is_file() and f.suffix != ".partial")
        return {f: (f.stat().st_ino, f.stat().st_mtime_ns, f.read_bytes()) for f in files}

    return take
