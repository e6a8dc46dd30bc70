import numpy as np

from .driver import Work
from .engine import Engine
from .sides import Side

class Fill(Work):
    count: int
    threads: int
    def __init__(
        self,
        engine: Engine,
        x: Side,
        y: Side,
        out: np.ndarray,
        shape: str,
        redo: bool,
        threads: int,
    ) -> None: ...
    def left_over(self) -> tuple[float, float]: ...
