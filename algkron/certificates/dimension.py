"""The claim that a dimension lies between two bounds, and the evidence it accepts."""

from collections.abc import Callable
from functools import partial
from typing import Any

from algkron.certificates import format
from algkron.certificates.format import Json, require
from algkron.certificates.rules.table import RULES, Rule
from algkron.errors import brief
from algkron.models.base import Model

MAX_DEPTH = 200


def _rule(evidence: Any, side: str) -> Rule:
    require(isinstance(evidence, dict), f"evidence must be an object, got {brief(evidence)}")
    name, rules = evidence.get("by"), {rule.name: rule for rule in RULES if rule.side == side}
    require(
        isinstance(name, str) and name in rules,
        f"the field 'by' of this evidence must be one of {', '.join(rules)}; got {brief(name)}",
    )
    return rules[name]


def lower_bound(model: Model, evidence: Json) -> int:
    """Return the lower bound on the dimension that some evidence proves."""
    return _rule(evidence, "lower").check(model, evidence)


def upper_bound(model: Model, evidence: Json, depth: int = 0) -> int:
    """Return the upper bound on the dimension that some evidence proves."""
    require(depth <= MAX_DEPTH, "the evidence is nested too deeply")
    rule = _rule(evidence, "upper")
    if rule.nested:
        return rule.check(model, evidence, upper=partial(upper_bound, depth=depth + 1))
    return rule.check(model, evidence)


def check(model: Model, claim: Json, evidence: Json) -> str:
    """Check a dimension claim, and return it in words."""
    return check_interval("dimension", lower_bound, model, claim, evidence)


def check_interval(
    what: str, lower_rule: Callable[[Model, Json], int], model: Model, claim: Json, evidence: Json
) -> str:
    """Check bounds on a quantity that is at most the dimension."""
    lower, upper = format.fields(claim, "the claim", lower=int, upper=int)
    below, above = format.fields(evidence, "the evidence", lower=dict, upper=dict)
    proved = lower_rule(model, below)
    require(lower <= proved, f"the evidence proves the lower bound {proved}, not {brief(lower)}")
    proved = upper_bound(model, above)
    require(upper >= proved, f"the evidence proves the upper bound {proved}, not {brief(upper)}")
    if lower == upper:
        return f"{what} {lower}"
    return f"{what} from {brief(lower)} to {brief(upper)}"
