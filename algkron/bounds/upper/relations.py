"""Find the linear relations among two or three tangent spaces of a mixture's component.

At each point, the reduced basis of the kernel is made of rational functions' values. An entry often
depends on a few parameters only. Moving one parameter at a time shows which, and then it is found
by rational interpolation modulo a prime. The rule `relations` checks the result exactly.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import combinations_with_replacement, count
from math import comb

import numpy as np
from flint import fmpz_mpoly, fmpz_mpoly_ctx

from algkron.base.budget import Budget, Spent
from algkron.bounds.upper.elementary import residues
from algkron.bounds.upper.elementary.residues import FIELD, PRIME
from algkron.certificates.rules.relations import Relation, tangents
from algkron.errors import PoleError
from algkron.models.base import Model

BUDGET = 5 * 10**6
"""The most for one search: a few seconds."""

_MONOMIALS = 350  # in the numerator of one entry, and as many in its denominator
_REMEMBERED = 8  # tangent spaces: those of the summands that stay while another moves


class _Kernel:
    """The relations on k summands that use only some of their tangent columns, at any point."""

    def __init__(self, search: "RelationSearch", k: int, kept: np.ndarray) -> None:
        self.search = search
        self.kept = kept
        self.base = search.points(k)
        matrix = self._matrix(self.base)
        self.rows = residues.independent(matrix, search.budget)
        self.basis = residues.kernel(matrix[self.rows], search.budget)
        self._latest = self.base
        self._samples: list[tuple[np.ndarray, np.ndarray]] = []

    def _matrix(self, points: np.ndarray) -> np.ndarray:
        return np.hstack([self.search.tangents(point) for point in points])[:, self.kept]

    def at(self, points: np.ndarray) -> np.ndarray:
        basis = residues.kernel(self._matrix(points)[self.rows], self.search.budget)
        if basis.shape != self.basis.shape:
            raise PoleError("the point is not general")
        return basis

    def dependence(self) -> np.ndarray:
        """For each parameter, mark the entries of the basis that move with it."""
        moved = []
        for j in range(self.base.size):
            points = self.base.copy()
            points.flat[j] = self.search.rng.integers(1, PRIME)
            moved.append(self.at(points) != self.basis)
        return np.array(moved)

    def samples(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Return so many points as columns, and the basis at each along the last axis."""
        while len(self._samples) < number:
            # Each sample shares all points but one with the last, whose tangents are known.
            points = self._latest = np.vstack([self._latest[1:], self.search.points(1)])
            self._samples.append((points.ravel(), self.at(points)))
        points, bases = zip(*self._samples[:number])
        return np.stack(points, axis=-1), np.stack(bases, axis=-1)

    def entry(self, place: tuple[int, int], variables: list[int]) -> list[fmpz_mpoly]:
        """Interpolate one entry of the basis; return its numerator and denominator."""
        context = fmpz_mpoly_ctx.get(("x", self.base.size))
        factors = [*(context.gen(j) for j in variables), context.constant(1)]
        for degree in count(1):
            if comb(len(variables) + degree, degree) > _MONOMIALS:
                break
            words = list(combinations_with_replacement(range(len(factors)), degree))
            points, bases = self.samples(2 * len(words) + 2)
            padded = np.vstack([points[variables], np.ones_like(points[:1])])
            monomials = FIELD.product(padded[np.array(words).T])
            system = np.vstack([monomials, FIELD.mul(monomials, PRIME - bases[place])]).T
            if len(solutions := residues.kernel(system, self.search.budget)):
                coefficients = residues.lifted(solutions[0])
                if coefficients is None:
                    break
                fraction = [context.constant(0), context.constant(0)]
                for number, c in coefficients.items():
                    below, word = divmod(number, len(words))
                    fraction[below] += reduce(lambda f, j: f * factors[j], words[word], c)
                return fraction
        raise Spent


class RelationSearch:
    """`columns` are a basis of one tangent space, and `found` are the relations so far."""

    def __init__(self, component: Model, rng: np.random.Generator, budget: Budget) -> None:
        self.component = component
        self.rng = rng
        self.budget = budget
        self.found: list[Relation] = []
        self._recent = lru_cache(_REMEMBERED)(self._basis)
        self.columns = residues.independent(self._all_tangents(self.points(1)[0]).T, budget)

    def points(self, number: int) -> np.ndarray:
        """Draw points of the component, as rows."""
        return self.rng.integers(1, PRIME, size=(number, self.component.parameter_count))

    def _all_tangents(self, point: np.ndarray) -> np.ndarray:
        self.budget.spend(1000 + self.component.size * (self.component.footprint + len(point)) / 50)
        return tangents(self.component, FIELD, point[:, None])

    def tangents(self, point: np.ndarray) -> np.ndarray:
        """Return a basis of the tangent space at a point, as columns."""
        return self._recent(tuple(point.tolist()))

    def _basis(self, point: tuple[int, ...]) -> np.ndarray:
        return self._all_tangents(np.array(point))[:, self.columns]

    def extend(self, k: int) -> bool:
        """Add relations on k summands that the earlier ones do not give; tell whether any was."""
        before, n = len(self.found), len(self.columns)
        with suppress(Spent, PoleError):
            points = self.points(k)
            known = [relation.copies(FIELD, points, n) for relation in self.found]
            implied = FIELD.pivots(np.vstack(known)) if known else []
            kernel = _Kernel(self, k, np.setdiff1d(np.arange(k * n), implied))
            if len(kernel.basis):
                self.found += (Relation(k, terms) for terms in _relations(kernel))
        return len(self.found) > before


def _relations(kernel: _Kernel) -> Iterator[list[list[int]]]:
    """Yield the terms of each vector of the basis, with its denominators cleared."""
    dependence = kernel.dependence()
    for row, vector in enumerate(kernel.basis):
        fractions = {}
        for i in np.flatnonzero(vector).tolist():
            variables = np.flatnonzero(dependence[:, row, i]).tolist()
            fractions[int(kernel.kept[i])] = kernel.entry((row, i), variables)
        common = reduce(lambda f, g: f * g / f.gcd(g), (bottom for _, bottom in fractions.values()))
        yield [
            [i, int(c), *np.repeat(np.arange(len(powers)), list(map(int, powers))).tolist()]
            for i, (top, bottom) in fractions.items()
            for powers, c in (top * common / bottom).terms()
        ]
