"""Files of items, labels and matrices."""

from .labels import read_labels
from .records import Records
from .sequences import read_sequences
from .series import read_series

__all__ = ["Records", "read_labels", "read_sequences", "read_series"]
