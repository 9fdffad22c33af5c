"""Sequences and fields whose contents are built when they are asked for."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar, overload

T = TypeVar("T")


class Lazy(Sequence[T]):
    """A sequence that compares like a list and prints as a summary when it is long."""

    @abstractmethod
    def _item(self, index: int) -> T: ...

    @overload
    def __getitem__(self, key: int) -> T: ...
    @overload
    def __getitem__(self, key: slice) -> list[T]: ...
    def __getitem__(self, key: Any) -> Any:
        chosen = range(len(self))[key]
        return [self._item(i) for i in chosen] if isinstance(key, slice) else self._item(chosen)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Lazy | list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other))

    def __hash__(self) -> int:
        return len(self)

    def __repr__(self) -> str:
        if len(self) <= 20:
            return repr(list(self))
        return f"[{self[0]!r}, ... {len(self):,} in all]"


class Deferred(Generic[T]):
    """A dataclass field that is given as a value, or as a function that runs on first use."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: T | Callable[[], T]) -> None:
        vars(instance)[self._name] = value

    def __get__(self, instance: object, owner: type) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        if callable(value := vars(instance)[self._name]):
            value = vars(instance)[self._name] = value()
        return value
