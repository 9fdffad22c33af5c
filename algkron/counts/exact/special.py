"""The fibre of a model's map over one given point, exactly, by Gröbner bases over ℚ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from algkron import limits
from algkron.base.results import Bounded
from algkron.certificates import systems
from algkron.counts.exact.fibres import expanded, poles
from algkron.errors import InputError
from algkron.exact.functions import Quotient
from algkron.exact.inputs import Rational
from algkron.ideals import Ideal, decomposition, groebner, operations, quotients, rings
from algkron.ideals.ideal import minimally
from algkron.ideals.rings import Basis, Polynomial
from algkron.models.base import Model
from algkron.models.summands import is_sum


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PointFibre(Bounded):
    """The number of preimages of one point, which may be 0 or `math.inf`, and their `ideal`."""

    model: Model
    ideal: Ideal

    @property
    def summary(self) -> str:
        """The number in words."""
        if self.value == math.inf:
            return "infinitely many preimages of the point (proved)"
        return f"preimages of the point: {self.value} (proved)"

    def _details(self) -> list[str]:
        if self.value:
            return []
        return [
            "no parameters give it; `contains` tells whether it is a limit of the model's points"
        ]


def _fibre(
    image: Sequence[Quotient], point: Sequence[Rational], features: Sequence[Quotient], count: int
) -> tuple[list[Polynomial], int]:
    """Return equations in the inverses of the poles, the unknowns and the features, in that order.

    Return also how many poles there are.
    """
    divisors = poles([*image, *features])
    total = len(divisors) + count + len(features)
    variables = rings.ring(total).gens()
    places = {i: len(divisors) + i for i in range(count)}

    def moved(f: Polynomial) -> Polynomial:
        return rings.moved(f, places, total)

    equations = [w * moved(g) - 1 for w, g in zip(variables, divisors)]
    for f, value in zip(image, map(Fraction, point)):
        equations.append(moved(f.top * value.denominator - f.bottom * value.numerator))
    for f, z in zip(features, variables[len(divisors) + count :]):
        equations.append(z * moved(f.bottom) - moved(f.top))
    return [f for f in equations if f], len(divisors)


def _unlabelled(values: Basis, count: int, blocks: int) -> int:
    """Count a finite set up to permutations of its blocks of coordinates, by Burnside's lemma."""
    limits.require("solutions", math.factorial(blocks), "the number of ways to label the summands")
    length = count // blocks
    relabellings = [
        {
            k * length + i: target * length + i
            for k, target in enumerate(targets)
            for i in range(length)
        }
        for targets in permutations(range(blocks))
    ]
    # A join's parts may differ and yet share summands, so the set is first made symmetric.
    labelled = points = decomposition.radical(values.polynomials, values)
    for places in relabellings:
        image = groebner.basis([rings.moved(f, places, count) for f in labelled.polynomials])
        if not groebner.holds(image, points.polynomials):
            points = operations.intersection(points.polynomials, image.polynomials)

    variables = rings.ring(count).gens()
    fixed = 0
    for places in relabellings:
        moves = [variables[i] - variables[j] for i, j in places.items() if i != j]
        fixed += quotients.length(groebner.basis([*points.polynomials, *moves]).leads, count) or 0
    return fixed // len(relabellings)


def fibre_over(model: Model, point: Sequence[Rational]) -> PointFibre:
    """Return the preimages of a point. Those count as one that do for a generic point."""
    systems.require_small(model)
    if model.projective and not any(point):
        raise InputError("the zero vector is no point of projective space")
    system, count = systems.fibre(model, []), systems.unknowns(model)
    image = expanded(system.image)

    equations, inverses = _fibre(image, point, [], count)
    if systems.is_scaled(model):  # The scale is the last unknown, and is eliminated too.
        total = inverses + count
        places = {i: (i + 1) % total for i in range(total)}
        equations, inverses = [rings.moved(f, places, total) for f in equations], inverses + 1
    basis = groebner.eliminate(equations, inverses)
    ideal = minimally(basis.polynomials, [str(name) for name in model.parameters])

    value: float = math.inf
    if ideal.dimension < 0:
        value = 0
    elif is_sum(model):
        features = expanded(system.features)
        equations, inverses = _fibre(image, point, features, count)
        values = groebner.eliminate(equations, inverses + count)
        if quotients.length(values.leads, len(features)) is not None:
            value = _unlabelled(values, len(features), system.blocks)
    elif ideal.dimension == 0:
        value = _rescaled_alike(ideal.radical(), model)
    upper = None if value == math.inf else int(value)
    return PointFibre(
        model=model, ideal=ideal, value=value, lower=value, upper=upper, status="proved"
    )


def _rescaled_alike(points: Ideal, model: Model) -> int:
    """Count a finite fibre up to the roots of unity that rescale the parameters and not the point.

    By Burnside's lemma again. A root of order k fixes the points at which every parameter vanishes
    whose weight k does not divide.
    """
    weights, degree = systems.scale_weights(model)
    degree = abs(degree)
    count = len(points.coordinates)
    variables = rings.ring(count).gens()
    fixed = 0
    for power in range(degree):
        moved = [x for x, weight in zip(variables, weights) if weight * power % degree]
        basis = groebner.basis([*points.groebner_basis.polynomials, *moved])
        fixed += (quotients.length(basis.leads, count) or 0) if count else 1
    return fixed // degree
