"""Items in a form that scikit-learn's checks of its input leave alone."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._batch import objects
from .._items import Items, collect


class _Sample:
    """An item that NumPy can neither unpack nor compare entry by entry.

    A bare array of objects is not enough: scikit-learn looks for NaN in it with ``X != X``, which
    raises for arrays and for Biopython records.
    """

    def __init__(self, item: Any) -> None:
        self.item = item

    def __repr__(self) -> str:
        return f"<sample for convkern.sklearn: {self.item!r:.60}>"


def as_samples(X: Iterable[Any]) -> np.ndarray:
    """Return items as an array of shape ``(len(X),)`` that a Gaussian process accepts.

    scikit-learn's Gaussian processes make one rectangular array of their input. That fails for
    series, token lists and trees of unequal size, and turns the numbers in a record into text.
    The entries of this array are opaque, and the classes of `convkern.sklearn` unwrap them.

    Examples
    --------
    >>> from convkern.sklearn import as_samples
    >>> as_samples([[0.0, 1.0], [2.0, 1.0, 0.5]]).shape
    (2,)
    """
    return objects([_Sample(item) for item in unwrapped(X)])


def unwrapped(X: Iterable[Any], label: str = "") -> Items:
    """Read a collection once, whether or not it comes from `as_samples`."""
    if hasattr(X, "toarray"):
        raise TypeError("sparse matrices are not supported; pass a list of items, or X.toarray()")
    items = collect(X, label)
    return Items([x.item if isinstance(x, _Sample) else x for x in items], items.name)
