"""The choice of instruction set."""

import os

from .cpu import SUPPORTED


def chosen() -> str:
    """Return the best instruction set here, or what CONVKERN_SIMD says at this moment."""
    name = os.environ.get("CONVKERN_SIMD", "").strip().lower() or SUPPORTED[0]
    if name not in (*SUPPORTED, "none"):
        raise ValueError(
            f"CONVKERN_SIMD is {name!r}, but this processor can run only "
            f"{', '.join(SUPPORTED)} or none; change it or unset it"
        )
    return name
