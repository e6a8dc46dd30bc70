import numpy as np

from ..logspace.base import Recurrence

class Subsequence(Recurrence):
    def __init__(
        self, codes: np.ndarray, s: np.ndarray | None, k: int, decay: float, both_strands: bool
    ) -> None: ...
