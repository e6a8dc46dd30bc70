"""Warnings that point at the user's line, however deep in the package they arise."""

import sys
import warnings
from types import FrameType


def warn(message: str) -> None:
    """Give a `UserWarning` from the nearest frame outside convkern."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "convkern":
        frame = frame.f_back
        level += 1
    warnings.warn(message, UserWarning, stacklevel=level)
