"""Matrices on disk, written block by block, resumable, and on a Dask cluster if there is one.

This needs the extra ``convkern[dask]``.
"""

from ._status import Status, status
from ._write import distance, gram

__all__ = ["Status", "distance", "gram", "status"]
