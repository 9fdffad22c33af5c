"""The claim that a dimension lies between two numbers."""

from algkron.certificates import format
from algkron.certificates.evidence import LowerBound, Record, UpperBound
from algkron.certificates.format import Json, require
from algkron.errors import brief
from algkron.models.base import Model


class Interval(Record):
    """The evidence of a certificate of the kind "dimension"."""

    lower: LowerBound
    upper: UpperBound


def check(model: Model, claim: Json, evidence: Interval) -> str:
    """Check a claim about the dimension, and return it in words."""
    lower, upper = evidence.lower.bound(model), evidence.upper.bound(model)
    return f"dimension {check_interval(claim, lower, upper)}"


def check_interval(claim: Json, least: int, most: int) -> str:
    """Check that a claim says no more than two proved bounds, and return it in words."""
    lower, upper = format.fields(claim, "the claim", lower=int, upper=int)
    require(lower <= least, f"the evidence proves the lower bound {least}, not {brief(lower)}")
    require(upper >= most, f"the evidence proves the upper bound {most}, not {brief(upper)}")
    return str(lower) if lower == upper else f"from {brief(lower)} to {brief(upper)}"
