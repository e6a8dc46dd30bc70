import numpy as np

from .driver import Work

class Rows(Work):
    def __init__(self, out: np.ndarray, rows: np.ndarray) -> None: ...
    def run(self, threads: int) -> None: ...

class Mirror(Rows): ...

class Spread(Rows):
    def __init__(
        self, out: np.ndarray, rows: np.ndarray, ranks: np.ndarray, threads: int
    ) -> None: ...
