"""All the solutions of a small system for rational data, to any precision, with no path tracked.

The equations are multiplied out on a slice, and their numerators are solved over ℚ. That finds the
solutions which floats lose. It also finds poles and singular points, which the checker turns away.
"""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import prod
from operator import mul, truediv
from typing import NamedTuple

import numpy as np
from flint import acb

from algkron.certificates.enclosures import MOST_BITS, Point, centre, enclose, precision
from algkron.certificates.systems import System, with_last_data
from algkron.counts.exact.fibres import expanded, poles
from algkron.counts.exact.slices import Slice
from algkron.counts.homotopy.precise import nearest
from algkron.counts.homotopy.refinement import pivots
from algkron.errors import CertificateError, TooLargeError
from algkron.exact.precision import rounded, working_precision
from algkron.ideals import finite, groebner, operations, quotients, rings, roots
from algkron.ideals.rings import Basis, Polynomial
from algkron.programs.derivatives import with_jacobian

MOST_UNKNOWNS = 4
"""On a larger slice the Gröbner basis over ℚ is seldom within reach."""

_BITS = 384
_MOST_POINTS = 150
_MIXED = 2**20  # the size of a random factor
_FIXED = 30  # the size of an unknown that the slice holds fixed


def _determinant(rows: list[list[Polynomial]]) -> Polynomial:
    """Expand a small determinant along its first row."""
    first, *rest = rows
    if not rest:
        return first[0]
    return sum(
        (-1) ** j * entry * _determinant([row[:j] + row[j + 1 :] for row in rest])
        for j, entry in enumerate(first)
    )


def _random_minor(system: System, own: Slice, fixed: list[int], rng: random.Random) -> Polynomial:
    """Return a random combination of the maximal minors of ψ's Jacobian, with no denominator."""
    rank = len(own.free)
    entries = expanded(with_jacobian(own.restrict(system.image, fixed), rank))
    entries = entries[len(system.image.outputs) :]
    cleared = entries[0].field.without_denominators(np.array(entries, dtype=object))
    mixtures = [[rng.randint(1, _MIXED) for _ in system.image.outputs] for _ in range(rank)]
    return _determinant(
        [[sum(map(mul, row, cleared[j::rank])) for j in range(rank)] for row in mixtures]
    )


def _regular_rows(system: System, point: Point) -> list[int]:
    """Return coordinates of ψ whose Jacobian is likely to be invertible at a point."""
    m = len(system.image.outputs)
    with suppress(CertificateError), precision(point.bits):  # The checker rejects a pole later.
        entries = enclose(system.tangents, centre(point))[m:]
        jacobian = np.array(list(map(complex, entries))).reshape(1, m, system.n)[:, :, point.free]
        jacobian /= abs(jacobian).max(axis=1, keepdims=True) + 1e-300
        return pivots(jacobian, len(point.free))[0][0].tolist()
    return list(range(len(point.free)))


class _Scale(NamedTuple):
    """An `unknown` that one equation gives as a nonzero constant `top` over the `bottom`."""

    unknown: int
    top: Polynomial
    bottom: Polynomial

    def inserted(self, others: list[acb]) -> list[acb]:
        """Complete a solution of the other equations."""
        point = [*others[: self.unknown], acb(0), *others[self.unknown :]]
        terms = []
        for exponents, coefficient in self.bottom.terms():
            powers = [rounded(pow, z, int(e)) for z, e in zip(point, exponents) if e]
            terms.append(rounded(prod, [acb(coefficient), *powers]))
        point[self.unknown] = rounded(truediv, self.top.coefficient(0), rounded(sum, terms, acb(0)))
        return point


def _find_scale(numerators: list[Polynomial]) -> _Scale | None:
    """A likelihood's scale is the number of cases over the sum of the coordinates.

    Left among the unknowns, it makes the coefficients of a Gröbner basis swell.
    """
    for f, unknown in product(numerators, range(len(numerators))):
        top = -f.subs({unknown: 0})
        if len(numerators) > 1 and f.degrees()[unknown] == 1 and top and top.is_constant():
            return _Scale(unknown, top, f.derivative(unknown))
    return None


def _without(f: Polynomial, unwanted: list[Polynomial]) -> Polynomial:
    """Divide out some irreducible factors, as often as they occur."""
    for factor in unwanted:
        while f and not factor.is_constant() and not f % factor:
            f /= factor
    return f


def _basis(
    system: System, own: Slice, fixed: list[int], data: Sequence[Fraction], rng: random.Random
) -> tuple[Basis, _Scale | None]:
    """Return an ideal that has every solution but for its scale, and is finite for generic data."""
    equations = expanded(own.restrict(with_last_data(system, data).equations, fixed))
    if system.critical:
        equations = [equations[i] for i in own.free]
    unwanted = poles(equations)
    if system.critical:  # Where the Jacobian drops rank, the gradient may vanish for any data.
        unwanted += [factor for factor, _ in rings.factors(_random_minor(system, own, fixed, rng))]
    numerators = [_without(f.top, unwanted) for f in equations]

    kept = list(range(len(own.free)))
    if scale := _find_scale(numerators):
        kept.remove(scale.unknown)
        linear = scale.bottom * scale.bottom.context().gen(scale.unknown) - scale.top
        unwanted = [g for g in unwanted if not g.degrees()[scale.unknown]]
        unwanted += [factor for factor, _ in rings.factors(scale.bottom)]
        others = (f.resultant(linear, scale.unknown) for f in numerators)
        numerators = [_without(f, unwanted) for f in others]

    places = {i: place for place, i in enumerate(kept)}
    basis = groebner.basis([rings.moved(f, places, len(kept)) for f in numerators if f])
    for factor in unwanted:
        if not basis.leads or quotients.length(basis.leads, len(kept)) is not None:
            break
        basis = operations.saturation(basis.polynomials, rings.moved(factor, places, len(kept)))
    return basis, scale


def solutions(
    system: System, own: Slice, data: Sequence[Fraction], rng: random.Random
) -> list[Point]:
    """Propose points that include every simple solution on a random slice, or refuse."""
    fixed = [rng.randint(2, _FIXED) for _ in range(system.n)]
    basis, scale = _basis(system, own, fixed, data, rng)
    size = quotients.length(basis.leads, len(own.free) - (scale is not None))
    if size is None or size > _MOST_POINTS:
        raise TooLargeError("too large: the equations have too many solutions to solve exactly")
    simple = [orbit for orbit in finite.orbits(basis) if orbit.multiplicity == 1] if size else []

    found = []
    for representation in roots.representations(simple):
        for balls in _accurate(representation, scale):
            # A box has one radius, which must be small beside the least unknown and the largest.
            sizes = [abs(_exponent(z)) for z in balls if not z.is_zero()]
            bits = min(_BITS + 6 * max(sizes, default=0), MOST_BITS)
            parts = [[x << bits, 0] for x in fixed]
            for i, z in zip(own.free, balls):
                parts[i] = [nearest(z.real, bits), nearest(z.imag, bits)]
            point = Point(bits, parts, own.free, [])
            found.append(replace(point, rows=_regular_rows(system, point) * system.critical))
    return found


def _exponent(z: acb) -> int:
    """Return about the binary logarithm of a nonzero ball's size."""
    pairs = (part.mid().man_exp() for part in (z.real, z.imag))
    return max(int(exponent) + mantissa.bit_length() for mantissa, exponent in pairs if mantissa)


def _is_accurate(point: list[acb]) -> bool:
    """Tell whether a point has as many bits as its box will need."""
    accuracies = ((z, z.rel_accuracy_bits() - _BITS) for z in point if not z.is_zero())
    return all(spare > 0 and spare > 7 * abs(_exponent(z)) for z, spare in accuracies)


def _accurate(representation: roots.Representation, scale: _Scale | None) -> list[list[acb]]:
    """Return the points in balls. One whose scale is still unclear in many more bits is a pole."""
    bits = 2 * _BITS
    while not all(map(_is_accurate, points := [balls for balls, _ in representation.points(bits)])):
        bits *= 2
    if scale is None:
        return points
    with working_precision(4 * bits):
        whole = [scale.inserted(balls) for balls, _ in representation.points(4 * bits)]
    return list(filter(_is_accurate, whole))
