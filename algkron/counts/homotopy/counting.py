"""From a system to its count: monodromy proposes the solutions, and balls confirm them.

The search ends when it reaches a known upper bound, when a linear section passes the trace test,
or else when new loops have long found nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from algkron.certificates.enclosures import Datum
from algkron.counts.homotopy import traces
from algkron.counts.homotopy.monodromy import Graph, Node
from algkron.counts.homotopy.refinement import Certified, Refiner, exact
from algkron.errors import ConvergenceError, TooLargeError

_NODES = 3  # that are certified, in search of one at which nothing is lost
_EXTRA = 1500  # solutions that are certified at further nodes, if those have more
_TRACES = 4  # tests, with a search after each


@dataclass(frozen=True)
class Solutions:
    """What was `certified` at one `node` of a `graph`, and whether the search `finished`."""

    graph: Graph
    node: Node
    certified: Certified
    finished: bool

    @property
    def count(self) -> int:
        """The number of certified solutions."""
        return len(self.certified.points)

    @property
    def data(self) -> list[Datum]:
        """The data, exactly."""
        return exact(self.node.data)


def _to_the_trace(graph: Graph, goal: int | None) -> bool:
    graph.saturate(goal)
    for _ in range(_TRACES):
        if graph.count > graph.most or graph.count == goal or traces.passes(graph):
            return True
        graph.search(goal)
    return False


@np.errstate(all="ignore")
def explore(graph: Graph, goal: int | None = None, section: bool = False) -> bool:
    """Search to the end, or to a `goal` that bounds the count. Tell whether that was reached.

    For a generic linear `section`, the trace test ends the search.
    """
    if not graph.rank:  # The model is a point.
        graph.add([])
        return True
    if not graph.is_regular():
        raise ConvergenceError(
            "Newton's method fails at a solution that is known: in floats, the equations lose too "
            "many digits. Rescale the parameters, or the coordinates"
        )
    if section:
        return _to_the_trace(graph, goal) and graph.count <= graph.most
    graph.search(goal)
    return graph.count <= graph.most


def require_finished(graph: Graph) -> None:
    """Refuse to answer from a search that was stopped by its limit."""
    if graph.count > graph.most:
        raise TooLargeError(
            f"too large: there are more than {graph.most:,} solutions. To go on, raise the limits "
            "solutions and work"
        )


@np.errstate(all="ignore")
def solve(
    graph: Graph,
    goal: int | None = None,
    section: bool = False,
    wanted: Callable[[Node], np.ndarray] = lambda node: np.array(node.points),
) -> Solutions:
    """Explore, and then certify the `wanted` solutions at the best node."""
    finished = explore(graph, goal, section)
    refiner, tried = Refiner(graph.system, graph.rank), list[Solutions]()
    sizes = [len(node.points) for node in graph.nodes]
    # A node with more than the base nodes holds a new solution, or one twice. Balls tell which.
    overfull = min(sum(size > graph.base_count for size in sizes), _EXTRA // max(graph.count, 1))
    for k in graph.fullest()[: _NODES + overfull if finished else 1]:
        node = graph.nodes[k]
        points = wanted(node)[: graph.most + 1]
        found = refiner.certify(exact(node.data), points)
        tried.append(Solutions(graph, node, found, finished and not found.lost))
        if len(found.points) == len(points):
            break
    best = max(tried, key=lambda found: (found.count, found.finished, -len(found.node.points)))
    if goal is not None and best.count < goal == graph.count:  # Not all that was found is true.
        return solve(Graph(graph.system, graph.rank, graph.rng), None, section, wanted)
    # Paths have failed too often for a count unless a base node and one other have every solution.
    shared = best.count <= graph.base_count and sum(size >= best.count for size in sizes) > 1
    agreed = best.count == goal or not graph.rank or shared
    return Solutions(graph, best.node, best.certified, best.finished and agreed)
