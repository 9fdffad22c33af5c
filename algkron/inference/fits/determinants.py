"""Maximising log det K − tr SK over the positive definite K in a linear space.

The function is self-concordant. So a Newton decrement below 1 at any point shows that the maximum
exists, and a small decrement bounds the distance to it. Where there is no maximum, K grows without
bound.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.errors import ConvergenceError, InputError
from algkron.exact import integers
from algkron.exact.sparse import primitive
from algkron.models.concentration import Concentrations

_STEPS = 500
_SQUARED = 1e5  # a condition number of K past which that of the Hessian, its square, is too large
_UNBOUNDED = 1e12  # a concentration, at unit variances, that rounding alone could have made finite
_ROUGHEST = 1e-2  # decrement that is accepted once rounding stops it from shrinking


@dataclass(frozen=True, eq=False)
class Space:
    """A basis of symmetric matrices, with terms as in `Concentrations` and values in floats."""

    order: int
    owners: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, stated: Concentrations) -> Space:
        """Choose a basis exactly, in which each matrix has an entry that the others lack."""
        order, owners, rows, columns, values = stated
        cells, places = np.unique(rows * order + columns, return_inverse=True)
        owners = np.unique(owners, return_inverse=True)[1]
        if len(cells) < len(places):
            matrix = np.zeros((owners[-1] + 1, len(cells)), dtype=object)
            matrix[owners, places] = values
            whole = np.vstack([primitive(row) for row in matrix.tolist()])
            echelon = integers.row_echelon(whole).rows
            owners, places = np.nonzero(echelon)
            values, (rows, columns) = echelon[owners, places], np.divmod(cells[places], order)
        values = values.astype(object)
        tops = np.maximum.reduceat(abs(values), np.unique(owners, return_index=True)[1])
        floats = [float(Fraction(value) / top) for value, top in zip(values, tops[owners])]
        return cls(order, owners, rows, columns, np.array(floats))

    @property
    def dimension(self) -> int:
        """The number of matrices."""
        return int(self.owners[-1]) + 1

    def scaled(self, units: np.ndarray) -> Space:
        """Return the space for variables that are measured in these units."""
        values = self.values * units[self.rows] * units[self.columns]
        tops = np.zeros(self.dimension)
        np.maximum.at(tops, self.owners, abs(values))
        return Space(self.order, self.owners, self.rows, self.columns, values / tops[self.owners])

    def matrix(self, point: np.ndarray) -> np.ndarray:
        """Return a combination of the basis."""
        upper = np.zeros((self.order, self.order))
        np.add.at(upper, (self.rows, self.columns), self.values * point[self.owners])
        return upper + np.triu(upper, 1).T

    @cached_property
    def _doubled(self) -> np.ndarray:
        return self.values * np.where(self.rows == self.columns, 1, 2)

    def traces(self, matrix: np.ndarray) -> np.ndarray:
        """Return the inner product of a symmetric matrix with each of the basis."""
        return np.bincount(self.owners, self._doubled * matrix[self.rows, self.columns])

    @property
    def fits_densely(self) -> bool:
        """Whether several copies of the basis, written out, are within the limits."""
        return 8 * self.dimension * self.order**2 <= limits.get("matrix")

    def whitened(self, root: np.ndarray) -> np.ndarray:
        """Return the entries of rootᵀ B root, as a row for each B in the basis."""
        basis = np.zeros((self.dimension, self.order, self.order))
        basis[self.owners, self.rows, self.columns] = self.values
        basis[self.owners, self.columns, self.rows] = self.values
        return (root.T @ basis @ root).reshape(self.dimension, -1)

    def hessian(self, root: np.ndarray) -> np.ndarray:
        """Return tr ΣAΣB for A and B in the basis, where Σ = root rootᵀ."""
        if len(self.owners) > self.dimension * self.order // 2 and self.fits_densely:
            return (rows := self.whitened(root)) @ rows.T
        limits.require("matrix", 8 * len(self.owners) ** 2, "eight copies of the Hessian")
        sigma, i, j = root @ root.T, self.rows, self.columns
        pairs = sigma[np.ix_(i, i)]
        pairs *= sigma[np.ix_(j, j)]
        pairs += sigma[np.ix_(i, j)] * sigma[np.ix_(j, i)]
        pairs *= np.outer(self._doubled, self._doubled / 2)
        if len(i) == self.dimension:
            return pairs
        starts = np.unique(self.owners, return_index=True)[1]
        return np.add.reduceat(np.add.reduceat(pairs, starts), starts, axis=1)

    def nearest(self, matrix: np.ndarray) -> np.ndarray:
        """Return the coordinates of the orthogonal projection of a symmetric matrix."""
        if len(self.owners) == self.dimension:
            return matrix[self.rows, self.columns] / self.values
        return np.linalg.lstsq(self.hessian(np.eye(self.order)), self.traces(matrix))[0]


class Iterate(NamedTuple):
    """A point, its Newton decrement, and K and its inverse after a full step from it."""

    point: np.ndarray
    decrement: float
    concentration: np.ndarray
    covariance: np.ndarray


def _is_definite(matrix: np.ndarray, margin: float = 1e-12) -> bool:
    if not matrix.diagonal().min() > 0:
        return False
    roots = np.sqrt(matrix.diagonal())
    return bool(np.linalg.eigvalsh(matrix / roots / roots[:, None])[0] > margin)


def _iterates(space: Space, sample: np.ndarray, point: np.ndarray) -> Iterator[Iterate]:
    """Run Newton's method in the frame where K is the identity, until rounding breaks it."""
    eye = np.eye(space.order)
    while np.isfinite(matrix := space.matrix(point)).all() and matrix.diagonal().min() > 0:
        roots = np.sqrt(matrix.diagonal())[:, None]
        values, vectors = np.linalg.eigh(matrix / roots / roots.T)
        if values[0] <= 0:
            return
        frame, root = vectors * np.sqrt(values) * roots, vectors / np.sqrt(values) / roots
        try:
            if values[-1] > _SQUARED * values[0] and space.fits_densely:
                rows = space.whitened(root)
                q, r = np.linalg.qr(rows.T)
                along = (eye - frame.T @ sample @ frame).ravel() @ q
                step, change = np.linalg.solve(r, along), (q @ along).reshape(eye.shape)
            else:
                hessian = space.hessian(root)
                scale = 1 / np.sqrt(hessian.diagonal())
                hessian *= np.outer(scale, scale)
                step = scale * np.linalg.solve(
                    hessian, scale * space.traces(root @ root.T - sample)
                )
                change = root.T @ space.matrix(step) @ root
            rates = np.linalg.eigvalsh(change)
        except np.linalg.LinAlgError:
            return
        decrement = float(np.linalg.norm(rates))
        yield Iterate(point, decrement, matrix + space.matrix(step), root @ (eye - change) @ root.T)
        length = 1.0
        if decrement > 0.25:  # The gain along the step is known from the eigenvalues.
            lengths = 2 ** np.linspace(0, np.log2(4 + 4 * decrement), 24) / (1 + decrement)
            moves = np.outer(lengths, rates)
            gains = (np.log(np.maximum(1 + moves, 1e-300)) - moves).sum(axis=1)
            gains[moves.min(axis=1) < -0.9] = -np.inf
            length = lengths[np.argmax(gains + lengths * decrement**2)]
        point = point + length * step


def interior(space: Space) -> np.ndarray:
    """Return the coordinates of a positive definite matrix in the space.

    If the one nearest to I is not, this adds sI to the space, and charges ever more for s.
    """
    eye, count = np.eye(space.order), space.dimension
    point = space.nearest(eye)
    if _is_definite(space.matrix(point), 1e-8):
        return point
    normal, diagonal = eye - space.matrix(point), np.arange(space.order)
    terms = np.full(space.order, count), diagonal, diagonal, np.ones(space.order)
    own = space.owners, space.rows, space.columns, space.values
    wider = Space(space.order, *map(np.concatenate, zip(own, terms)))
    point = np.append(np.zeros(count), 1.0)
    for price in 10.0 ** np.arange(15):
        for found in islice(_iterates(wider, eye + price * normal, point), 50):
            point = found.point
            if point[-1] < 0 and _is_definite(space.matrix(point[:-1])):
                return point[:-1]
            if found.decrement < 0.25:
                break
    raise InputError(
        "the model's space holds no positive definite matrix, to within rounding, so it has no "
        "Gaussian distribution"
    )


def _start(space: Space, scaled: Space, units: np.ndarray, sample: np.ndarray) -> np.ndarray:
    point = scaled.nearest(np.eye(space.order))
    if not _is_definite(scaled.matrix(point), 1e-8):
        plain = interior(space)
        ratios = space.values * units[space.rows] * units[space.columns] / scaled.values
        point[space.owners] = plain[space.owners] * ratios
    trace = point @ scaled.traces(sample)
    return point * (space.order / trace if trace > 0 else 1)


def maximise(
    space: Space, covariance: np.ndarray, units: np.ndarray, singular: bool
) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the fitted concentration and covariance matrices, or None if there are none."""
    outer = np.outer(units, units)
    sample, scaled = covariance / outer, space.scaled(units)
    if space.dimension == space.order * (space.order + 1) // 2:
        return None if singular else (np.linalg.inv(sample) / outer, covariance)
    limits.require("matrix", 8 * space.dimension**2, "eight copies of the Hessian")
    best, size = None, 0.0
    with np.errstate(all="ignore"):
        start = _start(space, scaled, units, sample)
        for found in islice(_iterates(scaled, sample, start), _STEPS):
            size = found.concentration.diagonal().max()
            if singular and size > _UNBOUNDED:
                return None
            if best is not None and found.decrement > best.decrement / 2:
                break
            if found.decrement < _ROUGHEST:
                best = found
            if found.decrement < 1e-9:
                break
    if best is None:
        edge = (
            ". The covariance matrix is singular, and the estimate may not exist"
            if singular
            else ""
        )
        raise ConvergenceError(
            f"the fit did not converge: it is too ill-conditioned for floats{edge}"
        )
    return best.concentration / outer, best.covariance * outer
