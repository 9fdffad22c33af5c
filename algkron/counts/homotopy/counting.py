"""From a system to its count: monodromy proposes the solutions, and balls confirm them.

The search ends when it reaches a known upper bound, when a linear section passes the trace test,
or else when new loops have long found nothing. That last proves nothing: see `counts.complete`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, inf

import numpy as np

from algkron import progress
from algkron.certificates.enclosures import Datum, Enclosures
from algkron.counts.homotopy import traces
from algkron.counts.homotopy.monodromy import Graph, Node
from algkron.counts.homotopy.precise import approach
from algkron.counts.homotopy.refinement import Certified, Refiner, exact, settle
from algkron.errors import ConvergenceError, TooLargeError

_NODES = 3  # that are certified, in search of one at which nothing is lost
_EXTRA = 1500  # solutions that are certified at further nodes, if those have more
_PRECISE_PATHS = 40  # at most,
_PRECISE_WORK = 20_000  # and times the operations of one step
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
def explore(
    graph: Graph, goal: int | None = None, section: bool = False, nodes: float = inf
) -> bool:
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
    graph.search(goal, nodes)
    return graph.count <= graph.most


def require_finished(graph: Graph) -> None:
    """Refuse to answer from a search that was stopped by its limit."""
    if graph.count > graph.most:
        raise TooLargeError(
            f"too large: there are more than {graph.most:,} solutions. To go on, raise the limits "
            "solutions and work"
        )


def all_points(node: Node) -> np.ndarray:
    """Return the solutions at a node."""
    return np.array(node.points)


@np.errstate(all="ignore")
def certify(
    graph: Graph, finished: bool = True, wanted: Callable[[Node], np.ndarray] = all_points
) -> Solutions:
    """Certify the `wanted` solutions at the best node."""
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
    return max(tried, key=lambda found: (found.count, found.finished, -len(found.node.points)))


@np.errstate(all="ignore")
def with_stranded(found: Solutions, goal: int) -> Solutions:
    """Follow in many digits the paths that floats gave up, until there are `goal` solutions.

    Those that were planted far away go first, since they are the likeliest to be new.
    """
    graph, certified = found.graph, found.certified
    refiner, checker = Refiner(graph.system, graph.rank), Enclosures(graph.system, found.data)
    stranded = [pair for pair in dict.fromkeys(graph.stranded) if pair[0] is not found.node]
    stranded.sort(key=lambda pair: (not pair[0].is_far, pair[1]))
    least = Fraction(1, 10 ** ceil(3 + 2 * graph.span))
    for node, number in stranded[: _PRECISE_WORK // graph.tracker.cost + 1][:_PRECISE_PATHS]:
        if len(certified.points) >= goal:
            break
        progress.report(f"{len(certified.points):,} of {goal:,} solutions; a path in many digits")
        starts = refiner.certify(exact(node.data), node.points[number][None]).points
        ends = list(approach(checker, starts, exact(node.data), least))
        certified = settle(checker, [*certified.points, *ends]) if ends else certified
    return replace(found, certified=certified)


def solve(
    graph: Graph,
    goal: int | None = None,
    section: bool = False,
    wanted: Callable[[Node], np.ndarray] = all_points,
) -> Solutions:
    """Explore, and then certify."""
    best = certify(graph, explore(graph, goal, section), wanted)
    sizes = [len(node.points) for node in graph.nodes]
    if goal is not None and best.count < goal == graph.count:  # Not all that was found is true.
        return solve(Graph(graph.system, graph.rank, graph.rng), None, section, wanted)
    # Paths have failed too often for a count unless a base node and one other have every solution.
    shared = best.count <= graph.base_count and sum(size >= best.count for size in sizes) > 1
    agreed = best.count == goal or not graph.rank or shared
    return Solutions(graph, best.node, best.certified, best.finished and agreed)
