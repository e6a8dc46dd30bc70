"""NumPy's files, read without unpickling anything."""

import numpy as np

from ._text import PathLike, name_of


def load_npy(path: PathLike) -> np.ndarray:
    """Map a .npy file of real numbers. Changes to the array never reach the file."""
    try:
        # Mapping checks the header's shape against the file's size before anything is allocated.
        array = np.lib.format.open_memmap(path, mode="c")
    except (ValueError, EOFError) as error:
        raise ValueError(f"{name_of(path)} is not a whole .npy file of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name_of(path)} holds {array.dtype}, not real numbers")
    return np.asarray(array)
