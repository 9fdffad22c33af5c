"""Upper bound: the rank of the Jacobian over the field of rational functions.

That is the dimension itself. It is the last resort, since the entries swell during elimination.
"""

from algkron import limits
from algkron.certificates.evidence import UpperBound
from algkron.exact.functions import FunctionField
from algkron.exact.rings import Array
from algkron.models.base import Model


def symbolic_jacobian(model: Model) -> tuple[FunctionField, Array]:
    """Return the field ℚ(θ), and J over it, or [J | φ] for a projective model."""
    cost = model.size * model.footprint * 10 + model.parameter_count**3
    limits.require("symbolic", cost, "the work of the symbolic Jacobian")
    field = FunctionField(model.parameter_count)
    return field, model.derivatives(field, field.unknowns(), model.states.array(), model.projective)


class SymbolicRank(UpperBound, by="symbolic"):
    """The model itself is all the evidence."""

    def bound(self, model: Model) -> int:
        field, rows = symbolic_jacobian(model)
        return field.rank(rows) - model.projective
