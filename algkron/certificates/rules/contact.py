"""A general point of a mixture has one decomposition, since its contact locus is finite.

Let the component's cone X have dimension n, and let T be the span of its tangent spaces at r
general points. The *contact locus* is the set of points of X whose tangent space lies in T. If T
has dimension rn and a general sum of r points has a second decomposition, then the contact locus
holds more than a ray at each of the r points (Chiantini and Ottaviani).

For a covector c that annihilates T, the Hessian of c·φ vanishes along the contact locus. So the
Hessians of such covectors, stacked, have a rank of at most n − 1, and reach it only if the locus is
one ray there (Chiantini, Ottaviani and Vannieuwenhoven).

Both ranks are taken at one choice of points, modulo a prime. No rank can exceed rn, so T varies
regularly near these points, and the second rank can only be too low.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import CountBounds, UpperBound
from algkron.certificates.format import require
from algkron.certificates.mixtures import EqualSummands, require_equal_summands
from algkron.certificates.rank import rank
from algkron.exact.fields import WordField
from algkron.exact.modular import matmul
from algkron.models.base import Model
from algkron.models.explicit import ExplicitMap, record
from algkron.models.written import Written
from algkron.programs.derivatives import pulled_back
from algkron.programs.program import Builder


def tangents(
    mixture: EqualSummands, field: WordField, points: Sequence[np.ndarray], coordinates: np.ndarray
) -> np.ndarray:
    """Return rows that span the cone's tangent spaces at some points, on some coordinates."""
    component = mixture.component
    entries = len(points) * (component.parameter_count + 1) * len(coordinates)
    limits.require("matrix", entries, "the entries of the tangent spaces")
    is_own = coordinates < component.size  # The other one is the constant 1.
    states = component.states.at(coordinates[is_own])
    spaces = np.zeros((len(points), component.parameter_count + 1, len(coordinates)), np.int64)
    for space, point in zip(spaces, points):
        space[:, is_own] = component.derivatives(field, point, states, cone=True).T
        space[-1, ~is_own] = 1
    return spaces.reshape(-1, len(coordinates))


def hessians(
    component: Model, field: WordField, point: np.ndarray, coordinates: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Return the function from a covector c on some coordinates to the Hessian of c·φ."""
    count = component.parameter_count
    is_own = coordinates < component.size
    states = component.states.at(coordinates[is_own])
    program = record(partial(Model.compute, component), count, component.batches(states))

    # The gradient of c·φ, as a map of the parameters and of c.
    builder = Builder(count + len(states))
    nodes = pulled_back(builder, program, range(count, builder.parameter_count))
    gradient = Written(ExplicitMap(builder.finish(nodes), ("x",) * builder.parameter_count, False))

    def hessian(covector: np.ndarray) -> np.ndarray:
        both = np.vstack([point, covector[is_own, None]])
        return gradient.derivatives(field, both, np.arange(count)[:, None], False)[:, :count]

    return hessian


class Contact(CountBounds, by="contact"):
    """An upper bound on the component's `dimension`, and a point for each summand.

    The `covectors` are zero outside the cone's `coordinates`, which are given by their numbers.
    """

    dimension: UpperBound
    prime: int
    points: list[list[int]]
    coordinates: list[int]
    covectors: list[list[int]]

    quantities = ("preimages",)

    def bounds(self, model: Model, quantity: str) -> tuple[int, int]:
        self.check(require_equal_summands(model))
        return 1, 1

    def check(self, mixture: EqualSummands) -> int:
        """Check that the contact locus is finite, and return the dimension of the cone."""
        component, r = mixture
        require(len(self.points) == r, f"there must be a point for each of {r} summands")
        n = self.dimension.bound(mixture.base) + 1
        field = format.prime_field(self.prime)
        points = [format.point(component, self.prime, point)[1] for point in self.points]
        coordinates = format.indices(self.coordinates, "the coordinates", 1, mixture.size)
        covectors = format.indices(self.covectors, "the covectors", 2, self.prime)
        fits = covectors.shape[1] == len(coordinates) > 0
        require(fits, "there must be covectors, with an entry for each coordinate")

        span = tangents(mixture, field, points, coordinates)
        require(rank(span, field) >= r * n, "the tangent spaces are not independent")
        products = matmul(span, covectors.T, self.prime)
        require(not products.any(), "a covector does not annihilate the tangent spaces")
        limits.require("matrix", len(covectors) * len(points[0]) ** 2, "the Hessians' entries")
        hessian = hessians(component, field, points[0], coordinates)
        stacked = np.vstack([hessian(covector) for covector in covectors])
        require(rank(stacked, field) >= n - 1, "the contact locus may be infinite")
        return n
