"""Upper bound for a mixture: linear relations among a few tangent spaces hold among any few.

By Terracini's lemma, the cone over the mixture of r has the dimension of the sum of r tangent
spaces at general points θ₁, …, θ_r. Let the n columns of T(θ) be a basis of one. A *relation* on k
summands is a list of vectors of polynomials with T(θ₁)·v₁ + … + T(θ_k)·v_k = 0: a vector field in
the kernel of the k-th mixture's Jacobian. The summands are alike, so it holds for any k of the r.
If all those copies have rank c at one point, even modulo a prime, the sum has dimension ≤ rn − c.
"""

from itertools import combinations
from math import comb

import numpy as np

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import Record, UpperBound
from algkron.certificates.format import require
from algkron.certificates.rank import rank
from algkron.errors import CertificateError
from algkron.exact.fields import WordField
from algkron.exact.functions import FunctionField
from algkron.exact.rings import Array, Ring
from algkron.models.base import Model
from algkron.models.summands import as_mixture, cone_excess

MAX_SUMMANDS = 4  # in one relation


def tangents(component: Model, ring: Ring, point: Array) -> Array:
    """Return columns that span the tangent space of the cone at a point."""
    scaled = bool(cone_excess(component))
    columns = component.derivatives(ring, point, component.states.array(), scaled)
    if component.projective or not scaled:
        return columns
    # The cone over an affine model has one more coordinate, which is 1 on the model.
    last = np.array([[0] * component.parameter_count + [1]])
    return np.vstack([columns, ring.constants(last)])


class Relation(Record):
    """A relation on so many `summands`, as a list of `terms` [i, c, j₁, …, j_d].

    That is c·θ_j₁⋯θ_jd in entry i. Entries and parameters are numbered summand after summand.
    """

    summands: int
    terms: list[list[int]]

    def vector(self, ring: Ring, points: Array, length: int) -> Array:
        """Evaluate the relation; `points` has a row for each parameter, and any columns."""
        found = ring.constants(np.zeros((length, points.shape[1]), dtype=np.int64))
        for term in self.terms:
            numbers = format.integers(term, "a term of a relation", 1)
            require(len(numbers) >= 2, "a term of a relation has an entry and a coefficient")
            (entry,) = format.indices(term[:1], "the entries of a relation", 1, length)
            value = ring.constants(numbers[1:2])
            for j in format.indices(term[2:], "the factors in a relation", 1, len(points)):
                value = ring.mul(value, points[j])
            found[entry] = ring.add(found[entry], value)
        return found

    def holds(self, component: Model, columns: np.ndarray) -> bool:
        """Expand the relation over the field of rational functions."""
        count = self.summands * component.parameter_count
        cost = self.summands * component.size * component.footprint * 10
        limits.require("symbolic", cost, "the work of the symbolic Jacobian")
        functions = FunctionField(count)
        unknowns = functions.unknowns()
        points = np.split(unknowns, self.summands)
        matrix = np.hstack([tangents(component, functions, own)[:, columns] for own in points])
        vector = self.vector(functions, unknowns, matrix.shape[1])
        used = sorted({term[0] for term in self.terms})
        return all(entry == 0 for entry in functions.sum(matrix.T[used] * vector[used]))

    def copies(self, field: WordField, points: np.ndarray, n: int) -> np.ndarray:
        """Return the relation on each set of summands as a row, given their points as rows."""
        subsets = np.array(list(combinations(range(len(points)), self.summands)))
        values = self.vector(field, points[subsets].reshape(len(subsets), -1).T, self.summands * n)
        rows = np.zeros((len(subsets), len(points), n), dtype=np.int64)
        rows[np.arange(len(subsets))[:, None], subsets] = values.T.reshape(*subsets.shape, n)
        return rows.reshape(len(subsets), -1)


class Relations(UpperBound, by="relations"):
    """The `columns` of [J | φ] are a basis if they are as many as the `component`'s bound allows.

    They, and the copies of the `relations`, are counted at a point for each summand.
    """

    component: UpperBound
    columns: list[int]
    prime: int
    points: list[list[int]]
    relations: list[Relation]

    def bound(self, model: Model) -> int:
        mixture = as_mixture(model)
        if mixture is None:
            raise CertificateError("relations among summands need a mixture")
        component, r = mixture
        require(len(self.points) == r, f"the mixture needs a point for each of its {r} summands")
        field = format.prime_field(self.prime)
        points = np.array([format.point(component, self.prime, p)[1][:, 0] for p in self.points])
        limits.require("matrix", component.size * points.shape[1], "the entries of the Jacobian")
        first = tangents(component, field, points[0][:, None])
        columns = format.indices(self.columns, "the columns", 1, first.shape[1])
        n, excess = len(columns), cone_excess(component)
        require(rank(first[:, columns], field) == n, "the columns are dependent")
        require(self.component.bound(component) + excess <= n, "the columns may be no basis")
        rows = [np.zeros((0, r * n), dtype=np.int64)]
        for relation in self.relations:
            few = 1 < relation.summands <= min(r, MAX_SUMMANDS) and relation.terms
            require(few, f"a relation has terms, and from 2 to {min(r, MAX_SUMMANDS)} summands")
            entries = (sum(map(len, rows)) + comb(r, relation.summands)) * r * n
            limits.require("entries", entries, "the entries of all copies of the relations")
            require(relation.holds(component, columns), "a relation does not hold")
            rows.append(relation.copies(field, points, n))
        return r * n - rank(np.vstack(rows), field) - excess
