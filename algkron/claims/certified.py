"""Numbers that are read off a certificate's claim, so that a sweep's rows can be checked too."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from algkron.base.results import Result, Status
from algkron.claims.invariants import Invariant
from algkron.dimensions.fibers import identifiability
from algkron.dimensions.singular import singular_locus
from algkron.ideals.ideal import ideal
from algkron.implicit.toricity.form import toric_form
from algkron.models.base import Model

Stated = Mapping[str, Any]


class Reading(NamedTuple):
    """The `kind` of certificate that holds a number, and the `bounds` that its claim gives it."""

    kind: str
    bounds: Callable[[Model, Stated], tuple[int, int]]


def _invariant(
    model: Model, name: str, answer: Result, bounds: tuple[int, int], status: Status, reason: str
) -> Invariant:
    return Invariant(
        model=model,
        name=name,
        value=bounds[0],
        lower=bounds[0],
        upper=bounds[1],
        status=status,
        reason=reason,
        answer=answer,
        certificate=answer.certificate,
    )


@dataclass(frozen=True)
class OfTheSymmetries:
    """One `field` of a toric form, whose `key` in a claim may be another. True counts as 1."""

    name: str
    field: str
    key: str

    def __call__(self, model: Model, *, seed: int | None) -> Invariant:
        form = toric_form(model, seed=seed)
        value = int(getattr(form, self.field))
        if form.status == "proved":
            return _invariant(model, self.name, form, (value, value), "proved", "")
        return Invariant(
            model=model,
            name=self.name,
            value=value,
            lower=0,
            upper=None,
            status="probable",
            reason="the dimension is only probable",
            answer=form,
        )

    @property
    def reading(self) -> Reading:
        """Where a certificate holds it."""
        return Reading("toric", lambda _, claim: (int(claim[self.key]), int(claim[self.key])))


IS_TORIC = OfTheSymmetries("toric form", "value", "toric")
SYMMETRIES = OfTheSymmetries("symmetry dimension", "symmetry_dimension", "symmetry_dimension")
TORUS = OfTheSymmetries("torus dimension", "torus_dimension", "torus_dimension")


def singular_codimension(model: Model, *, seed: int | None) -> Invariant:
    """Return the codimension of the parameters at which the Jacobian drops rank."""
    locus = singular_locus(model)
    bounds = locus.codimension, locus.codimension
    return _invariant(model, "codimension of the singular locus", locus, bounds, "proved", "")


def _listed_codimension(model: Model, claim: Stated) -> tuple[int, int]:
    codimension = ideal(claim["generators"], model.parameter_names()).codimension
    return codimension, codimension


def formulas(model: Model, *, seed: int | None) -> Invariant:
    """Count the parameters that have an identifying equation."""
    found = identifiability(model, seed=seed).formulas
    bounds, name = (len(found), model.parameter_count), "identifying equations:"
    if bounds[0] == bounds[1]:
        return _invariant(model, name, found, bounds, "proved", "")
    if found.missing:
        return _invariant(model, name, found, bounds, "bounds", "some equations are out of reach")
    reason = "at a random point, each other parameter moves along the fibre"
    return _invariant(model, name, found, bounds, "probable", reason)


SINGULAR = Reading("singular", _listed_codimension)
FORMULAS = Reading("formulas", lambda model, claim: (len(claim["degrees"]), model.parameter_count))
