"""Every place at which a small map's likelihood can be highest, by Gröbner bases over ℚ.

The highest value is taken at some parameters, or else is a limit as the parameters go to infinity
or to a pole.

- Parameters at which it is taken lie on some of the domain's walls. There the gradients of those
  walls and of the likelihood are dependent, by the theorem of Fritz John. With no wall the gradient
  is zero, which includes the points at which the map's Jacobian drops rank.
- The limits form the set over which the map is not proper. By Jelonek's theorem that is empty, or
  has codimension 1 in the model. On that variety the same conditions are solved for the
  coordinates.

If the map has infinite fibres, only the second step is taken, on the whole model. Wherever the
solutions are not finitely many, or cost too much, the comparison is given up.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import comb
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.certificates.minors import minors, without_constant_pivots
from algkron.counts.exact.fibres import expanded, poles
from algkron.errors import TooLargeError
from algkron.exact.functions import FunctionField, Quotient
from algkron.ideals import groebner, hilbert, orders, points, quotients, rings
from algkron.ideals.engine import choice
from algkron.ideals.rings import Basis, Polynomial, value_at
from algkron.inference.fits.maps.likelihoods import Equations, LogLikelihood
from algkron.inference.fits.maps.problem import Domain

_PARAMETERS, _OUTPUTS, _STEPS = 4, 64, 2000  # of a map that is small
_PRIME = 2**31 - 1
_SOLUTIONS, _MINORS = 60, 300  # of one system
_WORK, _TERMS = 10**6, 10**6  # microseconds for all Gröbner bases; products of terms
_DIGITS = 40
_ZERO = Fraction(1, 10**25)  # what is left of a zero at a solution with so many digits

Point = list[Fraction]


class Extrema(NamedTuple):
    """The `inner` candidates as parameters with their outputs, and the `outer` as coordinates.

    Either is None if it is out of reach, as the first are if the map has infinite fibres.
    """

    inner: list[tuple[Point, Point]] | None
    outer: list[Point] | None


def _dimension(basis: Basis, count: int) -> int:
    return hilbert.series(basis.leads, count).dimension


def _shifted(f: Polynomial, offset: int, count: int) -> Polynomial:
    return rings.moved(f, {i: i + offset for i in range(f.context().nvars())}, count)


def _irreducible(polynomials: Sequence[Polynomial]) -> list[Polynomial]:
    return rings.tidy(g for f in polynomials if f for g, _ in rings.factors(f))


class _Stationary:
    """The equations for the extrema of a likelihood in `count` variables.

    The ring has in front an inverse for each irreducible unit, so no denominator is cleared.
    """

    def __init__(self, stated: Equations, count: int, further_units: Sequence[Polynomial]) -> None:
        fractions = [f for _, f in stated.logarithms]
        tops, bottoms = [f.top for f in fractions], [f.bottom for f in [*fractions, stated.rest]]
        units = _irreducible([*tops, *bottoms, *further_units])
        self.count, self.offset, self.total = count, len(units), len(units) + count
        self.units = units
        self.walls = [f for f in _irreducible(stated.walls) if f not in units]
        inverses = rings.ring(self.total).gens()
        self.inverting = [y * self.lifted(f) - 1 for y, f in zip(inverses, units)]

        # The rest is top·scale / constant, where the scale is a product of inverses.
        top, constant, scale = self.lifted(stated.rest.top), stated.rest.bottom, 1 + 0 * inverses[0]
        weights, powers = [], []
        for y, unit in zip(inverses, units):
            power = _order(constant, unit)
            constant, scale = constant / unit**power, scale * y**power
            own = (e * (_order(f.top, unit) - _order(f.bottom, unit)) for e, f in stated.logarithms)
            weights.append(sum(own))
            powers.append(power)
        self.gradient = []
        for i in range(self.offset, self.total):
            entry = scale * top.derivative(i)
            for y, unit, weight, power in zip(inverses, units, weights, powers):
                factor = weight * self.lifted(constant) - power * top * scale
                entry += factor * y * self.lifted(unit).derivative(i)
            self.gradient.append(entry)

    def lifted(self, f: Polynomial) -> Polynomial:
        """Move a polynomial to the ring with the inverses."""
        return _shifted(f, self.offset, self.total)

    def _pieces(self, equations: Sequence[Polynomial]) -> Iterator[Basis]:
        """Split a variety by the factors in its basis. Leave out a piece on which a unit is 0."""
        basis = groebner.basis(list(filter(None, equations)))
        if any(
            groebner.holds(basis, [unit])
            for unit in [*self.units, rings.ring(self.count).constant(1)]
        ):
            return
        for f in basis.polynomials:
            factors = rings.factors(f)
            if [power for _, power in factors] != [1]:
                for g, _ in factors:
                    yield from self._pieces([*basis.polynomials, g])
                return
        yield basis

    def _dependent(self, equations: Sequence[Polynomial], order: int) -> list[Polynomial]:
        """Return the minors of one order, of the gradients of the likelihood and some equations."""
        variables, field = range(self.count), FunctionField(self.total)
        rows = [[self.lifted(f.derivative(i)) for i in variables] for f in equations]
        pivots, rest = without_constant_pivots([*rows, list(self.gradient)], field)
        if pivots >= order:
            return [field.context.constant(1)]
        width = self.count - pivots
        if comb(len(rest), order - pivots) * comb(width, order - pivots) > _MINORS:
            raise TooLargeError("too many minors")
        return minors(rest, order - pivots, field)

    def _real(self, equations: Sequence[Polynomial]) -> Iterator[Point]:
        system = [*self.inverting, *filter(None, equations)]
        # Modulo a prime it is soon seen if there are too many.
        for own in (list(filter(None, (rings.modulo(f, _PRIME) for f in system))), system):
            basis = groebner.basis(own)
            length = quotients.length(basis.leads, self.total)
            if length is None or length > _SOLUTIONS:
                raise TooLargeError("too many solutions")
        names = list(map(str, range(self.total)))
        for solution in points.solve(basis, names, _DIGITS).real:
            yield [Fraction(solution.coordinates[name][0]) for name in names[self.offset :]]

    def candidates(
        self, equations: Sequence[Polynomial], dimension: int, first_wall: int = 0
    ) -> Iterator[Point]:
        """Yield real points that include a maximum on any component of this dimension."""
        for basis in self._pieces(equations):
            if (own := _dimension(basis, self.count)) < dimension:
                continue
            if own > dimension:
                raise TooLargeError("a variety is larger than expected")
            generators = groebner.minimal(basis.polynomials)
            conditions = self._dependent(generators, self.count - own + 1) if own else []
            yield from self._real([*map(self.lifted, generators), *conditions])
            # A wall cuts an irreducible variety in codimension 1, unless it holds all of it.
            for k in range(first_wall, len(self.walls)) if own else ():
                if not groebner.holds(basis, [self.walls[k]]):
                    yield from self.candidates([*generators, self.walls[k]], own - 1, k + 1)


def _order(f: Polynomial, factor: Polynomial) -> int:
    """Return how often an irreducible polynomial divides another."""
    count = 0
    while not f.gcd(factor).is_constant():
        f, count = f / factor, count + 1
    return count


def _value(f: Quotient, point: Point) -> Fraction:
    """Evaluate a rational function. What is left of a zero at a solution counts as 0."""
    top, bottom = (Fraction(value_at(rings.to_form(g), point)) for g in (f.top, f.bottom))
    return Fraction(0) if abs(top) < _ZERO * abs(bottom) else top / bottom


def _inner(domain: Domain, likelihood: LogLikelihood, outputs: list[Quotient]) -> list[Point]:
    count = len(domain.free)
    field, intervals = FunctionField(count), [domain.intervals[i] for i in domain.free]
    stated = likelihood.in_symbols(outputs, field)
    for x, interval in zip(field.context.gens(), intervals):
        stated.walls.extend(
            x * end.denominator - end.numerator for end in interval if end is not None
        )
    found = []
    for point in _Stationary(stated, count, poles(outputs)).candidates([], count):
        inside = list(point)
        for i, (low, high) in enumerate(intervals):
            inside[i] = max(inside[i], low) if low is not None else inside[i]
            inside[i] = min(inside[i], high) if high is not None else inside[i]
        if all(abs(x - y) <= _ZERO * (1 + abs(x)) for x, y in zip(point, inside)):
            found.append(inside)
    return found


def _graph(coordinates: list[Quotient], count: int) -> tuple[list[Polynomial], int]:
    """Return equations in the inverses of the poles, the parameters and the coordinates."""
    divisors = poles(coordinates)
    first = len(divisors) + count
    total = first + len(coordinates)
    variables = rings.ring(total).gens()
    equations = [y * _shifted(g, len(divisors), total) - 1 for y, g in zip(variables, divisors)]
    for f, p in zip(coordinates, variables[first:]):
        top, bottom = (_shifted(g, len(divisors), total) for g in (f.top, f.bottom))
        equations.append(p * bottom - top)
    return equations, first


def _limits(graph: list[Polynomial], first: int, charts: Sequence[int]) -> Iterator[Basis]:
    """Yield the coordinates that are reached as each of some unknowns goes to infinity."""
    total = graph[0].context().nvars()
    grading = (1,) * first + (0,) * (total - first)
    order = orders.TermOrder((grading, orders.ones(total)), "revlex")
    basis = groebner.in_order(graph, order, lambda: groebner.basis(graph))
    leading = []
    for f in basis.polynomials:
        top = max(orders.degree(m, grading) for m in f.monoms())
        terms = {m: c for m, c in f.terms() if orders.degree(m, grading) == top}
        leading.append(f.context().from_dict(terms))
    for chart in charts:
        yield groebner.eliminate([*leading, rings.ring(total).gen(chart) - 1], first)


def _outer(domain: Domain, likelihood: LogLikelihood, outputs: list[Quotient]) -> list[Point]:
    count, size = len(domain.free), likelihood.size
    is_bounded = np.isfinite(domain.box).all()
    if is_bounded and domain.rank == count and not poles(outputs):
        return []
    if len(poles(outputs)) > len(poles(outputs[:size])):
        raise TooLargeError("a constraint has a pole of its own")
    graph, first = _graph(outputs[:size], count)
    if domain.rank < count:
        varieties, dimension = [groebner.eliminate(graph, first)], domain.rank
    else:
        varieties, dimension = list(_limits(graph, first, range(first))), count - 1
    distinct = {str(own.polynomials): own for own in varieties if _dimension(own, size) >= 0}
    if not distinct:
        return []
    field = FunctionField(size)
    stationary = _Stationary(likelihood.in_symbols(list(field.unknowns()[:, 0]), field), size, [])
    return [
        [x if abs(x) > _ZERO else Fraction(0) for x in point]
        for own in distinct.values()
        for point in stationary.candidates(own.polynomials, dimension)
    ]


def is_small(domain: Domain) -> bool:
    """Tell whether the comparison is worth a try."""
    sizes = len(domain.free), len(domain.program.outputs), len(domain.program.kinds)
    return all(own <= most for own, most in zip(sizes, (_PARAMETERS, _OUTPUTS, _STEPS)))


def extrema(domain: Domain, likelihood: LogLikelihood) -> Extrema:
    """Return the candidates, as far as they are within reach."""
    inner = outer = None
    terms = min(_TERMS, limits.get("symbolic"))
    with suppress(TooLargeError), choice.one_budget(_WORK), limits.set_to(symbolic=terms):
        outputs = expanded(domain.program)
        if domain.rank == len(domain.free):
            candidates = _inner(domain, likelihood, outputs)
            inner = [(point, [_value(f, point) for f in outputs]) for point in candidates]
        outer = _outer(domain, likelihood, outputs)
    return Extrema(inner, outer)
