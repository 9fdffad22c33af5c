"""All the solutions of a small system for rational data, to any precision, with no path tracked.

The equations are multiplied out on a slice, and their numerators are solved over ℚ. That finds the
solutions which floats lose. It also finds poles and singular points, which the checker turns away.
"""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import prod
from operator import mul

import numpy as np
from flint import acb

from algkron.certificates.enclosures import MOST_BITS, Point, centre, enclose, precision
from algkron.certificates.systems import System, with_last_data
from algkron.counts.exact.fibres import expanded, poles
from algkron.counts.exact.slices import Slice
from algkron.counts.homotopy.precise import nearest
from algkron.counts.homotopy.refinement import pivots
from algkron.errors import CertificateError, TooLargeError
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


def _basis(
    system: System, own: Slice, fixed: list[int], data: Sequence[Fraction], rng: random.Random
) -> Basis:
    """Return an ideal that has every solution, and is finite if the data are generic."""
    rank = len(own.free)
    places = {i: i for i in range(rank)}
    equations = expanded(own.restrict(with_last_data(system, data).equations, fixed))
    if system.critical:
        equations = [equations[i] for i in own.free]
    unwanted = poles(equations)
    if system.critical:  # Where the Jacobian drops rank, the gradient may vanish for any data.
        unwanted += [factor for factor, _ in rings.factors(_random_minor(system, own, fixed, rng))]

    numerators = []
    for f in equations:
        kept = (g**power for g, power in rings.factors(f.top) if g not in unwanted)
        numerators.append(rings.moved(prod(kept, start=f.top**0), places, rank))
    basis = groebner.basis(numerators)
    for factor in unwanted:
        if quotients.length(basis.leads, rank) is not None:
            break
        basis = operations.saturation(basis.polynomials, rings.moved(factor, places, rank))
    return basis


def solutions(
    system: System, own: Slice, data: Sequence[Fraction], rng: random.Random
) -> list[Point]:
    """Propose points that include every simple solution on a random slice, or refuse."""
    fixed = [rng.randint(2, _FIXED) for _ in range(system.n)]
    basis = _basis(system, own, fixed, data, rng)
    size = quotients.length(basis.leads, len(own.free))
    if size is None or size > _MOST_POINTS:
        raise TooLargeError("too large: the equations have too many solutions to solve exactly")
    simple = [orbit for orbit in finite.orbits(basis) if orbit.multiplicity == 1] if size else []

    found = []
    for representation in roots.representations(simple):
        for balls in _accurate(representation):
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


def _accurate(representation: roots.Representation) -> list[list[acb]]:
    """Return the points, with as many bits as their boxes will need."""
    bits = 2 * _BITS
    while True:
        points = [balls for balls, _ in representation.points(bits)]
        nonzero = [z for balls in points for z in balls if not z.is_zero()]
        if all(z.rel_accuracy_bits() > _BITS for z in nonzero) and all(
            z.rel_accuracy_bits() > _BITS + 7 * abs(_exponent(z)) for z in nonzero
        ):
            return points
        bits *= 2
