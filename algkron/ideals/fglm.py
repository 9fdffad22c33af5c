"""The change of order of Faugère, Gianni, Lazard and Mora, for an ideal with finitely many points.

Monomials are taken in increasing order. One whose class depends on those of smaller ones is a
leading monomial, and the dependence is its polynomial. Several are tested by one elimination.
"""

import heapq
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from algkron import progress
from algkron.ideals import rings
from algkron.ideals.orders import TermOrder
from algkron.ideals.quotients import (
    FIRST_BATCH,
    Multiplication,
    Quotient,
    Vector,
    has_divisors_in,
    times_variable,
)
from algkron.ideals.rings import Basis, Exponents, Polynomial


def _candidates(
    standard: Sequence[Exponents], leads: Sequence[Exponents], order: TermOrder, is_complete: bool
) -> Iterator[Exponents]:
    """Yield the next monomials in increasing order, as if each were standard.

    If the standard monomials are complete, yield the minimal ones outside them.
    """
    variables = range(len(standard[0]))
    known = set(standard)
    seen = known | set(leads)
    queue: list[tuple[tuple[int, ...], Exponents]] = []

    def push_multiples(monomial: Exponents) -> None:
        for multiple in (times_variable(monomial, i) for i in variables):
            if multiple not in seen:
                seen.add(multiple)
                heapq.heappush(queue, (order.key(multiple), multiple))

    for monomial in standard:
        push_multiples(monomial)
    while queue:
        _, monomial = heapq.heappop(queue)
        if has_divisors_in(monomial, known):
            yield monomial
            if not is_complete:
                known.add(monomial)
                push_multiples(monomial)


def change_order(quotient: Quotient, order: TermOrder, first: int = 0) -> Basis:
    """Return the reduced basis of the part of the ideal without the `first` variables.

    The basis and the `order` belong to the ring of the others.
    """
    count = quotient.count - first
    ring = rings.ring(count, quotient.modulus)
    variables = quotient.ring.gens()[first:]
    times = cache(lambda i: Multiplication(quotient, variables[i]))
    standard = [(0,) * count]
    vectors = {standard[0]: quotient.one}
    vectors |= zip(
        (times_variable(standard[0], i) for i in range(count)), quotient.vectors(variables)
    )

    def vector(monomial: Exponents) -> Vector:
        if monomial not in vectors:  # The last variable's matrix is the sparsest.
            last = max(i for i, exponent in enumerate(monomial) if exponent)
            vectors[monomial] = times(last)(vectors[times_variable(monomial, last, -1)])
        return vectors[monomial]

    polynomials: list[Polynomial] = []
    leads: list[Exponents] = []
    size = FIRST_BATCH
    while True:
        progress.report(f"changing the order: {len(standard):,} of {quotient.size:,} monomials")
        room = quotient.size - len(standard)
        candidates = _candidates(standard, leads, order, is_complete=not room)
        batch = list(islice(candidates, min(size, room + 1) if room else None))
        if not batch:
            return Basis(polynomials, leads)

        monomials = [*standard, *batch]
        relations = quotient.relations([vector(monomial) for monomial in monomials])
        for monomial, relation in zip(batch, relations[len(standard) :]):
            if relation is None:
                standard.append(monomial)
            elif has_divisors_in(monomial, set(standard)):
                f = ring.from_dict({m: int(c) for m, c in zip(monomials, relation)})
                polynomials.append(rings.normalised(f, int(relation[-1])))
                leads.append(monomial)
        size = 4 * size if relations[-1] is None else max(size // 2, FIRST_BATCH)
