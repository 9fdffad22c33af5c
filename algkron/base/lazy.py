"""Read-only sequences that build each item when it is asked for."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar, overload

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
