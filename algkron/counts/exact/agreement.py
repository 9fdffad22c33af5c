"""The rule by which counts modulo primes are believed."""

from collections.abc import Iterable
from typing import TypeVar

from algkron.counts.exact.fibres import FibreCount

T = TypeVar("T", int, FibreCount)


def agreed(counts: Iterable[T]) -> T | None:
    """Return the largest count, once two primes have given it. Bad luck tends to lower one."""
    seen: list[T] = []
    for count in counts:
        seen.append(count)
        if seen.count(max(seen)) == 2:
            return max(seen)
    return None
