"""The simple convolution of functions, and P-kernels on finite sets (Haussler eq. 5 and 11)."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from .. import _checks, _values
from .._items import Items, collect
from .._params import Parameterized
from .._values import Values
from ..algebra import _Unary, check_kernel
from ..kernel import Kernel
from ..kernels.constructions import SetKernel, ZeroExtension, _decompositions, _fields, _objects
from ..kernels.constructions._sums import weighted_sums
from ._field import reported


class SimpleConvolution(Parameterized):
    """The function g(x) = Σ Π g_d(u_d) over the decompositions u of x (eq. 5).

    Parameters
    ----------
    parts : callable
        As for `convkern.Convolution`, weights included.
    functions : sequence of callables
        One real function for each part.

    Examples
    --------
    With every g_d equal to 1 it counts decompositions, here the divisors of a number:

    >>> def factors(n):
    ...     return ((d, n // d) for d in range(1, n + 1) if n % d == 0)
    >>> g = SimpleConvolution(factors, [lambda n: 1, lambda n: 1])
    >>> g(6), g(7)
    (4.0, 2.0)
    """

    def __init__(
        self, parts: Callable[[Any], Iterable[Any]], functions: Sequence[Callable[[Any], float]]
    ) -> None:
        self.parts = parts
        self.functions = functions
        self._check()

    def _check(self) -> None:
        _objects.check_function("parts", self.parts)
        if not isinstance(self.functions, list | tuple) or not self.functions:
            raise TypeError("functions must be a list with one function for each part")
        for d, function in enumerate(self.functions):
            _objects.check_function(f"functions[{d}]", function)

    def __call__(self, x: Any, *, log: bool = False) -> float:
        """Return g(x), or its logarithm, which is in range however small the products are."""
        from scipy.sparse import csr_array

        batch, found = _decompositions.read(self.parts, Items([x], lambda _: "x"))
        if not len(batch.data):
            return -np.inf if log else 0.0
        fields = _fields.split(found, self.functions, _decompositions.COUNT_HINT)
        products = reduce(_values.multiply, map(_column, self.functions, fields))
        numbers, weights = batch.data.T
        row = csr_array((weights, numbers.astype(np.intp), [0, len(weights)]), (1, len(found)))
        total = weighted_sums(row, products)
        if log:
            return float(total.positive_logs("log=True")[0, 0])
        if not total.is_log:
            return float(total.data[0, 0])
        return float(np.ravel(total.signs())[0] * reported(total.data[0, 0], False, "g(x)"))


def _column(function: Callable[[Any], float], field: Items) -> Values:
    parts, codes = _objects.distinct(field)
    values = _objects.applied(function, parts)
    checked = _objects.reals(values, lambda i: f"the function of {parts.name(i)}")
    return Values(checked[codes, None], False)


class Divided(_Unary):
    """K(x, y) / Z for a kernel that is nowhere negative, with Z given by its logarithm."""

    def __init__(self, kernel: Kernel, log_z: float) -> None:
        self.kernel = kernel
        self.log_z = log_z
        self._check()

    def _check(self) -> None:
        check_kernel("kernel", self.kernel)
        _checks.number("log_z", self.log_z)

    def _apply(self, values: Values) -> Values:
        logs = values.logs()
        if logs.negative is not None and logs.negative.any():
            raise ValueError("the kernel has negative values, so it cannot be a distribution")
        logs.data -= self.log_z
        return logs


def p_kernel(kernel: Kernel, items: Iterable[Any]) -> Kernel:
    """Return K(x, y)/Z on a finite set and 0 outside it, where Z sums K over the set (eq. 11).

    Z is computed now, in tiles and in logarithms, so call this again after changing `kernel`.
    An item that is listed twice counts once.

    Raises
    ------
    ValueError
        If the kernel is negative somewhere on the set, or 0 everywhere.

    Examples
    --------
    >>> import convkern as ck
    >>> p_kernel(ck.Independent(len), ["A", "CGT"]).gram(["A", "CGT", "AA"]).round(6)
    array([[0.0625, 0.1875, 0.    ],
           [0.1875, 0.5625, 0.    ],
           [0.    , 0.    , 0.    ]])
    """
    listed = collect(items, "items")
    domain = listed.take(_objects.number(_objects.value_keys(listed))[0]).values
    whole = Items([domain], lambda _: "items")
    log_z = float(SetKernel(Divided(kernel, 0.0)).gram(whole, log=True)[0, 0])
    if log_z == -np.inf:
        raise ValueError("the kernel sums to 0 over these items, so it cannot be a distribution")
    return ZeroExtension(Divided(kernel, log_z), domain)
