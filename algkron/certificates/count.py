"""Upper bound: the ambient dimension, or the family's count of parameters."""

from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.models.base import Model


def bound(model: Model, evidence: Json) -> int:
    """Return the upper bound on the dimension."""
    format.fields(evidence, "the count", by=str)
    return model.expected
