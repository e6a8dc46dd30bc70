import numpy as np

from .base import Recurrence

class LocalAlignment(Recurrence):
    def __init__(self, codes: np.ndarray, s: np.ndarray, d: float, e: float) -> None: ...
