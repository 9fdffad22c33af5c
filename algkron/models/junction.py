"""Junction trees of a hierarchical model, and the linear system on their cliques' cells."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from math import prod

import numpy as np

from algkron.errors import InputError
from algkron.exact.sparse import Sparse
from algkron.models.hierarchical import Hierarchical
from algkron.models.variables import Face, maximal


class JunctionTree:
    """Cliques in an order with the running intersection property, which is checked.

    The cells of all the cliques are numbered consecutively, last variable fastest.
    """

    def __init__(self, model: Hierarchical, cliques: Sequence[Face]) -> None:
        self.model, self.cliques = model, cliques
        self.parents: list[int] = []
        self.separators: list[Face] = []
        holders: dict[int, list[int]] = {}
        for number, clique in enumerate(cliques):
            if not clique or list(clique) != sorted(set(clique)):
                raise InputError(f"clique {number} must list some variables in increasing order")
            separator = tuple(v for v in clique if v in holders)
            parent = max((holders[v][0] for v in separator), default=number - 1)
            if separator and not set(separator) <= set(cliques[parent]):
                raise InputError(f"clique {number} breaks the running intersection property")
            self.parents.append(parent)
            self.separators.append(separator)
            for v in clique:
                holders.setdefault(v, []).append(number)
        if sorted(holders) != list(range(len(model.sizes))):
            raise InputError("the cliques must hold exactly the model's variables")
        traces: list[set[Face]] = [set() for _ in cliques]
        for facet in model.facets:
            for number in {number for v in facet for number in holders[v]}:
                traces[number].add(tuple(v for v in facet if v in cliques[number]))
            if facet not in traces[max(holders[v][0] for v in facet)]:
                raise InputError(f"no clique holds the facet {list(facet)}")
        self.faces: list[Sequence[Face]] = [maximal(trace) or [()] for trace in traces]
        self.starts = [0, *accumulate(map(self.size, cliques))]

    def size(self, variables: Iterable[int]) -> int:
        """Return the number of joint states of some variables."""
        return prod(self.model.sizes[v] for v in variables)

    def cells(self, number: int) -> slice:
        """Return the numbers of a clique's cells."""
        return slice(self.starts[number], self.starts[number + 1])

    def locate(self, states: np.ndarray, variables: Face) -> np.ndarray:
        """Return the cell of each state in the margin on some variables."""
        index = np.zeros(len(states), dtype=np.int64)
        for v in variables:
            index = index * self.model.sizes[v] + states[:, v].astype(np.int64)
        return index

    def project(self, number: int, variables: Face) -> np.ndarray:
        """Return the cell of each of a clique's cells in the margin on some of its variables."""
        sizes = self.model.sizes
        axes = [v for v in self.cliques[number] if sizes[v] > 1]
        index = np.empty([sizes[v] for v in axes], dtype=np.int64)
        shape = [sizes[v] if v in variables else 1 for v in axes]
        index[...] = np.arange(prod(shape)).reshape(shape)
        return index.ravel()

    def touched(self, states: np.ndarray) -> np.ndarray:
        """Mark the cliques' cells in which some of these states fall."""
        marks = np.zeros(self.starts[-1], dtype=bool)
        for start, clique in zip(self.starts, self.cliques):
            marks[start + self.locate(states, clique)] = True
        return marks

    def is_complete(self, number: int) -> bool:
        """Tell whether the separator above a clique is a face of the model."""
        return any(set(self.separators[number]) <= set(face) for face in self.faces[number])

    @cached_property
    def margins(self) -> list[tuple[int, Face]]:
        """The cliques and faces whose margins are the first rows of `system`, in order."""
        return [(number, face) for number, faces in enumerate(self.faces) for face in faces]

    @cached_property
    def system(self) -> Sparse:
        """The matrix whose kernel is the consistent tables on the cliques with zero margins.

        A complete separator needs no rows, so the system splits there.
        """
        rows, columns, signs, height = [], [], [], 0
        terms = [[(number, face, 1)] for number, face in self.margins]
        for number, (parent, separator) in enumerate(zip(self.parents, self.separators)):
            if not self.is_complete(number):
                terms.append([(number, separator, 1), (parent, separator, -1)])
        for group in terms:
            for number, variables, sign in group:
                rows.append(height + self.project(number, variables))
                columns.append(np.arange(self.starts[number], self.starts[number + 1]))
                signs.append(np.full(len(rows[-1]), sign))
            height += self.size(group[0][1])
        return Sparse(
            np.concatenate(rows),
            np.concatenate(columns),
            np.concatenate(signs),
            (height, self.starts[-1]),
        )

    def count(self, allowed: np.ndarray) -> int:
        """Count the states all of whose cells are allowed."""
        tables = [
            allowed[self.cells(number)].astype(int).astype(object)
            for number in range(len(self.cliques))
        ]
        for number in reversed(range(1, len(tables))):
            separator, parent = self.separators[number], self.parents[number]
            message = np.zeros(self.size(separator), dtype=object)
            np.add.at(message, self.project(number, separator), tables[number])
            tables[parent] *= message[self.project(parent, separator)]
        return int(tables[0].sum())


def triangulate(model: Hierarchical) -> JunctionTree:
    """Return the junction tree with the fewest cells that a few elimination orders give."""
    graph: dict[int, set[int]] = {v: set() for v in range(len(model.sizes))}
    for facet in model.facets:
        for v in facet:
            graph[v].update(set(facet) - {v})

    def fill(rest: dict[int, set[int]], v: int) -> int:
        return sum(len(rest[v] - rest[w]) - 1 for w in rest[v])

    def cost(cliques: list[Face]) -> int:
        return sum(prod(model.sizes[v] for v in clique) for clique in cliques)

    options = [_eliminate(graph, fill)]
    if not set(options[0]) <= {*model.facets, *((v,) for v in graph)}:
        for order in _sweeps(graph):
            place = {v: i for i, v in enumerate(order)}
            options.append(_eliminate(graph, lambda _, v, place=place: place[v]))  # type: ignore[misc]
    return JunctionTree(model, min(options, key=cost))


def _sweeps(graph: dict[int, set[int]]) -> Iterator[list[int]]:
    """Yield the given order, and a breadth-first one from a far corner. They suit grids."""
    yield list(graph)
    order = list(graph)
    for _ in range(2):
        roots, order, seen = order[::-1], [], set()
        for root in roots:
            queue = [root] if root not in seen else []
            seen.add(root)
            for v in queue:
                queue += (new := sorted(graph[v] - seen))
                seen.update(new)
            order += queue
    yield order


def _eliminate(
    graph: dict[int, set[int]], score: Callable[[dict[int, set[int]], int], int]
) -> list[Face]:
    """Eliminate the variable of least score each time; return the maximal cliques in order."""
    rest = {v: set(neighbours) for v, neighbours in graph.items()}
    scores, steps = {v: score(rest, v) for v in rest}, []
    queue = sorted((value, v) for v, value in scores.items())
    while queue:
        value, v = heapq.heappop(queue)
        if v not in rest or value != scores[v]:
            continue
        around, touched = rest.pop(v), set()
        for w in around:
            rest[w].discard(v)
            if new := around - rest[w] - {w}:
                rest[w] |= new
                touched |= rest[w]
        for w in touched | around:
            scores[w] = score(rest, w)
            heapq.heappush(queue, (scores[w], w))
        steps.append((v, around))
    cliques: list[set[int]] = []
    clique_of: dict[int, tuple[int, int]] = {}
    for step, (v, around) in enumerate(reversed(steps)):
        number = max(clique_of[w] for w in around)[1] if around else -1
        if not around or cliques[number] != around:
            number = len(cliques)
            cliques.append(set(around))
        cliques[number].add(v)
        clique_of[v] = step, number
    return [tuple(sorted(clique)) for clique in cliques]
