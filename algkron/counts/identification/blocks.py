"""Which monomials an identifying equation of some degree has, if there is one.

The equation is a₀ + a₁t + … + aₑtᵉ for the parameter t. At the *level* d, the leading coefficient
has degree below d in the known variables, and the others degree at most d. The equation is
homogeneous for each grading of the map, so the monomials fall into many small *blocks*, one for
each weight. A block holds an equation if a term with tᵉ depends linearly on the terms before it, at
random points. Blocks of one size are eliminated together.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb
from typing import NamedTuple

import numpy as np

from algkron.base.budget import Budget
from algkron.exact.echelon import Echelon
from algkron.exact.modular import remainder
from algkron.ranks.interpolation import Interpolation

_TOGETHER = 64  # Larger blocks are quicker one at a time, on BLAS.
_BATCH = 2**20  # entries of the blocks that are eliminated together
_LARGEST = 4000  # monomials of one block


class Blocks(NamedTuple):
    """Terms tᵏ·m, as `monomials` m and `powers` k. They come in runs of these `sizes`."""

    monomials: np.ndarray
    powers: np.ndarray
    sizes: np.ndarray


def dependent(values: np.ndarray, prime: int) -> np.ndarray:
    """In each of a stack of square matrices, mark the rows that depend on earlier ones.

    The columns are random points, so any one serves as a pivot but for a chance near 1/prime.
    """
    count, size, _ = values.shape
    marks = np.ones((count, size), dtype=bool)
    if size > _TOGETHER:
        for own, matrix in zip(marks, values):
            own[Echelon(size, prime).extend(matrix)] = False
        return marks
    for k in range(size):
        pivots = values[:, :1, :1]
        marks[:, k] = pivots[:, 0, 0] == 0
        rest = np.where(pivots, pivots, 1) * values[:, 1:, 1:]
        values = remainder(rest - values[:, 1:, :1] * values[:, :1, 1:], prime)
    return marks


def _runs(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Join the ranges that have these starts and lengths."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


class Level:
    """The monomials of one level, in some variables of a graph whose last variable is 1.

    A variable's `weights` are all its gradings, mixed into one machine word. Two weights that
    collide only make one block of two.
    """

    def __init__(
        self,
        solver: Interpolation,
        weights: np.ndarray,
        variables: Sequence[int],
        level: int,
        budget: Budget,
    ) -> None:
        self._solver, self._weights, self._budget = solver, weights, budget
        self._one = len(weights) - 1
        budget.spend(300 + comb(len(variables) + level, level) * (1 + level // 4))
        self._lower = self._by_weight(variables, level)
        self._lower_weights = weights[self._lower].sum(axis=1)

        # Leading coefficients are combined from independent monomials, so that none vanishes.
        leading = self._lower[self._lower[:, 0] == self._one]
        _, sizes = np.unique(weights[leading].sum(axis=1), return_counts=True)
        blocks = Blocks(leading, np.zeros(len(leading), dtype=np.int64), sizes)
        self._leading = leading[~self._dependent(blocks, self._one)]

    def _by_weight(self, variables: Sequence[int], degree: int) -> np.ndarray:
        """List monomials as rows, by weight and then by their degree in the variables."""
        rows = np.array(list(combinations_with_replacement([self._one, *variables], degree)))
        return rows[np.argsort(self._weights[rows].sum(axis=1), kind="stable")]

    def _dependent(self, blocks: Blocks, target: int) -> np.ndarray:
        """Mark the terms that depend on earlier ones of their block."""
        sizes, degree = blocks.sizes.astype(float), blocks.monomials.shape[1]
        largest = int(blocks.sizes.max(initial=0))
        eliminating = np.where(sizes > _TOGETHER, 40 * sizes + sizes**3 / 10**4, sizes**3 / 200)
        cost = (eliminating + sizes**2 * (degree + 1) / 100).sum()
        self._budget.spend(cost if largest <= _LARGEST else float("inf"))

        field, points = self._solver.points(0, max(largest, 1))
        points = field.mul(points, field.power(points[-1], -1))
        powers = field.power(points[target], np.arange(blocks.powers.max(initial=0) + 1)[:, None])
        starts, marks = np.cumsum(blocks.sizes) - blocks.sizes, np.zeros(len(blocks.powers), bool)
        for size in np.unique(blocks.sizes).tolist():
            self._budget.spend(30 * min(size, _TOGETHER))  # for the calls of NumPy
            terms = starts[blocks.sizes == size, None] + np.arange(size)
            for batch in np.array_split(terms, min(len(terms), 1 + terms.size * size // _BATCH)):
                values = powers[blocks.powers[batch], :size]
                for factors in np.moveaxis(blocks.monomials[batch], -1, 0):
                    values = field.mul(values, points[factors, :size])
                marks[batch] = dependent(values, field.prime)
        return marks

    def _blocks(self, target: int, degree: int) -> Blocks:
        """Return the blocks that have both a leading and a constant term, by rising power."""
        own = self._weights[self._leading].sum(axis=1)
        tops, top_starts, top_lengths = np.unique(own, return_index=True, return_counts=True)
        shifts = np.arange(degree, 0, -1).astype(np.uint64) * self._weights[target]
        wanted = tops[:, None] + shifts
        starts = np.searchsorted(self._lower_weights, wanted)
        lengths = np.searchsorted(self._lower_weights, wanted, side="right") - starts
        kept = lengths[:, 0] > 0
        starts = np.column_stack([starts, len(self._lower) + top_starts])[kept]
        lengths = np.column_stack([lengths, top_lengths])[kept]
        self._budget.spend(200 + wanted.size // 10 + lengths.sum() // 10)
        monomials = np.vstack([self._lower, self._leading])[_runs(starts.ravel(), lengths.ravel())]
        powers = np.repeat(np.tile(np.arange(degree + 1), len(starts)), lengths.ravel())
        return Blocks(monomials, powers, lengths.sum(axis=1))

    def terms(self, target: int, degree: int) -> np.ndarray | None:
        """Return monomials of one degree, among which is just one relation: an equation."""
        blocks = self._blocks(target, degree)
        marks = self._dependent(blocks, target)
        hits = np.flatnonzero(marks & (blocks.powers == degree))
        if not hits.size:
            return None
        ends = np.cumsum(blocks.sizes)
        starts = (ends - blocks.sizes)[np.searchsorted(ends, hits, side="right")]
        best = (hits - starts).argmin()
        earlier = np.arange(starts[best], hits[best])
        chosen = [*earlier[~marks[earlier]], hits[best]]
        # A leading monomial has a factor 1 to spare, which the powers of t make up for.
        factors = np.where(np.arange(degree) < blocks.powers[chosen, None], target, self._one)
        return np.sort(np.hstack([blocks.monomials[chosen], factors]))[:, :-1]
