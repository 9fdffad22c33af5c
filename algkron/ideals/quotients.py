"""The quotient by an ideal with finitely many points, as a vector space.

All of this is FLINT's exact linear algebra, over ℤ or a prime field.
"""

from collections.abc import Container, Sequence
from typing import TypeAlias

from flint import fmpz, fmpz_mat, fmpz_poly, nmod_mat, nmod_poly

from algkron import limits, progress
from algkron.exact import dependence
from algkron.exact.dependence import Choice, Dependence, Scalar, Vector, common_denominator
from algkron.ideals import hilbert, orders, rings
from algkron.ideals.engine import choice
from algkron.ideals.orders import TermOrder
from algkron.ideals.rings import Basis, Exponents, Polynomial

Univariate: TypeAlias = fmpz_poly | nmod_poly

FIRST_BATCH = 8
"""How many vectors are tested for dependence together, at first."""


def length(leads: Sequence[Exponents], count: int) -> int | None:
    """Return the dimension of the quotient as a vector space, or None if that is infinite."""
    powers = {lead.index(max(lead)) for lead in leads if sum(lead) == max(lead)}
    if len(powers) < count and all(map(any, leads)):
        return None
    return hilbert.length(leads, count)


def is_within_reach(leads: Sequence[Exponents], count: int) -> bool:
    """Tell whether the quotient is finite, not zero, and small enough for its matrices."""
    size = length(leads, count)
    return size is not None and 0 < size**2 <= limits.get("entries")


def times_variable(monomial: Exponents, variable: int, power: int = 1) -> Exponents:
    """Multiply a monomial by a power of a variable."""
    return (*monomial[:variable], monomial[variable] + power, *monomial[variable + 1 :])


def has_divisors_in(monomial: Exponents, known: Container[Exponents]) -> bool:
    """Tell whether each divisor of one degree less is known."""
    return all(times_variable(monomial, i, -1) in known for i, e in enumerate(monomial) if e)


def standard_monomials(leads: Sequence[Exponents]) -> dict[Exponents, int]:
    """Number by degree the monomials that no leading one divides. They must be finitely many."""
    count = len(leads[0])
    places: dict[Exponents, int] = {}
    layer = [(0,) * count]
    outside = set(leads)
    while layer:
        places |= {monomial: len(places) + k for k, monomial in enumerate(layer)}
        above = {times_variable(m, i) for m in layer for i in range(count)} - outside
        layer = sorted(m for m in above if has_divisors_in(m, places))
    return places


class Quotient:
    """The quotient by a reduced `basis`, grevlex by default. The `standard` monomials span it."""

    def __init__(self, basis: Basis, order: TermOrder | None = None) -> None:
        self.basis = basis
        self.ring = basis.polynomials[0].context()
        self.count = self.ring.nvars()
        self.modulus = rings.modulus_of(basis.polynomials[0])
        self.size = hilbert.length(basis.leads, self.count)
        limits.require("entries", self.size**2, "the entries of a matrix of multiplication")
        self.budget = choice.limited()
        self.standard = standard_monomials(basis.leads)
        self._multiplications: dict[str, Multiplication] = {}
        self._order = order or orders.grevlex(self.count)

    def times(self, factor: Polynomial) -> "Multiplication":
        """Return the multiplication by a polynomial."""
        if str(factor) not in self._multiplications:
            self._multiplications[str(factor)] = Multiplication(self, factor)
        return self._multiplications[str(factor)]

    def matrix(self, rows: Sequence[Sequence[Scalar]]) -> fmpz_mat | nmod_mat:
        """Return a matrix over the right ring."""
        return fmpz_mat(rows) if self.modulus is None else nmod_mat(rows, self.modulus)

    def univariate(self, coefficients: Sequence[Scalar]) -> Univariate:
        """Return a polynomial in one variable over the right ring, from its constant term on."""
        if self.modulus is None:
            return fmpz_poly(list(coefficients))
        return nmod_poly(list(coefficients), self.modulus)

    def vectors(self, polynomials: Sequence[Polynomial]) -> list[Vector]:
        """Return the coordinates of some polynomials."""
        found = []
        for top, bottom in choice.normal_forms(polynomials, self.basis, self._order):
            entries: list[Scalar] = [0] * self.size
            for monomial, coefficient in zip(rings.exponents(top).tolist(), top.coeffs()):
                entries[self.standard[tuple(monomial)]] = coefficient
            found.append(Vector(entries, fmpz(bottom)))
        return found

    @property
    def one(self) -> Vector:
        """The coordinates of 1."""
        return Vector([1] + [0] * (self.size - 1), fmpz(1))

    def combination(self, factors: Sequence[Scalar], vectors: Sequence[Vector]) -> Vector:
        """Return a linear combination."""
        common = common_denominator(vectors)
        scaled = [c * (common // vector.denominator) for c, vector in zip(factors, vectors)]
        entries = self.matrix([scaled]) * self.matrix([vector.entries for vector in vectors])
        return _in_lowest_terms(entries.entries(), common)

    def polynomial(self, vector: Vector) -> Polynomial:
        """Return a multiple of the polynomial in standard monomials that has some coordinates."""
        return self.ring.from_dict(dict(zip(self.standard, map(int, vector.entries))))

    def dependence(self, vectors: Sequence[Vector], choose: Choice) -> Dependence:
        """Find which vectors depend on those before them, and the relations of the chosen ones."""
        if self.modulus is None:
            return dependence.over_rationals(vectors, choose, self.budget)
        self.budget.spend(self.size * len(vectors) ** 2 // 3000)
        return dependence.modulo_prime(vectors, choose, self.modulus)


def _in_lowest_terms(entries: list[Scalar], denominator: fmpz) -> Vector:
    common = denominator
    for entry in entries:
        if common == 1:
            return Vector(entries, denominator)
        common = common.gcd(entry)
    return Vector([entry // common for entry in entries], denominator // common)


class Multiplication:
    """The linear map of a quotient that multiplies by a polynomial.

    A variable takes most standard monomials to others. Only the rest have rows in a dense matrix.
    """

    def __init__(self, quotient: Quotient, factor: Polynomial) -> None:
        self.quotient = quotient
        self._shifts: list[tuple[int, int]] = []
        self._others: list[int] = []
        products = []
        is_monomial = len(factor) == 1 and factor.leading_coefficient() == 1
        for monomial, place in quotient.standard.items():
            product = factor * quotient.ring.term(1, monomial)
            if is_monomial and rings.lead(product) in quotient.standard:
                self._shifts.append((place, quotient.standard[rings.lead(product)]))
            else:
                self._others.append(place)
                products.append(product)
        images = quotient.vectors(products)
        self._denominator = common_denominator(images)
        rows = [[self._denominator // v.denominator * c for c in v.entries] for v in images]
        self._dense = quotient.matrix(rows or [[0] * quotient.size])

    def _charge(self, vector: Vector) -> None:
        words = (64 + self._denominator.bit_length()) * (64 + vector.denominator.bit_length())
        products = (1 + len(self._others)) * self.quotient.size
        self.quotient.budget.spend(self.quotient.size + products * words // 4_000_000)

    def __call__(self, vector: Vector) -> Vector:
        self._charge(vector)
        row = self.quotient.matrix([[vector.entries[place] for place in self._others] or [0]])
        entries = (row * self._dense).entries()
        for source, target in self._shifts:
            entries[target] += self._denominator * vector.entries[source]
        return _in_lowest_terms(entries, self._denominator * vector.denominator)

    def transposed(self, form: Vector) -> Vector:
        """Return the linear form that multiplies first, and then applies the given one."""
        self._charge(form)
        column = self._dense * self.quotient.matrix([form.entries]).transpose()
        entries: list[Scalar] = [0] * self.quotient.size
        for place, entry in zip(self._others, column.entries()):
            entries[place] = entry
        for source, target in self._shifts:
            entries[source] = self._denominator * form.entries[target]
        return _in_lowest_terms(entries, self._denominator * form.denominator)


class Element:
    """An element of a quotient, with its `minimal` polynomial."""

    def __init__(self, quotient: Quotient, polynomial: Polynomial) -> None:
        self.quotient = quotient
        self.times = quotient.times(polynomial)
        self._powers = [quotient.one]
        relations: dict[int, list[int]] = {}
        batch = FIRST_BATCH
        while not relations:
            while len(self._powers) < min(batch, quotient.size + 1):
                progress.report(f"minimal polynomial: {len(self._powers):,} powers")
                self._powers.append(self.times(self._powers[-1]))
            relations = quotient.dependence(self._powers, self._first_dependent).relations
            batch *= 2
        self.minimal = quotient.univariate(*relations.values())

    def _first_dependent(self, independent: list[int]) -> list[int]:
        return sorted(set(range(len(self._powers))).difference(independent))[:1]

    def at(self, f: Univariate) -> Vector:
        """Return f(element), for a divisor f of `minimal`."""
        return self.quotient.combination(f.coeffs(), self._powers[: f.degree() + 1])
