"""Standard systems of polynomials. Each is a list of FLINT's polynomials in x0, x1, …."""

import random
from itertools import combinations_with_replacement
from math import prod

from algkron import independence_ideal
from algkron.ideals.rings import Polynomial, ring


def katsura(n: int) -> list[Polynomial]:
    """Return Katsura's system in n + 1 variables, which has 2ⁿ solutions."""
    x = ring(n + 1).gens()
    u = {i: x[abs(i)] for i in range(-n, n + 1)}
    sums = [sum(u[i] * u[m - i] for i in u if m - i in u) - u[m] for m in range(n)]
    return [sum(u.values()) - 1, *sums]


def cyclic(n: int) -> list[Polynomial]:
    """Return the equations of the cyclic n-roots."""
    x = ring(n).gens()
    sums = [sum(prod(x[(i + j) % n] for j in range(k)) for i in range(n)) for k in range(1, n)]
    return [*sums, prod(x) - 1]


def eco(n: int) -> list[Polynomial]:
    """Return Morgan's system from economics."""
    *x, last = ring(n).gens()
    sums = [x[k] + sum(x[i] * x[i + k + 1] for i in range(n - k - 2)) for k in range(n - 1)]
    return [*(total * last - k - 1 for k, total in enumerate(sums)), sum(x) + 1]


def noonburg(n: int) -> list[Polynomial]:
    """Return Noonburg's system for a neural network."""
    x = ring(n).gens()
    return [10 * v * (sum(w * w for w in x) - v * v) - 11 * v + 10 for v in x]


def dense(count: int, variables: int, degree: int, homogeneous: bool = False) -> list[Polynomial]:
    """Return polynomials with every monomial, and random coefficients of two digits."""
    rng = random.Random(f"{count} {variables} {degree}")
    factors = [*ring(variables).gens(), *([] if homogeneous else [1])]
    monomials = [prod(chosen) for chosen in combinations_with_replacement(factors, degree)]
    return [sum(rng.randint(-99, 99) * m for m in monomials) for _ in range(count)]


def independence(*arguments: object, **options: object) -> list[Polynomial]:
    """Return the generators of a conditional independence ideal."""
    return list(independence_ideal(*arguments, **options).generators.polynomials)
