"""Remembering what was computed of one model object."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Generic, TypeVar

M = TypeVar("M")
T = TypeVar("T")


class _Identity(Generic[M]):
    def __init__(self, model: M) -> None:
        self.model = model

    def __hash__(self) -> int:
        return id(self.model)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.model is self.model


def per_object(size: int) -> Callable[[Callable[[M], T]], Callable[[M], T]]:
    """Cache a function for the last few models, by their identity and never by their text.

    `verify` builds its model anew from the certificate, so it finds nothing that a search left.
    """

    def decorate(function: Callable[[M], T]) -> Callable[[M], T]:
        @lru_cache(maxsize=size)
        def cached(key: _Identity[M]) -> T:
            return function(key.model)

        return wraps(function)(lambda model: cached(_Identity(model)))

    return decorate
