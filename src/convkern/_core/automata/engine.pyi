import numpy as np

from ..engine import Engine
from .gauge import Gauge
from .program import Program

STRIP: int

class PairLanes(Engine):
    def __init__(
        self,
        name: str,
        capsule: object,
        codes: np.ndarray,
        logs: np.ndarray,
        program: Program,
        gauge: Gauge,
    ) -> None: ...

class SubsequenceLanes(Engine):
    def __init__(
        self,
        name: str,
        capsule: object,
        codes: np.ndarray,
        logs: np.ndarray,
        letters: int,
        k: int,
        both_strands: bool,
    ) -> None: ...
