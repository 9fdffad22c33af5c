"""A fibre as a layered graph. Its paths are the tables, and its nodes the margins left to fill."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from algkron import progress
from algkron.base.budget import Budget
from algkron.exact import lattices
from algkron.exact.inputs import integer_array
from algkron.exact.sparse import distinct_rows
from algkron.models.hierarchical import MARGINS
from algkron.models.toric import Toric

_CALLS = 4000  # what the calls for one layer cost, in entries of partial margins


class Layer(NamedTuple):
    """The edges of one cell. Those of node i run from `starts[i]` to `starts[i + 1]`.

    Edge e puts `least + steps[e]` cases in the cell, and leads to the node `targets[e]`.
    """

    starts: np.ndarray
    least: int
    steps: np.ndarray
    targets: np.ndarray


def expand(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the members of some ranges, one range after another, and the range of each."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, (starts - (np.cumsum(lengths) - lengths))[owners] + np.arange(len(owners))


class Graph:
    """A layer for each of the `cells` that can hold a case, with no dead ends."""

    def __init__(self, cells: np.ndarray, layers: list[Layer]) -> None:
        self.cells, self.layers = cells, list[Layer]()
        alive = np.ones(1, dtype=bool)
        for starts, least, steps, targets in reversed(layers):
            kept = alive[targets]
            counts = np.diff(np.concatenate([[0], np.cumsum(kept)])[starts])
            steps, targets = steps[kept], (np.cumsum(alive) - 1)[targets[kept]]
            alive, low = counts > 0, int(steps.min())
            starts = np.concatenate([[0], np.cumsum(counts[alive])])
            self.layers.append(Layer(starts, least + low, steps - low, targets))
        self.layers.reverse()

    @cached_property
    def paths(self) -> list[np.ndarray]:
        """For each layer and the end, the number of ways to finish from each node."""
        found = [np.ones(1, dtype=np.int64)]
        for layer in reversed(self.layers):
            small = int(found[-1].max()) * len(layer.steps) < 2**62
            below = found[-1].astype(np.int64 if small else object)
            found.append(np.add.reduceat(below[layer.targets], layer.starts[:-1]))
        return found[::-1]

    @property
    def size(self) -> int:
        """The number of tables."""
        return int(self.paths[0][0])

    def table(self, index: int) -> list[int]:
        """Return the counts of the table with this place in sorted order."""
        node, counts = 0, []
        for layer, below in zip(self.layers, self.paths[1:]):
            edge = layer.starts[node]
            if layer.starts[node + 1] > edge + 1:
                ends = np.cumsum(below[layer.targets[edge : layer.starts[node + 1]]].astype(object))
                skipped = int(np.searchsorted(ends, index, side="right"))
                index, edge = index - (ends[skipped - 1] if skipped else 0), edge + skipped
            counts.append(layer.least + int(layer.steps[edge]))
            node = layer.targets[edge]
        return counts

    def every_path(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each layer, yield the shorter path that each path extends, and its step."""
        nodes = np.zeros(1, dtype=np.int64)
        for layer in self.layers:
            parents, edges = expand(layer.starts[nodes], np.diff(layer.starts)[nodes])
            yield parents, layer.steps[edges]
            nodes = layer.targets[edges]


def margins(model: Toric) -> np.ndarray:
    """Return a nonnegative matrix with the model's row space, and no zero column."""
    if whole := model.fact(MARGINS):
        states = model.states.array()
        cells = [distinct_rows(states[:, facet])[1] for facet in whole.facets or [()]]
        return np.vstack([own == np.arange(own.max() + 1)[:, None] for own in cells]).astype(
            np.int8
        )
    rows = model.matrix.astype(object)
    low, high = rows.min(axis=1)[:, None], rows.max(axis=1)[:, None]
    return integer_array(np.vstack([np.ones(model.size, dtype=int), rows - low, high - rows]))


def height(model: Toric) -> int:
    """Bound the number of rows of `margins`."""
    if whole := model.fact(MARGINS):
        return sum(min(whole.induced(facet).size, model.size) for facet in whole.facets) + 1
    return 2 * model.parameter_count + 1


def build(
    model: Toric, counts: np.ndarray, most_work: int, possible: np.ndarray | None = None
) -> Graph | None:
    """Fill the cells in order, merging partial tables that leave the same margins.

    Cells outside the mask `possible` are known to be empty. Past `most_work`, return None.
    """
    budget = Budget(most_work)
    if not budget.affords(model.size * height(model) // 4):
        return None
    matrix = margins(model)
    used = np.flatnonzero(counts)
    goal = lattices.product(matrix[:, used], counts[used, None])[:, 0]
    free = ~matrix[goal == 0].any(axis=0)  # Cells in an empty margin stay 0.
    cells = np.flatnonzero(free if possible is None else free & possible)
    if not budget.affords(_CALLS * len(cells)):
        return None
    supports = [np.flatnonzero(matrix[:, cell]) for cell in cells]
    entries = [matrix[rows, cell].astype(object) for rows, cell in zip(supports, cells)]
    ceilings = [(goal[rows] // own).min() for rows, own in zip(supports, entries)]
    room, waiting = np.zeros(len(goal), dtype=object), np.zeros(len(goal), dtype=np.int64)
    for rows, own, ceiling in zip(supports, entries, ceilings):
        room[rows] += own * ceiling
        waiting[rows] += 1
    kind = np.int64 if max(room) < 2**61 else object
    # `left` has a row for each node, and a column for each margin that is begun and not done.
    begun, left, layers = np.zeros(0, dtype=np.int64), np.zeros((1, 0), dtype=kind), []
    for number, (rows, own, ceiling) in enumerate(zip(supports, entries, ceilings), 1):
        progress.report(f"cell {number} of {len(cells)}: {len(left):,} partial margins")
        new = np.setdiff1d(rows, begun)
        begun = np.concatenate([begun, new])
        left = np.hstack([left, np.tile(goal[new].astype(kind), (len(left), 1))])
        room[rows] -= own * ceiling
        waiting[rows] -= 1
        places, own = (begun == rows[:, None]).argmax(axis=1), own.astype(kind)
        most = (left[:, places] // own).min(axis=1)
        least = np.maximum(-((room[rows].astype(kind) - left[:, places]) // own), 0).max(axis=1)
        lengths = np.clip(most - least + 1, 0, int(budget.left) + 1).astype(np.int64)
        if not budget.affords(int(lengths.sum()) * (6 + len(begun))):
            return None
        lowest = int(least[lengths > 0].min())
        offsets = np.where(lengths > 0, least - lowest, 0)
        if offsets.max() > 2**40:
            return None
        owners, steps = expand(offsets.astype(np.int64), lengths)
        left = left[owners]
        left[:, places] -= (steps.astype(kind) + lowest)[:, None] * own
        begun, left = begun[waiting[begun] > 0], left[:, waiting[begun] > 0]
        first, targets = _merged(left)
        layers.append(Layer(np.concatenate([[0], np.cumsum(lengths)]), lowest, steps, targets))
        left = left[first]
    return Graph(cells, layers)


def _merged(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return one place of each different row, and the number of each row among those."""
    keys, bound = np.zeros(len(rows), dtype=np.int64), 1
    for column in rows.T:
        column = column - column.min()
        if (span := int(column.max()) + 1) > len(rows) * 2**8:
            column, span = np.unique(column, return_inverse=True)[1], len(rows)
        if bound * span >= 2**62:
            keys, bound = np.unique(keys, return_inverse=True)[1], len(rows)
        keys, bound = keys * span + column.astype(np.int64), bound * span
    return np.unique(keys, return_index=True, return_inverse=True)[1:]
