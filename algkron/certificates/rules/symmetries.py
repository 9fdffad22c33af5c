"""The Lie algebra of a cone's linear symmetries, and the dimension of its largest torus.

A matrix g is in the algebra just if gψ(θ) is tangent to the cone at ψ(θ), for every θ. At a point
modulo a prime, each covector c that is normal there gives the linear condition c·gψ = 0. A rank can
only be too low, so these conditions bound the algebra from above. The evidence lists as many
elements, and each is checked exactly. The visible torus grades the algebra, so the conditions are
solved for one weight at a time. An affine model's symmetries also keep the hyperplane at infinity.

Every largest torus is conjugate to one that holds the visible torus, and so has weight zero. There,
the generalised kernel of an element's adjoint contains a Cartan subalgebra. If it is solvable, the
rank of the trace form on it is the dimension of a largest torus. A torus acts faithfully on the
cone, so it has a dense orbit just if it has the cone's dimension. Then, and only then, the cone is
toric in some linear coordinates. The criterion is that of Maraj and Pal, and of Kahle and Vill.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat

from algkron import limits, progress
from algkron.certificates import format
from algkron.certificates.evidence import Record, UpperBound
from algkron.certificates.format import require
from algkron.certificates.rank import rank
from algkron.certificates.spans import Slice, Span, coefficient_matrix
from algkron.certificates.velocities import Velocities
from algkron.exact import integers, lattices
from algkron.exact.fields import WordField, random_field
from algkron.exact.functions import Quotient
from algkron.exact.modular import matmul
from algkron.exact.sparse import primitive
from algkron.models.base import Model

_PYTHON = 200  # The symmetries are many dense matrices of Python integers.
_SPARE = 4  # conditions beyond the unknowns of a weight
_BATCH = 2**21  # values of monomials that are held at once

Weight = tuple[int, ...]
Element = list[list[int]]
"""A matrix, as a list of [row, column, entry]."""


class Conditions:
    """The linear conditions on the symmetries of a cone of some dimension, weight by weight."""

    def __init__(self, span: Span, dimension: int) -> None:
        self.span, self.dimension = span, dimension
        limits.require("entries", _PYTHON * span.size**2, f"{_PYTHON} times a symmetry's entries")
        self.slice: Slice = span.slice(dimension)
        cells: dict[Weight, list[tuple[int, int]]] = defaultdict(list)
        for i, weight in enumerate(span.torus.T):
            for j, difference in enumerate((weight - span.torus.T).tolist()):
                cells[tuple(difference)].append((i, j))
        self.cells = {weight: np.array(own).T for weight, own in cells.items()}
        """For each weight, the rows and the columns of the entries that have it."""
        entries = sum(len(own) ** 2 for own in cells.values())
        limits.require("entries", entries, "the entries of the conditions on a symmetry")

    def _tangents(self, field: WordField, rng: random.Random) -> Iterator[np.ndarray]:
        """Yield rows that span the tangent space at one random point after another; ψ is first."""
        matrix, monomials = coefficient_matrix(self.slice.basis)
        matrix, powers = field.constants(matrix), np.array(monomials)[:, self.slice.free].T
        torus = field.constants(self.span.torus)[:, :, None]
        batch = max(1, min(64, _BATCH // len(monomials)))
        while True:
            terms = np.ones((len(monomials), batch), dtype=np.int64)
            for own in powers:
                terms = field.mul(terms, field.power(field.random(rng, batch).T, own[:, None]))
            scaled = (field.mul(terms, field.constants(own[:, None])) for own in powers)
            slopes = [matmul(matrix, own, field.prime)[None] for own in scaled]
            along_the_torus = field.mul(torus, matmul(matrix, terms, field.prime))
            yield from np.concatenate([along_the_torus, *slopes]).transpose(2, 0, 1)

    def _samples(self, field: WordField, rng: random.Random) -> Iterator[np.ndarray]:
        """Yield c, ψ, ℓ and v, for the condition c·gψ + ℓ·gv = 0 with the constant form ℓ."""
        size, constant = self.span.size, self.span.constant
        at_infinity = np.zeros(size, np.int64) if constant is None else field.constants(constant)
        directions = field.kernel(at_infinity[None])

        def any_of(rows: np.ndarray) -> np.ndarray:
            return matmul(field.random(rng, len(rows)).T, rows, field.prime)[0]

        for tangents in self._tangents(field, rng):
            normals = field.kernel(tangents)
            is_regular = len(normals) == size - self.dimension
            normal = any_of(normals) * is_regular  # A special point gives no condition.
            yield np.array([normal, tangents[0], at_infinity, any_of(directions)])

    def matrices(self, field: WordField, rng: random.Random) -> Iterator[tuple[Weight, np.ndarray]]:
        """Yield each weight with its conditions, which have a column for each of its cells."""
        count = _SPARE + max(own.shape[1] for own in self.cells.values())
        samples: list[np.ndarray] = []
        for _, sample in zip(range(count), self._samples(field, rng)):
            progress.report(f"symmetries: {len(samples):,} of {count:,} points")
            samples.append(sample)
        stacked = np.array(samples).transpose(1, 0, 2)
        for weight, (rows, columns) in self.cells.items():
            normal, point, form, direction = stacked[:, : len(rows) + _SPARE]
            tangency = field.mul(normal[:, rows], point[:, columns])
            yield weight, field.add(tangency, field.mul(form[:, rows], direction[:, columns]))

    def are_met(self, elements: Sequence[np.ndarray]) -> bool:
        """Tell exactly whether some matrices, each of one weight, are symmetries."""
        span, basis = self.span, self.slice.basis
        if span.constant is not None:
            moved = [lattices.product(span.constant[None], g)[0] for g in elements]
            if integers.rank(np.array([span.constant, *moved])) > 1:
                return False
        elements = [g for g in elements if not span.has_in_its_torus(g)]
        if all(map(Velocities(span).include, elements)):
            return True
        functions = span.functions.restarted()
        one = functions.context.constant(1)
        vectors = [[int(w) * f for w, f in zip(weights, basis)] for weights in span.torus]
        vectors += [[f.derivative(i) for f in basis] for i in self.slice.free]
        vectors += [span.moved_by(g, basis) for g in elements]
        matrix = [[Quotient(functions, f, one) for f in vector] for vector in vectors]
        return functions.rank(matrix) <= self.dimension


def _flattened(matrices: Sequence[fmpz_mat]) -> fmpz_mat:
    return fmpz_mat([matrix.entries() for matrix in matrices])


def combination(factors: Sequence[int], matrices: Sequence[fmpz_mat]) -> fmpz_mat:
    """Return a linear combination of some matrices."""
    zero = 0 * matrices[0]
    return sum((int(c) * matrix for c, matrix in zip(factors, matrices) if c), zero)


def _traces(first: Sequence[fmpz_mat], second: Sequence[fmpz_mat]) -> fmpz_mat:
    """Return the trace of each product of one of the first and one of the second."""
    return _flattened(first) * _flattened([b.transpose() for b in second]).transpose()


def largest_torus(algebra: Sequence[fmpz_mat], factors: Sequence[int]) -> int:
    """Return the dimension of a largest torus, given the factors of a regular element."""
    element = combination(factors, algebra)
    moved, nullity = algebra, -1
    while True:  # The kernel of a power of the adjoint grows until it is the generalised one.
        moved = [element * g - g * element for g in moved]
        kernel, found = _flattened(moved).transpose().nullspace()
        if found == nullity:
            break
        nullity = found
    vectors = integers.from_flint(kernel).T[:nullity].tolist()
    cartan = [combination(primitive(vector).tolist(), algebra) for vector in vectors]
    brackets = [own for a, b in combinations(cartan, 2) if not (own := a * b - b * a).is_zero()]
    is_solvable = not brackets or _traces(brackets, cartan).is_zero()  # by Cartan's criterion
    require(is_solvable, "the element is not regular")
    return int(_traces(cartan, cartan).rank())


class Sizes(NamedTuple):
    """The dimensions of a `cone`, of its Lie `algebra`, and of a largest `torus` in that."""

    cone: int
    algebra: int
    torus: int


def of_a_linear_space(span: Span) -> Sizes:
    """Every matrix is a symmetry of the span, unless it moves an affine model's infinity."""
    n = span.size
    return Sizes(n, n * n if span.constant is None else n * n - (n - 1), n)


def as_matrix(element: Element, size: int) -> np.ndarray:
    """Read an element of the algebra."""
    entries = format.integers(element, "a symmetry", 2)
    require(entries.shape[1] == 3, "an entry of a symmetry is a row, a column and a number")
    rows, columns = format.indices(entries[:, :2].tolist(), "a symmetry's places", 2, size).T
    matrix = np.zeros((size, size), dtype=object)
    matrix[rows, columns] = entries[:, 2]
    return lattices.narrowed(matrix)


class Symmetries(Record):
    """An upper bound on the model's `dimension`, and a basis of the `algebra`.

    The matrices act on the echelon basis of the span. `regular` has a factor for each one of weight
    zero. A linear space needs neither.
    """

    dimension: UpperBound
    algebra: list[Element]
    regular: list[int]

    def sizes(self, model: Model) -> Sizes:
        """Check the evidence, and return the three dimensions."""
        span = Span(model, self.dimension.bound(model))
        n = span.dimension
        if n >= span.size:
            span.slice(n)
            return of_a_linear_space(span)
        conditions = Conditions(span, n)
        elements = [as_matrix(element, span.size) for element in self.algebra]
        by_weight: dict[Weight, list[np.ndarray]] = defaultdict(list)
        for g in elements:
            rows, columns = np.nonzero(g)
            weights = set(map(tuple, (span.torus[:, rows] - span.torus[:, columns]).T.tolist()))
            require(len(weights) == 1, "a symmetry must have one weight")
            by_weight[weights.pop()].append(g)
        require(conditions.are_met(elements), "a matrix is no symmetry")

        rng = random.Random(1)
        field = random_field(rng, 31)
        for weight, matrix in conditions.matrices(field, rng):
            cells = tuple(conditions.cells[weight])
            listed = [g[cells] for g in by_weight[weight]]
            require(not listed or _are_independent(listed), "the symmetries are dependent")
            is_all = len(listed) >= matrix.shape[1] - rank(matrix, field)
            require(is_all, "there may be more symmetries")
        centralizer = list(map(integers.to_flint, by_weight[(0,) * len(span.torus)]))
        factors = format.integers(self.regular, "the regular element", 1).tolist()
        return Sizes(n, len(elements), largest_torus(centralizer, factors))


def _are_independent(vectors: list[np.ndarray]) -> bool:
    return integers.rank(np.array(vectors)) == len(vectors)
