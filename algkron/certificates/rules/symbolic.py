"""Upper bound: the rank of the Jacobian over the field of rational functions."""

from algkron import limits
from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.exact.functions import FunctionField
from algkron.exact.rings import Array
from algkron.models.base import Model


def symbolic_jacobian(model: Model) -> tuple[FunctionField, Array]:
    """Return the field ℚ(θ), and J over it, or [J | φ] for a projective model."""
    cost = model.size * model.footprint * 10 + model.parameter_count**3
    limits.require("symbolic", cost, "the work of the symbolic Jacobian")
    field = FunctionField(model.parameter_count)
    return field, model.derivatives(field, field.unknowns(), model.states.array(), model.projective)


def bound(model: Model, evidence: Json) -> int:
    """Return the dimension itself."""
    format.fields(evidence, "the symbolic rank", by=str)
    field, rows = symbolic_jacobian(model)
    return field.rank(rows) - model.projective
