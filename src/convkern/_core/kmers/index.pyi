import numpy as np

from ..engine import Engine

class Index(Engine):
    def __init__(
        self,
        codes: np.ndarray,
        k: int,
        both_strands: bool,
        *,
        bits: int,
        masks: np.ndarray,
        factors: np.ndarray,
        chances: np.ndarray,
        heaviest: float,
        rival: float = ...,
    ) -> None: ...
