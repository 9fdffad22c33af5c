"""The parametric bootstrap: the law of G² among samples from the fit itself."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from algkron import limits, progress
from algkron.base.cores import cores
from algkron.base.results import Result
from algkron.base.typeset import counted
from algkron.errors import ConvergenceError
from algkron.inference.proportions import wilson_interval

_TIE = 1e-7  # between two values of G², relative to the larger of them and 1
_WORTH_SHARING = 3.0  # seconds of work that pay for starting other processes
_PROBE = 3  # samples whose time tells that

Refit = Callable[[np.random.Generator], float]
"""Draws a sample, fits it, and returns its G²."""


@dataclass(frozen=True, repr=False)
class Bootstrap(Result):
    """The observed `deviance`, and the `deviances` of some samples that were drawn from the fit.

    A sample whose fit did not converge has NaN, and counts as extreme.
    """

    deviance: float
    deviances: tuple[float, ...] = field(compare=False)
    reading: str | None = field(default=None, compare=False)
    status: Literal["estimated"] = field(default="estimated", init=False)

    @property
    def samples(self) -> int:
        """The number of samples."""
        return len(self.deviances)

    @property
    def failed(self) -> int:
        """The number of samples whose fit did not converge."""
        return sum(map(math.isnan, self.deviances))

    @property
    def _extreme(self) -> int:
        least = self.deviance - _TIE * max(self.deviance, 1)
        return sum(not own < least for own in self.deviances)

    @property
    def p_value(self) -> float:
        """The share of the samples, with the data as one more, whose G² is at least the data's."""
        return (self._extreme + 1) / (self.samples + 1)

    @property
    def value(self) -> float:
        """The p-value."""
        return self.p_value

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the p-value that endless samples would give."""
        return wilson_interval(self._extreme / self.samples, self.samples)

    @property
    def summary(self) -> str:
        low, high = self.interval
        return (
            f"G² = {self.deviance:.6g}, bootstrap p = {self.p_value:.4g} "
            f"(95% interval {low:.4g} to {high:.4g}, from {counted(self.samples, 'sample')})"
        )

    def _details(self) -> list[str]:
        return (
            [f"{self.failed:,} fits did not converge, and count as extreme"] if self.failed else []
        )


def _deviance(refit: Refit, seed: np.random.SeedSequence, caps: Mapping[str, int]) -> float:
    try:
        with limits.set_to(**caps), progress.listening(None), np.errstate(all="ignore"):
            return refit(np.random.default_rng(seed))
    except ConvergenceError:
        return math.nan


def _deviances(refit: Refit, seeds: list[np.random.SeedSequence]) -> Iterator[float]:
    """Each sample has its own seed, so where it is fitted does not change the result."""
    caps = {name: limits.get(name) for name in limits.DEFAULTS}
    quickest = math.inf
    for done, seed in enumerate(seeds):
        if done >= _PROBE and cores() > 1 and quickest * (len(seeds) - done) > _WORTH_SHARING:
            from joblib import Parallel, delayed

            jobs = (delayed(_deviance)(refit, own, caps) for own in seeds[done:])
            yield from Parallel(cores(), return_as="generator")(jobs)
            return
        start = time.perf_counter()
        yield _deviance(refit, seed, caps)
        quickest = min(quickest, time.perf_counter() - start)


def deviances(refit: Refit, samples: int, rng: np.random.Generator) -> tuple[float, ...]:
    """Draw and fit so many samples, on all cores if that takes long."""
    limits.require("cases", samples, "the number of samples")
    seeds = np.random.SeedSequence(int(rng.integers(2**63))).spawn(samples)
    found = []
    for deviance in _deviances(refit, seeds):
        found.append(deviance)
        progress.report(f"bootstrap: {len(found):,} of {samples:,} samples")
    return tuple(found)
