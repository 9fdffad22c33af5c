"""Upper bound: a Kronecker model is a product of copies of a smaller one.

States with equal statistics have proportional coordinates, so one of each is enough. A
variable that lies in every facet splits the model into an independent copy for each level.
"""

from collections.abc import Callable

from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.kronecker import COPIES


def bound(model: Model, evidence: Json, upper: Callable[[Model, Json], int]) -> int:
    """Return the upper bound on the dimension."""
    _, proof = format.fields(evidence, "the reduction", by=str, then=dict)
    reduction = model.fact(COPIES)
    if reduction is None:
        raise CertificateError("the model has no repeated statistics and no shared variable")
    smaller, copies = reduction
    return copies * (upper(smaller, proof) + 1) - 1
