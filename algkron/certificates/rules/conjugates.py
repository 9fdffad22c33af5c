"""A lower bound on the preimages, from the symmetries that a chain of equations defines.

Put the coordinates ψ(θ) into a chain of identifying equations, and solve it for new parameters T.
Each solution is a substitution θ → T(θ) by algebraic functions, such as L → −L or t → ωt for a
root of unity ω. Over ℚ(θ) each equation is factored. A linear factor is solved, and any other gets
a new variable for its root. The substitution keeps the map if ψ(T) − ψ(θ) reduces to zero by those
factors, which is checked exactly, by pseudo-division.

A simple solution at one point modulo a prime extends to such a substitution, by Hensel's lemma.
Substitutions that differ there differ at a general point, so they are so many preimages.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import factorial
from typing import NamedTuple

import numpy as np
from flint import nmod_poly

from algkron.certificates import format, systems
from algkron.certificates.format import require
from algkron.certificates.rules.chains import Chain, graph, graph_point
from algkron.exact.fields import WordField
from algkron.exact.functions import FunctionField, Quotient
from algkron.ideals import rings
from algkron.ideals.rings import Form, Polynomial, value_at
from algkron.models.base import Model
from algkron.models.caching import per_object
from algkron.programs.circuit import Circuit
from algkron.programs.evaluation import evaluate


@per_object(4)
def _feature_map(model: Model) -> tuple[Circuit, int]:
    system = systems.fibre(model, [])
    return Circuit(system.features), system.blocks


def features(model: Model, field: WordField, point: np.ndarray) -> tuple[tuple[int, ...], ...]:
    """Return what tells preimages apart: the sorted summands, or what the overall scale keeps."""
    circuit, blocks = _feature_map(model)
    values = evaluate(circuit, field, point, np.arange(len(circuit.program.outputs)))
    return tuple(sorted(map(tuple, values.reshape(blocks, len(values) // blocks).tolist())))


def univariate(polynomial: Sequence[Form], values: Sequence[int], prime: int) -> nmod_poly:
    """Put values for the graph's variables into the coefficients of a chain's equation."""
    return nmod_poly([value_at(form, values) % prime for form in polynomial], prime)


def _leading(f: Polynomial, variable: int) -> Polynomial:
    degree = f.degrees()[variable]
    for _ in range(degree):
        f = f.derivative(variable)
    return f / factorial(degree)


def _pseudo_remainder(
    f: Polynomial, divisor: Polynomial, variable: int, functions: FunctionField
) -> Polynomial:
    """Reduce a multiple of f, by factors of the divisor's leading coefficient in a variable."""
    lead = _leading(divisor, variable)
    while f and (gap := f.degrees()[variable] - divisor.degrees()[variable]) >= 0:
        own = _leading(f, variable)
        common = own.gcd(lead)
        cofactor = own / common * functions.context.gen(variable) ** gap
        f = functions.times(lead / common, f) - functions.times(cofactor, divisor)
    return f


class _Branch(NamedTuple):
    """The `values` of the graph's variables once some parameters are substituted.

    A root that is not rational has a variable, with a polynomial among the `divisors`. The branch
    goes through some `points`, which have a residue for each variable.
    """

    values: list[Quotient]
    divisors: dict[int, Polynomial]
    points: list[list[int]]


class _Substitutions:
    """The solutions of a chain that go through some conjugates, as algebraic functions."""

    def __init__(self, model: Model, chain: Chain) -> None:
        self._model, self._prime = model, chain.prime
        self._steps = list(zip(chain.parameters, chain.polynomials(model)))
        self._first = chain.point
        self._with_roots = [t for t, polynomial in self._steps if len(polynomial) > 2]
        self._functions = FunctionField(len(self._first) + len(self._with_roots))
        self._minus_one = self._functions.element(-1, 1)

    def keep_the_map(self, conjugates: list[list[int]]) -> bool:
        """Tell whether each of those solutions has the image that it solves."""
        unknowns = self._functions.unknowns()[: len(self._first)]
        values = list(graph(self._model).values(self._functions, unknowns))
        points = [[*self._first, *(own[t] for t in self._with_roots)] for own in conjugates]
        branches = [_Branch(values, {}, points)]
        for parameter, polynomial in self._steps:
            branches = [new for old in branches for new in self._roots(old, parameter, polynomial)]
        return all(map(self._keeps, branches))

    def _roots(self, branch: _Branch, parameter: int, polynomial: list[Form]) -> Iterator[_Branch]:
        functions, place = self._functions, self._model.size + parameter

        def with_root(root: Quotient) -> list[Quotient]:
            return [*branch.values[:place], root, *branch.values[place + 1 :]]

        coefficients = [functions.substituted(form, branch.values) for form in polynomial]
        if len(coefficients) == 2:
            root = self._minus_one * coefficients[0] / coefficients[1]
            yield branch._replace(values=with_root(root))
            return
        variable = len(self._first) + self._with_roots.index(parameter)
        unknown = functions.unknowns()[variable, 0]
        total = reduce(lambda high, low: high * unknown + low, reversed(coefficients))
        for factor, _ in rings.factors(total.top):
            points = [point for point in branch.points if factor(*point) % self._prime == 0]
            degree = factor.degrees()[variable]
            if points and degree == 1:
                top, bottom = -factor.subs({variable: 0}), factor.derivative(variable)
                yield _Branch(with_root(Quotient(functions, top, bottom)), branch.divisors, points)
            elif points and degree > 1:
                yield _Branch(with_root(unknown), branch.divisors | {variable: factor}, points)

    def _keeps(self, branch: _Branch) -> bool:
        model, functions = self._model, self._functions

        def are_equal(f: Quotient, g: Quotient) -> bool:
            rest = (f + self._minus_one * g).top
            for variable, divisor in reversed(branch.divisors.items()):
                rest = _pseudo_remainder(rest, divisor, variable, functions)
            return not rest

        old = branch.values[: model.size]
        new = list(model.values(functions, functions.array(branch.values[model.size : -1])))
        if not systems.is_scaled(model):
            return all(map(are_equal, old, new))
        k = next(k for k, x in enumerate(old) if x != 0)  # The two need only be proportional.
        return all(are_equal(y * old[k], x * new[k]) for x, y in zip(old, new))


def count(model: Model, chain: Chain, conjugates: list[list[int]]) -> int:
    """Count the preimages among a chain's point and its conjugates."""
    if not conjugates:
        return 1
    field, polynomials = format.prime_field(chain.prime), chain.polynomials(model)
    first = graph_point(model, chain)
    image = graph(model).values(field, first)[: model.size].tolist()
    points = [first, *(format.point(graph(model), chain.prime, own)[1] for own in conjugates)]
    for point in points:
        values = graph(model).values(field, point).tolist()
        require(values[: model.size] == image, "a conjugate has another image")
        for parameter, polynomial in zip(chain.parameters, polynomials):
            f = univariate(polynomial, values, chain.prime)  # The parameter is a root.
            slope = f.derivative()(values[model.size + parameter])
            is_simple = f.degree() == len(polynomial) - 1 and slope != 0
            require(is_simple, "a conjugate is no simple solution")
    keeps = _Substitutions(model, chain).keep_the_map(conjugates)
    require(keeps, "a conjugate has the same image only at special points")
    return len({features(model, field, point) for point in points})
