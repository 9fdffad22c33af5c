"""Lower bound: the rank of the Jacobian at one point, modulo a prime.

In characteristic zero, the dimension of a map's image is the generic rank of its Jacobian J.
A minor that is nonzero modulo a prime, at a point where every denominator is a unit, is a nonzero
rational function over ℚ. So an unlucky prime or point can only weaken the bound.

For a projective model the matrix is [J | φ], whose rank is the dimension of the affine cone.
That is one more than the model's.
"""

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import LowerBound
from algkron.certificates.rank import rank
from algkron.models.base import Model


class Minor(LowerBound, by="minor"):
    """The Jacobian's rows at some `states`, taken at a `point` modulo a `prime`."""

    prime: int
    point: list[int]
    states: list[list[int]]

    def bound(self, model: Model) -> int:
        field, point = format.point(model, self.prime, self.point)
        states = format.states(model, self.states, "the minor's states")
        limits.require("matrix", len(states) * model.parameter_count, "the entries of the Jacobian")
        rows = model.derivatives(field, point, states, cone=model.projective)
        return rank(rows, field) - model.projective
