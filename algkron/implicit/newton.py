"""`newton_polytope`: of a hypersurface, from its tropicalisation or else from its equation."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from algkron import limits
from algkron.base.aliases import Integer, Vector
from algkron.base.results import Result
from algkron.bounds.search import dimension
from algkron.errors import InputError, TooLargeError
from algkron.exact import inputs, integers, lattices
from algkron.exact.sparse import primitive
from algkron.implicit.degrees import degree
from algkron.implicit.equations import implicitize
from algkron.models.base import Model
from algkron.models.coordinates import coordinates_of
from algkron.models.text import ModelLike, as_model
from algkron.models.toric import TORUS
from algkron.polyhedra import hulls, oracle
from algkron.polyhedra.fans import symmetry_group
from algkron.polyhedra.hulls import FacetOrbit, Hull, VertexOrbit

_LOW = 20  # Past the tropical method's reach, only an equation up to this degree is looked for.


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
        at_most = "at most " * (self.status == "bounds")
        head = f"Newton polytope of dimension {self.dimension} and degree {at_most}{self.degree}"
        return f"{head} ({self.status}); multidegree {self.multidegree}"

    def _details(self) -> list[str]:
        unknown = "the degree of the parametrization is not settled, so this may be a multiple"
        return [unknown] if self.status == "bounds" else []


def _map_degree(found: oracle.Oracle, known: Callable[[], tuple[int, int | None]]) -> int | None:
    """Return δ, unless the weights and the bounds on the variety's degree leave it open."""
    if found.most == found.least:
        return found.least
    lower, upper = known()
    multiples = range(found.least, found.most + 1, found.least)
    possible = [
        k
        for k in multiples
        if not found.most % k and lower <= found.total // k <= (upper or found.total)
    ]
    return possible[0] if len(possible) == 1 else None


def newton_polytope(model: ModelLike, *, seed: Integer | None = None) -> NewtonPolytope:
    """Return the Newton polytope of a model that is a hypersurface.

    For a 2-mixture of a toric model, and a Kronecker model with binary hidden units, the equation
    is not needed. For any other model it must be small enough to write.

    Parameters
    ----------
    model : Model or str
        The model, or its text.
    seed : int, optional
        Seeds the random points. The default derives from the model, so runs repeat.

    Returns
    -------
    NewtonPolytope
        It has `vertex(w)` and the `multidegree`, and finds all vertices and facets when asked.

    Examples
    --------
    >>> polytope = newton_polytope("mixture(veronese(1, 4), 2)")
    >>> polytope.vertex([0, 0, -1, 0, 0]), polytope.vertex_count, polytope.facet_count
    ((0, 0, 3, 0, 0), 5, 6)
    """
    model = as_model(model)
    own = None if seed is None else inputs.read_seed(seed)
    if model.expected < model.ambient - 1:
        raise InputError(
            f"the model is no hypersurface: its dimension is at most {model.expected:,}, in a "
            f"space of dimension {limits.magnitude(model.ambient)}"
        )
    if (size := dimension(model, prove=False, seed=own).value) != model.ambient - 1:
        raise InputError(
            f"the model is no hypersurface: it has dimension {size} in a space of dimension "
            f"{model.ambient}"
        )

    def bounds() -> tuple[int, int | None]:
        with suppress(TooLargeError):
            found = degree(model, seed=own)
            return found.lower, found.value if found.status == "proved" else None
        return 1, None

    reach, most = "", limits.get("degree")
    if oracle.applies(model):
        try:
            found = oracle.oracle_of(model)
            divisor = _map_degree(found, bounds)
            return NewtonPolytope(model, "proved" if divisor else "bounds", divisor or found.least)
        except TooLargeError as error:
            reach = f" The tropical method does not reach it either ({error})"
            most = min(most, _LOW)
    try:
        with limits.set_to(degree=most):
            (equation,) = implicitize(model, seed=own).generators.polynomials
    except TooLargeError as error:
        raise TooLargeError(f"{error}{reach}") from None
    points = inputs.integer_array([list(map(int, monomial)) for monomial in equation.monoms()])
    return NewtonPolytope(model, "proved", 1, points)
