"""What the ways of sampling tables share."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np

from algkron import limits
from algkron.base.cores import cores
from algkron.inference.proportions import wilson_interval
from algkron.inference.tests.scores import Ordering

T = TypeVar("T")

DRAWS = 200_000


class Sample(NamedTuple):
    """`share` of the `draws` were extreme, and they are worth `effective` independent ones."""

    share: float
    draws: int
    effective: float
    tables: np.ndarray | None

    @classmethod
    def independent(
        cls, statistics: np.ndarray, observed: float, ordering: Ordering, tables: np.ndarray | None
    ) -> "Sample":
        """Count the hits among independent draws."""
        share = float((statistics >= ordering.threshold(observed, statistics)).mean())
        return cls(share, len(statistics), len(statistics), tables)

    @property
    def p_value(self) -> float:
        """The share, with the observed table as one more draw, so that it is never 0."""
        return (self.share * self.effective + 1) / (self.effective + 1)

    @property
    def standard_error(self) -> float:
        """That of a binomial share, with two more hits and misses, so that it is never 0."""
        share = (self.share * self.effective + 2) / (self.effective + 4)
        return math.sqrt(share * (1 - share) / self.effective)

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the share."""
        return wilson_interval(self.share, self.effective)


def require_kept(count: int, cells: int, flexible: bool) -> int:
    """Return how many tables can be kept: `count`, or if that is `flexible` perhaps fewer."""
    count = min(count, max(limits.get("entries") // cells, 200)) if flexible else count
    limits.require("entries", count * cells, "the cells of the tables to keep")
    return count


def stream(rng: random.Random) -> np.ndarray:
    """Return the state of a new stream of random numbers for a kernel."""
    return np.array([rng.getrandbits(64)], dtype=np.uint64)


def in_parallel(function: Callable[..., T], jobs: Sequence[tuple[Any, ...]]) -> Iterator[T]:
    """Yield each job's result in order. A few run at a time, so Ctrl-C waits for those only."""
    width = min(cores(), 8)
    with ThreadPoolExecutor(width) as pool:
        for start in range(0, len(jobs), width):
            yield from pool.map(lambda job: function(*job), jobs[start : start + width])
