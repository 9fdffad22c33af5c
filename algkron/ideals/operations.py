"""Products, intersections, quotients and saturations of ideals, given by generators.

The last three eliminate one new variable t.
"""

from collections.abc import Sequence

from algkron import limits
from algkron.ideals import groebner, orders, rings
from algkron.ideals.rings import Basis, Polynomial


def products(first: Sequence[Polynomial], second: Sequence[Polynomial]) -> list[Polynomial]:
    """Return generators of the product of two ideals."""
    both = [*first, *second]
    bits = max((int(c).bit_length() for f in both for c in f.coeffs()), default=0)
    limits.require("bits", 2 * bits, "the bits in a coefficient")
    terms = sum(len(f) + 3 for f in first) * sum(len(g) + 3 for g in second)
    limits.require("symbolic", terms * (1 + bits // 256), "the number of products of terms")
    return [f * g for f in first for g in second]


def _lifted(f: Polynomial) -> Polynomial:
    """Move a polynomial to the ring with t in front."""
    count = f.context().nvars()
    return rings.moved(f, {i: 1 + i for i in range(count)}, 1 + count)


def intersection(first: Sequence[Polynomial], second: Sequence[Polynomial]) -> Basis:
    """Return the basis of I ∩ J, which is the part of t·I + (1 − t)·J without t."""
    if not first or not second:
        return groebner.basis([])
    t = _lifted(first[0]).context().gen(0)
    both = [t * _lifted(f) for f in first] + [(1 - t) * _lifted(g) for g in second]
    return groebner.eliminate(both, 1, (0, *orders.ones(first[0].context().nvars())))


def quotient(generators: Sequence[Polynomial], g: Polynomial) -> Basis:
    """Return the basis of I : g, which is (I ∩ g)/g."""
    return groebner.basis([f / g for f in intersection(generators, [g]).polynomials])


def saturation(generators: Sequence[Polynomial], g: Polynomial) -> Basis:
    """Return the basis of I : g^∞, which is the part of I + (t·g − 1) without t."""
    found = None
    for factor, _ in rings.factors(g):  # One factor at a time keeps the degrees low.
        inverted = _lifted(factor) * _lifted(factor).context().gen(0) - 1
        found = groebner.eliminate([*map(_lifted, generators), inverted], 1)
        generators = found.polynomials
    return groebner.basis(generators) if found is None else found
