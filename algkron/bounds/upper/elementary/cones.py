"""The polynomial map whose image is the cone over a model, expanded into its terms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property, reduce
from math import isqrt
from operator import or_

import numpy as np
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from algkron.base.budget import Budget, Spent
from algkron.bounds.upper.elementary import residues
from algkron.bounds.upper.elementary.relaxation import Relaxation
from algkron.bounds.upper.elementary.residues import FIELD, PRIME
from algkron.certificates.format import Json
from algkron.exact.inputs import Rational

_VARIABLES, _DEGREE, _ORDER, _ENTRIES = 600, 2000, 40, 3 * 10**7


@dataclass(frozen=True, eq=False)
class Quotient:
    """A numerator, and the exponent of each divisor below it."""

    top: fmpq_mpoly
    below: Counter["Quotient"] = field(default_factory=Counter)


class _Expansion:
    """Clears denominators just as the checker does, since the proof is about that very map.

    A divisor is the numerator of a node, or a determinant. The work is charged as what the checker
    will need, which is far more than FLINT does.
    """

    def __init__(self, count: int, budget: Budget) -> None:
        self.budget = budget
        self.context = fmpq_mpoly_ctx.get(("x", count))
        self.one = self.context.constant(1)

    def product(self, factors: Iterable[fmpq_mpoly]) -> fmpq_mpoly:
        result = self.one
        for factor in factors:
            self.budget.spend(4 + len(result) * len(factor) / 2)
            result = result * factor
        if result.total_degree() > _DEGREE:
            raise Spent
        return result

    def scaled(self, f: fmpq_mpoly, powers: Counter[Quotient]) -> fmpq_mpoly:
        return self.product([*(divisor.top for divisor in powers.elements()), f]) if powers else f

    def common(self, values: Sequence[Quotient]) -> tuple[list[fmpq_mpoly], Counter[Quotient]]:
        """Return the numerators over a common denominator, and that."""
        self.budget.spend(sum(4 + len(value.top) / 2 for value in values))
        least = reduce(or_, (value.below for value in values))
        return [self.scaled(value.top, least - value.below) for value in values], least

    def constant(self, number: Rational) -> Quotient:
        return Quotient(self.one * fmpq(number.numerator, number.denominator))

    def add(self, a: Quotient, b: Quotient) -> Quotient:
        (f, g), powers = self.common((a, b))
        return Quotient(f + g, powers)

    def subtract(self, a: Quotient, b: Quotient) -> Quotient:
        (f, g), powers = self.common((a, b))
        return Quotient(f - g, powers)

    def multiply(self, a: Quotient, b: Quotient) -> Quotient:
        return Quotient(self.product([a.top, b.top]), a.below + b.below)

    def power(self, a: Quotient, exponent: int) -> Quotient:
        times = abs(exponent)
        if times * max(a.below.values(), default=1) > _DEGREE:
            raise Spent
        if exponent < 0:
            a = Quotient(self.scaled(self.one, a.below), Counter([a]))
        powers = Counter({divisor: k * times for divisor, k in a.below.items()})
        return Quotient(self.product([a.top] * times), powers)

    def inverse(self, values: Sequence[Quotient]) -> list[Quotient]:
        """Cramer's rule, with the minors by Laplace's expansion."""
        (entries, powers), order = self.common(values), isqrt(len(values))
        if order > _ORDER:
            raise Spent

        @cache
        def minor(rows: int, columns: int) -> fmpq_mpoly:
            """The rows and columns are sets of bits."""
            if not rows:
                return self.one
            row, total = (rows & -rows).bit_length() - 1, 0 * self.one
            self.budget.spend(2 * order)
            for place, j in enumerate(j for j in range(order) if columns >> j & 1):
                if not (entry := entries[row * order + j]).is_zero():
                    rest = minor(rows ^ 1 << row, columns ^ 1 << j)
                    total += (-1) ** place * self.product([entry, rest])
            return total

        full = 2**order - 1
        determinant = Quotient(minor(full, full))
        signed = (
            (-1) ** (r + c) * minor(full ^ 1 << c, full ^ 1 << r)
            for r, c in np.ndindex(order, order)
        )
        return [Quotient(self.scaled(f, powers), Counter([determinant])) for f in signed]


def _expanded(relaxed: Relaxation, budget: Budget) -> list[fmpq_mpoly]:
    """Return the coordinates of the cone. Its last variable is the scale."""
    algebra = _Expansion(len(relaxed.variables) + 1, budget)
    *variables, scale = algebra.context.gens()
    values = relaxed.interpret(algebra, map(Quotient, variables))
    numerators, powers = algebra.common([values[i] for i in relaxed.outputs])
    if not relaxed.projective:
        numerators.append(algebra.scaled(algebra.one, powers))
    return [f * scale for f in numerators]


def monomials(exponents: np.ndarray, points: np.ndarray, budget: Budget) -> np.ndarray:
    """Return the value of each row of exponents at each column of points."""
    values = np.ones((len(exponents), points.shape[1]), dtype=np.int64)
    budget.spend(exponents.size / 200 + np.count_nonzero(exponents) * points.shape[1] / 80)
    for column, x in zip(exponents.T, points):
        if len(rows := np.flatnonzero(column)):
            budget.spend(15 + 3 * int(column.max()))
            powers = [x]
            for _ in range(1, column.max()):
                powers.append(FIELD.mul(powers[-1], x))
            values[rows] = FIELD.mul(values[rows], np.array(powers)[column[rows] - 1])
    return values


class Cone:
    """A map from n variables to m coordinates. Term t belongs to the coordinate `owners[t]`."""

    def __init__(self, relaxed: Relaxation, rng: np.random.Generator, budget: Budget) -> None:
        self.n, self.rng, self.budget = len(relaxed.variables) + 1, rng, budget
        if self.n > _VARIABLES:
            raise Spent
        coordinates = _expanded(relaxed, budget)
        self.m, lengths = len(coordinates), list(map(len, coordinates))
        budget.spend(sum(lengths) * (3 + self.n / 3))
        self.owners = np.repeat(np.arange(self.m), lengths)
        rows = [list(map(int, monomial)) for f in coordinates for monomial in f.monoms()]
        self.exponents = np.array(rows, dtype=np.int16).reshape(-1, self.n)
        numbers: list[Rational] = [
            int(c.p) if c.q == 1 else Fraction(int(c.p), int(c.q))
            for f in coordinates
            for c in f.coeffs()
        ]
        self.coefficients = np.array(numbers, dtype=object)
        self.residues = FIELD.constants(self.coefficients)

    def points(self, count: int) -> np.ndarray:
        """Draw points, as columns."""
        return self.rng.integers(1, PRIME, size=(self.n, count))

    def terms(self, points: np.ndarray) -> np.ndarray:
        """Return the value of each term at each point."""
        if len(self.owners) * points.shape[1] > _ENTRIES:
            raise Spent
        return FIELD.mul(monomials(self.exponents, points, self.budget), self.residues[:, None])

    def values(self, terms: np.ndarray) -> np.ndarray:
        """Add up the terms of each coordinate."""
        self.budget.spend(terms.size / 100)
        totals = np.zeros((self.m, terms.shape[1]), dtype=np.int64)
        present, starts = np.unique(self.owners, return_index=True)
        totals[present] = FIELD.sums(terms, starts)
        return totals

    @cached_property
    def weights(self) -> np.ndarray:
        """Random weights of the variables under which every coordinate is homogeneous."""
        gaps = np.diff(self.exponents, axis=0)[np.diff(self.owners) == 0].astype(np.int64)
        if len(gaps) > self.n + 2:
            mixing = self.rng.integers(PRIME, size=(self.n + 2, len(gaps)))
            gaps = residues.product(mixing, gaps % PRIME, self.budget)
        basis = residues.kernel(gaps % PRIME, self.budget)
        return residues.product(self.rng.integers(PRIME, size=(1, len(basis))), basis, self.budget)[
            0
        ]


Proofs = Iterator[tuple[int, Json]]
"""Proposals, each after the bound that it would give on the dimension of a cone."""
