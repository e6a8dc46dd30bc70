"""Pictures of Gram matrices and of alignments. Each takes and returns Matplotlib axes."""

try:
    import matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "plots need Matplotlib; install it with: pip install 'convkern[plot]'", name=error.name
    ) from error

from ._gram import heatmap, kernel_pca
from ._posterior import posterior

__all__ = ["heatmap", "kernel_pca", "posterior"]
