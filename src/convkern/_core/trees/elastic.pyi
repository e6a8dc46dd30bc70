import numpy as np

from ..engine import Engine

class Elastic(Engine):
    def __init__(self, nodes: np.ndarray, wide: bool, decay: float) -> None: ...
