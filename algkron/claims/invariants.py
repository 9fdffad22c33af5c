"""Numbers that are read off a larger answer, in the form that the table of quantities takes."""

from dataclasses import dataclass, field
from math import prod

from algkron import tensors
from algkron.base.results import Bounded, Result
from algkron.errors import InputError
from algkron.ideals import Ideal
from algkron.implicit import implicitize, newton_polytope
from algkron.marginal import facets
from algkron.models.base import Model


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Invariant(Bounded):
    """A number that was computed exactly, perhaps as part of an `answer`."""

    model: Model
    name: str
    answer: Result | None = field(compare=False)

    @property
    def summary(self) -> str:
        if self.status != "bounds":
            return f"{self.name} {self.value:,} ({self.status})"
        return f"{self.name} at least {self.lower:,} (bounds only)"


def _exactly(model: Model, name: str, value: int, answer: Result | None = None) -> Invariant:
    return Invariant(
        model=model,
        name=name,
        value=value,
        lower=value,
        upper=value,
        status="proved",
        answer=answer,
    )


def is_graded(model: Model, ideal: Ideal) -> bool:
    """Tell whether the generators are homogeneous. Only then are minimal ones the fewest."""
    degrees = ({sum(exponents) for exponents in f.monoms()} for f in ideal.generators.polynomials)
    return model.projective or all(len(own) == 1 for own in degrees)


def generators(model: Model, *, seed: int | None) -> Invariant:
    """Count the minimal generators of a model's ideal."""
    ideal = implicitize(model, seed=seed)
    count = len(ideal.generators)
    if is_graded(model, ideal):
        return _exactly(model, "generators", count, ideal)
    reason = f"{count:,} generators that are not homogeneous, so fewer may do"
    return Invariant(
        model=model,
        name="generators",
        value=1,
        lower=1,
        upper=None,
        status="bounds",
        reason=reason,
        answer=ideal,
    )


def facet_count(model: Model, *, seed: int | None) -> Invariant:
    """Count the facets of a model's marginal polytope."""
    found = facets(model)
    return _exactly(model, "facets", len(found), found)


def newton_vertices(model: Model, *, seed: int | None) -> Invariant:
    """Count the vertices of a hypersurface's Newton polytope."""
    return _exactly(model, "vertices of the Newton polytope", newton_polytope(model).vertex_count)


def _tensor_format(model: Model) -> tuple[int, ...]:
    levels = model.states.levels
    if len(levels) < 2 or model.size != prod(levels):
        raise InputError("the model's states are no full table, so it has no tensor format")
    return levels


def orbits(model: Model, *, seed: int | None) -> Invariant:
    """Count the orbits of tensors in the format of a model's table."""
    return _exactly(model, "orbits", len(tensors.orbits(_tensor_format(model))))


def hyperdeterminant_degree(model: Model, *, seed: int | None) -> Invariant:
    """Return the degree of the hyperdeterminant in the format of a model's table."""
    value = tensors.hyperdeterminant_degree(_tensor_format(model))
    return _exactly(model, "degree of the hyperdeterminant", value)
