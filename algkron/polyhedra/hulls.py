"""All vertices and facets of a polytope, in orbits: from an oracle, or from a list of points.

With an oracle, the known facets at each vertex cut out a cone that holds its edges. If every ray of
that cone is an edge, those are all the edges and all the facets there. Otherwise a linear program
proposes a facet that cuts the ray off, and the oracle confirms it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from algkron import limits, progress
from algkron.errors import ConvergenceError
from algkron.exact import integers, lattices
from algkron.exact.sparse import Sparse, largest
from algkron.polyhedra import solver
from algkron.polyhedra.arrangement import as_mask, maximal_sets
from algkron.polyhedra.oracle import Oracle
from algkron.polyhedra.words import as_words, empty_table, refusing_overflow

_RAYS, _CUTS, _STEPS = 5000, 1000, 500


class VertexOrbit(NamedTuple):
    """The least `vertex` of an orbit, and the orbit's `size`."""

    vertex: tuple[int, ...]
    size: int


class FacetOrbit(NamedTuple):
    """One inequality `normal`·u ≥ `bound` of an orbit, and the orbit's `size`."""

    normal: tuple[int, ...]
    bound: int
    size: int


class Hull(NamedTuple):
    """A polytope, up to a group that permutes its coordinates."""

    vertices: list[VertexOrbit]
    facets: list[FacetOrbit]


def _spaces(directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return bases of the span of some rows, and of its orthogonal complement."""
    across = lattices.kernel(lattices.product(directions.T, directions))
    padded = np.vstack([across, np.zeros((1, directions.shape[1]), dtype=np.int64)])
    return lattices.reduced(lattices.kernel(padded)), across


def _orbits(rows: np.ndarray, group: np.ndarray) -> Iterator[tuple[tuple[int, ...], int]]:
    seen: set[tuple[int, ...]] = set()
    for row in rows:
        if tuple(row.tolist()) not in seen:
            seen |= (orbit := set(map(tuple, row[group].tolist())))
            yield min(orbit), len(orbit)


def supporting_rows(points: np.ndarray) -> np.ndarray:
    """Return the facets of the cone over some rows, as normals in their span."""
    from algkron.polyhedra.kernel.hulls import FULL, extreme_rays

    with refusing_overflow():
        rows, span, room = as_words(points), as_words(_spaces(points)[0]), 1000
        while True:
            limits.require("work", room**2 * len(rows) // 40, "the work of a double description")
            rays, values = (
                np.empty((room, rows.shape[1]), dtype=np.int64),
                np.empty(room, dtype=np.int64),
            )
            zeros = np.empty((room, len(rows) // 60 + 1), dtype=np.int64)
            if (count := extreme_rays(rows, span.copy(), rays, zeros, values)[0]) != FULL:
                return rays[:count]
            room *= 3


def of_points(points: np.ndarray, group: np.ndarray) -> Hull:
    """Return the hull of different rows that the group permutes."""
    if len(points) == 1:
        return Hull([VertexOrbit(tuple(points[0].tolist()), 1)], [])
    # Far points first, so that few facets are made only to be cut off again.
    points = points[np.argsort(-((points - points.mean(axis=0)) ** 2).sum(axis=1), kind="stable")]
    planes = supporting_rows(np.column_stack([points, np.ones(len(points), dtype=np.int64)]))
    tight = lattices.product(points, planes[:, :-1].T) + planes[:, -1] == 0
    masks = list(map(as_mask, tight))
    extreme = set(maximal_sets(set(masks)))
    vertices = points[[mask in extreme for mask in masks]]
    wider = np.column_stack([group, np.full(len(group), points.shape[1])])
    facets = [FacetOrbit(row[:-1], -row[-1], size) for row, size in _orbits(planes, wider)]
    return Hull(sorted(VertexOrbit(*pair) for pair in _orbits(vertices, group)), sorted(facets))


class _Search:
    """The polytope is the oracle's over `divisor`."""

    def __init__(self, oracle: Oracle, divisor: int) -> None:
        self.oracle, self.divisor, self.rng = oracle, divisor, np.random.default_rng(0)
        self.span, self.across = _spaces(oracle.forest.normals)
        self.facets: list[FacetOrbit] = []
        size, self.degree = len(oracle.start), oracle.total // divisor
        self.planes = np.zeros((size + 1, 0), dtype=np.int32)
        self.sample = oracle.first[None] // divisor
        while integers.rank(self.sample - self.sample[0]) < len(self.span):
            self.sample = np.vstack(
                [self.sample, self._vertex(self.rng.integers(-999, 1000, size))]
            )

    def _vertex(self, weight: np.ndarray) -> np.ndarray:
        return self.oracle.vertex(weight) // self.divisor

    def _lowest(self, rows: np.ndarray, centre: np.ndarray, ray: np.ndarray) -> np.ndarray:
        """Minimise y·ray in floats, where rows·y ≥ 0 and centre·y = 1."""
        size, count = len(ray), len(rows)
        top = np.vstack([rows, centre, self.across]).astype(np.int64)
        matrix = np.hstack([top, -np.eye(len(top), count, dtype=np.int64)])
        program = solver.program(
            Sparse.of(matrix),
            right=(np.arange(len(top)) == count) * float(len(self.sample)),
            costs=np.append(ray, np.zeros(count)),
            lower=np.append(np.full(size, -np.inf), np.zeros(count)),
            upper=np.full(size + count, np.inf),
            presolve="off",
        )
        if not solver.solve(program):
            raise ConvergenceError("a linear program for a facet failed")
        return np.array(program.getSolution().col_value[:size])

    def separate(
        self, vertex: np.ndarray, inner: np.ndarray, edges: np.ndarray, ray: np.ndarray
    ) -> np.ndarray:
        """Return a facet at a vertex that cuts off a ray, or else its opposite.

        Each row is a direction from the vertex into the polytope. So a valid inequality that is
        tight on enough independent ones is a facet.
        """
        rows, centre = np.vstack([self.sample - vertex, edges]), (self.sample - vertex).sum(axis=0)
        for _ in range(_CUTS):
            if (guess := self._lowest(rows, centre, ray)) @ ray > -1e-9:
                ray = -ray
                continue
            tight = np.vstack([rows[abs(rows @ guess) < 1e-7], self.across])
            exact = len(normals := lattices.kernel(tight)) == 1
            normal = (
                normals[0] * (1 if normals[0].astype(float) @ guess > 0 else -1)
                if exact
                else np.rint(guess / abs(guess).max() * 2**30).astype(np.int64)
            )
            step = self.oracle.walk(inner, normal, first_only=True) // self.divisor
            if lattices.product(step[None], normal[:, None])[0, 0] >= 0:
                step = self._vertex(normal) - vertex
                if (
                    exact
                    and not lattices.product(step[None], normal[:, None])[0, 0]
                    and normal.astype(object) @ ray < 0
                ):
                    return as_words(normal, 16)
            rows = np.vstack([rows, step])
        raise ConvergenceError("no facet was found at a vertex that needs one")

    def add(self, normal: np.ndarray, vertex: np.ndarray) -> None:
        """Keep a facet with its orbit."""
        orbit, bound = np.unique(normal[self.oracle.group], axis=0), int(normal @ vertex)
        if 2 * largest(normal) * self.degree >= 2**31:
            raise OverflowError
        self.facets.append(FacetOrbit(tuple(orbit[0].tolist()), bound, len(orbit)))
        columns = np.vstack([orbit.T, np.full(len(orbit), -bound)]).astype(np.int32)
        self.planes = np.ascontiguousarray(np.hstack([self.planes, columns]))

    def inside(self, edge: np.ndarray, back: np.ndarray) -> np.ndarray:
        """Return a weight that selects the end of an edge. With no way `back`, it does already."""
        nudge = 16 * back + self.rng.integers(-7, 8, size=len(back))
        return edge * (2 * self.degree * largest(nudge) + 1) + nudge if back.any() else edge

    def run(self) -> Hull:
        """Go through the orbits of vertices, breadth first."""
        from algkron.polyhedra.kernel.hulls import Found, explore, index_rows, least_image

        oracle, room = self.oracle, limits.get("cases") + _RAYS
        size, forest = len(oracle.start), oracle.forest
        vertices, inner, back = np.zeros((3, room, size), dtype=np.int64)
        found = Found(
            vertices,
            np.zeros(room, dtype=np.int64),
            inner,
            back,
            empty_table(room),
            np.array([1, 0]),
        )
        # A weight on no wall selects one vertex alone.
        weight = self.rng.integers(-999, 1000, size=size)
        while not (forest.normals @ weight).all():
            weight = self.rng.integers(-(10**5), 10**5, size=size)
        g, found.sizes[0] = least_image(as_words(self._vertex(weight)), oracle.group, vertices[0])
        inner[0] = weight[oracle.group[g]]
        index_rows(vertices[:1], found.table)
        index_rows(forest.normals, walls := empty_table(len(forest.normals)))
        near, span = np.empty((_RAYS, size), dtype=np.int64), as_words(self.span)
        while (done := int(found.counts[1])) < (known := int(found.counts[0])):
            limits.require("cases", known, "the orbits of vertices, at the least,")
            progress.report(
                f"{done:,} of {known:,} orbits of vertices; {len(self.facets):,} of facets"
            )
            if count := explore(
                forest, walls, self.divisor, self.planes, span, found, _STEPS, near
            ):
                k = int(found.counts[1])
                start = self.inside(inner[k], back[k])
                self.add(
                    self.separate(vertices[k], start, near[: count - 1], near[count - 1]),
                    vertices[k],
                )
        orbits = map(VertexOrbit, map(tuple, vertices[:known].tolist()), found.sizes.tolist())
        return Hull(sorted(orbits), sorted(self.facets))


def of_oracle(oracle: Oracle, divisor: int) -> Hull:
    """Return the polytope of an oracle whose map has the degree `divisor`."""
    with refusing_overflow():
        return _Search(oracle, divisor).run()
