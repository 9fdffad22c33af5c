"""Truncated power series over a prime field."""

from typing import Any

from flint import nmod_poly

from algkron.exact.fields import residue
from algkron.exact.rings import Elements


class Series:
    """A polynomial that stands for a series known to `length` terms."""

    __slots__ = ("length", "poly")

    def __init__(self, poly: Any, length: int) -> None:
        self.poly, self.length = poly, length

    def __add__(self, other: "Series") -> "Series":
        return Series(self.poly + other.poly, self.length)

    def __sub__(self, other: "Series") -> "Series":
        return Series(self.poly - other.poly, self.length)

    def __mul__(self, other: "Series") -> "Series":
        return Series(self.poly.mul_low(other.poly, self.length), self.length)

    def __truediv__(self, other: "Series") -> "Series":
        if not other.poly[0]:  # FLINT would abort the process.
            raise ZeroDivisionError("the series has no constant term")
        return self * Series(other.poly.inverse_series_trunc(self.length), self.length)

    def __pow__(self, exponent: int) -> "Series":
        result = self
        for bit in bin(exponent)[3:]:
            result = result * result * self if bit == "1" else result * result
        return result


class SeriesRing(Elements):
    """The ring F_p[s] modulo s ** length."""

    def __init__(self, prime: int, length: int) -> None:
        self.length = length
        super().__init__(lambda n, d: Series(nmod_poly([residue(n, d, prime)], prime), length))

    def column(self, polynomials: list[Any]) -> Any:
        """Return FLINT polynomials, truncated, as a column of series."""
        return self.array([Series(poly.truncate(self.length), self.length) for poly in polynomials])

    def _is_unit(self, element: Series) -> bool:
        return bool(element.poly[0])

    def solve(self, system: Any) -> list[Series]:
        """Solve a square system that is regular at s = 0; its last column is the right side."""
        rows, solved = [list(row) for row in system], []
        while rows:
            units = [i for i, row in enumerate(rows) if self._is_unit(row[0])]
            if not units:
                raise ZeroDivisionError("the system is singular at s = 0")
            top = rows.pop(units[0])
            inverse = self.element(1, 1) / top[0]
            solved.append([entry * inverse for entry in top[1:]])
            rows = [[x - row[0] * y for x, y in zip(row[1:], solved[-1])] for row in rows]
        solution: list[Series] = []
        for *coefficients, value in reversed(solved):
            for coefficient, known in zip(coefficients, solution):
                value -= coefficient * known
            solution.insert(0, value)
        return solution
