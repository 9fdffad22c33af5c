"""Monomials by degree and weight, without listing all those of a degree.

A monomial is a sorted row of variables' numbers. A weight is packed into one integer, with
room for every degree in use, so that adding weights is adding integers.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.exact import lattices


class _Level(NamedTuple):
    """The sorted weights of one degree; for each, the monomial whose first variable is latest."""

    weights: np.ndarray
    examples: np.ndarray


def keys(monomials: np.ndarray, count: int) -> np.ndarray:
    """Return integers that sort as the monomials do."""
    result = np.zeros(
        len(monomials), dtype=np.int64 if count ** monomials.shape[1] < 2**62 else object
    )
    for column in monomials.T:
        result = result * count + column
    return result


def components(images: Sequence[np.ndarray], size: int) -> np.ndarray:
    """Label each item by the least member of its orbit under some permutations."""
    labels = np.arange(size)
    while True:
        lower = np.minimum.reduce([labels, *(labels[image] for image in images)])
        if (lower == labels).all():
            return labels
        labels = lower[lower]


class Weights:
    """The weights of monomials up to `top` degree, under a grading that symmetries keep."""

    def __init__(self, grading: np.ndarray, symmetries: Sequence[np.ndarray], top: int) -> None:
        basis, previous = lattices.span(grading), -1
        while len(basis) > previous:  # A symmetry carries a grading to another.
            previous = len(basis)
            basis = lattices.span(np.vstack([basis, *(basis[:, g] for g in symmetries)]))
        basis = lattices.reduced(basis).astype(object)
        basis -= basis.min(axis=1)[:, None]
        self.symmetries, self.count = symmetries, grading.shape[1]
        self.spreads: list[int] = basis.max(axis=1).tolist()
        radices = [top * spread + 1 for spread in self.spreads]
        packed = sum(row * prod(radices[:i]) for i, row in enumerate(basis))
        self.of_variables = np.array(packed, dtype=np.int64 if prod(radices) < 2**62 else object)
        self._levels = [_Level(self.of_variables[:1] * 0, np.zeros((1, 0), dtype=np.int32))]

    def of(self, monomials: np.ndarray) -> np.ndarray:
        """Return the weight of each monomial."""
        return self.of_variables[monomials].sum(axis=-1)

    def level(self, degree: int) -> _Level:
        """Return every weight of a degree."""
        while len(self._levels) <= degree:
            last = self._levels[-1]
            firsts = self._firsts(last)
            limits.require("entries", int((firsts + 1).sum()), "the number of weights to sort")
            variables, sources = np.nonzero(np.arange(self.count)[::-1, None] <= firsts)
            variables = self.count - 1 - variables
            sums = self.of_variables[variables] + last.weights[sources]
            weights, best = np.unique(sums, return_index=True)
            examples = np.column_stack(
                [variables[best].astype(np.int32), last.examples[sources[best]]]
            )
            self._levels.append(_Level(weights, examples))
        return self._levels[degree]

    def _firsts(self, level: _Level) -> np.ndarray:
        return level.examples[:, 0] if level.examples.size else np.array([self.count - 1])

    def locate(self, weights: np.ndarray, degree: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the place of each weight in its level, and whether it occurs there at all."""
        known = self.level(degree).weights
        places = np.minimum(np.searchsorted(known, weights), len(known) - 1)
        return places, known[places] == weights

    def images(self, degree: int) -> list[np.ndarray]:
        """Return how each symmetry permutes the weights of a degree."""
        examples = self.level(degree).examples
        return [self.locate(self.of(g[examples]), degree)[0] for g in self.symmetries]

    def monomials(self, weight: int, degree: int) -> np.ndarray:
        """List the monomials of a weight that occurs, in order. No branch is a dead end."""
        found = np.zeros((1, 0), dtype=np.int32)
        rests, variables = np.array([weight], dtype=self.of_variables.dtype), np.arange(self.count)
        for left in reversed(range(degree)):
            limits.require("entries", len(found) * self.count, "the monomials of one weight, tried")
            least = found[:, -1:] if found.size else np.zeros((1, 1), dtype=int)
            rows, added = np.nonzero(variables >= least)
            rests = rests[rows] - self.of_variables[added]
            places, occurs = self.locate(rests, left)
            fits = occurs & (self._firsts(self.level(left))[places] >= added)
            found, rests = np.column_stack([found[rows[fits]], added[fits]]), rests[fits]
        return found
