from collections.abc import Sequence
from types import ModuleType

import numpy as np

from ..engine import Engine

LETTERS_IN_ROW: int
LONGEST_WINDOW: int

class Hamming(Engine):
    def __init__(
        self, codes: np.ndarray, k: int, both_strands: bool, weights: Sequence[int]
    ) -> None: ...

class HammingLanes(Hamming):
    def __init__(
        self,
        codes: np.ndarray,
        k: int,
        both_strands: bool,
        weights: Sequence[int],
        variant: ModuleType,
    ) -> None: ...
