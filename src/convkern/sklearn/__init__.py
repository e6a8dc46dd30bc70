"""Kernels on any items inside scikit-learn's pipelines, searches and Gaussian processes."""

try:
    import sklearn  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "convkern.sklearn needs scikit-learn; install it with: pip install 'convkern[sklearn]'",
        name=error.name,
    ) from error

from ._gaussian_process import GPKernel
from ._samples import as_samples
from ._transformers import GramTransformer, Nystroem

__all__ = ["GPKernel", "GramTransformer", "Nystroem", "as_samples"]
