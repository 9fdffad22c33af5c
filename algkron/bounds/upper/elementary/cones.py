"""The polynomial map whose image is the cone over a model, expanded into its terms."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, cached_property, reduce
from math import isqrt
from operator import or_

import numpy as np
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from algkron.bounds.upper.elementary import residues
from algkron.bounds.upper.elementary.budget import Budget, Spent
from algkron.bounds.upper.elementary.relaxation import Relaxation
from algkron.bounds.upper.elementary.residues import FIELD, PRIME
from algkron.exact.inputs import Rational
from algkron.programs.program import ADD, CONSTANT, MULTIPLY, POWER, SUBTRACT

_VARIABLES, _DEGREE, _ORDER, _ENTRIES = 600, 2000, 40, 3 * 10**7

Quotient = tuple[fmpq_mpoly, Counter[int]]
"""A numerator, and the exponent of each divisor below it."""


class _Expansion:
    """Clears denominators just as the checker does, since the proof is about that very map.

    It is charged what the checker will need, which is far more than FLINT does.
    """

    def __init__(self, relaxed: Relaxation, budget: Budget) -> None:
        self.relaxed, self.budget = relaxed, budget
        self.context = fmpq_mpoly_ctx.get(("x", len(relaxed.variables) + 1))
        self.one = self.context.constant(1)
        self.divisors: dict[int, fmpq_mpoly] = {}
        self.values = {
            i: (x, Counter[int]()) for i, x in zip(relaxed.variables, self.context.gens())
        }
        self.inverses: dict[int, list[Quotient]] = {}

    def product(self, factors: Iterable[fmpq_mpoly]) -> fmpq_mpoly:
        result = self.one
        for factor in factors:
            self.budget.spend(4 + len(result) * len(factor) / 2)
            result = result * factor
        if result.total_degree() > _DEGREE:
            raise Spent
        return result

    def scaled(self, f: fmpq_mpoly, powers: Counter[int]) -> fmpq_mpoly:
        return self.product([*(self.divisors[d] for d in powers.elements()), f]) if powers else f

    def common(self, nodes: Sequence[int]) -> tuple[list[fmpq_mpoly], Counter[int]]:
        own = [self.values[i] for i in nodes]
        self.budget.spend(sum(4 + len(f) / 2 for f, _ in own))
        least = reduce(or_, (powers for _, powers in own))
        return [self.scaled(f, least - powers) for f, powers in own], least

    def inverse(self, first: int, nodes: Sequence[int]) -> list[Quotient]:
        (entries, powers), order = self.common(nodes), isqrt(len(nodes))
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
        self.divisors[first] = minor(full, full)
        signed = (
            (-1) ** (r + c) * minor(full ^ 1 << c, full ^ 1 << r)
            for r, c in np.ndindex(order, order)
        )
        return [(self.scaled(f, powers), Counter([first])) for f in signed]

    def step(self, i: int) -> Quotient:
        (kind, left, right), numbers = self.relaxed.nodes[i], self.relaxed.program.numbers
        if kind == CONSTANT:
            number = numbers[right]
            return self.one * fmpq(number.numerator, number.denominator), Counter()
        if kind in (ADD, SUBTRACT):
            (f, g), powers = self.common((left, right))
            return f + g if kind == ADD else f - g, powers
        if kind == MULTIPLY:
            (f, a), (g, b) = self.values[left], self.values[right]
            return self.product([f, g]), a + b
        if kind == POWER:
            (f, powers), e = self.values[left], int(numbers[right])
            if abs(e) * max(powers.values(), default=1) > _DEGREE:
                raise Spent
            if e < 0:
                self.divisors[~left] = f
                f, powers = self.scaled(self.one, powers), Counter([~left])
            return self.product([f] * abs(e)), Counter({d: k * abs(e) for d, k in powers.items()})
        if left not in self.inverses:
            self.inverses[left] = self.inverse(i - right, self.relaxed.operands(i))
        return self.inverses[left][right]

    def run(self) -> list[fmpq_mpoly]:
        for i in self.relaxed.steps:
            self.values[i] = self.step(i)
        numerators, powers = self.common(self.relaxed.outputs)
        last = [] if self.relaxed.projective else [self.scaled(self.one, powers)]
        return [f * self.context.gens()[-1] for f in numerators + last]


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
        coordinates = _Expansion(relaxed, budget).run()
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
