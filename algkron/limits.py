"""Size limits. A job past one is refused before it starts.

>>> from algkron import limits
>>> with limits.set_to(parameters=10**9):
...     limits.get("parameters")
1000000000
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

from algkron.errors import InputError, TooLargeError, brief

__all__ = ["DEFAULTS", "get", "set_to"]

DEFAULTS: Mapping[str, int] = MappingProxyType(
    {
        "text": 5 * 10**6,
        "steps": 4 * 10**6,
        "variables": 10**6,
        "faces": 2 * 10**6,
        "parameters": 10**8,
        "columns": 2000,
        "entries": 2 * 10**7,
        "matrix": 4 * 10**8,
        "work": 4 * 10**9,
        "scan": 4 * 10**8,
        "cases": 10**6,
        "cells": 300_000,
        "nonzeros": 8 * 10**6,
        "polytope": 25,
        "degree": 150,
        "unknowns": 300,
        "solutions": 10_000,
        "bits": 10**7,
        "symbolic": 10**7,
        "groebner": 10**9,
    }
)

_current: ContextVar[Mapping[str, int]] = ContextVar("limits", default=DEFAULTS)


def get(name: str) -> int:
    """Return the value that a limit has now."""
    return _current.get()[name]


@contextmanager
def set_to(**values: int) -> Iterator[None]:
    """Change limits for the length of a `with` block."""
    for name, value in values.items():
        if name not in DEFAULTS:
            raise InputError(f"no limit is called {name!r}; the limits are {', '.join(DEFAULTS)}")
        if type(value) is not int or value < 0:
            raise InputError(f"the limit {name} must be a whole number, got {brief(value)}")
    token = _current.set({**_current.get(), **values})
    try:
        yield
    finally:
        _current.reset(token)


def require(name: str, amount: int, what: str) -> None:
    """Refuse the job if `amount`, described by `what`, is past the limit `name`."""
    if amount > get(name):
        raise TooLargeError(
            f"too large: {what} would be {magnitude(amount)}, and the limit is "
            f"{magnitude(get(name))}. To lift it, use `with algkron.limits.set_to({name}=N):` "
            f"or `--limit {name}=N`"
        )


@contextmanager
def within_memory() -> Iterator[None]:
    """Turn a lack of memory into a refusal, for a job whose size cannot be known beforehand."""
    try:
        yield
    except MemoryError:
        raise TooLargeError(
            "too large: the job needs more memory than this process may have"
        ) from None


def magnitude(amount: int) -> str:
    """Print a count in full, or as a power of two if it is astronomical."""
    return f"{amount:,}" if amount < 10**15 else f"about 2^{amount.bit_length() - 1}"
