"""The claim that a number of solutions is at least one number, and perhaps at most another."""

import math

from algkron.certificates.evidence import CountBounds
from algkron.certificates.format import Json, require
from algkron.certificates.systems import QUANTITIES
from algkron.errors import brief
from algkron.models.base import Model

INFINITE = "infinite"


def check(model: Model, claim: Json, evidence: CountBounds) -> str:
    """Check a count, and return it in words."""
    require(set(claim) == {"quantity", "lower", "upper"}, "a count has quantity, lower and upper")
    quantity, lower, upper = claim["quantity"], claim["lower"], claim["upper"]
    known = isinstance(quantity, str) and quantity in QUANTITIES
    require(known, f"the quantity must be one of {', '.join(QUANTITIES)}")
    require(type(lower) is int or lower == INFINITE, f'lower must be an integer or "{INFINITE}"')
    require(type(upper) is int or upper is None, "upper must be an integer or null")
    require(quantity in evidence.quantities, "this kind of evidence is unknown for the quantity")
    least, most = evidence.bounds(model, quantity)
    claimed = math.inf if lower == INFINITE else lower
    require(claimed <= least, f"the evidence proves the lower bound {least}, not {brief(lower)}")
    bounded = upper is None or (most is not None and most <= upper)
    require(bounded, f"the evidence does not prove the upper bound {brief(upper)}")
    if lower in (upper, INFINITE):
        return f"{QUANTITIES[quantity]} {lower}"
    statement = f"{QUANTITIES[quantity]} at least {brief(lower)}"
    return f"{statement}, at most {brief(upper)}" if upper else statement
