"""The structure of a hierarchical log-linear model: its complex, matrix and margins."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, groupby, pairwise
from math import comb, prod

import numpy as np

from algkron import limits
from algkron.exact.contraction import Factor, contract
from algkron.exact.rings import Array, Ring
from algkron.models.facts import FACTORS, HOMOGENEOUS, SYMMETRIES, Fact, stating
from algkron.models.states import Product, States
from algkron.models.symmetry import table_symmetries
from algkron.models.toric import Toric
from algkron.models.variables import (
    Face,
    Variables,
    components,
    maximal,
)

HIERARCHICAL: "Fact[Hierarchical | None]" = Fact("HIERARCHICAL", "the map is this model's", None)
MARGINS: "Fact[Hierarchical | None]" = Fact(
    "MARGINS", "the map is this model's, on some or all of its states", None
)


@dataclass(frozen=True, eq=False, repr=False)
class Hierarchical(Toric):
    """The model whose interactions are the subsets of `facets`.

    The matrix has a row of ones, then for each face, smallest first, the indicator of
    each joint state of that face with no level 0. It has full row rank.
    """

    sizes: tuple[int, ...]
    facets: tuple[Face, ...]
    names: tuple[str, ...] | None = None

    @cached_property
    def states(self) -> States:
        return Product(self.sizes)

    @property
    def variable_names(self) -> tuple[str, ...] | None:
        return self.names

    depends_on_level_order = False

    @cached_property
    def order(self) -> int | None:
        """k if this is the k-interaction model, else None."""
        k = len(self.facets[0]) if self.facets else 0
        uniform = all(len(facet) == k for facet in self.facets)
        return k if uniform and max(len(self.facets), 1) == comb(len(self.sizes), k) else None

    @cached_property
    def faces(self) -> tuple[Face, ...]:
        """The faces that have rows in the matrix, in the order of those rows."""
        facets = [[v for v in facet if self.sizes[v] > 1] for facet in self.facets]
        found: set[Face] = {()}
        layer: set[Face] = set()
        for length in range(max(map(len, facets), default=0), 0, -1):
            limits.require("faces", 2**length, "the number of interactions")
            above, layer = layer, {tuple(facet) for facet in facets if len(facet) == length}
            for face in above:
                layer.update(combinations(face, length))
                limits.require("faces", len(found) + len(layer), "the number of interactions")
            found |= layer
        return tuple(sorted(found, key=lambda face: (len(face), face)))

    @cached_property
    def _starts(self) -> list[int]:
        """The first row of each face, then the number of rows."""
        starts = [0]
        for face in self.faces:
            starts.append(starts[-1] + prod(self.sizes[v] - 1 for v in face))
        return starts

    @cached_property
    def face_rows(self) -> list[range]:
        """The rows of the matrix that belong to each face."""
        return [range(start, stop) for start, stop in pairwise(self._starts)]

    @cached_property
    def largest_facet(self) -> int:
        """The most variables in a facet."""
        return max(map(len, self.facets), default=0)

    @cached_property
    def parameter_count(self) -> int:
        return self.size if self.order == len(self.sizes) else self._starts[-1]

    @property
    def rank(self) -> int:
        return self.parameter_count

    @cached_property
    def covered(self) -> Face:
        """The variables that lie in some facet."""
        return tuple(sorted({v for facet in self.facets for v in facet}))

    @property
    def distinct_columns(self) -> int:
        return Product(tuple(self.sizes[v] for v in self.covered)).size

    @cached_property
    def is_decomposable(self) -> bool:
        """Whether the facets can be ordered so that each meets the earlier ones within one."""
        holders: dict[int, list[int]] = defaultdict(list)
        for number, facet in enumerate(self.facets):
            for v in facet:
                holders[v].append(number)
        # Maximum cardinality search (Tarjan and Yannakakis), on the facets.
        met, turn, order = [0] * len(self.facets), dict[int, int](), list[int]()
        queue = [(0, number) for number in range(len(met))]
        while queue:
            count, number = heapq.heappop(queue)
            if -count != met[number]:
                continue
            old = [v for v in self.facets[number] if v in turn]
            if old and not set(old) <= set(self.facets[order[max(turn[v] for v in old)]]):
                return False
            met[number] = -1
            for v in set(self.facets[number]).difference(old):
                turn[v] = len(order)
                for other in (other for other in holders[v] if met[other] >= 0):
                    met[other] += 1
                    heapq.heappush(queue, (-met[other], other))
            order.append(number)
        return True

    def induced(self, variables: Sequence[int]) -> "Hierarchical":
        """Return the model that the complex induces on some variables, unnamed."""
        place = {v: i for i, v in enumerate(variables)}
        faces = (tuple(sorted(place[v] for v in facet if v in place)) for facet in self.facets)
        return Hierarchical(tuple(self.sizes[v] for v in variables), maximal(faces))

    def decomposition(self) -> tuple[list[int], list[int], list[int]] | None:
        """Return a smallest face that separates the variables, and the two sides, if any."""
        variables = range(len(self.sizes))
        faces = [*self.facets, *((v,) for v in variables)]
        for separator in self.faces:
            pieces = components(tuple(v for v in face if v not in separator) for face in faces)
            if len(pieces) > 1:
                rest = sorted(v for piece in pieces[1:] for v in piece)
                return list(separator), list(pieces[0]), rest
        return None

    def margin_cells(self) -> list[np.ndarray]:
        """For each facet, return the number of the marginal cell that each state falls in."""
        states = self.states.array()
        return [
            Product(tuple(self.sizes[v] for v in facet)).indices(states[:, facet])
            for facet in self.facets
        ] or [np.zeros(self.size, dtype=np.int64)]

    def margin_matrix(self) -> np.ndarray:
        """Return the 0/1 matrix that takes a table to its margins on the facets."""
        margins = self.margin_cells()
        entries = sum(int(cells.max()) + 1 for cells in margins) * self.size
        limits.require("matrix", entries, "the entries of the matrix")
        blocks = [cells == np.arange(cells.max() + 1)[:, None] for cells in margins]
        return np.vstack(blocks).astype(np.int64)

    @stating(HIERARCHICAL, MARGINS)
    def _complex(self) -> "Hierarchical":
        return self

    @stating(HOMOGENEOUS)
    def _orbit(self) -> int | None:
        """If the facets partition the variables, this is a Segre variety with a factor for each."""
        holders = Counter(v for facet in self.facets for v in facet)
        is_segre = all(holders[v] == 1 or size == 1 for v, size in enumerate(self.sizes))
        return self.rank if is_segre else None

    @stating(FACTORS)
    def _factors(self) -> tuple[Sequence[Face], int]:
        return self.facets, len(self.sizes)

    def reduced(self) -> tuple[Toric, int] | None:
        """Drop uniform variables, and those in every facet, which give a copy for each level."""
        if not self.facets:
            return (Hierarchical((1,), ()), 1) if self.size > 1 else None
        shared = set.intersection(*map(set, self.facets)) if len(self.facets) > 1 else set()
        kept = [v for v in self.covered if v not in shared]
        if len(kept) == len(self.sizes):
            return None
        return self.induced(kept), prod(self.sizes[v] for v in shared)

    @stating(SYMMETRIES)
    def _symmetries(self) -> Sequence[np.ndarray]:
        return table_symmetries(self.states, self.facets)

    def potentials(self) -> np.ndarray | None:
        return self.margin_matrix() if self.facets else self.matrix

    def independent_parts(self) -> list[Toric]:
        return [part for _, part in self.groups if part.facets] or [self]

    @cached_property
    def groups(self) -> list[tuple[Face, "Hierarchical"]]:
        """The connected groups of variables, each with the model induced on it."""
        groups = components([*self.facets, *((v,) for v in range(len(self.sizes)))])
        place = {v: (i, k) for i, group in enumerate(groups) for k, v in enumerate(group)}
        facets: list[list[Face]] = [[] for _ in groups]
        for facet in self.facets:
            facets[place[facet[0]][0]].append(tuple(place[v][1] for v in facet))
        shared = cache(Hierarchical)  # Equal groups share one object, and what it caches.
        sizes = (tuple(self.sizes[v] for v in group) for group in groups)
        return [(group, shared(s, tuple(own))) for group, s, own in zip(groups, sizes, facets)]

    @cached_property
    def _layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each size of face: the faces as rows, and their first rows in the matrix."""
        layers = []
        for _, group in groupby(zip(self.faces, self._starts), key=lambda pair: len(pair[0])):
            faces, starts = zip(*group)
            layers.append((np.array(faces, dtype=np.int64), np.array(starts)))
        return layers

    def terms(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        levels, radices = np.ascontiguousarray(states.T), np.array(self.sizes) - 1
        rows, entries = [], []
        for faces, starts in self._layers:
            offset = np.zeros((len(faces), len(states)), dtype=np.int64)
            active = np.ones(offset.shape, dtype=bool)
            for variables in faces.T:
                offset = offset * radices[variables, None] + levels[variables] - 1
                active &= levels[variables] > 0
            rows.append(starts[:, None] + offset * active)
            entries.append(active)
        return np.vstack(rows), np.vstack(entries).astype(np.int64)

    def total(self, ring: Ring, points: Array) -> Array:
        """Sum by variable elimination, so that independent or sparse units stay cheap."""
        width = points.shape[-1]
        linked = {v for face in self.faces if len(face) > 1 for v in face}
        alone: dict[int, list[int]] = defaultdict(list)
        factors = [Factor((), points[0])]
        for face, start, stop in zip(self.faces[1:], self._starts[1:], self._starts[2:]):
            if face[0] not in linked:
                alone[stop - start].append(start)
                continue
            shape = [self.sizes[v] for v in face]
            index = np.zeros(shape, dtype=np.int64)
            inner = index[(slice(1, None),) * len(face)]
            inner[...] = np.arange(stop - start).reshape(inner.shape) + 1
            padded = ring.concatenate([ring.ones(1, 1), points[start:stop]])
            table = ring.take(padded, index.reshape(-1, 1))
            factors.append(Factor(face, table.reshape(*shape, width)))
        for length, starts in alone.items():
            rows = np.add.outer(np.arange(length), starts).reshape(-1, 1)
            sums = ring.sum(ring.take(points, rows).reshape(length, len(starts), width))
            factors.append(Factor((), ring.product(ring.add(sums, ring.ones(1, 1)))))
        uniform = self.size // self.distinct_columns
        return (
            contract(ring, factors)
            if uniform == 1
            else ring.scale(contract(ring, factors), uniform)
        )

    def _text(self) -> str:
        variables = Variables(self.sizes, self.names)
        sizes = variables.literal
        if self.order == 1:
            return f"independence({sizes})"
        if self.order == len(self.sizes):
            return f"saturated({sizes})"
        if self.order is not None:
            return f"interaction({sizes}, {self.order})"
        return f"hierarchical({sizes}, {list(map(variables.spelled, self.facets))})"


class BinaryUnits(Hierarchical):
    """The independence model of `count` bits. They are listed only for a job that needs it."""

    count: int
    order = 1

    def __init__(self, count: int) -> None:
        vars(self).update(count=count, parameter_count=count + 1)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        limits.require("variables", self.count, "the number of hidden units to list")
        return (2,) * self.count

    @cached_property
    def facets(self) -> tuple[Face, ...]:
        return tuple((unit,) for unit in range(len(self.sizes)))

    def distinct_columns_up_to(self, most: int) -> int:
        return min(most, 2 ** min(self.count, most.bit_length()))

    def independent_parts(self) -> list[Toric]:
        return [Hierarchical((2,), ((0,),))] * len(self.sizes)
