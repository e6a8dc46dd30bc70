import numpy as np

from ..logspace.base import Recurrence
from .program import Program

class PairAutomaton(Recurrence):
    def __init__(self, codes: np.ndarray, program: Program) -> None: ...
