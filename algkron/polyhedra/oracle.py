"""The vertices of a hypersurface's Newton polytope, from its tropicalisation alone.

The sums of cones lie in walls, whose normals are the directions of the polytope's edges. On the way
from one weight to another, each wall that is crossed adds its weight there times its normal. The
weights carry the degree δ of the map, so all this is about δ times the polytope.
"""

from math import factorial, gcd

import numpy as np

from algkron import limits, progress
from algkron.errors import InputError
from algkron.exact import integers, lattices
from algkron.exact.sparse import largest
from algkron.models.base import Model
from algkron.models.caching import per_object
from algkron.polyhedra.fans import Fan, binary_units, symmetry_group
from algkron.polyhedra.sums import functionals, independent_tuples, rays_of
from algkron.polyhedra.words import as_bits, as_words, empty_table, refusing_overflow

_WALKS = 40  # further walks, in search of a weight that shows δ


def applies(model: Model) -> bool:
    """Tell whether a model has binary hidden units, and is expected to be a hypersurface."""
    found = binary_units(model)
    return found is not None and (found[1] + 1) * found[0].rank == model.size - 1


def _oriented(rows: np.ndarray) -> np.ndarray:
    """Make rows primitive, with a positive first entry."""
    rows = rows // np.gcd.reduce(rows, axis=1)[:, None]
    return rows * np.sign(rows[np.arange(len(rows)), integers.pivots(rows)])[:, None]


class Oracle:
    """For a model that `applies`. `least` divides δ, and δ divides `most`."""

    def __init__(self, model: Model) -> None:
        visible, self.units = binary_units(model) or (None, 0)
        assert visible is not None
        self.fan, self.group = Fan(visible), symmetry_group(model)
        self.least = 2**self.units * factorial(self.units)  # t → 1/t, and swapping units
        with refusing_overflow():
            self._rays, self._gale = as_words(self.fan.rays, 15), as_words(self.fan.gale, 10)
            self._lifted = as_words(self.fan.lifted)
            self._plant(self._normals())
            self.start = np.random.default_rng(0).integers(-999, 1000, size=model.size)
            self.most, axes = 0, np.eye(model.size, dtype=np.int64)
            # The vertex that minimises a coordinate has a zero there.
            self.first = np.array([-self.walk(self.start, e)[x] for x, e in enumerate(axes)])
            for end in np.random.default_rng(1).integers(-999, 1000, size=(_WALKS, model.size)):
                if self.most > self.least:
                    self.walk(self.start, end)

    def _spans(self) -> tuple[np.ndarray, np.ndarray]:
        """Return a cone for each different span, and which of those stand for their orbits."""
        cones, rays = self.fan.simplicial[0], self._rays
        inside = ~(functionals(rays, cones, self.fan.d) @ rays.T).any(axis=1)
        spans = {marks.tobytes(): k for k, marks in enumerate(inside)}
        numbers = {ray.tobytes(): k for k, ray in enumerate(rays)}
        images = self._lifted[:, self.group].transpose(1, 0, 2) @ self._gale.T
        moves = np.array([[numbers[ray.tobytes()] for ray in image] for image in images])
        seen, firsts = set[bytes](), []
        for place, (key, k) in enumerate(spans.items()):
            if key not in seen:
                firsts.append(place)
                seen.update(map(bytes, inside[k][moves]))
        return cones[list(spans.values())], np.array(firsts, dtype=np.int64)

    def _normals(self) -> np.ndarray:
        """Return the normals of some walls from every orbit."""
        cones, firsts = (
            self._spans() if len(self.fan.simplicial[0]) else (self.fan.simplicial[0], None)
        )
        sums = rays_of(cones, independent_tuples(self._rays, cones, self.units, firsts))
        if not len(sums):
            raise InputError("the model is defective, and so is no hypersurface")
        found = functionals(self._rays, sums, len(self._gale) - 1)[:, 0]
        return as_words(_oriented(np.unique(_oriented(found), axis=0) @ self._gale), 15)

    def _tree(self, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return the nodes, facets, functionals and weights of one wall."""
        from algkron.polyhedra.kernel.trees import describe, plant

        (cones, weights, denominator), flat = self.fan.simplicial, self._lifted @ normal == 0
        kept = flat[cones].all(axis=1)
        cones, rays = (np.cumsum(flat) - 1)[cones[kept]], self._rays[flat]
        tuples = independent_tuples(rays, cones, self.units)
        sums = rays_of(cones, tuples)
        table, rows = empty_table(sums.size), np.empty((sums.size, len(normal)), dtype=np.int32)
        facets, indices = np.empty(sums.shape, dtype=np.int32), np.empty(len(sums), dtype=np.int64)
        rows = rows[: describe(rays, sums, self._gale, normal, table, rows, facets, indices)].copy()
        totals = weights[kept][tuples].prod(axis=1) * indices * factorial(self.units)
        assert not (totals % denominator**self.units).any()
        values, marks = rows @ self._lifted[flat].T, np.zeros((len(sums), len(rays)), dtype=bool)
        marks[np.arange(len(sums))[:, None], sums] = True
        signs = as_bits(np.stack([values > 0, values < 0], axis=1))
        order, nodes = np.arange(len(sums)), np.empty((3 * len(sums) + 1, 2), dtype=np.int32)
        nodes = nodes[: plant(facets, signs, as_bits(marks), order, nodes)].copy()
        return nodes, facets[order], rows, as_words(totals[order] // denominator**self.units, 30)

    def _plant(self, normals: np.ndarray) -> None:
        from algkron.polyhedra.kernel.trees import Forest

        walls: dict[bytes, tuple[int, int]] = {}
        parts: list[tuple[np.ndarray, ...]] = []
        nodes = cones = rows = 0
        for normal in normals:
            if normal.tobytes() not in walls:
                progress.report(f"{len(walls):,} walls in {len(parts):,} orbits")
                images = _oriented(normal[self.group])
                walls |= {image.tobytes(): (nodes, g) for g, image in enumerate(images)}
                tree, facets, own, weights = self._tree(normal)
                tree += np.where(tree[:, :1] >= 0, [rows, nodes], [-cones, cones]).astype(np.int32)
                parts.append((tree, facets + 2 * rows, own, weights))
                nodes, cones, rows = nodes + len(tree), cones + len(facets), rows + len(own)
                limits.require(
                    "entries", 4 * cones, "four times the cones in the walls, at the least,"
                )
        every = np.frombuffer(b"".join(walls), dtype=np.int64).reshape(len(walls), -1).copy()
        roots, moves = (np.array(column) for column in zip(*walls.values()))
        self.forest = Forest(every, roots, moves, self.group, *map(np.concatenate, zip(*parts)))
        norms = (int(abs(a).sum(axis=1).max()) for a in (every, self.forest.functionals))
        self.spread = 4 * next(norms) * next(norms)
        """Times the start's largest entry, this bounds what one digit adds to a functional."""

    def walk(self, start: np.ndarray, end: np.ndarray, first_only: bool = False) -> np.ndarray:
        """Return δ times the step between the vertices at two weights, or only to the next one.

        The end may have entries of any size.
        """
        from algkron.polyhedra.kernel.trees import cross

        normals, bits = self.forest.normals, 59 - (self.spread * (largest(start) + 1)).bit_length()
        if bits < 2:
            raise OverflowError
        a, b = normals @ start, lattices.product(normals, end[:, None])[:, 0]
        walls, times = np.flatnonzero((a >= 0) != (b >= 0)), np.zeros(0)
        if first_only:  # Floats only order the walls.
            times = (a[walls] / (a[walls] - b[walls])).astype(float)
            walls, times = walls[np.argsort(times)], np.sort(times)
        entries = end.tolist()
        shifts = range(largest(end).bit_length() // bits * bits, -1, -bits)
        digits = [[(abs(x) >> k) % 2**bits * (1 if x > 0 else -1) for x in entries] for k in shifts]
        found = np.zeros(len(walls), dtype=np.int64)
        cross(self.forest, walls, times, start, np.array(digits, dtype=np.int64), 2**bits, found)
        self.most = gcd(self.most, int(np.gcd.reduce(found)))
        return lattices.product(found[None], normals[walls])[0]

    def vertex(self, weight: np.ndarray) -> np.ndarray:
        """Return δ times a vertex that minimises an integer weight."""
        with refusing_overflow():
            return self.first + self.walk(self.start, weight)

    @property
    def total(self) -> int:
        """δ times the degree."""
        return int(self.first.sum())


@per_object(2)
def oracle_of(model: Model) -> Oracle:
    """Return a model's oracle, which its degree, polytope and tropical variety share."""
    return Oracle(model)
