"""Buchberger's algorithm, which serves small inputs and is the reference for F4.

Pairs are taken by their sugar, and pruned as Gebauer and Möller do.
"""

import heapq
from collections.abc import Sequence
from math import comb
from operator import sub

import numpy as np
from flint import fmpz, fmpz_mpoly_vec

from algkron.base.budget import Budget
from algkron.errors import TooLargeError
from algkron.ideals import orders, rings
from algkron.ideals.orders import TermOrder, Weights
from algkron.ideals.rings import Basis, Exponents, Polynomial

_EXPONENT = 2**31  # Degrees then fit machine words, whatever the weights.
_FEW_MONOMIALS = 50_000  # up to a dividend's degree; then one call of FLINT's cannot run away


class _Embedding:
    """Makes a term order one of FLINT's three.

    Any order is lexicographic, once extra variables in front hold each monomial's weighted degrees.
    The weights are nonnegative, so this keeps divisibility too.
    """

    def __init__(self, like: Polynomial, order: TermOrder) -> None:
        self._home = like.context()
        self.count = self._home.nvars()
        self.modulus = rings.modulus_of(like)
        self.is_grevlex = order == orders.grevlex(self.count)
        self._rows = [] if self.is_grevlex else list(order.weights)
        if order.tie == "revlex" and not self.is_grevlex:
            # At one degree, less of the last variable means more of all the others.
            self._rows += [order.weights[-1][:k] for k in range(self.count - 1, 0, -1)]
        ordering = "degrevlex" if self.is_grevlex else "lex"
        self.ring = rings.ring(len(self._rows) + self.count, self.modulus, ordering)

    def _extended(self, monomial: Exponents) -> Exponents:
        return (*(orders.degree(monomial, row) for row in self._rows), *monomial)

    def into(self, f: Polynomial) -> Polynomial:
        if self.is_grevlex:
            return f
        return self.ring.from_dict({self._extended(m): c for m, c in f.terms()})

    def back(self, f: Polynomial) -> Polynomial:
        if self.is_grevlex:
            return f
        return self._home.from_dict({m[-self.count :]: c for m, c in f.terms()})

    def monomial(self, f: Polynomial, place: int = 0) -> Exponents:
        """Return the exponents of a term, the leading one by default."""
        exponents = tuple(map(int, f.monomial(place)[-self.count :]))
        if max(exponents) >= _EXPONENT:
            raise TooLargeError("too large: an exponent in a Gröbner basis is past 2^31")
        return exponents

    def cancel(self, f: Polynomial, place: int, g: Polynomial) -> tuple[Polynomial, fmpz | int]:
        """Return c·f less a multiple of g, which removes the term at a place; and c."""
        shift = tuple(map(sub, f.monomial(place), g.monomial(0)))
        ours, theirs = f.coefficient(place), g.leading_coefficient()
        if self.modulus is not None:
            return f - self.ring.term(ours * pow(int(theirs), -1, self.modulus), shift) * g, 1
        common = ours.gcd(theirs)
        return theirs // common * f - self.ring.term(ours // common, shift) * g, theirs // common

    def times(self, f: Polynomial, monomial: Exponents) -> Polynomial:
        return f * self.ring.term(1, self._extended(monomial))


def _words(f: Polynomial) -> int:
    return 1 + int(f.leading_coefficient()).bit_length() // 64 if f else 1


class _Divisors:
    """Polynomials of an embedding, to divide by."""

    def __init__(self, embedding: _Embedding, budget: Budget) -> None:
        self._embedding, self._budget = embedding, budget
        self.polynomials: list[Polynomial] = []
        self.leads = np.zeros((0, embedding.count), dtype=np.int64)
        self._vector: fmpz_mpoly_vec | None = None

    def add(self, f: Polynomial) -> None:
        """Add a polynomial, and drop those whose leading monomials are multiples of its own."""
        lead = self._embedding.monomial(f)
        kept = np.flatnonzero(~(self.leads >= lead).all(axis=1))
        self._budget.spend(10 + self.leads.size // 100)
        self.polynomials = [*(self.polynomials[k] for k in kept.tolist()), f]
        self.leads = np.vstack([self.leads[kept], lead])
        self._vector = None

    def divide(self, f: Polynomial) -> tuple[Polynomial, fmpz | int]:
        """Return c times the remainder, and c."""
        scale: fmpz | int = 1
        place = 0  # The terms before it have no divisor.
        while place < len(f):
            divides = (self.leads <= self._embedding.monomial(f, place)).all(axis=1)
            self._budget.spend(6 + self.leads.size // 300)
            if not divides.any():
                place += 1
                continue
            g = self.polynomials[divides.argmax()]
            self._budget.spend(8 + (len(f) + len(g)) * (8 + _words(f) * _words(g)) // 200)
            f, factor = self._embedding.cancel(f, place, g)
            scale *= factor
        return f, scale

    def remainder(self, f: Polynomial) -> Polynomial:
        """Return the remainder, made monic or primitive."""
        own = self._embedding
        is_quick = own.is_grevlex and own.modulus is None and f and self.polynomials
        if is_quick and comb(own.count + int(f.total_degree()), own.count) <= _FEW_MONOMIALS:
            if self._vector is None:
                self._vector = fmpz_mpoly_vec(self.polynomials, own.ring)
            rest = f.reduction_primitive_part(self._vector)
            terms, words = len(f) + len(rest), max(_words(f), _words(rest))
            steps = terms * (len(self.polynomials) + terms // 4)
            self._budget.spend(20 + steps * words * (8 + words) // 64)
        else:
            rest, _ = self.divide(f)
        return rings.normalised(rest, rest.leading_coefficient()) if rest else rest


class Completion:
    """A run of the algorithm, with sugar measured by a `grading`."""

    def __init__(
        self, generators: Sequence[Polynomial], order: TermOrder, grading: Weights, budget: Budget
    ) -> None:
        budget.spend(sum(map(len, generators)) * (2 + len(grading) // 4))
        self._order, self._budget = order, budget
        self._embedding = _Embedding(generators[0], order)
        self._generators = generators
        self._grading = np.array(grading, dtype=np.int64)
        self._divisors = _Divisors(self._embedding, budget)
        self._found: list[Polynomial] = []
        self._sugars: list[int] = []
        self._active: list[int] = []
        self._needed: list[int] = []
        self._leads = np.zeros((0, len(grading)), dtype=np.int64)
        self._pairs: dict[tuple[int, int], np.ndarray] = {}
        # By sugar, with a degree's pairs before its generators.
        self._queue = [(rings.degree(f, grading), True, i, -1) for i, f in enumerate(generators)]
        heapq.heapify(self._queue)

    def _drop_chained(self, own: np.ndarray, lcms: np.ndarray) -> None:
        """Drop each pair whose lcm is a proper multiple of both its lcms with the new lead."""
        if self._pairs:
            keys = np.array(list(self._pairs))
            old = np.array(list(self._pairs.values()))
            splits = (lcms[keys] != old[:, None]).any(axis=2).all(axis=1)
            for i, j in keys[(old >= own).all(axis=1) & splits].tolist():
                del self._pairs[i, j]

    def _add(self, f: Polynomial, sugar: int) -> None:
        self._budget.spend(100 + len(self._pairs) // 2 + 4 * len(self._active))
        new, leads = len(self._found), self._leads
        own = np.array(self._embedding.monomial(f), dtype=np.int64)
        lcms = np.maximum(leads, own)
        self._drop_chained(own, lcms)

        # One pair for each minimal lcm, and none if its monomials are coprime.
        active = np.array(self._active, dtype=np.int64)
        coprime = (leads[active] > 0) @ (own > 0) == 0
        candidates = np.lexsort((~coprime, lcms[active].sum(axis=1)))
        while len(candidates):
            k = int(active[candidates[0]])
            if not coprime[candidates[0]]:
                ours = sugar + int((lcms[k] - own) @ self._grading)
                theirs = self._sugars[k] + int((lcms[k] - leads[k]) @ self._grading)
                heapq.heappush(self._queue, (max(ours, theirs), False, new, k))
                self._pairs[new, k] = lcms[k]
            candidates = candidates[~(lcms[active[candidates]] >= lcms[k]).all(axis=1)]

        self._active = [*active[~(leads[active] >= own).all(axis=1)].tolist(), new]
        self._found.append(f)
        self._sugars.append(sugar)
        self._leads = np.vstack([leads, own])
        self._divisors.add(f)

    def _run(self, top: int | None = None) -> None:
        while self._queue and (top is None or self._queue[0][0] <= top):
            sugar, is_generator, i, j = heapq.heappop(self._queue)
            if is_generator:
                f = self._embedding.into(self._generators[i])
            elif (lcm := self._pairs.pop((i, j), None)) is not None:
                half = self._embedding.times(self._found[i], tuple((lcm - self._leads[i]).tolist()))
                f, _ = self._embedding.cancel(half, 0, self._found[j])
            else:
                continue
            if rest := self._divisors.remainder(f):
                if is_generator:
                    self._needed.append(i)
                self._add(rest, sugar)

    def basis(self) -> Basis:
        """Return the reduced Gröbner basis."""
        self._run()
        return _reduced(self._divisors.polynomials, self._embedding, self._order, self._budget)

    def minimal(self) -> list[int]:
        """Return the positions of a minimal set among the generators, which are homogeneous."""
        self._run(top=max(self._queue)[0])
        return sorted(self._needed)


def _reduced(
    basis: Sequence[Polynomial], embedding: _Embedding, order: TermOrder, budget: Budget
) -> Basis:
    smaller = _Divisors(embedding, budget)
    for f in sorted(basis, key=lambda f: order.key(embedding.monomial(f))):
        smaller.add(smaller.remainder(f))
    leads = list(map(tuple, smaller.leads.tolist()))
    return Basis(list(map(embedding.back, smaller.polynomials)), leads)


def _embedded(
    polynomials: Sequence[Polynomial], embedding: _Embedding, budget: Budget
) -> list[Polynomial]:
    if not embedding.is_grevlex:
        budget.spend(sum(map(len, polynomials)) * embedding.count * embedding.ring.nvars() // 8)
    return list(map(embedding.into, polynomials))


def interreduced(basis: Sequence[Polynomial], order: TermOrder, budget: Budget) -> Basis:
    """Return the reduced Gröbner basis, given a minimal one."""
    embedding = _Embedding(basis[0], order)
    return _reduced(_embedded(basis, embedding, budget), embedding, order, budget)


def normal_forms(
    dividends: Sequence[Polynomial], basis: Sequence[Polynomial], order: TermOrder, budget: Budget
) -> list[tuple[Polynomial, int]]:
    """Return the remainders by a minimal Gröbner basis, each as a numerator and a denominator."""
    embedding = _Embedding(dividends[0], order)
    divisors = _Divisors(embedding, budget)
    for g in _embedded(basis, embedding, budget):
        divisors.add(g)
    divided = map(divisors.divide, _embedded(dividends, embedding, budget))
    return [(embedding.back(rest), int(scale)) for rest, scale in divided]
