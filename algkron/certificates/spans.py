"""A model's cone inside its linear span, as polynomials with a torus that visibly acts on them."""

import random
from functools import reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq_mat

from algkron import limits
from algkron.errors import CertificateError
from algkron.exact import integers, lattices
from algkron.exact.fields import WordField, off_the_poles, random_field
from algkron.exact.functions import FunctionField
from algkron.exact.inputs import integer_array
from algkron.exact.sparse import primitive
from algkron.ideals.rings import Polynomial
from algkron.models.base import Model
from algkron.models.cone import common_gradings, exponents, is_homogeneous

_ATTEMPTS = 30  # at a point where the tangent space has its full dimension


def coefficient_matrix(polynomials: list[Polynomial]) -> tuple[np.ndarray, list[tuple[int, ...]]]:
    """Return a row of coefficients for each polynomial, and the monomial of each column."""
    tables = [f.to_dict() for f in polynomials]
    monomials = sorted({tuple(map(int, m)) for table in tables for m in table})
    limits.require("entries", len(tables) * len(monomials), "the coefficients of the map")
    places = {monomial: place for place, monomial in enumerate(monomials)}
    matrix = np.zeros((len(tables), len(monomials)), dtype=object)
    for row, table in zip(matrix, tables):
        row[[places[tuple(map(int, m))] for m in table]] = list(map(int, table.values()))
    return lattices.narrowed(matrix), monomials


def require_expandable(model: Model) -> None:
    """Refuse a map that is too large to multiply out."""
    limits.require("symbolic", 10 * model.size * model.footprint, "the work of expanding")


def is_cone(model: Model, dimension: int) -> bool:
    """Tell whether a model of this dimension is projective, or has its own rays as tangents."""
    if is_homogeneous(model) or dimension >= model.size:
        return True
    states, count = model.states.array(), model.parameter_count

    def rank_at_a_point(field: WordField) -> int:
        return field.rank(model.derivatives(field, field.random(rng, count), states, True))

    rng, functions = random.Random(0), FunctionField(count)
    if off_the_poles(rank_at_a_point, rng, 31) > dimension:
        return False
    return (
        functions.rank(model.derivatives(functions, functions.unknowns(), states, True))
        <= dimension
    )


class Slice(NamedTuple):
    """The basis once all but the `free` parameters are fixed. The torus sweeps it over the cone."""

    basis: list[Polynomial]
    free: list[int]


class Span:
    """The cone, with a `basis` of the polynomials that its coordinates span as new coordinates.

    The basis is the reduced echelon form of the coefficients. So it is the same for any linear
    change of the old coordinates, and has the gradings that such a change may have hidden. The rows
    of `torus` are their weights. For an affine model that is no cone, `constant` is the linear form
    whose value is the last coordinate, 1.
    """

    def __init__(self, model: Model, dimension: int) -> None:
        self.count = count = model.parameter_count
        self.functions = functions = FunctionField(count)
        require_expandable(model)
        values = list(model.values(functions, functions.unknowns()))
        is_affine = not is_cone(model, dimension)
        self.dimension = dimension + (model.projective or is_affine)
        """That of the cone, given that of the model."""
        polynomials = functions.without_denominators(values + [functions.element(1, 1)] * is_affine)
        common = reduce(lambda f, g: f.gcd(g), polynomials)
        polynomials = [f / common for f in polynomials]

        matrix, monomials = coefficient_matrix(polynomials)
        limits.require("work", 4 * matrix.size * min(matrix.shape), "the work of finding the span")
        echelon = integers.row_echelon(matrix)
        rows = integer_array([primitive(row).tolist() for row in echelon.rows.tolist()])
        terms = ({m: c for m, c in zip(monomials, row) if c} for row in rows.tolist())
        self.basis = [functions.context.from_dict(own) for own in terms]
        self.size = len(self.basis)

        on_pivots = integers.to_flint(matrix[:, echelon.pivots])
        self.coordinates = fmpq_mat(on_pivots) * integers.to_flint(rows[:, echelon.pivots]).inv()
        """A row for each old coordinate, which writes it in the basis."""
        last = integers.from_flint(self.coordinates.numer_denom()[0])[-1]
        self.constant = last if is_affine else None

        supports = [exponents(f, count) for f in self.basis + polynomials[-1:] * is_affine]
        leading = np.array([support[0] for support in supports[: self.size]])
        self.parameter_weights = common_gradings(supports)
        self.basis_weights = lattices.product(self.parameter_weights, leading.T)
        weights = np.vstack([np.ones((1, self.size), dtype=np.int64), self.basis_weights])
        self.torus = weights[integers.row_echelon(weights.T).pivots]

    def moved_by(
        self, matrix: np.ndarray, basis: list[Polynomial] | None = None
    ) -> list[Polynomial]:
        """Return a matrix times the basis, or times a slice of it."""
        basis, zero = basis or self.basis, self.functions.context.constant(0)
        return [sum((int(row[j]) * basis[j] for j in row.nonzero()[0]), zero) for row in matrix]

    def has_in_its_torus(self, matrix: np.ndarray) -> bool:
        """Tell whether a matrix is in the Lie algebra of the visible torus."""
        diagonal = matrix.diagonal()
        if np.count_nonzero(matrix) > np.count_nonzero(diagonal):
            return False
        return integers.rank(np.vstack([self.torus, diagonal])) == len(self.torus)

    def slice(self, dimension: int) -> Slice:
        """Return a slice on which the torus and the parameters span so large a tangent space."""
        rng = random.Random(0)
        for attempt in range(1, _ATTEMPTS):
            point = [rng.randint(1, 3**attempt) for _ in range(max(self.count, 1))]
            pivots = self._independent_tangents(random_field(rng, 31), point)
            t = len(self.torus)
            if len(pivots) >= dimension and pivots[:t] == list(range(t)):
                free = [pivot - t for pivot in pivots[t:]]
                fixed = {i: point[i] for i in range(self.count) if i not in free}
                return Slice([f.subs(fixed) for f in self.basis], free)
        raise CertificateError("the bound on the dimension is not reached")

    def _independent_tangents(self, field: WordField, point: list[int]) -> list[int]:
        def at_the_point(polynomials: list[Polynomial]) -> np.ndarray:
            return np.array([int(f(*point) % field.prime) for f in polynomials])

        along_the_torus = field.mul(field.constants(self.torus), at_the_point(self.basis))
        others = (at_the_point([f.derivative(i) for f in self.basis]) for i in range(self.count))
        return field.pivots(np.vstack([along_the_torus, *others]).T)
