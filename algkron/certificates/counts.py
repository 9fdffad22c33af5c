"""The claim that a number of solutions is at least one number, and perhaps at most another."""

import math
from fractions import Fraction

from algkron.certificates.evidence import CountBounds
from algkron.certificates.format import Json, require
from algkron.certificates.rules.solutions import SimpleSolutions
from algkron.certificates.systems import QUANTITIES, read_weights
from algkron.errors import CertificateError, InputError, brief
from algkron.models.base import Model

INFINITE = "infinite"


def _weighted(model: Model, claim: Json, evidence: CountBounds) -> str:
    """Given weights are a choice of the data of the generic ED degree. Return that quantity."""
    require(claim["quantity"] == "ed_degree", "only an ED degree has weights")
    given = claim["weights"]
    is_exact = isinstance(given, list) and all(type(weight) in (int, str) for weight in given)
    require(is_exact, "the weights must be a list of integers and texts")
    try:
        weights = list(map(Fraction, read_weights(model.size, given)))
    except InputError as error:
        raise CertificateError(str(error)) from None
    if isinstance(evidence, SimpleSolutions):
        require(evidence.has_weights(weights), "the solutions are for other weights")
    return "generic_ed_degree"


def check(model: Model, claim: Json, evidence: CountBounds) -> str:
    """Check a count, and return it in words."""
    keys = set(claim) - {"weights"}
    require(keys == {"quantity", "lower", "upper"}, "a count has quantity, lower and upper")
    quantity, lower, upper = claim["quantity"], claim["lower"], claim["upper"]
    known = isinstance(quantity, str) and quantity in QUANTITIES
    require(known, f"the quantity must be one of {', '.join(QUANTITIES)}")
    require(type(lower) is int or lower == INFINITE, f'lower must be an integer or "{INFINITE}"')
    require(type(upper) is int or upper is None, "upper must be an integer or null")
    require(quantity in evidence.quantities, "this kind of evidence is unknown for the quantity")
    name = QUANTITIES[quantity]
    if "weights" in claim:
        name = f"{name} with the weights {brief(claim['weights'])}:"
        quantity = _weighted(model, claim, evidence)
    least, most = evidence.bounds(model, quantity)
    claimed = math.inf if lower == INFINITE else lower
    require(claimed <= least, f"the evidence proves the lower bound {least}, not {brief(lower)}")
    bounded = upper is None or (most is not None and most <= upper)
    require(bounded, f"the evidence does not prove the upper bound {brief(upper)}")
    if lower in (upper, INFINITE):
        return f"{name} {lower}"
    statement = f"{name} at least {brief(lower)}"
    return f"{statement}, at most {brief(upper)}" if upper else statement
