"""A generic point has infinitely many preimages.

By the theorem on the dimension of fibres, that is so if the space of preimages has more dimensions
than the image. For a mixture a preimage is a list of summands, and otherwise one of parameters.
"""

import math

from algkron.certificates import format, systems
from algkron.certificates.evidence import CountBounds, UpperBound
from algkron.certificates.format import require
from algkron.certificates.rules import elementary
from algkron.models.base import Model
from algkron.models.explicit import ExplicitMap


class InfiniteFibre(CountBounds, by="rank"):
    """An upper bound on the image's `dimension`, and a `point` where the preimages have more."""

    dimension: UpperBound
    prime: int
    point: list[int]

    quantities = ("preimages",)

    def bounds(self, model: Model, quantity: str) -> tuple[float, None]:
        program = systems.decomposition(model)[0]
        steps = format.steps(ExplicitMap(program, ("x",) * program.parameter_count, False))
        rank = elementary.lower_bound(steps, elementary.rank_at(self.prime, self.point))
        require(rank > self.dimension.bound(model) + model.projective, "the fibre may be finite")
        return math.inf, None
