"""What this installation runs on."""

from typing import Any

from ._core import driver, simd
from ._run import Run

__version__ = "0.1.0"


def info() -> dict[str, Any]:
    """Return the `version`, the `simd` level in use, whether `openmp` is on, and the `threads`.

    Examples
    --------
    >>> import convkern as ck
    >>> sorted(ck.info())
    ['openmp', 'simd', 'threads', 'version']
    """
    return {
        "version": __version__,
        "simd": simd.chosen(),
        "openmp": driver.OPENMP,
        "threads": Run.of().threads if driver.threaded else 1,
    }
