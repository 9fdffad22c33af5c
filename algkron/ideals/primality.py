"""Whether an ideal over ℚ is prime, with no Singular.

Let u be a largest set of variables that are independent on the variety. Under a block order with
u last, let h be the product of the basis's leading coefficients, which are polynomials in u. If
I : h^∞ = I, the quotient has no torsion over ℚ[u], and is a domain exactly if its generic fibre is
a field. One fibre with h ≠ 0 that is a field proves that. By Hilbert's irreducibility theorem,
nearly all fibres of a prime ideal are.
"""

import random
from collections.abc import Sequence

from algkron.ideals import finite, groebner, hilbert, operations, orders, rings
from algkron.ideals.orders import TermOrder
from algkron.ideals.rings import Basis, Exponents, Polynomial

_FIBRES = 4  # that are tried, at ever larger points


def _independent(leads: Sequence[Exponents], count: int) -> list[int]:
    """Return as many variables as the dimension, such that no leading monomial has only these."""
    dimension = hilbert.series(leads, count).dimension
    dropped: list[int] = []
    for i in range(count):
        if len(dropped) < count - dimension:
            outside = [lead for lead in leads if not any(lead[j] for j in (*dropped, i))]
            series = hilbert.series(outside, count)
            if series.dimension - len(dropped) - 1 == dimension:
                dropped.append(i)
    return [i for i in range(count) if i not in dropped]


def is_prime(generators: Sequence[Polynomial], basis: Basis) -> bool | None:
    """Tell whether an ideal with this grevlex basis is prime, or None if no fibre shows it."""
    count = len(basis.leads[0])
    free = _independent(basis.leads, count)
    bound = [i for i in range(count) if i not in free]
    rows = [tuple(int(i in bound[:k]) for i in range(count)) for k in range(len(bound), 0, -1)]
    order = TermOrder((*rows, orders.ones(count)), "revlex")
    block = groebner.in_order(generators, order, lambda: basis)

    ring = generators[0].context()
    factors: dict[str, Polynomial] = {}
    for f, lead in zip(block.polynomials, block.leads):
        leading = {m: c for m, c in f.terms() if all(m[i] == lead[i] for i in bound)}
        coefficient = ring.from_dict(leading).subs(dict.fromkeys(bound, 1))
        factors |= {str(g): g for g, _ in rings.factors(coefficient)}
    if any(operations.saturation(generators, g).leads != basis.leads for g in factors.values()):
        return False

    rng = random.Random(0)
    places = {i: place for place, i in enumerate(bound)}
    for attempt in range(_FIBRES):
        point = {i: rng.randint(1, 30 ** (attempt + 1)) for i in free}
        if all(g.subs(point) for g in factors.values()):
            fibre = [rings.moved(f.subs(point), places, len(bound)) for f in block.polynomials]
            first, *others = finite.orbits(groebner.basis(fibre))
            if not others and first.multiplicity == 1:
                return True
    return None
