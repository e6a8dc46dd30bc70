"""A convkern kernel as the covariance of scikit-learn's Gaussian processes."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.gaussian_process import kernels

from .. import _checks
from .._items import Items
from .._run import Run
from .._values import Values
from ..algebra import Normalized, check_kernel
from ..alphabet import resolve
from ..kernel import Kernel
from ..kernels import defaults
from ..kernels.pair_hmm import PairHMM
from ..kernels.soft_edit import SoftEdit
from ._samples import unwrapped

_STEP = 2.0**-16
"""In the logarithm of a parameter. Rounding goes as 1/step, and truncation as step²."""

_MARGIN = 1024
"""log K can have a pole where a valid range ends. This many steps away, it costs under 1e-6."""


class GPKernel(kernels.GenericKernelMixin, kernels.Kernel):
    """A `sklearn.gaussian_process` kernel, whose chosen parameters are fitted to the data.

    It combines with `ConstantKernel` and `WhiteKernel`. Pass items that are not plain strings to
    the Gaussian process through `as_samples`. A gradient costs two more Gram matrices for each
    free parameter, and none for the width of an outermost normalisation.

    Parameters
    ----------
    kernel : Kernel
        Its parameters are where the search starts. Normalise an alignment kernel first.
    bounds : dict
        A range ``(low, high)`` of positive numbers for each parameter to fit, by its name in
        ``kernel.get_params()``, such as ``"width"`` or ``"kernel__gamma"``. The others stay fixed.

    Examples
    --------
    >>> import convkern as ck
    >>> from convkern.sklearn import GPKernel
    >>> from sklearn.gaussian_process import GaussianProcessRegressor
    >>> from sklearn.gaussian_process.kernels import WhiteKernel
    >>> k = GPKernel(ck.SoftEdit(gamma=3.0).normalized(10.0), {"width": (1, 1000)})
    >>> X = ["A" * n + "C" * (8 - n) for n in (0, 1, 2, 3, 5, 6, 7, 8)]
    >>> y = [x.count("A") / 4 - 1 for x in X]
    >>> gp = GaussianProcessRegressor(k + WhiteKernel(0.01, "fixed")).fit(X, y)
    >>> abs(gp.predict(["AAAACCCC"])).round(1)
    array([0.])
    """

    def __init__(self, kernel: Kernel, bounds: Mapping[str, tuple[float, float]]) -> None:
        self.kernel = kernel
        self._ranges = bounds
        self._free()

    # scikit-learn reads `bounds` as the logarithms of the ranges, and expects the constructor's
    # arguments from `get_params`. The two meanings have to be kept apart.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return `kernel` and `bounds` as given, and with `deep` the kernel's own parameters."""
        inner = self.kernel.get_params() if deep else {}
        nested = {f"kernel__{name}": value for name, value in inner.items()}
        return {"kernel": self.kernel, "bounds": self._ranges, **nested}

    def set_params(self, **params: Any) -> Self:
        """Change parameters, all or none. The kernel is replaced by a changed copy."""
        kernel, bounds = params.pop("kernel", self.kernel), params.pop("bounds", self._ranges)
        check_kernel("kernel", kernel)
        for name in params:
            if not name.startswith("kernel__"):
                known = ", ".join(self.get_params())
                raise ValueError(f"GPKernel has no parameter {name!r}; its parameters are {known}")
        changes = {name.removeprefix("kernel__"): value for name, value in params.items()}
        self.__dict__.update(type(self)(_with(kernel, changes), bounds).__dict__)
        return self

    @property
    def hyperparameters(self) -> list[kernels.Hyperparameter]:
        """The free parameters, in the order of `theta`, which is that of `bounds` as given."""
        return [
            kernels.Hyperparameter(f"kernel__{name}", "numeric", self._ranges[name])
            for name in self._free()
        ]

    @property
    def theta(self) -> NDArray[np.float64]:
        """The logarithms of the free parameters."""
        return np.log(list(self._free().values()))

    @theta.setter
    def theta(self, theta: ArrayLike) -> None:
        names, values = self._free(), np.exp(np.ravel(theta)).tolist()
        if len(values) != len(names):
            raise ValueError(f"theta must have {len(names)} entries, not {len(values)}")
        self.kernel = _with(self.kernel, dict(zip(names, values, strict=True)))

    def __call__(
        self, X: Iterable[Any], Y: Iterable[Any] | None = None, eval_gradient: bool = False
    ) -> Any:
        """Return K(X, Y); with `eval_gradient`, also its derivatives by `theta` on a last axis."""
        if Y is not None and eval_gradient:
            raise ValueError("the gradient can only be evaluated when Y is None")
        if Y is not None and Y is not X:
            return self.kernel.gram(unwrapped(X, "X"), unwrapped(Y, "Y"))
        items = unwrapped(X)
        if not eval_gradient:
            return self.kernel.gram(items)
        # Not `gram`, which would warn of each narrow width that the optimiser merely tries.
        run = Run.of()
        batch, _ = self.kernel._operands(items, None, run)
        here = self.kernel._matrix(batch, None, run)
        K = self.kernel._finish(copy.deepcopy(here), batch, None, run, log=False)
        here, free = here.logs(), self._free()
        gradient = np.empty((*K.shape, len(free)))
        for i, (name, value) in enumerate(free.items()):
            if name == "width" and isinstance(self.kernel, Normalized) and here.negative is None:
                gradient[..., i] = -K * np.where(K > 0, here.data, 0)
            else:
                gradient[..., i] = _derivative(self.kernel, name, value, items, K, here)
        return K, gradient

    def diag(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """Return K(x, x) for each item."""
        return self.kernel.diag(unwrapped(X))

    def is_stationary(self) -> bool:
        """Return False, since items have no difference x - y."""
        return False

    def __repr__(self) -> str:
        return f"GPKernel({self.kernel!r}, {self._ranges!r})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, GPKernel)
            and self.kernel == other.kernel
            and self.hyperparameters == other.hyperparameters
        )

    def _free(self) -> dict[str, float]:
        """Check the bounds, and return the value of each parameter that they name."""
        check_kernel("kernel", self.kernel)
        if not isinstance(self._ranges, Mapping):
            raise TypeError(
                f"bounds must be a dict such as {{'width': (1, 100)}}, not {self._ranges!r}"
            )
        params, values = self.kernel.get_params(), {}
        for name, limits in self._ranges.items():
            if name not in params:
                raise ValueError(
                    f"bounds names {name!r}, but the kernel's parameters are {', '.join(params)}"
                )
            if isinstance(limits, str) and limits == "fixed":
                continue
            if np.shape(limits) != (2,):
                raise ValueError(f"the bounds of {name} must be a pair (low, high), not {limits!r}")
            low = _checks.number(f"the lower bound of {name}", limits[0], above=0)
            _checks.number(f"the upper bound of {name}", limits[1], at_least=low)
            path, _, own = name.rpartition("__")
            value = params[name]
            if value is None:
                value = _default(params[path] if path else self.kernel, own)
            values[name] = _checks.number(f"to be fitted, {name}", value, above=0)
        return values


def _default(owner: Kernel, name: str) -> float | None:
    """Return the number that None stands for, where that depends on the alphabet."""
    if isinstance(owner, SoftEdit) and name == "gamma":
        return owner._gamma()
    if isinstance(owner, PairHMM):
        gamma, insertion = defaults.pair_hmm_rates(resolve(owner.alphabet))
        return {"gamma": gamma, "insertion": insertion}.get(name)
    return None


def _with(kernel: Kernel, changes: dict[str, Any]) -> Kernel:
    return copy.copy(kernel).set_params(**changes) if changes else kernel


def _derivative(
    kernel: Kernel, name: str, value: float, items: Items, K: np.ndarray, here: Values
) -> NDArray[np.float64]:
    """Return dK/d(log value), from differences of log K, which is far smoother than K."""

    def moved(by: float) -> Kernel:
        return _with(kernel, {name: value * math.exp(by)})

    run = Run.of()
    of_logs, of_values = np.zeros_like(K), np.zeros_like(K)
    smooth = np.full(K.shape, here.negative is None)
    for offset, weight in _stencil(moved).items():
        neighbour = moved(offset)
        there = neighbour._matrix(neighbour._prepare(items, run), None, run).logs()
        smooth &= there.negative is None
        with np.errstate(invalid="ignore"):
            of_logs += weight * (there.data - here.data)
        of_values += weight * (there.plain() - K)
    # Where K is 0 or can change its sign, the logarithm is of no use.
    np.multiply(K, of_logs, out=of_values, where=smooth & np.isfinite(of_logs))
    return of_values


def _stencil(moved: Callable[[float], Kernel]) -> dict[float, float]:
    """Return weights by offset, such that f′(0) ≈ Σ weight·(f(offset) - f(0))."""

    def valid(offset: float) -> bool:
        try:
            moved(offset)
        except ValueError:
            return False
        return True

    for step in (_STEP, _STEP / 16, _STEP / 256):
        if valid(_MARGIN * step) and valid(-_MARGIN * step):
            return {step: 0.5 / step, -step: -0.5 / step}
    inwards = _STEP if valid(_MARGIN * _STEP) else -_STEP
    return {inwards: 2 / inwards, 2 * inwards: -0.5 / inwards}
