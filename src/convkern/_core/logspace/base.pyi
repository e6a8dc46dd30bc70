import numpy as np

from ..engine import Engine

class Recurrence(Engine):
    def __init__(self, states: int) -> None: ...
    def record(self, matches: np.ndarray) -> None: ...
