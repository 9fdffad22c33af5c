"""The one way to count work. It is never time, so that every run gives the same answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil, inf

from algkron import limits
from algkron.errors import TooLargeError


class Spent(TooLargeError):
    """A method is given up, so that another may be tried."""

    def __init__(self, message: str = "too large: the search has run out of its budget") -> None:
        super().__init__(message)


class Budget:
    """How much work a method may do. A unit is about a microsecond, unless its owner says more."""

    def __init__(self, whole: float = inf) -> None:
        self.left = whole
        self.spent = 0

    def require(self, amount: float) -> None:
        """Give up unless so much is left."""
        if amount > self.left:
            self._refuse(amount)

    def spend(self, amount: float) -> None:
        """Pay for a step before it is taken. One that is too dear is not paid for."""
        self.require(amount)
        self.left -= ceil(amount)
        self.spent += ceil(amount)

    def _refuse(self, amount: float) -> None:
        raise Spent

    def affords(self, amount: float) -> bool:
        """Pay for a step if that is possible, and tell whether it was."""
        possible = amount <= self.left
        if possible:
            self.spend(amount)
        return possible

    @contextmanager
    def attempt(self, most: float) -> Iterator[None]:
        """Let a block spend so much at most, and end it quietly when that runs out."""
        reserved = max(self.left - most, 0)
        self.left -= reserved
        try:
            yield
        except Spent:
            pass
        finally:
            self.left += reserved


class Limited(Budget):
    """A budget that one of the user's limits sets. Past it, the job is refused by that name."""

    def __init__(self, limit: str, what: str) -> None:
        super().__init__(limits.get(limit))
        self._limit = limit
        self._what = what

    def _refuse(self, amount: float) -> None:
        limits.require(self._limit, self.spent + ceil(amount), self._what)
