"""The one way to Gröbner bases: the embedded algorithm first, and Singular if that gives up."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import prod
from operator import mul

from algkron.errors import TooLargeError
from algkron.ideals import singular
from algkron.ideals.engine import buchberger
from algkron.ideals.engine.buchberger import Completion, remainder
from algkron.ideals.rings import Polynomial, is_homogeneous, ring

__all__ = ["basis", "eliminate", "minimal", "minimal_primes", "radical", "remainder"]


def _either(
    embedded: Callable[[], list[Polynomial]],
    generators: Sequence[Polynomial],
    order: str,
    alone: bool,
) -> list[Polynomial]:
    """Return a Gröbner basis. Singular calls the same order `order`."""
    try:
        return embedded()
    except TooLargeError as error:
        if alone:
            raise
        if singular.command() is None:
            raise TooLargeError(f"{error}. Or let Singular do it. {singular.INSTALL}") from None
    return singular.run("put(std(I));", generators, "a Gröbner basis", order)[0]


def _ones(generators: Sequence[Polynomial]) -> list[int]:
    return [1] * generators[0].context().nvars()


def basis(generators: Sequence[Polynomial], alone: bool = False) -> list[Polynomial]:
    """Return the reduced basis for nonzero generators. With `alone`, Singular is not asked."""
    if not generators:
        return []
    found = _either(
        lambda: Completion(generators, _ones(generators)).run(), generators, "dp", alone
    )
    return buchberger.reduced(found)


def _homogenised(f: Polynomial, grading: Sequence[int]) -> Polynomial:
    terms = [(sum(map(mul, m, grading)), m, c) for m, c in f.terms()]
    top = max(degree for degree, _, _ in terms)
    return ring(len(grading) + 1).from_dict({(*m, top - degree): c for degree, m, c in terms})


def eliminate(
    generators: Sequence[Polynomial],
    first: int,
    grading: Sequence[int] | None = None,
    alone: bool = False,
) -> list[Polynomial]:
    """Return a basis of the part without the first variables, in the ring of the others.

    A `grading` that makes the generators homogeneous, or nearly so, saves work. The result is the
    reduced Gröbner basis if the variables that stay have the weight 1.

    One more variable makes them homogeneous indeed. Then it is enough to give the first variables
    a little more weight, and no reduction raises a degree.
    """
    if not generators:
        return []
    weights = [*(grading or _ones(generators)), 1]
    order = [weight + (i < first) for i, weight in enumerate(weights)]
    whole = [_homogenised(f, weights[:-1]) for f in generators]
    named = f"a({', '.join(map(str, weights))}), wp({', '.join(map(str, order))})"
    found = _either(lambda: buchberger.weighted(whole, weights, order), whole, named, alone)
    rest, kept = ring(len(weights) - 1 - first), (f for f in found if not any(f.degrees()[:first]))
    return buchberger.reduced(
        [rest.from_dict({m[first:-1] or (0,): c for m, c in f.terms()}) for f in kept]
    )


def minimal(generators: Sequence[Polynomial]) -> list[Polynomial]:
    """Drop redundant generators, if all are homogeneous and that is within the limits."""
    with suppress(TooLargeError):
        if generators and all(map(is_homogeneous, generators)):
            completion = Completion(generators, _ones(generators))
            completion.run(top=max(int(f.total_degree()) for f in generators))
            return completion.needed
    return list(generators)


def _factors(f: Polynomial) -> list[Polynomial]:
    return [factor for factor, _ in f.factor()[1]]


def radical(generators: Sequence[Polynomial]) -> list[Polynomial]:
    """Return the reduced basis of the radical."""
    if len(generators) <= 1:  # That of a principal ideal is its squarefree part.
        return buchberger.reduced([prod(_factors(f), start=f**0) for f in generators])
    (found,) = singular.components("list(radical(I))", generators, "a radical")
    return buchberger.reduced(found)


def minimal_primes(generators: Sequence[Polynomial]) -> list[list[Polynomial]]:
    """Return the reduced basis of each minimal prime over ℚ."""
    if len(generators) <= 1:
        found = [[factor] for factor in _factors(generators[0])] if generators else [[]]
    else:
        found = singular.components("minAssGTZ(I)", generators, "minimal primes")
    return [buchberger.reduced(prime) for prime in found if not any(f.is_constant() for f in prime)]
