"""A chain of identifying equations: a polynomial for one parameter after another.

The equations vanish on the *graph* of the map ψ onto the cone. Its variables are the coordinates,
then the parameters, and last a 1 that makes every equation homogeneous.
"""

from collections.abc import Sequence

import numpy as np

from algkron.certificates import format, systems
from algkron.certificates.evidence import Record
from algkron.certificates.format import require
from algkron.certificates.rules import equations
from algkron.certificates.rules.equations import Terms
from algkron.ideals.rings import Form, value_at
from algkron.models.base import Model
from algkron.models.caching import per_object
from algkron.models.explicit import ExplicitMap
from algkron.models.written import Written
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder


@per_object(4)
def graph(model: Model) -> Model:
    """Return the graph, as a projective model whose parameters are the unknowns of ψ."""
    image = systems.cone_map(model)
    unknowns = range(image.parameter_count)
    builder = Builder(len(unknowns))
    coordinates = outputs(image, builder, unknowns)
    program = builder.finish([*coordinates, *range(model.parameter_count), builder.constant(1)])
    return Written(ExplicitMap(program, tuple(f"t{i}" for i in unknowns), projective=True))


def coefficients(form: Form, variable: int) -> list[Form]:
    """Return the coefficient of each power of a variable, from the constant term up."""
    degree = max(monomial.count(variable) for monomial in form)
    found: list[Form] = [{} for _ in range(degree + 1)]
    for monomial, coefficient in form.items():
        rest = tuple(x for x in monomial if x != variable)
        found[len(monomial) - len(rest)][rest] = coefficient
    return found


class Chain(Record):
    """Some `parameters` by their numbers, and their `equations`.

    No leading coefficient vanishes at the `point` of the unknowns, modulo the `prime`.
    """

    parameters: list[int]
    equations: list[Terms]
    prime: int
    point: list[int]

    def polynomials(self, model: Model) -> list[list[Form]]:
        """Check the chain, and return each equation by the powers of its parameter."""
        order = format.indices(self.parameters, "the parameters", 1, model.parameter_count).tolist()
        require(len(set(order)) == len(order), "a parameter has two equations")
        forms = equations.vanishing(graph(model), self.equations)
        require(len(forms) == len(order), "there must be a nonzero equation for each parameter")
        field = format.prime_field(self.prime)
        values = graph(model).values(field, graph_point(model, self)).tolist()
        known = {*range(model.size), len(values) - 1}
        found = []
        for parameter, form in zip(order, forms):
            known.add(model.size + parameter)
            uses_known = all(known.issuperset(monomial) for monomial in form)
            require(uses_known, "an equation holds a parameter that comes later")
            found.append(coefficients(form, model.size + parameter))
            is_regular = value_at(found[-1][-1], values) % self.prime
            require(is_regular, "a leading coefficient may be zero on the model")
        return found

    def degrees(self, model: Model) -> list[int]:
        """Check the chain, and return the degree of each equation in its parameter."""
        return degrees_of(self.polynomials(model))


def degrees_of(polynomials: Sequence[Sequence[Form]]) -> list[int]:
    """Return the degrees of polynomials that are listed by their coefficients."""
    return [len(polynomial) - 1 for polynomial in polynomials]


def graph_point(model: Model, chain: Chain) -> np.ndarray:
    """Read a chain's point, as a column."""
    return format.point(graph(model), chain.prime, chain.point)[1]
