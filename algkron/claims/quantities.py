"""What a claims file can state about a model, and how each statement is judged."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from math import prod
from typing import Any, Literal, NamedTuple

from algkron.base.results import Result
from algkron.certificates.solutions import INFINITE
from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.models.base import Model

Outcome = Literal["proved", "probable", "refuted", "undecided"]
Stated = int | str | dict[str, int]
KINDS_OF_FACETS = ("marginal", "cycle", "other")


class Finding(NamedTuple):
    """The outcome, what was found in words, and any result that says more."""

    status: Outcome
    found: str
    result: Result | None = None


Judge = Callable[..., Finding]
"""Takes the model, what is stated, the seed, and any option."""

OPTIONS = {"ml_degree": "gaussian", "ed_degree": "generic"}


def _public() -> Any:
    """A claim is about the package's public functions, most of which lie in higher layers."""
    return import_module("algkron")


def _bounded(name: str, model: Model, stated: Any, seed: int | None, **options: bool) -> Finding:
    """Only proved bounds refute."""
    result = getattr(_public(), name)(model, seed=seed, **options)
    stated = math.inf if stated == INFINITE else stated
    lower = result.lower
    upper = result.value if result.status == "proved" else getattr(result, "upper", None)
    if stated < lower or (upper is not None and stated > upper):
        return Finding("refuted", result.summary, result)
    agrees = stated == result.value and result.status != "bounds"
    return Finding(result.status if agrees else "undecided", result.summary, result)


def _exactly(compute: Callable[[Model], int]) -> Judge:
    def judge(model: Model, stated: int, seed: int | None) -> Finding:
        return Finding("proved" if (value := compute(model)) == stated else "refuted", f"{value:,}")

    return judge


def _generators(model: Model, stated: int | dict[str, int], seed: int | None) -> Finding:
    """A table is about every degree up to its highest, and a number about the whole ideal."""
    wanted = {int(d): n for d, n in stated.items()} if isinstance(stated, dict) else None
    ideal = _public().implicitize(model, max(wanted) if wanted else None, seed=seed)
    found = {d: n for d, n in ideal.degrees.items() if not wanted or d <= max(wanted)}
    holds = (
        found == {d: n for d, n in wanted.items() if n} if wanted else sum(found.values()) == stated
    )
    # Only the generators of a cone are known to be as few as can be.
    if not (
        model.projective
        or all(len(set(map(sum, f.monoms()))) == 1 for f in ideal.generators.polynomials)
    ):
        cause = f"{len(ideal.generators):,} generators that are not homogeneous, so fewer may do"
        return Finding("undecided", cause, ideal)
    return Finding("proved" if holds else "refuted", ideal.summary, ideal)


def _equation(model: Model, stated: str, seed: int | None) -> Finding:
    result = _public().vanishes(model, stated)
    if result.depends_on_scale:
        return Finding("undecided", "points of every scale, so make that homogeneous", result)
    return Finding("proved" if result else "refuted", "a point where that is not zero", result)


def _facets(model: Model, stated: int | dict[str, int], seed: int | None) -> Finding:
    result = _public().facets(model)
    counts = {kind: result.counts.get(kind, 0) for kind in KINDS_OF_FACETS}
    holds = stated.items() <= counts.items() if isinstance(stated, dict) else stated == len(result)
    return Finding("proved" if holds else "refuted", result.summary, result)


def _format(model: Model) -> tuple[int, ...]:
    levels = model.states.levels
    if len(levels) < 2 or model.size != prod(levels):
        raise InputError("the model's states are no full table, so it has no tensor format")
    return levels


QUANTITIES: Mapping[str, Judge] = {
    **{
        name: partial(_bounded, name)
        for name in ("dimension", "tropical_dimension", "degree", "ml_degree", "ed_degree")
    },
    "tropical": partial(_bounded, "tropical_dimension"),
    "generic_ed_degree": partial(_bounded, "ed_degree", generic=True),
    "preimages": partial(_bounded, "preimages"),
    "generators": _generators,
    "equation": _equation,
    "facets": _facets,
    "newton_vertices": _exactly(lambda model: _public().newton_polytope(model).vertex_count),
    "orbits": _exactly(lambda model: len(_public().tensors.orbits(_format(model)))),
    "hyperdeterminant_degree": _exactly(
        lambda model: _public().tensors.hyperdeterminant_degree(_format(model))
    ),
}


def read_stated(quantity: str, value: Any) -> Stated:
    """Check the form of what is claimed."""
    if quantity == "preimages" and value in (INFINITE, math.inf):
        return INFINITE
    if quantity == "equation":
        if not isinstance(value, str):
            raise InputError(f"the equation must be text, got {brief(value)}")
        return value
    if not isinstance(value, dict) or not value or quantity not in ("generators", "facets"):
        return inputs.integer(value, f"the {quantity}")
    for key in value:
        if quantity == "facets" and key not in KINDS_OF_FACETS:
            raise InputError(
                f"the kinds of facets are {', '.join(KINDS_OF_FACETS)}; got {brief(key)}"
            )
        if quantity == "generators" and str(inputs.integer(key, "a degree", minimum=1)) != key:
            raise InputError(f"write a degree in plain digits, not as {brief(key)}")
    return {key: inputs.integer(count, f"a number of {quantity}") for key, count in value.items()}
