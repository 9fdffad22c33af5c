"""Upper bound: the rank of the Jacobian over the field of rational functions."""

from algkron import limits
from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.exact.functions import FunctionField
from algkron.models.base import Model


def bound(model: Model, evidence: Json) -> int:
    """Return the dimension itself."""
    format.fields(evidence, "the symbolic rank", by=str)
    cost = model.size * model.footprint * 100 + model.parameter_count**3
    limits.require("symbolic", cost, "the work of the symbolic Jacobian")
    field = FunctionField(model.parameter_count)
    rows = model.derivatives(field, field.unknowns(), model.states.array(), model.projective)
    return field.rank(rows) - model.projective
