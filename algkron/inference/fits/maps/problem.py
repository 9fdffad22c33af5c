"""What is maximised: a likelihood of a map's outputs, over the parameters that are not fixed."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from algkron import limits
from algkron.inference.fits.bounds import Interval
from algkron.inference.fits.maps.climbing import Box, Local
from algkron.inference.fits.maps.likelihoods import LogLikelihood
from algkron.models.base import Model, require_defined
from algkron.models.explicit import ExplicitMap
from algkron.models.written import Written
from algkron.programs.floats import FloatMap
from algkron.programs.program import Builder
from algkron.ranks.sampling import find_witness

Write = Callable[[Builder, list[int]], list[int]]
"""Adds a map's outputs to a program, given the node of each parameter."""


class Domain:
    """A map on a box. Its first `size` outputs are coordinates. `free` lists its unknowns."""

    def __init__(
        self, names: Sequence[str], intervals: Sequence[Interval], write: Write, size: int
    ) -> None:
        self.names, self.intervals, self.size = list(names), list(intervals), size
        self.free = [i for i, own in enumerate(intervals) if not own.is_point]
        builder, nodes = Builder(len(self.free)), iter(range(len(self.free)))
        point = [
            builder.constant(own.low or 0) if own.is_point else next(nodes) for own in intervals
        ]
        self.program = builder.finish(write(builder, point))
        work = 100 * len(self.program.kinds) * len(self.free)
        limits.require("work", work, "the operations of a hundred Newton steps")
        self.map = FloatMap(self.program)
        ends = np.array([intervals[i].floats() for i in self.free]).reshape(-1, 2)
        self.box = Box(*ends.T)

    def image(self, projective: bool = False) -> Model:
        """Return the map onto the coordinates, as a model."""
        program = replace(self.program, outputs=self.program.outputs[: self.size])
        return Written(ExplicitMap(program, tuple(self.names[i] for i in self.free), projective))

    @cached_property
    def rank(self) -> int:
        """The dimension of the image, as the rank of the Jacobian at the better of two points."""
        image, rng = self.image(), random.Random(0)
        require_defined(image)
        return max(find_witness(image, False, len(self.free), rng, True).rank for _ in range(2))

    def named(self, point: np.ndarray) -> dict[str, float]:
        """Return all the parameters by name, given the free ones."""
        values = np.array([own.floats()[0] for own in self.intervals])
        values[self.free] = point
        return dict(zip(self.names, (values + 0.0).tolist()))


@dataclass(frozen=True)
class Objective:
    """The mean log-likelihood of the parameters, with a `barrier` of some weight."""

    domain: Domain
    likelihood: LogLikelihood
    barrier: float = 0.0

    def values(self, points: np.ndarray) -> np.ndarray:
        return self.likelihood.values(self.domain.map(points), self.barrier)

    def derivatives(self, points: np.ndarray) -> Local:
        return self.with_information(points)[0]

    def with_information(self, points: np.ndarray) -> tuple[Local, np.ndarray]:
        """Differentiate by the chain rule. Return Fisher's information too."""
        outputs = self.domain.map(points)
        slopes = self.likelihood.slopes(outputs, self.barrier)
        jacobians, of_the_map = self.domain.map.derivatives(points, slopes)
        outer = self.likelihood.curvatures(outputs, jacobians, self.barrier)
        information = self.likelihood.information(outputs, jacobians)
        scales = np.einsum("pii->pi", abs(outer) + abs(of_the_map) + information)
        gradients = np.einsum("pij,pj->pi", jacobians, slopes)
        return Local(gradients, outer + of_the_map, scales), information


@dataclass(frozen=True)
class Nearness:
    """Minus half the squared distance to the data, or to a `margin` inside the domain.

    Its Hessian is that of Gauss and Newton. It leads to the domain from anywhere.
    """

    domain: Domain
    likelihood: LogLikelihood
    margin: float | None

    def values(self, points: np.ndarray) -> np.ndarray:
        outputs = self.domain.map(points)
        squares = (self.likelihood.misfits(outputs, self.margin)[0] ** 2).sum(axis=1)
        return np.where(np.isfinite(outputs).all(axis=1), -squares / 2, -np.inf)

    def derivatives(self, points: np.ndarray) -> Local:
        misfits, units = self.likelihood.misfits(self.domain.map(points), self.margin)
        jacobians = self.domain.map.jacobians(points) / units[:, None]
        squares = jacobians @ jacobians.mT
        gradients = -np.einsum("pij,pj->pi", jacobians, misfits)
        return Local(gradients, -squares, np.einsum("pii->pi", squares))
