"""The one way to Gröbner bases, and the route that each order takes.

A basis is first found under a graded reverse lexicographic order, which is the quickest. For any
other order, or an elimination, a finite set then goes through FGLM. Otherwise that first basis is
homogenised, and its Hilbert series tells the second completion when each degree is done.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from algkron.errors import TooLargeError
from algkron.ideals import fglm, graphs, hilbert, hypersurfaces, modular, orders, quotients, rings
from algkron.ideals.engine import choice
from algkron.ideals.orders import TermOrder, Weights
from algkron.ideals.rings import Basis, Polynomial

_ZERO_IDEAL = Basis((), ())
_DIRECTLY = 500_000  # microseconds of work on a route over ℚ, before primes take over


def _count(polynomials: Sequence[Polynomial]) -> int:
    return int(polynomials[0].context().nvars())


def basis(generators: Sequence[Polynomial]) -> Basis:
    """Return the reduced grevlex basis of some nonzero generators."""
    if not generators:
        return _ZERO_IDEAL
    count = _count(generators)
    if len(generators) == 1:
        (f,) = generators
        return Basis([rings.normalised(f, f.leading_coefficient())], [rings.lead(f)])
    return choice.complete(generators, orders.grevlex(count), orders.ones(count))


def in_order(
    generators: Sequence[Polynomial], order: TermOrder, graded: Callable[[], Basis]
) -> Basis:
    """Return the reduced basis under any order. If need be, `graded` gives the grevlex one."""
    if not generators:
        return _ZERO_IDEAL
    count = _count(generators)
    if found := choice.quickly(generators, order, orders.ones(count)):
        return found
    start = graded()
    if quotients.is_within_reach(start.leads, count):
        return fglm.change_order(quotients.Quotient(start), order)
    if order.weights and set(order.weights[0]) == {1}:  # F4 does well under any graded order.
        return choice.complete(generators, order, orders.ones(count))

    # Within one degree, the new variable's exponent follows from the others.
    weights = (orders.ones(count + 1), *((*row, 0) for row in order.weights))

    def route(basis: Basis) -> Basis:
        whole = _homogeneous_basis(basis, orders.ones(count), TermOrder(weights, order.tie))
        return _dehomogenised(whole, order, first=0)

    return _followed(route, start, partial(holds, start))


def _followed(
    route: Callable[[Basis], Basis], start: Basis, is_inside: Callable[[list[Polynomial]], bool]
) -> Basis:
    """Follow a route from a basis. Over ℚ a long one is followed modulo primes, and checked."""
    if rings.modulus_of(start.polynomials[0]) is not None:
        return route(start)
    with suppress(TooLargeError), choice.one_budget(_DIRECTLY):
        return route(start)
    return modular.lift(start, route, is_inside)


def _homogeneous_basis(start: Basis, grading: Weights, order: TermOrder) -> Basis:
    """Homogenise a basis whose order starts with the grading, and complete it under another."""
    generators = [rings.homogenised(f, grading) for f in start.polynomials]
    numerator = hilbert.numerator(np.array(start.leads, dtype=np.int64), grading)
    return choice.complete(generators, order, (*grading, 1), numerator)


def _dehomogenised(whole: Basis, order: TermOrder, first: int) -> Basis:
    """Set the last variable to 1 in the polynomials without the `first` variables, and reduce."""
    places = {lead[first:-1]: i for i, lead in enumerate(whole.leads) if not any(lead[:first])}
    if not places:
        return _ZERO_IDEAL
    minimal = hilbert.minimal_generators(np.array(list(places), dtype=np.int64)).tolist()
    kept = [rings.dehomogenised(whole.polynomials[places[tuple(m)]], first) for m in minimal]
    return choice.interreduced(kept, order)


def eliminate(
    generators: Sequence[Polynomial], first: int, grading: Weights | None = None
) -> Basis:
    """Return the grevlex basis of the part without the first variables, in the ring of the others.

    A `grading` that makes the generators homogeneous, or nearly so, saves work.
    """
    if not generators or not first:
        return basis(generators)
    count = _count(generators)
    if first == count:
        is_unit = not any(basis(generators).leads[0])
        one = rings.ring(0, rings.modulus_of(generators[0])).constant(1)
        return basis([one] if is_unit else [])
    defined = graphs.definitions(generators, first)
    grading = grading or graphs.grading(defined, count)
    used = [i for i in range(count) if i >= first or any(f.degrees()[i] for f in generators)]
    if len(used) < count:  # A variable that does not occur would make each fibre infinite.
        places = {i: place for place, i in enumerate(used)}
        fewer = [rings.moved(f, places, len(used)) for f in generators]
        return eliminate(fewer, first + len(used) - count, tuple(grading[i] for i in used))
    orders.require_small(grading)

    # Among homogeneous polynomials, a little more weight on the first variables eliminates them.
    heavier = (*(weight + (i < first) for i, weight in enumerate(grading)), 1)
    eliminating = TermOrder(((*grading, 1), heavier), "revlex")
    homogeneous = [rings.homogenised(f, grading) for f in generators]
    kept = TermOrder((grading[first:],), "revlex")

    def route(basis: Basis) -> Basis:
        return _dehomogenised(_homogeneous_basis(basis, grading, eliminating), kept, first)

    if 0 in grading:
        rest = _dehomogenised(choice.complete(homogeneous, eliminating, (*grading, 1)), kept, first)
    elif whole := choice.quickly(homogeneous, eliminating, (*grading, 1)):
        rest = _dehomogenised(whole, kept, first)
    else:
        graded = TermOrder((grading,), "revlex")
        start = choice.complete(generators, graded, grading)
        if quotients.is_within_reach(start.leads, count):
            quotient = quotients.Quotient(start, graded)
            return fglm.change_order(quotient, orders.grevlex(count - first), first)
        if (equation := hypersurfaces.equation(start, graded, first)) is not None:
            return basis([equation])
        rest = _followed(route, start, partial(_holds_kept, start, graded, defined))
    return rest if len(set(grading[first:])) == 1 else basis(rest.polynomials)


def _holds_kept(
    reduced: Basis, order: TermOrder, defined: dict[int, Polynomial], polynomials: list[Polynomial]
) -> bool:
    """Tell whether polynomials in the last variables are in the ideal of a basis."""
    count = len(reduced.leads[0])
    dividends = []
    for f in polynomials:
        kept = f.context().nvars()
        f = rings.moved(f, {i: count - kept + i for i in range(kept)}, count)
        # For the graph of a map this leaves zero, and is far quicker than a division.
        dividends.append(graphs.substituted(f, defined) if len(defined) == kept else f)
    return not any(rest for rest, _ in choice.normal_forms(dividends, reduced, order))


def minimal(generators: Sequence[Polynomial]) -> list[Polynomial]:
    """Drop redundant generators, if all are homogeneous and that is within the limits."""
    if len(generators) > 1 and all(map(rings.is_homogeneous, generators)):
        count = _count(generators)
        with suppress(TooLargeError):
            needed = choice.minimal(generators, orders.grevlex(count), orders.ones(count))
            return [generators[i] for i in needed]
    return list(generators)


def holds(reduced: Basis, polynomials: Sequence[Polynomial]) -> bool:
    """Tell whether the ideal of a grevlex basis holds all of some polynomials."""
    if not polynomials:
        return True
    order = orders.grevlex(_count(polynomials))
    return not any(top for top, _ in choice.normal_forms(polynomials, reduced, order))
