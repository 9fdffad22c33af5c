"""Either bound: a Kronecker model is a product of copies of a smaller one.

States with equal statistics have proportional coordinates, so one of each is enough. A
variable that lies in every facet splits the model into an independent copy for each level.
A mixture stops growing once it has a component for each dimension of its space.
"""

from algkron.certificates.evidence import LowerBound, UpperBound
from algkron.errors import CertificateError
from algkron.models.base import COPIES, Model


def _of_the_product(model: Model, evidence: LowerBound | UpperBound) -> int:
    reduction = model.fact(COPIES)
    if reduction is None:
        raise CertificateError("the model has no repeated statistics and no shared variable")
    smaller, copies = reduction
    return copies * (evidence.bound(smaller) + 1) - 1  # The cones' dimensions add.


class Reduction(UpperBound, by="reduction"):
    """`then` bounds the smaller model."""

    then: UpperBound

    def bound(self, model: Model) -> int:
        return _of_the_product(model, self.then)


class Copies(LowerBound, by="copies"):
    """The same from below."""

    then: LowerBound

    def bound(self, model: Model) -> int:
        return _of_the_product(model, self.then)
