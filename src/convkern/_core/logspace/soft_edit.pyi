import numpy as np

from .base import Recurrence

class SoftEdit(Recurrence):
    def __init__(
        self, codes: np.ndarray, s: np.ndarray | None, mismatch: float, g: float
    ) -> None: ...
