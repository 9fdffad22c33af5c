"""Bisection on integers of any size."""

from collections.abc import Callable


def first_with(holds: Callable[[int], bool], low: int, high: int) -> int:
    """Return the least r from `low` to `high` from which a condition holds, or else high + 1."""
    while low <= high:  # The module `bisect` stops at 2⁶³.
        middle = (low + high) // 2
        if holds(middle):
            high = middle - 1
        else:
            low = middle + 1
    return low
