"""The rules that bound a dimension, in the order in which the search tries them."""

from collections.abc import Callable
from enum import Flag, auto
from typing import Literal, NamedTuple

from algkron.certificates.rules import (
    balls,
    bottleneck,
    coarsening,
    count,
    cuts,
    elementary,
    equations,
    flattening,
    flows,
    gauge,
    inside,
    minor,
    parts,
    reduction,
    separation,
    symbolic,
)


class Effort(Flag):
    """The rounds of the search, cheapest first."""

    FORMULA = auto()  # arithmetic on the model's sizes
    STRUCTURE = auto()  # ranks, but no Jacobian
    COMPUTATION = auto()  # whatever it takes, within the budgets


class Rule(NamedTuple):
    """`check(model, evidence)` returns the bound that evidence with `"by": name` proves.

    A `nested` rule also takes `upper`, the function that checks its bounds on other models.
    A rule with no `rounds` is only read, in stored certificates.
    """

    name: str
    side: Literal["lower", "upper"]
    check: Callable[..., int]
    rounds: Effort
    nested: bool = False


RULES = (
    Rule("balls", "lower", balls.bound, Effort.FORMULA),
    Rule("minor", "lower", minor.bound, Effort.COMPUTATION),
    Rule("count", "upper", count.bound, Effort.FORMULA),
    Rule("reduction", "upper", reduction.bound, Effort.FORMULA | Effort.COMPUTATION, nested=True),
    Rule("bottleneck", "upper", bottleneck.bound, Effort.FORMULA, nested=True),
    Rule("separation", "upper", separation.bound, Effort.FORMULA),
    Rule("gauge", "upper", gauge.bound, Effort.STRUCTURE),
    Rule("parts", "upper", parts.bound, ~Effort(0), nested=True),
    Rule("coarsening", "upper", coarsening.bound, Effort.COMPUTATION, nested=True),
    Rule("flattening", "upper", flattening.bound, Effort.COMPUTATION),
    Rule("cuts", "upper", cuts.bound, Effort.COMPUTATION),
    Rule("inside", "upper", inside.bound, Effort.STRUCTURE | Effort.COMPUTATION, nested=True),
    Rule("elementary", "upper", elementary.bound, Effort.COMPUTATION),
    Rule("flows", "upper", flows.bound, Effort.COMPUTATION),
    Rule("symbolic", "upper", symbolic.bound, Effort.COMPUTATION),
    Rule("equations", "upper", equations.bound, Effort(0)),
)
