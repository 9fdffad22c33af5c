"""A slice of the unknowns, on which the map ψ has finite fibres and still covers the model."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algkron.exact.fields import WordField, off_the_poles
from algkron.programs.circuit import Circuit
from algkron.programs.derivatives import with_jacobian
from algkron.programs.evaluation import evaluate
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder, Program


class Slice(NamedTuple):
    """The unknowns that stay `free`."""

    free: list[int]

    def restrict(self, program: Program, fixed: Sequence[int]) -> Program:
        """Give the other unknowns their entries of `fixed`. Any data follow the free ones."""
        data = program.parameter_count - len(fixed)
        builder = Builder(len(self.free) + data)
        places = {unknown: place for place, unknown in enumerate(self.free)}
        nodes = [places[i] if i in places else builder.constant(x) for i, x in enumerate(fixed)]
        nodes += range(len(self.free), len(self.free) + data)
        return builder.finish(outputs(program, builder, nodes))


def find_slice(image: Program, rank: int, rng: random.Random) -> Slice:
    """Return a slice of a map that has this rank."""
    n, m = image.parameter_count, len(image.outputs)
    circuit = Circuit(with_jacobian(image, n))

    def at_a_point(field: WordField) -> Slice:
        values = evaluate(circuit, field, field.random(rng, n), np.arange(m, m + m * n))
        return Slice(field.pivots(values.reshape(m, n)))

    while len((found := off_the_poles(at_a_point, rng)).free) < rank:
        pass
    return found
