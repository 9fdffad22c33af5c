"""Radicals and primary decompositions of ideals with finitely many points.

The quotient ring is a product of local rings. The minimal polynomial of an element splits it: if
fᵉ is a maximal power of an irreducible factor, adding fᵉ(element) to the ideal keeps the points at
which the element is a root of f.
"""

import random
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from algkron import progress
from algkron.ideals import fglm, groebner, orders
from algkron.ideals.quotients import Element, Quotient, Univariate
from algkron.ideals.rings import Basis, Polynomial


class Orbit(NamedTuple):
    """Conjugate points, one for each root of an irreducible `factor`, each with a `multiplicity`.

    They are the simple points of the `element`'s quotient ring at which it is such a root. Where
    the multiplicity is above 1, that ring is a smaller one, and `primary` is their primary ideal.
    """

    element: Element
    factor: Univariate
    multiplicity: int = 1
    primary: Basis | None = None

    def prime(self) -> Basis:
        """Return the ideal of the points."""
        return _cut(self.element, self.factor)


def _cut(element: Element, power: Univariate) -> Basis:
    """Add fᵉ(element) to the ideal. That gives the annihilator of the other factors' product."""
    quotient = element.quotient
    if power.degree() == element.minimal.degree():
        return quotient.basis
    start = element.at(element.minimal // power)
    return fglm.change_order(quotient, orders.grevlex(quotient.count), start=start)


def _elements(quotient: Quotient) -> Iterator[Polynomial]:
    """Yield the variables, whose matrices are sparse, and then ever more general elements."""
    variables = quotient.ring.gens()
    yield from reversed(variables)
    rng = random.Random(0)
    for size in count(2):
        if quotient.modulus is None:
            yield sum(rng.randint(1, size * size) * x for x in variables)
        else:  # A small field may have no linear form that tells the points apart.
            monomials = list(quotient.standard)[: size * len(variables)]
            yield quotient.ring.from_dict({m: rng.randrange(quotient.modulus) for m in monomials})


def _factors(element: Element) -> list[tuple[Univariate, int]]:
    return sorted(element.minimal.factor()[1], key=lambda pair: pair[0].degree() * pair[1])


def radical(basis: Basis) -> Basis:
    """Return the radical. By Seidenberg's lemma, each variable needs a squarefree equation."""
    quotient = Quotient(basis)
    for variable in reversed(quotient.ring.gens()):
        element = Element(quotient, variable)
        squarefree = quotient.univariate([1])
        for factor, _ in element.minimal.factor_squarefree()[1]:
            squarefree *= factor
        if squarefree.degree() < element.minimal.degree():
            nilpotent = quotient.polynomial(element.at(squarefree))
            quotient = Quotient(groebner.basis([*quotient.basis.polynomials, nilpotent]))
        if squarefree.degree() == quotient.size:  # There are that many distinct points.
            break
    return quotient.basis


def orbits(basis: Basis) -> list[Orbit]:
    """Return the points in groups, one for each minimal prime."""
    quotient = Quotient(basis)
    progress.report(f"decomposing {quotient.size:,} points")
    reduced = None
    for polynomial in _elements(quotient):
        element = Element(quotient, polynomial)
        factors = _factors(element)
        if len(factors) > 1:
            return _split(element, factors)
        ((factor, power),) = factors
        if factor.degree() == quotient.size:
            return [Orbit(element, factor)]
        if power > 1 and reduced is None:
            reduced = orbits(radical(basis))
            if len(reduced) == 1:
                multiplicity = quotient.size // reduced[0].factor.degree()
                return [reduced[0]._replace(multiplicity=multiplicity, primary=basis)]
    raise AssertionError("the elements do not end")


def _split(element: Element, factors: list[tuple[Univariate, int]]) -> list[Orbit]:
    """Treat each factor apart. The small ones go first, so that a large one may need no basis."""
    # A factor's part of the ring is at least as long as its power's degree. Once the whole surplus
    # is accounted for, each remaining part is no longer than that.
    surplus = element.quotient.size - element.minimal.degree()
    found = []
    for factor, power in factors:
        if not surplus and power == 1:
            found.append(Orbit(element, factor))
            continue
        inside = orbits(_cut(element, factor**power))
        length = sum(orbit.multiplicity * orbit.factor.degree() for orbit in inside)
        surplus -= length - power * factor.degree()
        found += inside
    return found
