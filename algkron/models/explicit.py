"""A map written out: its program, and what its parameters, states and coordinates are called."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algkron import limits
from algkron.exact.rings import Array, Ring
from algkron.models.states import Product, States
from algkron.programs import source
from algkron.programs.program import Builder, Program
from algkron.programs.tracing import Recorder

_SOURCE = re.compile(r"""\bprogram\(\s*['"]([^'"\\]*)""")


@dataclass(frozen=True, eq=False)
class ExplicitMap:
    """All that a checker needs to know of a map. `given` is the source that was read, if any.

    With no `states`, the coordinates are mere columns. With no `coordinates`, they are named
    by their states.
    """

    program: Program
    parameters: tuple[str, ...]
    projective: bool
    states: States | None = None
    coordinates: tuple[str, ...] | None = None
    variables: tuple[str, ...] | None = None
    name: str | None = None
    given: str | None = None

    @cached_property
    def source(self) -> str:
        """The program as text."""
        return self.given or source.write(self.program, self.parameters)

    @cached_property
    def text(self) -> str:
        """The call of `program` that gives this map."""
        states = self.states
        listed = states is not None and not isinstance(states, Product)
        options = {
            "projective": self.projective,
            "sizes": states and list(states.levels),
            "states": list(states or ()) if listed else None,
            "coordinates": " ".join(self.coordinates or ()),
            "variables": list(self.variables or ()),
            "name": self.name,
        }
        rest = "".join(f", {key}={value!r}" for key, value in options.items() if value)
        return f"program({self.source!r}, {' '.join(self.parameters)!r}{rest})"


def record(
    compute: Callable[[Ring, Array, np.ndarray], Array], count: int, batches: Iterable[np.ndarray]
) -> Program:
    """Return the program of a map with `count` parameters, on the states of some batches."""
    ring, outputs = Recorder(Builder(count)), []
    point = ring.unknowns()
    for states in batches:
        outputs += [
            term.node for term in np.broadcast_to(compute(ring, point, states), len(states))
        ]
    return ring.builder.finish(outputs)


def require_short(*texts: str) -> None:
    """Refuse the texts of models if together they are too long. Programs have their own limit."""
    whole = sum(map(len, texts))
    if whole > limits.get("text"):
        programs = sum(m.end(1) - m.start(1) for text in texts for m in _SOURCE.finditer(text))
        limits.require("text", whole - programs, "the length of the model's text")
        limits.require("steps", programs // 50, "a fiftieth of the length of the programs")
