"""The coordinates of conjugate points over ℚ, in balls of any precision.

Each coordinate is a rational function of a root of one irreducible polynomial: this is a rational
univariate representation. FLINT isolates the roots, and tells exactly which are real. A point is
real exactly if its root is, since the root is in turn a polynomial in the coordinates.
"""

import random
from collections.abc import Sequence
from operator import truediv
from typing import NamedTuple

from flint import acb, acb_poly, fmpq, fmpq_poly, fmpz, fmpz_poly

from algkron import progress
from algkron.exact.dependence import Vector
from algkron.exact.precision import rounded, working_precision
from algkron.ideals.finite import Orbit
from algkron.ideals.quotients import Element


class Representation(NamedTuple):
    """At each root of the `factor`, the coordinates are the `numerators` over the `denominator`.

    A numerator is zero exactly if the coordinate is.
    """

    factor: fmpz_poly
    numerators: list[fmpq_poly]
    denominator: fmpq_poly

    def points(self, bits: int) -> list[tuple[list[acb], bool]]:
        """Return balls around each point's coordinates, and whether it is real."""
        with working_precision(bits):
            roots = [root for root, _ in rounded(self.factor.complex_roots)]
            bottom, *tops = (rounded(acb_poly, f) for f in (self.denominator, *self.numerators))
            found = []
            for root in roots:
                scale = rounded(bottom, root)
                values = [rounded(truediv, rounded(top, root), scale) for top in tops]
                found.append((values, root.imag.is_zero()))
        return found


def _vanishes(f: fmpq_poly, factor: fmpz_poly) -> bool:
    return bool(f.numer().gcd(factor).degree() > 0)


def _numerators(element: Element, rng: random.Random) -> list[fmpq_poly]:
    """Return μ(T) · Σ λ(v·tʲ)/Tʲ⁺¹ for v = 1 and each variable, where μ is minimal for t.

    The linear form λ is random. At a simple point, the numerator is v times a number that does not
    depend on v: this is the residue of the series at that root.
    """
    quotient, degree = element.quotient, element.minimal.degree()
    vectors = [quotient.one, *quotient.vectors(quotient.ring.gens())]
    matrix = quotient.matrix([vector.entries for vector in vectors])
    form = Vector([rng.randint(-99, 99) for _ in range(quotient.size)], fmpz(1))
    series: list[list[fmpq]] = [[] for _ in vectors]
    for power in range(degree):
        progress.report(f"solving: {power:,} of {degree:,} powers")
        values = (matrix * quotient.matrix([form.entries]).transpose()).entries()
        for own, value, vector in zip(series, values, vectors):
            own.append(fmpq(value, form.denominator * vector.denominator))
        form = element.times.transposed(form)
    return [(fmpq_poly(own[::-1]) * element.minimal).right_shift(degree) for own in series]


def representations(orbits: Sequence[Orbit]) -> list[Representation]:
    """Return one for each orbit. Those with the same element share the work."""
    rng = random.Random(0)
    known: dict[Element, list[fmpq_poly]] = {}
    found = []
    for element, factor, *_ in orbits:
        while element not in known or _vanishes(known[element][0], factor):
            known[element] = _numerators(element, rng)
        denominator, *numerators = known[element]
        numerators = [0 * f if _vanishes(f, factor) else f for f in numerators]
        found.append(Representation(factor, numerators, denominator))
    return found
