"""For a model that is made from another, and keeps some of its conventions."""

from typing import Any


class _Delegated:
    def __init__(self, source: str) -> None:
        self._source = source

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else getattr(getattr(instance, self._source), self._name)


def same_as(source: str) -> Any:
    """In a class, `states = same_as("whole")` makes `self.states` mean `self.whole.states`."""
    return _Delegated(source)
