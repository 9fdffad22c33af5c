"""Identifying equations bound the number of preimages.

Suppose that each parameter in turn is a root of a polynomial whose coefficients are polynomials in
the coordinates and the earlier parameters, and whose leading coefficient is not zero on the model.
The number of general preimages is the degree of the field of the parameters over that of the
coordinates. By the tower law, it is at most the product of the polynomials' degrees.

The equations are about the map onto the cone. Points of its fibre that differ only by the overall
scale, or by the order of a sum's summands, count as one, and the bound is divided by their number.
Each order gives another point, since two equal summands could trade their weights, and the fibre is
finite.
"""

from math import factorial, prod

from algkron.certificates import systems
from algkron.certificates.evidence import CountBounds
from algkron.certificates.format import require
from algkron.certificates.rules import conjugates
from algkron.certificates.rules.chains import Chain
from algkron.certificates.rules.solutions import SimpleSolutions
from algkron.models.base import Model
from algkron.models.summands import is_sum, summand_models
from algkron.models.written import written_out
from algkron.programs import weights


def repeats(model: Model) -> int:
    """Return how many points of the cone's fibre, at the least, stand for one preimage.

    If weights on the parameters give a map the degree d, the d-th roots of unity keep its value.
    """
    if not is_sum(model):
        return abs(systems.scale_weights(model)[1])
    total = 1
    for part, count in summand_models(model).items():
        _, degree = weights.scaling(written_out(part).program) or ([], 1)
        total *= factorial(count) * abs(degree) ** count
    return total


class Identification(CountBounds, by="identification"):
    """A `chain` of equations for all parameters, and what bounds the count from below.

    That is a list of `conjugates` of the chain's point, or certified `solutions`, or neither.
    """

    chain: Chain
    conjugates: list[list[int]]
    solutions: SimpleSolutions | None

    quantities = ("preimages",)

    def upper(self, model: Model) -> int:
        """Return the upper bound."""
        degrees = self.chain.degrees(model)
        require(len(degrees) == model.parameter_count, "a parameter has no equation")
        return prod(degrees) // repeats(model)

    def bounds(self, model: Model, quantity: str) -> tuple[int, int]:
        upper = self.upper(model)
        lower = conjugates.count(model, self.chain, self.conjugates)
        if self.solutions is not None:
            lower = max(lower, self.solutions.bounds(model, quantity)[0])
        return lower, upper
