"""A change of order or an elimination over ℚ, done modulo primes, where only the result is lifted.

The polynomials on the way often have far longer coefficients than those at the end.

The proof starts from a Gröbner basis of I over ℚ, and a prime p that divides none of its leading
coefficients. Normal forms then commute with reduction modulo p. So the monomials that are standard
for the new order modulo p are independent modulo I. If the lifted polynomials lie in I, and have
the leading monomials found modulo p, those standard monomials span too, and the result is right.
"""

import itertools
import random
from collections.abc import Callable

from algkron import progress
from algkron.exact.modular import random_prime
from algkron.exact.reconstruction import reconstructed
from algkron.ideals import rings
from algkron.ideals.engine import choice
from algkron.ideals.rings import Basis, Exponents, Polynomial

_PRIME_BITS = 31


class _Images:
    """Bases modulo several primes, which all have the same leading monomials."""

    def __init__(self, leads: tuple[Exponents, ...]) -> None:
        self._leads = leads
        self._places = [{lead: 0} for lead in leads]
        self._rows: dict[int, list[list[int]]] = {}
        self._next_attempt = 1

    def add(self, prime: int, basis: Basis) -> None:
        """Add the basis modulo one more prime."""
        self._rows[prime] = []
        for f, places in zip(basis.polynomials, self._places):
            own = {places.setdefault(m, len(places)): int(c) for m, c in f.terms()}
            self._rows[prime].append([own.get(place, 0) for place in range(len(places))])

    def lifted(self) -> list[Polynomial] | None:
        """Return polynomials over ℤ with these images, if it is time to try and there are such."""
        if len(self._rows) < self._next_attempt:
            return None
        self._next_attempt += 1 + self._next_attempt // 8
        rows = reconstructed(self._rows)
        if rows is None or not all(numerators[0] for numerators, _ in rows):
            return None
        return [
            rings.normalised(rings.ring(len(lead)).from_dict(dict(zip(places, row))), row[0])
            for lead, places, (row, _) in zip(self._leads, self._places, rows)
        ]


def lift(
    start: Basis, route: Callable[[Basis], Basis], holds: Callable[[list[Polynomial]], bool]
) -> Basis:
    """Return what the `route` makes of a basis, by following it modulo primes.

    `holds` tells whether polynomials of the result's ring are in the ideal.
    """
    count = len(start.leads[0])
    leading = [f[lead] for f, lead in zip(start.polynomials, start.leads)]
    rng = random.Random(0)
    groups: dict[tuple[Exponents, ...], _Images] = {}
    with choice.one_budget() as budget:
        for tried in itertools.count(1):
            prime = random_prime(rng, _PRIME_BITS)
            if any(coefficient % prime == 0 for coefficient in leading):
                continue
            reduced = [rings.modulo(f, prime) for f in start.polynomials]
            with progress.listening(None):
                image = route(Basis(reduced, start.leads))
            progress.report(f"Gröbner basis: {len(image.leads):,} polynomials at {tried:,} primes")
            budget.spend(1000 + 5 * count * sum(map(len, [*reduced, *image.polynomials])) // 10)

            leads = tuple(image.leads)
            group = groups.setdefault(leads, _Images(leads))
            group.add(prime, image)
            if (found := group.lifted()) is not None and holds(found):
                return Basis(found, leads)
    raise AssertionError("the primes do not end")
