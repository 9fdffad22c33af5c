"""The change of order of Faugère, Gianni, Lazard and Mora, for an ideal with finitely many points.

Monomials are taken in increasing order. One whose class depends on those of smaller ones is a
leading monomial, and the dependence is its polynomial. Several are tested by one elimination.
"""

import heapq
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from algkron import progress
from algkron.exact.dependence import Vector
from algkron.ideals import rings
from algkron.ideals.orders import TermOrder
from algkron.ideals.quotients import (
    FIRST_BATCH,
    Quotient,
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


def change_order(
    quotient: Quotient, order: TermOrder, first: int = 0, start: Vector | None = None
) -> Basis:
    """Return the reduced basis of the part of the ideal without the `first` variables.

    The basis and the `order` belong to the ring of the others. With a nonzero `start`, the ideal
    is that of the polynomials which multiply it to zero.
    """
    count = quotient.count - first
    ring = rings.ring(count, quotient.modulus)
    variables = quotient.ring.gens()[first:]
    standard = [(0,) * count]
    vectors = {standard[0]: start or quotient.one}
    if start is None:  # These need no matrix of multiplication.
        linear = (times_variable(standard[0], i) for i in range(count))
        vectors |= zip(linear, quotient.vectors(variables))

    def vector(monomial: Exponents) -> Vector:
        if monomial not in vectors:  # The last variable's matrix is the sparsest.
            last = max(i for i, exponent in enumerate(monomial) if exponent)
            times = quotient.times(variables[last])
            vectors[monomial] = times(vectors[times_variable(monomial, last, -1)])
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
        independent, relations = quotient.dependence(
            [vector(monomial) for monomial in monomials], partial(_minimal_dependent, monomials)
        )
        standard = [monomials[j] for j in independent]
        for j, (*others, last) in relations.items():
            f = ring.from_dict(dict(zip(standard, others)) | {monomials[j]: last})
            polynomials.append(rings.normalised(f, last))
            leads.append(monomials[j])
        size = max(size // 2, FIRST_BATCH) if relations else 4 * size


def _minimal_dependent(monomials: list[Exponents], independent: list[int]) -> list[int]:
    """Return the positions of the leading monomials. Their multiples need no relation."""
    standard = {monomials[j] for j in independent}
    return [
        j
        for j, monomial in enumerate(monomials)
        if monomial not in standard and has_divisors_in(monomial, standard)
    ]
