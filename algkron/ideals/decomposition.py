"""Radicals, minimal primes and primary decompositions, each by the first method that applies.

A principal ideal is factored, and a finite set is split by linear algebra. The rest needs Singular.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from algkron.ideals import finite, groebner, quotients, rings, singular
from algkron.ideals.rings import Basis, Polynomial


class Component(NamedTuple):
    """A `primary` ideal and its radical, the `prime`."""

    primary: Basis
    prime: Basis


def _factors(basis: Basis) -> list[tuple[Polynomial, int]]:
    return rings.factors(basis.polynomials[0])


def _is_finite(basis: Basis) -> bool:
    return quotients.is_within_reach(basis.leads, len(basis.leads[0]))


def radical(generators: Sequence[Polynomial], basis: Basis) -> Basis:
    """Return the radical of an ideal, given by generators and by its grevlex basis."""
    if all(max(lead) <= 1 for lead in basis.leads):  # Then the leading ideal is radical.
        return basis
    if len(basis.leads) == 1:
        return groebner.basis([prod(factor for factor, _ in _factors(basis))])
    if _is_finite(basis):
        return finite.radical(basis)
    return groebner.basis(singular.radical(generators))


def minimal_primes(generators: Sequence[Polynomial], basis: Basis) -> list[Basis]:
    """Return its minimal primes."""
    if len(basis.leads) <= 1 or _is_linear(basis) or _is_finite(basis):
        return [component.prime for component in primary_components(generators, basis)]
    return list(map(groebner.basis, singular.minimal_primes(generators)))


def _is_linear(basis: Basis) -> bool:
    return all(sum(lead) == 1 for lead in basis.leads)


def primary_components(generators: Sequence[Polynomial], basis: Basis) -> list[Component]:
    """Return an irredundant primary decomposition of it."""
    if _is_linear(basis):
        return [Component(basis, basis)]
    if len(basis.leads) == 1:
        return [
            Component(groebner.basis([factor**power]), groebner.basis([factor]))
            for factor, power in _factors(basis)
        ]
    if _is_finite(basis):
        primes = ((orbit.primary, orbit.prime()) for orbit in finite.orbits(basis))
        return [Component(primary or prime, prime) for primary, prime in primes]
    pairs = singular.primary_components(generators)
    return [Component(groebner.basis(primary), groebner.basis(prime)) for primary, prime in pairs]
