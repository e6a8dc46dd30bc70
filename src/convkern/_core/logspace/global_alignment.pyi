import numpy as np

from .base import Recurrence

class GlobalAlignment(Recurrence):
    skew: int
    def __init__(
        self, data: np.ndarray, table: np.ndarray | None, sigma: float, gaussian: bool, band: float
    ) -> None: ...
    def weights(self, x: np.ndarray, y: np.ndarray, y_start: int) -> np.ndarray: ...
