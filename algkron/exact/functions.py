"""The field ℚ(θ) of rational functions, with a budget on the work of expanding them."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import flint

from algkron import limits
from algkron.base.budget import Limited
from algkron.exact.fields import Field
from algkron.exact.rings import Array, Elements


class Quotient:
    """A quotient of two coprime polynomials over ℤ."""

    __slots__ = ("bottom", "field", "top")

    def __init__(self, field: "FunctionField", top: Any, bottom: Any) -> None:
        if not bottom.is_one():
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        self.field, self.top, self.bottom = field, top, bottom

    def __add__(self, other: "Quotient") -> "Quotient":
        times = self.field.times
        if self.bottom == other.bottom:
            return Quotient(self.field, self.top + other.top, self.bottom)
        top = times(self.top, other.bottom) + times(other.top, self.bottom)
        return Quotient(self.field, top, times(self.bottom, other.bottom))

    def __mul__(self, other: "Quotient") -> "Quotient":
        times = self.field.times
        return Quotient(self.field, times(self.top, other.top), times(self.bottom, other.bottom))

    def __truediv__(self, other: "Quotient") -> "Quotient":
        return self * Quotient(self.field, other.bottom, other.top)

    def __pow__(self, exponent: int) -> "Quotient":
        result = self
        for bit in bin(exponent)[3:]:
            result = result * result * self if bit == "1" else result * result
        return result

    def __eq__(self, number: object) -> bool:
        return isinstance(number, int) and bool(self.top == self.bottom * number)


class FunctionField(Elements, Field):
    """Rational functions in `count` variables. Work past the named limit is refused."""

    def __init__(self, count: int, limit: str = "symbolic") -> None:
        self._limit = limit
        # With these names it is the very ring that an ideal's polynomials are in.
        self.context = flint.fmpz_mpoly_ctx.get(("x", max(count, 1)), "degrevlex")
        self._count = count
        self._budget = Limited(limit, "the number of products of terms")
        constant = self.context.constant
        super().__init__(lambda n, d: Quotient(self, constant(n), constant(d)))

    def restarted(self) -> "FunctionField":
        """Return the same field with a fresh budget."""
        return FunctionField(self._count, self._limit)

    def unknowns(self) -> Array:
        """Return the variables as a column."""
        one = self.context.constant(1)
        return self.array([Quotient(self, t, one) for t in self.context.gens()[: self._count]])

    def times(self, a: Any, b: Any) -> Any:
        """Multiply two polynomials, charging for their terms, degree and coefficients."""
        if a.is_zero() or b.is_zero():
            return self.context.constant(0)
        degree = int(a.total_degree() + b.total_degree())
        words = 1 + (a.leading_coefficient() * b.leading_coefficient()).bit_length() // 256
        self._budget.spend(len(a) * len(b) * words + 10 + degree**2 // 100)
        limits.require("entries", max(len(a), len(b)), "the terms of one polynomial")
        return a * b

    def substituted(
        self, terms: Mapping[tuple[int, ...], int], values: Sequence[Quotient]
    ) -> Quotient:
        """Evaluate a polynomial that has a coefficient for each tuple of variables."""
        total: Quotient = self.element(0, 1)
        for monomial, coefficient in terms.items():
            total += prod((values[x] for x in monomial), start=self.element(coefficient, 1))
        return total

    def rank(self, matrix: Array) -> int:
        """Eliminate without fractions (Bareiss), pivoting on the shortest entry."""
        rows = [self.without_denominators(row) for row in matrix]
        previous, rank = self.context.constant(1), 0
        while entries := [
            (len(entry), i, j) for i, row in enumerate(rows) for j, entry in enumerate(row) if entry
        ]:
            _, i, j = min(entries)
            top = rows.pop(i)
            pivot = top.pop(j)
            for row in rows:
                below = row.pop(j)
                row[:] = [
                    (self.times(pivot, x) - self.times(below, y)) / previous
                    for x, y in zip(row, top)
                ]
            previous, rank = pivot, rank + 1
        return rank

    def without_denominators(self, row: Array) -> list[Any]:
        """Multiply some rational functions by their least common denominator."""
        common = self.context.constant(1)
        for entry in row:
            common = self.times(common, entry.bottom / entry.bottom.gcd(common))
        return [self.times(entry.top, common / entry.bottom) for entry in row]
