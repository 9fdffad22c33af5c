"""Models whose formulas hold constants: names that stand for generic numbers.

Such a model is one general member of a family. The family's *graph* is the map that takes the
constants as further parameters, and also has them as further coordinates. Its fibre over general
constants is the member, so it has the member's equations, and one more dimension for each constant.
"""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from algkron.base.aliases import ImmutableMatrix, Number, Point
from algkron.base.results import Bounded
from algkron.base.typeset import listing
from algkron.errors import InputError, PoleError
from algkron.exact import inputs
from algkron.exact.arrays import Operators, RingArray
from algkron.exact.fields import random_field
from algkron.models.base import Model, require_defined
from algkron.models.delegation import same_as
from algkron.models.explicit import ExplicitMap
from algkron.models.written import Written
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder

B = TypeVar("B", bound=Bounded)

GROUND = "two random values of the constants"


@dataclass(frozen=True, eq=False, repr=False)
class WithConstants(Model):
    """The last parameters of the `whole` map are the `constants`."""

    whole: Written
    constants: tuple[str, ...]
    text: str

    states = same_as("whole")
    projective = same_as("whole")
    labelled = same_as("whole")
    named_coordinates = same_as("whole")
    coordinate_names = same_as("whole")

    has_defect = False

    @property
    def parameter_count(self) -> int:
        return self.whole.parameter_count - len(self.constants)

    def parameter_names(self) -> list[str]:
        return self.whole.parameter_names()[: self.parameter_count]

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        example = ", ".join(f"{name}=..." for name in self.constants)
        raise InputError(
            f"this needs a number for {listing(self.constants)}: use model.at({example}), or write "
            "the numbers into the formulas"
        )

    def to_sympy(self) -> ImmutableMatrix:
        return self.whole.to_sympy()

    def evaluate(self, point: Point) -> tuple[inputs.Rational, ...]:
        """The point gives the constants too, after the parameters or by name."""
        return self.whole.evaluate(point)

    def at(self, **values: Number) -> Model:
        """Return the member of the family at which the constants have these exact values."""
        if set(values) != set(self.constants):
            raise InputError(f"give a value for {listing(self.constants)}, and for nothing else")
        builder = Builder(self.parameter_count)
        numbers = (inputs.rational(values[name], f"the value of {name}") for name in self.constants)
        point = [*range(self.parameter_count), *map(builder.constant, numbers)]
        program = builder.finish(outputs(self.whole.explicit.program, builder, point))
        names = tuple(self.parameter_names())
        member = Written(replace(self.whole.explicit, program=program, parameters=names))
        require_defined(member)
        return member

    @cached_property
    def graph(self) -> Model:
        """The graph, with the same fibres. If it is projective, a constant is a ratio in it."""
        builder = Builder(self.whole.parameter_count)
        point = range(builder.parameter_count)
        values = outputs(self.whole.explicit.program, builder, point)
        unit = values[self._nonzero_coordinate()] if self.projective else builder.constant(1)
        constants = [builder.multiply(unit, c) for c in point[self.parameter_count :]]
        names = tuple(self.whole.parameter_names())
        return Written(ExplicitMap(builder.finish(values + constants), names, self.projective))

    def _nonzero_coordinate(self) -> int:
        rng = random.Random(0)
        while True:
            field = random_field(rng, 31)
            try:
                values = self.whole.values(field, field.random(rng, self.whole.parameter_count))
            except PoleError:
                continue
            if values.any():
                return int(np.flatnonzero(values)[0])

    @cached_property
    def affine_graph(self) -> Model:
        """The graph of the cone, whose last coordinates are the constants under their own names."""
        count = self.whole.parameter_count
        builder = Builder(count + self.projective)
        values = outputs(self.whole.explicit.program, builder, range(count))
        values = [builder.multiply(count, x) for x in values] if self.projective else values
        program = builder.finish([*values, *range(self.parameter_count, count)])
        coordinates = (*self.coordinate_names(), *self.constants)
        stem = "t" * (1 + max(map(len, coordinates)))  # No coordinate starts with it.
        names = tuple(f"{stem}{i}" for i in range(builder.parameter_count))
        return Written(ExplicitMap(program, names, False, None, coordinates))

    def _text(self) -> str:
        return self.text


def with_constants(model: Model) -> WithConstants | None:
    """Return a model if it has constants."""
    return model if isinstance(model, WithConstants) else None


def for_equations(model: Model) -> Model:
    """Return the model whose coordinates an equation of this one may hold."""
    return model.affine_graph if isinstance(model, WithConstants) else model


def at_random_constants(
    count: Callable[[Model], B], model: WithConstants, seed: object, least: int
) -> B:
    """Take a count at two random members. It is proved only to be at least `least`."""
    rng = inputs.generator(seed, repr(model))

    def values() -> Mapping[str, Fraction]:
        return {name: 1 + Fraction(rng.getrandbits(30), 2**30) for name in model.constants}

    first, second = (count(model.at(**values())) for _ in range(2))
    fields: dict[str, Any] = {"model": model, "lower": least, "upper": None, "certificate": None}
    if "bounds" in (first.status, second.status) or first.value != second.value:
        reason = first.reason or second.reason or f"{GROUND} give different counts"
        return replace(first, **fields, value=least, status="bounds", reason=reason)
    if hasattr(first, "ground"):
        fields["ground"] = GROUND
    return replace(first, **fields, status="probable")
