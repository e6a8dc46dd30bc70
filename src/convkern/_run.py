"""The options of one call, as they are handed down through composed kernels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _checks, _machine

MAX_THREADS = 1024


@dataclass(frozen=True)
class Run:
    """`dtype` is the precision to compute in. Only a final result is stored in it."""

    dtype: np.dtype
    threads: int
    progress: bool

    @classmethod
    def of(cls, dtype: Any = "float64", threads: int | None = None, progress: Any = False) -> "Run":
        """Check a user's options."""
        try:
            name = np.dtype(dtype).name
        except TypeError:
            name = dtype
        _checks.choice("dtype", name, ["float64", "float32"])
        if threads is None:
            threads = min(_machine.default_threads(), MAX_THREADS)
        threads = _checks.integer("threads", threads, at_least=1, at_most=MAX_THREADS)
        return cls(np.dtype(name), threads, bool(progress))

    @property
    def unit(self) -> float:
        """The factor of the accuracy bound, unit·(n + m + |log K|)."""
        return 1e-6 if self.dtype == np.float32 else 1e-11

    def quiet(self) -> "Run":
        """Return these options without the progress bar, for a caller that shows its own."""
        return replace(self, progress=False)

    def bar(self, total: float, unit: str, description: str = "") -> Any:
        """Return a tqdm bar, to be used as a context manager. It is hidden unless asked for."""
        if not self.progress:
            return _NoBar()
        from tqdm.auto import tqdm

        return tqdm(total=total, unit=unit, unit_scale=True, desc=description)


class _NoBar:
    """Even a disabled tqdm starts a thread and takes a lock, which would not survive a fork."""

    def __enter__(self) -> "_NoBar":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, _: float = 1) -> None:
        pass


def check_fits(rows: int, columns: int, dtype: Any) -> None:
    """Raise `MemoryError` if a matrix of this shape is larger than all the memory there is."""
    size, limit = rows * columns * np.dtype(dtype).itemsize, _machine.memory_limit()
    if size > limit:
        raise MemoryError(
            f"a {rows:,} by {columns:,} matrix of {np.dtype(dtype)} takes {size / 1e9:,.1f} GB, "
            f"but there are {limit / 1e9:,.1f} GB of memory; write it to disk with "
            "convkern.store.gram (-o OUT.zarr), keep only the closest items with convkern.nearest, "
            "or approximate it with convkern.sklearn.Nystroem"
        )
