import numpy as np

def arrange(
    out: np.ndarray, rows: np.ndarray, ranks: np.ndarray, triangle: bool, threads: int
) -> None: ...
