"""Three ways to show that one model does not lie in another."""

from algkron.certificates import format
from algkron.certificates.evidence import Exclusion, LowerBound, UpperBound
from algkron.certificates.format import require
from algkron.certificates.rules import equations
from algkron.certificates.rules.equations import Terms
from algkron.certificates.rules.nesting import holds_facets
from algkron.exact.inputs import Rational
from algkron.ideals.rings import value_at
from algkron.models.base import Model


class SeparatingEquation(Exclusion, by="equation"):
    """An `equation` of the larger model, and a `point` of the smaller one's parameters."""

    equation: Terms
    point: list[int]

    def residual(self, larger: Model, smaller: Model) -> Rational:
        """Check that the equation is one, and return its value at the image of the point."""
        forms = equations.vanishing(larger, [self.equation])
        values = smaller.evaluate(format.integers(self.point, "the point", 1).tolist())
        return sum(value_at(form, [*values, 1]) for form in forms)

    def check(self, larger: Model, smaller: Model) -> None:
        require(self.residual(larger, smaller), "the equation holds at the point")


class GreaterDimension(Exclusion, by="dimensions"):
    """A lower bound on the dimension of the `smaller` model, above one on the `larger`."""

    smaller: LowerBound
    larger: UpperBound

    def check(self, larger: Model, smaller: Model) -> None:
        exceeds = self.smaller.bound(smaller) > self.larger.bound(larger)
        require(exceeds, "the smaller model's dimension may not exceed the larger one's")


class FurtherInteraction(Exclusion, by="interaction"):
    """Both models are hierarchical, and a facet of the smaller one is no face of the larger.

    The interactions of different faces span independent spaces of log-probabilities.
    """

    def check(self, larger: Model, smaller: Model) -> None:
        require(holds_facets(larger, smaller) is False, "no interaction is known to be missing")
