"""The ML and ED degrees of a prime ideal's variety, by Gröbner bases modulo primes.

A critical point x has Lagrange multipliers λ for c random combinations g of the generators, where c
is the codimension. The data are then a function of (x, λ), so the count is the length of one
generic fibre. Where the gradients of g are dependent, as at singular points, the data that arise
fill a smaller set, which generic data miss. All the complex components are counted at once.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement
from math import isqrt

import numpy as np

from algkron.certificates.rules.floor import Nothing
from algkron.counts.exact.agreement import agreed
from algkron.counts.result import EXACT_COUNT, Count
from algkron.errors import ConvergenceError, InputError, PoleError, brief
from algkron.exact.fields import residue
from algkron.exact.inputs import Rational
from algkron.exact.modular import random_prime
from algkron.ideals import Ideal, groebner, quotients, rings
from algkron.ideals.rings import Polynomial

_PRIME_BITS = 31
_PRIMES = 8  # of which two must give the largest count

Data = Callable[[Sequence[Polynomial], Sequence[Polynomial]], list[Polynomial]]
"""Given the variables and the normal vector Σ λ·∇g, it returns the data that make them critical."""


def _require_prime(own: Ideal) -> None:
    if own.modulus is not None:
        raise InputError(f"the ideal is modulo {own.modulus}, and complex points need one over ℚ")
    if not own.complete:
        raise InputError(f"the ideal is known only up to degree {own.max_degree}")
    if not own.is_prime:
        raise InputError(
            f"the ideal {brief(own.generators.texts())} is not prime; count on each of its "
            "minimal_primes()"
        )


def _length(
    generators: Sequence[Polynomial], count: int, codimension: int, data: Data, rng: random.Random
) -> int | None:
    """Return the number of critical points for random data modulo a prime, if that is finite."""
    prime = random_prime(rng, _PRIME_BITS)
    ring = rings.ring(codimension + count, prime)
    multipliers, variables = ring.gens()[:codimension], ring.gens()[codimension:]
    reduced = [rings.modulo(f, prime, codimension) for f in generators]
    combinations = reduced
    if len(reduced) > codimension:  # Adding only lower degrees keeps the degrees low.
        reduced.sort(key=lambda f: -f.total_degree())
        combinations = [
            f + sum(rng.randrange(prime) * g for g in reduced[codimension:])
            for f in reduced[:codimension]
        ]
    zero = ring.constant(0)
    normal = [
        sum((m * g.derivative(codimension + i) for m, g in zip(multipliers, combinations)), zero)
        for i in range(count)
    ]
    fibre = [f - rng.randrange(prime) for f in data(variables, normal)]
    return quotients.length(groebner.basis([f for f in reduced + fibre if f]).leads, ring.nvars())


def _count(own: Ideal, quantity: str, data: Data, rng: random.Random) -> Count:
    generators = list(own.generators.polynomials)

    def lengths() -> Iterator[int]:
        for _ in range(_PRIMES):
            with suppress(PoleError):
                length = _length(generators, len(own.coordinates), own.codimension, data, rng)
                if length is not None:
                    yield length

    value = agreed(lengths())
    if value is None:
        raise ConvergenceError("no two primes gave the same count")
    return Count(
        model=None,
        quantity=quantity,
        value=value,
        lower=0,
        upper=None,
        status="probable",
        ground=EXACT_COUNT,
        paths=0,
        retried=0,
        failed=0,
        _evidence=Nothing(),
    )


def ed_degree(own: Ideal, quantity: str, weights: Sequence[Rational], rng: random.Random) -> Count:
    """Count the points x at which w·(u − x) is a normal vector."""
    _require_prime(own)

    def data(variables: Sequence[Polynomial], normal: Sequence[Polynomial]) -> list[Polynomial]:
        prime = int(variables[0].context().modulus())
        inverses = [residue(w.denominator, w.numerator, prime) for w in weights]
        if quantity == "generic_ed_degree":
            inverses = [rng.randrange(1, prime) for _ in variables]
        return [x + c * v for x, c, v in zip(variables, inverses or [1] * len(variables), normal)]

    return _count(own, quantity, data, rng)


def _gaussian_data(
    variables: Sequence[Polynomial], normal: Sequence[Polynomial]
) -> list[Polynomial]:
    """The gradient Σ⁻¹(S − Σ)Σ⁻¹ is a normal vector Λ if S = Σ + ΣΛΣ."""
    order = isqrt(2 * len(variables))
    cells = list(combinations_with_replacement(range(order), 2))
    covariance, gradient = np.empty((2, order, order), dtype=object)
    for (i, j), x, v in zip(cells, variables, normal):
        covariance[i, j] = covariance[j, i] = x
        gradient[i, j] = gradient[j, i] = 2 * v if i == j else v
    sample = covariance + covariance @ gradient @ covariance
    return [sample[cell] for cell in cells]


def ml_degree(own: Ideal, gaussian: bool, rng: random.Random) -> Count:
    """Count the critical points of a discrete or a Gaussian likelihood."""
    _require_prime(own)
    count = len(own.coordinates)
    if gaussian:
        if isqrt(2 * count) * (isqrt(2 * count) + 1) != 2 * count:
            raise InputError(
                f"a Gaussian ideal's variables are the entries i ≤ j, and there are {count}"
            )
        return _count(own, "gaussian_ml_degree", _gaussian_data, rng)

    total = sum(own.coordinates)
    if total in own:
        raise InputError(
            "the coordinates sum to zero on the ideal's variety, so it has no likelihood"
        )
    is_cone = all(map(rings.is_homogeneous, own.groebner_basis.polynomials))
    if not is_cone and total - 1 not in own:
        raise InputError(
            "the ideal is not homogeneous, and its coordinates do not sum to 1; add that equation, "
            "or pass gaussian=True if they are a covariance matrix"
        )
    support = [i for i, x in enumerate(own.coordinates) if x not in own]

    def data(variables: Sequence[Polynomial], normal: Sequence[Polynomial]) -> list[Polynomial]:
        """On a cone, the gradient u/p − 1 is normal. Otherwise the sum is one of the equations."""
        # A structural zero has no datum, and leaves a multiplier free, which any value fixes.
        zeros = [v for i, v in enumerate(normal) if i not in support]
        return [variables[i] * (normal[i] + int(is_cone)) for i in support] + zeros

    return _count(own, "ml_degree", data, rng)
