"""Linear relations among vectors whose entries may be far longer than the relations are.

Over ℚ, FLINT's own elimination takes its time from the entries, and ignores Ctrl-C meanwhile. Here
primes are added until the relations can be reconstructed, and each is then checked exactly.
"""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpz, fmpz_mat, nmod, nmod_mat

from algkron import progress
from algkron.base.budget import Budget
from algkron.exact.fields import pivot_columns
from algkron.exact.modular import random_prime
from algkron.exact.reconstruction import reconstructed

Scalar: TypeAlias = fmpz | nmod | int

_PRIME_BITS = 60


class Vector(NamedTuple):
    """Coordinates with a common denominator, which is 1 over a prime field."""

    entries: list[Scalar]
    denominator: fmpz


class Dependence(NamedTuple):
    """The positions of the `independent` vectors, and `relations` for some of the others.

    A relation has a coefficient for each independent vector before the one that it is about, and
    last a nonzero one for that vector.
    """

    independent: list[int]
    relations: dict[int, list[int]]


Choice: TypeAlias = Callable[[list[int]], list[int]]
"""Given the positions of the independent vectors, it says which others need a relation."""


def common_denominator(vectors: Sequence[Vector]) -> fmpz:
    """Return the least one."""
    common = fmpz(1)
    for vector in vectors:
        common = common.lcm(vector.denominator)
    return common


def _relation(column: Sequence[Scalar], last: Scalar, pivots: list[int], own: int) -> list[int]:
    return [*(-int(c) for c, pivot in zip(column, pivots) if pivot < own), int(last)]


def modulo_prime(vectors: Sequence[Vector], choose: Choice, prime: int) -> Dependence:
    """Find which vectors over a prime field depend on those before them, and how."""
    echelon, rank = nmod_mat([vector.entries for vector in vectors], prime).transpose().rref()
    pivots = pivot_columns(echelon, rank)
    relations = {
        j: [c % prime for c in _relation([echelon[i, j] for i in range(rank)], 1, pivots, j)]
        for j in choose(pivots)
    }
    return Dependence(pivots, relations)


def over_rationals(vectors: Sequence[Vector], choose: Choice, budget: Budget) -> Dependence:
    """Do the same over ℚ. Independence modulo one prime proves it over ℚ."""
    rng = random.Random(0)
    matrix = fmpz_mat([vector.entries for vector in vectors]).transpose()
    words = sum(1 + vector.denominator.bit_length() // 64 for vector in vectors)
    cost = 50 + matrix.nrows() * (words + 40 * len(vectors) + len(vectors) ** 2 // 3) // 1000
    while True:
        budget.spend(cost)
        pivots = pivot_columns(*nmod_mat(matrix, random_prime(rng, _PRIME_BITS)).rref())
        wanted = choose(pivots)
        if not wanted:
            return Dependence(pivots, {})
        relations = _lifted(vectors, pivots, wanted, rng, lambda: budget.spend(cost))
        if relations is not None:
            return Dependence(pivots, relations)


def _lifted(
    vectors: Sequence[Vector],
    pivots: list[int],
    wanted: list[int],
    rng: random.Random,
    pay: Callable[[], None],
) -> dict[int, list[int]] | None:
    """Return checked relations, or None if another prime gives other pivots."""
    used = sorted([*(j for j in pivots if j < max(wanted)), *wanted])
    pivots = [j for j in pivots if j < max(wanted)]
    matrix = fmpz_mat([vectors[j].entries for j in used]).transpose()
    places = [used.index(j) for j in wanted]
    images: dict[int, list[list[int]]] = {}
    next_attempt = 2
    while True:
        progress.report(f"lifting {len(wanted):,} linear relations from {len(images):,} primes")
        pay()
        prime = random_prime(rng, _PRIME_BITS)
        scales = {j: int(vectors[j].denominator % prime) for j in used}
        if not all(scales.values()):
            continue
        echelon, rank = nmod_mat(matrix, prime).rref()
        if [used[k] for k in pivot_columns(echelon, rank)] != pivots:
            return None
        inverses = [pow(scales[j], -1, prime) for j in wanted]
        images[prime] = [
            [int(echelon[i, place]) * scales[j] * inverse % prime for i, j in enumerate(pivots)]
            for place, inverse in zip(places, inverses)
        ]
        if len(images) >= next_attempt:
            next_attempt += 1 + next_attempt // 4
            rows = reconstructed(images) or []
            relations = {j: _relation(*row, pivots, j) for j, row in zip(wanted, rows)}
            if relations and all(_holds(vectors, pivots, j, relations[j]) for j in wanted):
                return relations


def _holds(vectors: Sequence[Vector], pivots: list[int], own: int, relation: list[int]) -> bool:
    chosen = [vectors[j] for j in (*pivots[: len(relation) - 1], own)]
    common = common_denominator(chosen)
    total = fmpz_mat(1, len(chosen[0].entries))
    for coefficient, vector in zip(relation, chosen):
        total += fmpz_mat([vector.entries]) * (common // vector.denominator * coefficient)
    return bool(total.is_zero())
