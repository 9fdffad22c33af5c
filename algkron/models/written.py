"""Models that are no family: a program, or a class from outside the package."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from algkron import limits
from algkron.errors import InputError, TooLargeError
from algkron.exact.arrays import Operators, RingArray
from algkron.exact.rings import Array, Ring
from algkron.models.advice import not_a_model
from algkron.models.base import Model, require_defined
from algkron.models.caching import per_object
from algkron.models.delegation import same_as
from algkron.models.explicit import ExplicitMap
from algkron.models.facts import CONE, Fact, stating
from algkron.models.states import Product, States
from algkron.programs import weights
from algkron.programs.circuit import Circuit
from algkron.programs.evaluation import evaluate

EXPLICIT: Fact[ExplicitMap | None] = Fact("EXPLICIT", "the model's text is this program", None)

STEPS = 300_000
"""The most steps of a map that is written out for an elementary proof, or for a count."""


@dataclass(frozen=True, eq=False, repr=False)
class Written(Model):
    """The map that a program computes. It states only what can be read off the program."""

    explicit: ExplicitMap

    @cached_property
    def states(self) -> States:
        return self.explicit.states or Product((len(self.explicit.program.outputs),))

    @property
    def parameter_count(self) -> int:
        return len(self.explicit.parameters)

    @property
    def projective(self) -> bool:
        return self.explicit.projective

    @property
    def labelled(self) -> bool:
        return self.explicit.states is not None

    @property
    def has_poles(self) -> bool:
        return True

    @property
    def has_defect(self) -> bool:
        return False

    @property
    def variable_names(self) -> tuple[str, ...] | None:
        return self.explicit.variables

    @property
    def named_coordinates(self) -> tuple[str, ...] | None:
        return self.explicit.coordinates

    def parameter_names(self) -> list[str]:
        return list(self.explicit.parameters)

    @stating(CONE)
    def _is_cone(self) -> bool:
        return weights.rescales(self.explicit.program)

    @stating(EXPLICIT)
    def _written(self) -> ExplicitMap | None:
        return self.explicit

    @cached_property
    def _circuit(self) -> Circuit:
        return Circuit(self.explicit.program)

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        wanted = self.states.indices(states)
        return RingArray(ring, evaluate(self._circuit, ring.base, point.data, wanted))

    def values(self, ring: Ring, point: Array) -> Array:
        """One run gives every coordinate."""
        return evaluate(self._circuit, ring, point, np.arange(self.size))

    def recorded(self, room: int) -> ExplicitMap | None:
        return self.explicit

    def _text(self) -> str:
        return self.explicit.text

    def _title(self) -> str:
        return f"<program {self.explicit.name!r}>" if self.explicit.name else repr(self)


@dataclass(frozen=True, eq=False, repr=False)
class Unwritten(Model):
    """The map of an outside class that is too large to write out, with none of its facts."""

    original: Model

    states = same_as("original")
    parameter_count = same_as("original")
    projective = same_as("original")
    labelled = same_as("original")
    has_poles = same_as("original")
    variable_names = same_as("original")
    parameter_names = same_as("original")

    has_defect = False
    has_text = False

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        return RingArray(ring, Model.compute(self.original, ring.base, point.data, states))

    def _text(self) -> str:
        return Model.__repr__(self.original)


def adopted(model: object, role: str = "the model") -> Model:
    """Return a model for algorithms to work on, with no word of an outside class but its map."""
    if not isinstance(model, Model):
        raise InputError(not_a_model(model, role))
    if model._is_family:
        return model
    if "_adopted" not in model.__dict__:
        explicit = model._recording
        own = Unwritten(model) if explicit is None else Written(explicit)
        if explicit is not None:
            require_defined(own)
        model.__dict__["_adopted"] = own
    return model.__dict__["_adopted"]


@per_object(8)
def written_out(model: Model) -> ExplicitMap:
    """Return a model's map as a program, or raise TooLargeError."""
    explicit = model.fact(EXPLICIT)
    if explicit is None and model.size + model.parameter_count <= STEPS:
        with limits.set_to(steps=STEPS):
            explicit = model.recorded(room=20 * STEPS)
    if explicit is None or len(explicit.program.kinds) > STEPS:
        raise TooLargeError(
            f"too large: an elementary proof writes the map out, in at most {STEPS:,} steps"
        )
    return explicit


@per_object(8)
def read_projectively(model: Model) -> Model:
    """Return the same map, with points that count only up to scale."""
    return Written(replace(written_out(model), projective=True, given=None))
