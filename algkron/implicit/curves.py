"""A plane section of a model, found from a power series through one of its points.

The model is projected to a hypersurface ψ. Newton's method solves
λ(s)·ψ(θ(s)) = ψ(θ₀) + s·u + y(s)·v over F_p, and the least polynomial F with
F(s, y(s)) = 0 is the section's equation. Bad luck can only lower its degree.
"""

import random
from contextlib import suppress
from math import comb
from typing import Any, NamedTuple

import numpy as np
from flint import nmod_poly

from algkron import limits, progress
from algkron.errors import PoleError
from algkron.exact.echelon import Echelon
from algkron.exact.fields import random_field
from algkron.exact.modular import matmul
from algkron.exact.series import SeriesRing
from algkron.models.base import Model
from algkron.ranks.sampling import find_witness

_SPARE = 12  # terms of the series beyond the number of unknowns


class Section(NamedTuple):
    """The degree of F, and whether its coefficient of s ** degree is 0: then u is on the curve."""

    degree: int
    meets_direction: bool


class _Branch:
    """The series y(s), lengthened on demand."""

    def __init__(
        self, model: Model, rank: int, direction: list[int] | None, rng: random.Random
    ) -> None:
        self.model, self.states = model, model.states.array()
        self.field = field = random_field(rng)
        prime, count = field.prime, rank + 1
        self.projection = (
            None
            if count == model.size
            else field.random(rng, count * model.size).reshape(count, -1)
        )
        point = field.random(rng, model.parameter_count)
        rows = model.derivatives(field, point, self.states, cone=True)
        u = (
            field.random(rng, model.size)
            if direction is None
            else field.constants(np.array(direction, dtype=object))
        )
        rows = np.column_stack([rows, u])
        rows = rows if self.projection is None else matmul(self.projection, rows, prime)
        self.start, self.u, self.v = rows[:, -2], rows[:, -1], field.random(rng, count)[:, 0]
        chosen = Echelon(count, prime).extend(np.vstack([self.start, self.v, rows[:, :-2].T]))
        if chosen[:2] != [0, 1] or len(chosen) < count:
            raise PoleError("the point is special")
        self.moving = [i - 2 for i in chosen[2:]]
        self.theta = [nmod_poly([int(t)], prime) for t in point[:, 0]]
        self.scale, self.y, self.length = nmod_poly([1], prime), nmod_poly([], prime), 1

    def _project(self, ring: SeriesRing, rows: np.ndarray) -> np.ndarray:
        return rows if self.projection is None else ring.constants(self.projection) @ rows

    def extend(self, length: int) -> None:
        """Make the series right to `length` terms."""
        if length <= self.length:
            return
        self.extend((length + 1) // 2)
        count, model = len(self.v), self.model
        products = model.size * (model.footprint + count**2 // 50) + count**3 // 3
        limits.require("work", 20 * products * (length + 20), "the operations on power series")
        progress.report(f"power series: {length:,} terms")
        prime, known = self.field.prime, self.length
        long, short = SeriesRing(prime, length), SeriesRing(prime, length - known)
        values = self._project(long, model.values(long, long.column(self.theta)))
        errors = [
            (
                value.poly.mul_low(self.scale, length) - nmod_poly([a, b], prime) - self.y * c
            ).right_shift(known)
            for value, a, b, c in zip(values, self.start.tolist(), self.u.tolist(), self.v.tolist())
        ]
        rows = model.derivatives(short, short.column(self.theta), self.states, cone=True)
        rows = self._project(short, rows[:, [*self.moving, -1]])
        *steps, stretch, rise = short.solve(
            np.hstack([rows, short.constants(-self.v[:, None]), short.column(errors)])
        )
        inverse = short.element(1, 1) / short.column([self.scale])[0, 0]
        for i, step in zip(self.moving, steps):
            self.theta[i] -= (step * inverse).poly.left_shift(known)
        self.scale -= stretch.poly.left_shift(known)
        self.y -= rise.poly.left_shift(known)
        self.length = length

    def _powers(self, top: int, length: int) -> list[Any]:
        self.extend(length)
        powers = [nmod_poly([1], self.field.prime)]
        for _ in range(top):
            powers.append(powers[-1].mul_low(self.y, length))
        return powers

    def section(self, bound: int) -> Section | None:
        """Find F if its degree is at most `bound`."""
        prime, width = self.field.prime, comb(bound + 2, 2)
        length = width + _SPARE
        table = np.zeros((bound + 1, bound + length))
        for row, power in zip(table, self._powers(bound, length)):
            row[bound : bound + len(power)] = list(map(int, power.coeffs()))
        progress.report(f"trying degree {bound}")
        # The monomials s^i y^j by falling degree, and within a degree by falling i.
        i, j = np.array([(d - j, j) for d in range(bound, -1, -1) for j in range(d + 1)]).T
        space = Echelon(width, prime)
        for start in range(0, length, 1152):
            terms = np.arange(start, min(start + 1152, length))[:, None]
            space.extend(table[j, bound + terms - i])
        if space.rank == width:
            return None
        least = self.field.row_echelon(space.kernel())[-1]
        first = int(np.flatnonzero(least)[0])
        degree = int(i[first] + j[first])
        # By Bézout, a curve that meets the branch to order degree² + 1 contains it.
        coefficients = np.zeros((bound + 1, bound + 1), dtype=np.int64)
        coefficients[j, i] = least
        checked = degree**2 + 1
        parts = zip(coefficients.tolist(), self._powers(degree, checked))
        total = sum(nmod_poly(row, prime).mul_low(power, checked) for row, power in parts)
        consistent = width - space.rank == comb(bound - degree + 2, 2) and total == 0
        return Section(degree, bool(j[first])) if consistent else None


def find_section(
    model: Model, rng: random.Random, direction: list[int] | None = None, guess: int = 4
) -> Section:
    """Cut a projective model that does not fill its space with a plane, through `direction`."""
    limits.require("entries", model.size * model.parameter_count, "the entries of the Jacobian")
    rank = max(find_witness(model, True, model.expected + 1, rng, True).rank for _ in range(2))
    while True:
        with suppress(PoleError):
            branch = _Branch(model, rank, direction, rng)
            break
    bound = min(guess, limits.get("degree"))
    while (found := branch.section(bound)) is None:
        limits.require("degree", bound + 1, "the degree, at the least,")
        bound = min(bound * 5 // 4 + 2, limits.get("degree"))
    return found


def find_degree(model: Model, rng: random.Random, runs: int) -> int:
    """Return the largest degree seen, once `runs` sections have had it."""
    degrees = [find_section(model, rng).degree]
    while degrees.count(max(degrees)) < runs:
        degrees.append(find_section(model, rng, guess=max(degrees)).degree)
    return max(degrees)
