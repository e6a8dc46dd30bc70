from collections.abc import Callable

import numpy as np

from ..driver import Work
from .engine import Lanes

class Wavefront(Work):
    def __init__(
        self, engine: Lanes, x: np.ndarray, y: np.ndarray, size: int, threads: int
    ) -> None: ...
    def run(self, report: Callable[[int], object]) -> np.ndarray: ...
