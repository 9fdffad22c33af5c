"""Rational coordinates in which a largest torus of symmetries is diagonal.

Replace each eigenvalue of a symmetry by the mean of its conjugates over ℚ. That is a linear map
over ℚ on the eigenvalues, so by Chevalley's theorem on replicas the result is a symmetry again, and
it is diagonal over ℚ. Its eigenspaces split the coordinates into blocks. The symmetries that keep
the blocks then split them further, until each is one coordinate.

A general symmetry of a block has irrational eigenvalues, all with one mean. But one that keeps the
direction of a rational point in each block lies in a parabolic subalgebra, and splits the block.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from algkron.certificates.rules.symmetries import combination
from algkron.certificates.spans import Span
from algkron.exact import integers, lattices
from algkron.exact.inputs import integer_array
from algkron.exact.sparse import primitive

_POINTS = 8  # whose stabilisers are tried, before the torus is taken for an irrational one


def _left_kernel(matrix: np.ndarray) -> list[list[int]]:
    """Return short integer rows, in echelon form, that span the vectors which kill a matrix."""
    kernel, nullity = integers.to_flint(matrix.T).nullspace()
    rows = integers.row_echelon(integers.from_flint(kernel).T[:nullity]).rows
    return [primitive(row).tolist() for row in rows.tolist()]


def _eigenspaces(matrix: np.ndarray) -> list[list[list[int]]]:
    """Return the left generalised eigenspaces, joined where the eigenvalues have one mean."""
    own = integers.to_flint(matrix)
    identity = integers.to_flint(np.eye(len(matrix), dtype=np.int64))
    by_mean: dict[fmpq, fmpz_mat] = defaultdict(lambda: identity)
    factors = own.charpoly().factor()[1]
    means = [fmpq(-f[f.degree() - 1], f.degree() * f[f.degree()]) for f, _ in factors]
    if len(set(means)) == 1:
        return [integers.from_flint(identity).tolist()]
    for mean, (f, power) in zip(means, factors):
        value = 0 * own
        for coefficient in reversed(f.coeffs()):
            value = value * own + coefficient * identity
        by_mean[mean] *= value**power
    return [_left_kernel(integers.from_flint(value)) for value in by_mean.values()]


class Blocks:
    """New coordinates, `change` times the span's basis, and the `labels` of their blocks.

    `algebra` is a basis of the symmetries that keep each block, in the new coordinates.
    """

    def __init__(self, span: Span, centralizer: Sequence[np.ndarray], rng: random.Random) -> None:
        self._span, self._rng = span, rng
        self.change = np.eye(span.size, dtype=np.int64)
        distinct: dict[tuple[int, ...], int] = {}
        weights = map(tuple, span.torus.T.tolist())
        self.labels = np.array([distinct.setdefault(own, len(distinct)) for own in weights])
        self.algebra = list(map(integers.to_flint, centralizer))

    @property
    def _members(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.labels == label) for label in np.unique(self.labels)]

    def point(self, forms: np.ndarray) -> list[int]:
        """Return the values of some linear forms at a point of the cone where none is zero."""
        size = 2
        while True:
            at = [self._rng.randint(1, size) for _ in range(max(self._span.count, 1))]
            values = integer_array([[int(f(*at))] for f in self._span.basis])
            if (point := lattices.product(forms, values)[:, 0]).all():
                return [int(x) for x in point]
            size *= 2

    def _combinations(self, conditions: list[list[int]]) -> list[fmpz_mat]:
        """Return the elements that meet some conditions, given each basis element's values."""
        factors = _left_kernel(integer_array([[0, *row] for row in conditions]))
        return [combination(own, self.algebra) for own in factors]

    def _candidates(self) -> Iterator[fmpz_mat]:
        yield from self.algebra  # These are sparse, and give the plainest coordinates.
        first = np.unique(self.labels, return_index=True)[1][self.labels].tolist()
        for _ in range(_POINTS):
            y = self.point(self.change)
            images = ((g * fmpz_mat(len(y), 1, y)).entries() for g in self.algebra)
            stabiliser = self._combinations(
                [[int(z[i] * y[k] - z[k] * y[i]) for i, k in enumerate(first)] for z in images]
            )
            yield from stabiliser
            yield combination([self._rng.randint(-9, 9) for _ in stabiliser], stabiliser)

    def _split_by(self, element: fmpz_mat) -> bool:
        """Split the blocks by an element's eigenspaces, and tell whether any was split."""
        matrix = integers.from_flint(element)
        step, labels = np.zeros(matrix.shape, dtype=object), self.labels.copy()
        count = 0
        for members in self._members:
            places = iter(members)
            for space in _eigenspaces(matrix[np.ix_(members, members)]):
                for row, place in zip(space, places):
                    step[place, members], labels[place] = row, count
                count += 1
        if count == len(self._members):
            return False
        forward = integers.to_flint(step)
        backward, _ = forward.inv().numer_denom()
        self.change, self.labels = lattices.product(lattices.narrowed(step), self.change), labels
        self.algebra = [forward * g * backward for g in self.algebra]
        across = labels[:, None] != labels
        kept = self._combinations([integers.from_flint(g)[across].tolist() for g in self.algebra])
        self.algebra = [fmpz_mat(g.nrows(), g.ncols(), _reduced(g)) for g in kept]
        return True

    def split(self) -> bool:
        """Split the blocks as far as possible, and tell whether each is one coordinate."""
        while len(self._members) < len(self.labels):
            if not any(map(self._split_by, self._candidates())):
                return False
        return True


def _reduced(matrix: fmpz_mat) -> list[int]:
    return list(primitive(list(map(int, matrix.entries()))).tolist())


def exponents_of(diagonals: np.ndarray) -> np.ndarray:
    """Return a row of ones, and then small nonnegative rows, that span a torus's lattice."""
    first = np.eye(1, diagonals.shape[1], dtype=np.int64)
    rows = lattices.kernel(np.vstack([lattices.kernel(diagonals), first]))
    # A multiple of the row of ones is free, so a row is as short as its deviation from its mean.
    size = diagonals.shape[1]
    rows = lattices.reduced(size * rows.astype(object) - rows.sum(axis=1)[:, None])
    rows = rows * np.where((rows.astype(object) ** 3).sum(axis=1) < 0, -1, 1)[:, None]
    return np.vstack([np.ones_like(first), (rows - rows.min(axis=1, initial=0)[:, None]) // size])


def weights_of(matrix: np.ndarray, point: Sequence[int]) -> list[Fraction]:
    """Return a point of the same torus orbit, which is all ones if that lies in the orbit.

    The orbit is known by the values of the Laurent monomials of the matrix's kernel.
    """
    kernel = lattices.reduced(lattices.kernel(matrix))
    if not len(kernel):
        return [Fraction(1)] * len(point)
    invariants = [prod(Fraction(x) ** e for x, e in zip(point, row)) for row in kernel.tolist()]
    _, transform = integers.to_flint(kernel.T).hnf(transform=True)
    right_inverse = lattices.shortened(integers.from_flint(transform)[: len(kernel)], matrix).T
    return [
        prod((Fraction(c) ** e for c, e in zip(invariants, row)), start=Fraction(1))
        for row in right_inverse.tolist()
    ]


def independent_coordinates(span: Span) -> tuple[np.ndarray, np.ndarray]:
    """Return the first independent coordinates of the cone, and rows that are multiples of them."""
    matrix = integers.from_flint(span.coordinates.numer_denom()[0])
    independent = integers.row_echelon(matrix.T).pivots
    return independent, matrix[independent]


def in_old_coordinates(span: Span, change: np.ndarray) -> list[list[int]]:
    """Write linear forms in those coordinates, as primitive rows that start with a plus."""
    independent, matrix = independent_coordinates(span)
    forms = fmpq_mat(integers.to_flint(change)) * integers.to_flint(matrix).inv()
    rows = np.zeros((len(change), span.coordinates.nrows()), dtype=object)
    rows[:, independent] = integers.from_flint(forms.numer_denom()[0])
    found = (primitive(row).tolist() for row in rows.tolist())
    return [row if next(filter(None, row)) > 0 else [-x for x in row] for row in found]
