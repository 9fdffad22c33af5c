"""Bounds for a model with constants, from those for its family's graph.

The graph maps onto the space of the constants, and the model is the general fibre. So the two
dimensions differ by the number of constants.
"""

from algkron.certificates.evidence import LowerBound, UpperBound
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.constants import with_constants


def _less_the_constants(evidence: LowerBound | UpperBound, model: Model) -> int:
    family = with_constants(model)
    if family is None:
        raise CertificateError("the model has no constants")
    return evidence.bound(family.graph) - len(family.constants)


class GraphAtLeast(LowerBound, by="constants"):
    """A lower bound on the dimension of the `graph`."""

    graph: LowerBound

    def bound(self, model: Model) -> int:
        return _less_the_constants(self.graph, model)


class GraphAtMost(UpperBound, by="constants"):
    """An upper bound on the dimension of the `graph`."""

    graph: UpperBound

    def bound(self, model: Model) -> int:
        return _less_the_constants(self.graph, model)
