import numpy as np

from .base import Recurrence

class PairHMM(Recurrence):
    def __init__(self, codes: np.ndarray, s: np.ndarray, g: np.ndarray, end: float) -> None: ...
