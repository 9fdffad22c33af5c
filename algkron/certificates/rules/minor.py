"""Lower bound: the Jacobian's rows at some states are independent modulo a prime.

A minor that is nonzero modulo a prime, at a point where every denominator is a unit, is
a nonzero rational function over ℚ.
"""

from algkron import limits
from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.certificates.rank import rank
from algkron.models.base import Model


def bound(model: Model, evidence: Json) -> int:
    """Return the lower bound on the dimension."""
    _, prime, values, listed = format.fields(
        evidence, "the minor", by=str, prime=int, point=list, states=list
    )
    field, point = format.point(model, prime, values)
    states = format.states(model, listed, "the minor's states")
    limits.require("matrix", len(states) * model.parameter_count, "the entries of the Jacobian")
    rows = model.derivatives(field, point, states, cone=model.projective)
    return rank(rows, field) - model.projective
