"""Upper bound: the family's count of parameters, or the dimension of a linear span."""

from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.models.base import Model
from algkron.models.toric import COVER


def bound(model: Model, evidence: Json) -> int:
    """Return the upper bound on the dimension."""
    format.fields(evidence, "the count", by=str)
    cover = model.fact(COVER)
    return min(model.expected, cover.toric.distinct_columns - 1) if cover else model.expected
