"""Keeps NumPy integers that may have overflowed out of a traced map.

NumPy turns them into Python's before a term meets them, so the operands of its calls are watched.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from algkron.exact.inputs import refuse_wrapped


def _bare(value: Any) -> Any:
    """Return an operand that NumPy treats as it does any other."""
    if isinstance(value, Watched):
        return value.view(np.ndarray)
    return np.array(value, dtype=object) if isinstance(value, Watcher) else value


def _call(function: Callable[..., Any], operands: Iterable[Any]) -> Any:
    for operand in operands:
        if isinstance(operand, np.ndarray | np.integer):
            refuse_wrapped(np.asarray(operand), "a constant of the map", "dtype=object")
    result = function()
    return result.view(Watched) if type(result) is np.ndarray and result.dtype == object else result


class Watcher:
    """A number or array that looks at what NumPy's operators combine it with."""

    __slots__ = ()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(map(_bare, options["out"]))
        return _call(lambda: getattr(ufunc, method)(*map(_bare, inputs), **options), inputs)


class Watched(Watcher, np.ndarray):  # type: ignore[misc]
    """An array of terms. What NumPy computes from it is watched too."""

    def __array_function__(
        self, function: Any, types: Iterable[type], args: Iterable[Any], options: Mapping[str, Any]
    ) -> Any:
        plain = super().__array_function__
        return _call(lambda: plain(function, types, args, options), args)
