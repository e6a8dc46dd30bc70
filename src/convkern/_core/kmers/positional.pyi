import numpy as np

from ..engine import Engine

class Positional(Engine):
    def __init__(self, codes: np.ndarray, degree: int) -> None: ...
