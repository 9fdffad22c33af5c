"""The kernel of a sparse matrix of polynomials."""

from collections import Counter, defaultdict
from functools import reduce
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz_mpoly, fmpz_mpoly_ctx

from algkron.base.budget import Budget, Spent
from algkron.bounds.upper.elementary import residues
from algkron.bounds.upper.elementary.cones import monomials
from algkron.bounds.upper.elementary.residues import FIELD, PRIME

_SHORTER, _LONGER = 400, 3000  # terms in a gcd, which could not be interrupted if it ran long

Row = dict[int, fmpz_mpoly]
Vector = list[list[Any]]
"""A vector as a certificate holds it: pairs of a position and a list of terms."""


class Terms(NamedTuple):
    """A matrix with `width` columns, as the row, column, coefficient and exponents of each term."""

    rows: np.ndarray
    columns: np.ndarray
    coefficients: np.ndarray
    exponents: np.ndarray
    width: int

    def only(self, chosen: np.ndarray) -> "Terms":
        """Keep some of the terms."""
        rows, columns, coefficients, exponents = (part[chosen] for part in self[:4])
        return Terms(rows, columns, coefficients, exponents, self.width)

    def values(self, point: np.ndarray, budget: Budget) -> np.ndarray:
        """Return each term's value at a point."""
        budget.spend(len(self.rows) / 2)
        powers = monomials(self.exponents, point[:, None], budget)[:, 0]
        return FIELD.mul(FIELD.constants(self.coefficients), powers)

    def matrix(self, values: np.ndarray, budget: Budget) -> np.ndarray:
        """Add up the terms' values."""
        height = int(self.rows.max(initial=0)) + 1
        budget.spend(height * self.width / 20)
        matrix = np.zeros((height, self.width), dtype=np.int64)
        np.add.at(matrix, (self.rows, self.columns), values)
        return matrix % PRIME


def _simplified(
    terms: Terms, point: np.ndarray, rng: np.random.Generator, budget: Budget
) -> tuple[Terms, np.ndarray]:
    """Drop the columns that the kernel leaves out, and split rows by the variables it ignores.

    Also return a mask of the other columns.
    """
    values = terms.values(point, budget)
    basis = residues.kernel(terms.matrix(values, budget), budget)
    vector = residues.product(rng.integers(PRIME, size=(1, len(basis))), basis, budget)[0]
    # The kernel ignores a variable if the derivative of the matrix annihilates it too.
    mixing = rng.integers(PRIME, size=terms.rows.max(initial=0) + 1)
    shares = FIELD.mul(FIELD.mul(values, vector[terms.columns]), mixing[terms.rows])
    ignored = residues.product(shares[None], terms.exponents.astype(np.int64), budget)[0] == 0
    terms = terms.only(vector[terms.columns] != 0)
    keys = terms.exponents[:, ignored] @ rng.integers(2**40, size=ignored.sum())
    rows = np.unique(keys + mixing[terms.rows] * 2**20, return_inverse=True)[1]
    return terms._replace(rows=rows, exponents=terms.exponents * ~ignored), vector != 0


class _Elimination:
    """Gauss-Jordan elimination with no fractions, short pivots first."""

    def __init__(self, context: fmpz_mpoly_ctx, budget: Budget) -> None:
        self.context, self.budget = context, budget

    def times(self, f: fmpz_mpoly, g: fmpz_mpoly) -> fmpz_mpoly:
        self.budget.spend(3 + len(f) * len(g) / 15)
        return f * g

    def gcd(self, f: fmpz_mpoly, g: fmpz_mpoly) -> fmpz_mpoly:
        if f.is_one():
            return f
        if min(len(f), len(g)) > _SHORTER or max(len(f), len(g)) > _LONGER:
            raise Spent
        self.budget.spend(5 if len(f) == 1 else 30 + 12 * (len(f) + len(g)))
        return f.gcd(g)

    def primitive(self, row: Row) -> Row:
        common = reduce(self.gcd, sorted(row.values(), key=len))
        return row if common.is_one() else {j: f / common for j, f in row.items()}

    def cancel(self, row: Row, pivot: Row, column: int) -> Row:
        common = self.gcd(pivot[column], row[column])
        a, b = pivot[column] / common, row[column] / common
        result = {j: self.times(a, f) for j, f in row.items() if j != column}
        for j in pivot.keys() - {column}:
            result[j] = result.get(j, 0) - self.times(b, pivot[j])
        result = {j: f for j, f in result.items() if not f.is_zero()}
        return self.primitive(result) if result else result

    def kernel(self, rows: list[Row], columns: list[int]) -> list[Row]:
        done: dict[int, Row] = {}
        while rows := [row for row in rows if row]:
            self.budget.spend(sum(map(len, rows)) * 1.2)
            counts = Counter(j for row in rows for j in row)
            sizes = [sum(map(len, row.values())) for row in rows]
            *_, i, column = min(
                (len(f) ** 2 * (1 + (sizes[i] - len(f)) * (counts[j] - 1)), f.total_degree(), i, j)
                for i, row in enumerate(rows)
                for j, f in row.items()
            )
            done[column] = pivot = rows.pop(i)
            rows = [self.cancel(row, pivot, column) if column in row else row for row in rows]
        order = list(done)
        for place in reversed(range(len(order))):
            for j in order[place + 1 :]:
                if j in done[order[place]]:
                    done[order[place]] = self.cancel(done[order[place]], done[j], j)
        basis = []
        for free in (j for j in columns if j not in done):
            own, scale = {j: r for j, r in done.items() if free in r}, self.context.constant(1)
            for j, row in own.items():
                scale = self.times(scale, row[j] / self.gcd(row[j], scale))
            vector = {j: -self.times(row[free], scale / row[j]) for j, row in own.items()}
            basis.append(self.primitive(vector | {free: scale}))
        return basis


def kernel(
    terms: Terms, point: np.ndarray, rng: np.random.Generator, budget: Budget
) -> list[Vector]:
    """Return a basis of the kernel, if the matrix has its generic rank at the point."""
    terms, support = _simplified(terms, point, rng, budget)
    order = np.argsort(np.bincount(terms.rows, minlength=1), kind="stable")
    matrix = terms.matrix(terms.values(point, budget), budget)[order][:, support]
    terms = terms.only(np.isin(terms.rows, order[residues.independent(matrix, budget)]))
    used = np.flatnonzero(terms.exponents.any(axis=0)).tolist() or [0]
    budget.spend(len(terms.rows) * (6 + len(used) / 5))
    entries: dict[int, dict[int, Counter[tuple[int, ...]]]] = defaultdict(
        lambda: defaultdict(Counter)
    )
    scale = lcm(*{number.denominator for number in terms.coefficients})
    for i, j, number, exponents in zip(
        *(a.tolist() for a in (*terms[:3], terms.exponents[:, used]))
    ):
        entries[i][j][tuple(exponents)] += int(number * scale)
    context = fmpz_mpoly_ctx.get(("x", len(used)))
    solver, rows = _Elimination(context, budget), []
    for own in entries.values():
        row = {j: context.from_dict({e: c for e, c in f.items() if c}) for j, f in own.items()}
        rows.append(solver.primitive({j: f for j, f in row.items() if not f.is_zero()}))
    basis = solver.kernel(rows, np.flatnonzero(support).tolist())
    budget.spend(sum(len(f) for vector in basis for f in vector.values()) * (10 + len(used) / 2))

    def written(f: fmpz_mpoly) -> list[list[int]]:
        return [
            [int(c), *(x for i, e in zip(used, exponents) if e for x in (i, int(e)))]
            for exponents, c in f.terms()
        ]

    return [[[j, written(f)] for j, f in sorted(vector.items())] for vector in basis]
