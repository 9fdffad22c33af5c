"""The tables that have the same margins as a given one."""

from collections.abc import Iterator

import numpy as np

from algkron import limits
from algkron.base.lazy import Lazy
from algkron.base.results import Result
from algkron.base.typeset import counted
from algkron.marginal import data, paths
from algkron.models.text import ModelLike
from algkron.observations.discrete import flat_counts
from algkron.tables.aliases import TableLike


class Fiber(Result, Lazy[tuple[int, ...]]):
    """Tables as counts in the order of the states, sorted. `size` is their number.

    They are stored as the paths through a graph whose nodes are the margins still to be
    filled, so counting lists none of them.
    """

    def __init__(self, graph: paths.Graph, cells: int, reading: str) -> None:
        self._graph = graph
        self._cells = cells
        self._reading = reading
        self.size: int = graph.size

    def __len__(self) -> int:
        return self.size

    def _item(self, index: int) -> tuple[int, ...]:
        counts = np.zeros(self._cells, dtype=object)
        counts[self._graph.cells] = self._graph.table(index)
        return tuple(counts.tolist())

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return map(self._item, range(self.size))

    @property
    def value(self) -> int:
        """The number of tables."""
        return self.size

    status = "proved"  # The count is exact.

    @property
    def reading(self) -> str:
        """How the data were read."""
        return self._reading

    @property
    def summary(self) -> str:
        return f"fibre of {counted(self.size, 'table')}"


def fiber(model: ModelLike, table: TableLike) -> Fiber:
    """Return every table of nonnegative integers that has the same sufficient statistics.

    Parameters
    ----------
    model : Model or str
        A toric model, or its text.
    table : Table, path, DataFrame, array or dict
        The data, as `table` or `read_table` takes them, or a count for each state. Variables
        are matched by name where both sides have names, and the table is summed over the rest.
        Otherwise it must have the model's shape.

    Returns
    -------
    Fiber
        A lazy sequence of tables, each as counts in the order of the states. Its `size` is
        counted without listing them.

    Examples
    --------
    >>> list(fiber("independence([2, 2])", [2, 0, 0, 1]))
    [(1, 1, 1, 0), (2, 0, 0, 1)]
    """
    model, table = data.read(model, table, positive=False)
    graph = paths.build(model, flat_counts(model, table), limits.get("scan") // 6)
    if graph is None:
        limits.require("scan", limits.get("scan") + 1, "the work of counting, at the least,")
    assert graph is not None
    return Fiber(graph, model.size, table.reading)
