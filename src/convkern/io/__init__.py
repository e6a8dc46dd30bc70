"""Files of items, labels and matrices."""

from .items import read_items
from .labels import read_labels
from .matrices import GramFile, read_gram
from .records import Records
from .sequences import read_sequences
from .series import read_series
from .trees import read_trees
from .writers import write_gram, write_neighbors

__all__ = [
    "GramFile",
    "Records",
    "read_gram",
    "read_items",
    "read_labels",
    "read_sequences",
    "read_series",
    "read_trees",
    "write_gram",
    "write_neighbors",
]
