"""The budget of the search."""

from collections.abc import Iterator
from contextlib import contextmanager


class Spent(Exception):
    """An attempt is given up."""


class Budget:
    """Work that is left, in units of about a microsecond."""

    def __init__(self, left: int) -> None:
        self.left = self.whole = left

    def spend(self, amount: float) -> None:
        """Pay for a step before it is taken. One that is too dear is not paid for."""
        if amount > self.left:
            raise Spent
        self.left -= int(amount) + 1

    @contextmanager
    def attempt(self, most: int) -> Iterator[None]:
        """Let a block spend so much at most, and end it quietly when that runs out."""
        reserved = max(self.left - most, 0)
        self.left -= reserved
        try:
            yield
        except Spent:
            pass
        finally:
            self.left += reserved
