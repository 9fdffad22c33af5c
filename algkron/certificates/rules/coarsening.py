"""Upper bound: a Kronecker model lies in the one with a larger visible complex.

More visible statistics only add parameters, and setting those to zero gives the model back.
"""

from algkron.certificates.evidence import UpperBound
from algkron.certificates.rules.separation import sides
from algkron.errors import CertificateError
from algkron.families.hierarchical import hierarchical
from algkron.models.base import Model
from algkron.models.hierarchical import HIERARCHICAL
from algkron.models.kronecker import KRONECKER, Kronecker


def coarser(model: Model, left: list[int], right: list[int]) -> Kronecker:
    """Return the model whose only visible constraint is that the two sides are separated."""
    factors = model.fact(KRONECKER)
    visible = factors.visible.fact(HIERARCHICAL) if factors else None
    if factors is None or visible is None:
        raise CertificateError("a coarsening needs a Kronecker model of a hierarchical model")
    first, second, between = sides(visible, left, right)
    larger = hierarchical(visible.sizes, [first | between, second | between])
    return Kronecker(larger, factors.hidden)


class Coarsening(UpperBound, by="coarsening"):
    """`then` bounds the model that only separates the variables `left` from those `right`."""

    left: list[int]
    right: list[int]
    then: UpperBound

    def bound(self, model: Model) -> int:
        return self.then.bound(coarser(model, self.left, self.right))
