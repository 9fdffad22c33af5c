"""Whether a point is in a model's Zariski closure."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any, Literal

from algkron import limits
from algkron.base.results import YesOrNo
from algkron.errors import InputError
from algkron.exact import inputs
from algkron.exact.sparse import largest, primitive
from algkron.ideals import rings, text
from algkron.ideals.rings import Form, value_at
from algkron.implicit import elimination, ranks
from algkron.implicit.curves import find_section
from algkron.implicit.equations import FILLS, fills, quick_equations
from algkron.models.base import Model
from algkron.models.cone import cone, is_homogeneous
from algkron.models.coordinates import coordinates_of
from algkron.models.monomials import as_toric
from algkron.toric.binomials import Binomials
from algkron.toric.moves import Moves
from algkron.toric.problem import Problem

Status = Literal["proved", "probable"]

_EXPONENT = 1000  # the largest power worth computing exactly
_WRITTEN = 6  # terms of an equation that is quoted
_CHEAP = 40  # up to this degree, twice as many sections must agree


@dataclass(frozen=True, repr=False)
class Membership(YesOrNo):
    """Whether a point is in the Zariski closure, which is also the truth value."""

    value: bool
    status: Status
    error_bound: float | None
    reason: str

    @property
    def summary(self) -> str:
        how = self.status if self.status == "proved" else "probable, not proved"
        where = "in" if self.value else "outside"
        return f"{self.value}: {where} the Zariski closure ({how}); {self.reason}"


def _read_point(model: Model, point: Any) -> list[int]:
    """Return coprime integer coordinates of the point in the model's cone."""
    values = coordinates_of(model, point, "the point")
    if model.projective and not any(values):
        raise InputError("the zero vector is no point of projective space")
    return primitive(values + ([1] if not is_homogeneous(model) else [])).tolist()


def by_equations(model: Model, values: list[int], rng: random.Random) -> Membership | None:
    """Decide for a point of the cone, if cheap equations prove either answer."""
    if not any(values) or fills(model, rng):
        return Membership(True, "proved", 0.0, FILLS if any(values) else "a cone holds its vertex")
    small = all(values) and model.size <= limits.get("columns")
    if small and (toric := as_toric(model, affine=True)):
        at = values if len(values) == model.size else [Fraction(x, values[-1]) for x in values]
        # Away from the coordinate hyperplanes, a lattice basis cuts the variety out.
        basis = Problem(toric).basis
        if largest(basis) <= _EXPONENT:
            binomials = Binomials(Moves.of(basis), toric.weights)
            totals = (sum(c * prod(at[x] ** e for x, e in m) for c, m in f) for f in binomials)
            failing = next((f for f, total in zip(binomials, totals) if total), None)
            if failing is None:
                return Membership(True, "proved", 0.0, "it is a point of the model's torus")
            name = text.polynomial(failing, model.coordinate_names())
            return Membership(False, "proved", 0.0, f"{name} does not vanish there")
    if decided := ranks.decide(model, values, rng):
        return Membership(decided[0], "proved", 0.0, decided[1])
    for forms, complete in quick_equations(model, rng):
        if (found := _by_forms(model, values, forms, complete)) is not None:
            return found
    return None


def _by_forms(
    model: Model, values: list[int], forms: Sequence[Form], complete: bool
) -> Membership | None:
    """Decide by some equations of the cone, which generate its ideal if they are `complete`."""
    for form in forms:
        if value_at(form, values):
            name = f"an equation of degree {len(next(iter(form)))}"
            if len(form) <= _WRITTEN:
                (polynomial,) = rings.tidy([rings.from_form(form, model.size)])
                name = text.polynomial(rings.to_terms(polynomial), model.coordinate_names())
            return Membership(False, "proved", 0.0, f"{name} does not vanish there")
    if complete:
        return Membership(True, "proved", 0.0, "generators of the whole ideal vanish there")
    return None


def point_membership(model: Model, point: object, seed: int | None) -> Membership:
    """Decide by equations where they are within reach, and otherwise by plane sections."""
    values = _read_point(model, point)
    rng = inputs.generator(seed, f"{model!r}{[hex(x) for x in values]}")
    if (found := by_equations(model, values, rng)) is not None:
        return found
    forms = elimination.generators(model, elimination.FOR_A_POINT)
    if forms is not None and (found := _by_forms(model, values, forms, complete=True)) is not None:
        return found
    closure = model if model.projective else cone(model)
    sections = [find_section(closure, rng, values)]
    # Bad luck makes a section meet the point, or lowers its degree; agreement rules both out.
    while True:
        best = max(sections, key=lambda section: (section.degree, not section.meets_direction))
        if sections.count(best) >= (
            4 if best.degree <= _CHEAP else 2 if best.meets_direction else 1
        ):
            return Membership(
                best.meets_direction, "probable", None, "plane sections through it say so"
            )
        sections.append(find_section(closure, rng, values, guess=best.degree))
