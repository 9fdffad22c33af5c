"""How a claim is stated, and how it is judged. Only a proof confirms or refutes."""

import math
import re
from typing import Literal, NamedTuple

from algkron.base.results import Bounded, Result
from algkron.certificates.counts import INFINITE
from algkron.claims.invariants import Invariant, is_graded
from algkron.claims.quantities import SPELLINGS
from algkron.dimensions.secants import secant_dimensions
from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.implicit import contains, implicitize, vanishes
from algkron.marginal import facets
from algkron.models.base import Model

Outcome = Literal["proved", "probable", "refuted", "undecided"]
Stated = int | str | dict[str, int] | list[int]

SECOND_MODELS = {"contains": True, "does_not_contain": False}
"""The keys that name another model, with the answer of `contains` that each states."""

KEYS = (*SPELLINGS, *SECOND_MODELS, "equation", "defective")
"""What a claim can state: those, a quantity, a vanishing polynomial, or all defective secants."""

_CALL = re.compile(r"\s*\w+\(")  # how the text of a model starts, and a remark does not
_KINDS_OF_FACETS = ("marginal", "cycle", "other")


class Finding(NamedTuple):
    """The outcome, and what was found, in words and as a result that says more than a number."""

    status: Outcome
    found: str
    result: Result | None


def judge(model: Model, key: str, stated: Stated, seed: int | None, **options: object) -> Finding:
    """Compare what is stated under a key with what is computed."""
    stated = read_stated(key, stated)
    if key in SECOND_MODELS:
        return _containment(model, str(stated), SECOND_MODELS[key], seed)
    if key == "equation":
        return _equation(model, str(stated))
    if key == "defective" or isinstance(stated, list):
        return _defective(model, stated, seed)
    if not isinstance(stated, dict):
        return _number(SPELLINGS[key](model, seed, **options), stated)
    if key == "facets":
        return _facets_by_kind(model, stated)
    return _generators_by_degree(model, stated, seed)


def _number(result: Bounded, stated: int | str) -> Finding:
    number = math.inf if isinstance(stated, str) else stated
    status: Outcome = "undecided"
    if number < result.lower or (result.upper is not None and number > result.upper):
        status = "refuted"
    elif result.status != "bounds" and number == result.value:
        status = result.status
    if not isinstance(result, Invariant):
        return Finding(status, result.summary, result)
    found = f"{result.value:,}" if result.answer is None else result.answer.summary
    if result.certificate is not None or result.status == "probable":
        return Finding(status, result.summary, result.answer)
    return Finding(status, result.reason or found, result.answer)


def _generators_by_degree(model: Model, stated: dict[str, int], seed: int | None) -> Finding:
    """The table is about every degree up to its highest."""
    highest = max(map(int, stated))
    ideal = implicitize(model, highest, seed=seed)
    if not is_graded(model, ideal):
        cause = f"{len(ideal.generators):,} generators that are not homogeneous, so fewer may do"
        return Finding("undecided", cause, ideal)
    found = {degree: count for degree, count in ideal.degrees.items() if degree <= highest}
    wanted = {int(degree): count for degree, count in stated.items() if count}
    return Finding("proved" if found == wanted else "refuted", ideal.summary, ideal)


def _containment(model: Model, smaller: str, stated: bool, seed: int | None) -> Finding:
    result = contains(model, smaller, seed=seed)
    if result.status == "bounds" or (result.status == "probable" and result.value != stated):
        return Finding("undecided", f"the answer {result.summary}", result)
    status: Outcome = result.status if result.value == stated else "refuted"
    return Finding(status, f"the answer {result.summary}", result)


def _equation(model: Model, stated: str) -> Finding:
    result = vanishes(model, stated)
    if result.depends_on_scale:
        return Finding("undecided", "points of every scale, so make that homogeneous", result)
    return Finding("proved" if result else "refuted", "a point where that is not zero", result)


def _defective(model: Model, stated: Stated, seed: int | None) -> Finding:
    """The list says too that no other number of components is defective."""
    if not isinstance(stated, list) or any(type(r) is not int or r < 1 for r in stated):
        raise InputError("no such list; write the defective numbers of components like [7], or []")
    result = secant_dimensions(model, seed=seed)
    missed = set(result.defective) - set(stated)
    wrong = (r for r in set(stated) - set(result.defective) if result.secants.is_as_expected(r))
    if missed or any(wrong):
        return Finding("refuted", result.summary, result)
    return Finding("proved" if result.status == "proved" else "undecided", result.summary, result)


def _facets_by_kind(model: Model, stated: dict[str, int]) -> Finding:
    result = facets(model)
    holds = all(result.counts.get(kind, 0) == count for kind, count in stated.items())
    return Finding("proved" if holds else "refuted", result.summary, result)


def names_models(key: str, value: object) -> bool:
    """Tell whether a value is a list of second models, each of which is one claim."""
    listed = value if key in SECOND_MODELS and isinstance(value, list) else []
    return any(isinstance(x, str) and _CALL.match(x) for x in listed)


def read_stated(quantity: str, value: object) -> Stated:
    """Check the form of what is claimed."""
    if quantity == "preimages" and value in (INFINITE, math.inf):
        return INFINITE
    if quantity == "toric_form" and isinstance(value, bool):
        return int(value)
    if quantity in SECOND_MODELS:
        if not isinstance(value, str) or not _CALL.match(value):
            raise InputError(f"{quantity} takes the text of a model, got {brief(value)}")
        return value
    if quantity == "defective":
        return value if isinstance(value, list) else str(value)  # Any other is left undecided.
    if quantity == "equation":
        if not isinstance(value, str):
            raise InputError(f"the equation must be text, got {brief(value)}")
        return value
    if not isinstance(value, dict) or not value or quantity not in ("generators", "facets"):
        return inputs.integer(value, f"the {quantity}")
    for key in value:
        if quantity == "facets" and key not in _KINDS_OF_FACETS:
            raise InputError(
                f"the kinds of facets are {', '.join(_KINDS_OF_FACETS)}; got {brief(key)}"
            )
        if quantity == "generators" and str(inputs.integer(key, "a degree", minimum=1)) != key:
            raise InputError(f"write a degree in plain digits, not as {brief(key)}")
    return {key: inputs.integer(count, f"a number of {quantity}") for key, count in value.items()}
