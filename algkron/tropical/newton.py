"""The Newton polytope of a hypersurface, given by its tropicalisation or by its exponents."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from algkron import limits
from algkron.base.aliases import Vector
from algkron.base.results import Result
from algkron.exact import inputs, integers, lattices
from algkron.exact.sparse import primitive
from algkron.models.base import Model
from algkron.models.coordinates import coordinates_of
from algkron.models.toric import TORUS
from algkron.polyhedra import hulls, oracle
from algkron.polyhedra.fans import symmetry_group
from algkron.polyhedra.hulls import FacetOrbit, Hull, VertexOrbit


def read_weight(weight: Vector, model: Model) -> np.ndarray:
    """Return a positive multiple of a weight, in integers."""
    values, size = coordinates_of(model, weight, "the weight"), model.size
    return primitive(values) if any(values) else np.zeros(size, dtype=np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class NewtonPolytope(Result):
    """The convex hull of the exponents of a hypersurface's equation.

    The lists and counts are worked out when they are first asked for. Orbits are under the model's
    known symmetries. If `status` is "bounds", the degree of the map is open: the polytope may be a
    multiple of the true one, which has the same faces.
    """

    model: Model
    status: Literal["proved", "bounds"]
    _divisor: int = field(default=1)
    _points: np.ndarray | None = field(default=None)

    def vertex(self, weight: Vector) -> tuple[int, ...]:
        """Return a vertex u that minimises w·u; of several, the first in lexicographic order.

        Parameters
        ----------
        weight : list
            An exact number w for each coordinate, of any size.

        Returns
        -------
        tuple of int
            The exponents of a term of the equation.
        """
        w = read_weight(weight, self.model)
        if self._points is None:
            return tuple((oracle.oracle_of(self.model).vertex(w) // self._divisor).tolist())
        values = lattices.product(self._points, w[:, None])[:, 0]
        return min(map(tuple, self._points[values == values.min()].tolist()))

    @cached_property
    def degree(self) -> int:
        """The degree of the equation."""
        return sum(self.vertex([-1] * self.model.size))

    @cached_property
    def multidegree(self) -> tuple[int, ...]:
        """The equation's degree in each row of the visible matrix; with no torus, just its
        degree.
        """
        if (torus := self.model.fact(TORUS)) is None:
            return (self.degree,)
        vertex = inputs.integer_array([self.vertex([0] * self.model.size)])
        return tuple(lattices.product(torus.matrix, vertex.T)[:, 0].tolist())

    @property
    def value(self) -> tuple[int, ...]:
        """The multidegree."""
        return self.multidegree

    @cached_property
    def dimension(self) -> int:
        """The dimension of the polytope."""
        points = self._points
        rows = oracle.oracle_of(self.model).forest.normals if points is None else points - points[0]
        return integers.rank(lattices.product(rows.T, rows))

    @cached_property
    def _group(self) -> np.ndarray:
        return symmetry_group(self.model)

    @cached_property
    def _hull(self) -> Hull:
        if self._points is None:
            return hulls.of_oracle(oracle.oracle_of(self.model), self._divisor)
        return hulls.of_points(self._points, self._group)

    @property
    def vertex_orbits(self) -> list[VertexOrbit]:
        """For each orbit, its least `vertex` and its `size`."""
        return list(self._hull.vertices)

    @property
    def facet_orbits(self) -> list[FacetOrbit]:
        """For each orbit, one inequality `normal`·u ≥ `bound`, and its `size`."""
        return list(self._hull.facets)

    @property
    def vertex_count(self) -> int:
        """The number of vertices."""
        return sum(orbit.size for orbit in self._hull.vertices)

    @property
    def facet_count(self) -> int:
        """The number of facets."""
        return sum(orbit.size for orbit in self._hull.facets)

    @property
    def vertices(self) -> list[tuple[int, ...]]:
        """All the vertices, sorted."""
        limits.require(
            "entries", self.vertex_count * self.model.size, "the entries of all vertices"
        )
        images = (np.array(orbit.vertex)[self._group].tolist() for orbit in self._hull.vertices)
        return sorted({tuple(vertex) for orbit in images for vertex in orbit})

    @property
    def summary(self) -> str:
        at_most = "at most " if self.status == "bounds" else ""
        head = f"Newton polytope of dimension {self.dimension} and degree {at_most}{self.degree}"
        return f"{head} ({self.status}); multidegree {self.multidegree}"

    def _details(self) -> list[str]:
        unknown = "the degree of the parametrization is not settled, so this may be a multiple"
        return [unknown] if self.status == "bounds" else []
