"""Objects that are their constructor's arguments, in the way that scikit-learn expects."""

import copy
import inspect
from collections.abc import Iterator
from numbers import Real
from typing import Any, Self

import numpy as np


class Parameterized:
    """A constructor stores each argument, unchanged, under its own name and then calls `_check`."""

    def _check(self) -> None:
        """Raise for parameters that are invalid, and warn of those that are unwise."""

    @classmethod
    def _signature(cls) -> dict[str, inspect.Parameter]:
        parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
        return {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name.

        With `deep`, those of inner kernels are included: ``kernel__gamma`` for a wrapper, and
        ``kernels__0__gamma`` for a list or dict of kernels.
        """
        params = {name: getattr(self, name) for name in self._signature()}
        if deep:
            for name, value in list(params.items()):
                params.update(_nested(name, value))
        return params

    def set_params(self, **params: Any) -> Self:
        """Change parameters, all or none, and return this object.

        An inner kernel is replaced by a changed copy, so that other users of it are not affected.
        """
        self.__dict__.update(_changed(self, params).__dict__)
        return self

    def __repr__(self) -> str:
        shown = [
            f"{name}={_short(getattr(self, name))}"
            for name, parameter in self._signature().items()
            if not _equal(getattr(self, name), parameter.default)
        ]
        return f"{type(self).__name__}({', '.join(shown)})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Parameterized):
            return NotImplemented
        return type(self) is type(other) and _equal(self.get_params(False), other.get_params(False))

    def __hash__(self) -> int:
        # Parameters can change and can be arrays, yet scikit-learn looks kernels up in dicts.
        return hash(type(self))


def _members(value: Any) -> dict[str, Any]:
    """Return what can be addressed inside `value` with a double underscore."""
    if isinstance(value, Parameterized):
        return value.get_params(deep=False)
    if isinstance(value, list | tuple | dict):
        pairs = value.items() if isinstance(value, dict) else enumerate(value)
        return {str(key): member for key, member in pairs if isinstance(member, Parameterized)}
    return {}


def _nested(prefix: str, value: Any) -> Iterator[tuple[str, Any]]:
    for name, member in _members(value).items():
        yield f"{prefix}__{name}", member
        yield from _nested(f"{prefix}__{name}", member)


def _changed(value: Any, changes: dict[str, Any]) -> Any:
    """Return a checked copy of `value` with `changes` made to its members."""
    members = _members(value)
    inner: dict[str, dict[str, Any]] = {}
    for path, new in changes.items():
        name, _, rest = path.partition("__")
        if name not in members:
            owner = type(value).__name__ if members else _short(value)
            names = value.get_params() if isinstance(value, Parameterized) else members
            known = f"; its parameters are {', '.join(names)}" if members else ""
            raise ValueError(f"{owner} has no parameter {name!r}{known}")
        if rest:
            inner.setdefault(name, {})[rest] = new
        else:
            members[name] = new
    members.update({name: _changed(members[name], more) for name, more in inner.items()})
    if isinstance(value, dict):
        return {key: members.get(str(key), old) for key, old in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(members.get(str(i), old) for i, old in enumerate(value))
    result = copy.copy(value)
    result.__dict__.update(members)
    result._check()
    return result


def _equal(a: Any, b: Any) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_equal(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_equal, a, b))
    if hasattr(a, "__array__") or hasattr(b, "__array__"):
        return np.array_equal(a, b)
    return bool(a == b)


def _short(value: Any) -> str:
    if isinstance(value, np.generic):
        return repr(value.item())
    if isinstance(value, np.ndarray):
        return repr(value.tolist()) if value.size <= 16 else f"<array of shape {value.shape}>"
    if isinstance(value, list | tuple) and len(value) > 4 and _is_row(value[0]):
        return f"<table of {len(value)} rows>"
    return repr(value)


def _is_row(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray) and all(isinstance(v, Real) for v in value)
