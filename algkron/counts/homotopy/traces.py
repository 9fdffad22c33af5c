"""The trace test, which tells whether the points of a linear section are all there.

As the section moves parallel to itself, the sum of all its points moves along a line. The sum of
only some of them does not.
"""

import numpy as np

from algkron.counts.homotopy.monodromy import Graph
from algkron.counts.homotopy.tracker import normal

_TOLERANCE = 1e-9  # relative to the sum of the points' sizes


def passes(graph: Graph) -> bool:
    """Move the fullest node's section to both sides, and test the three sums."""
    middle = graph.fullest()[0]
    data, count = graph.nodes[middle].data, graph.count
    shift = 0.5 * abs(data) * normal(graph.rng, len(data))
    shift[graph.system.affine :] = 0  # The slopes stay.
    neighbours = graph.fullest()[:2]
    sides = [graph.add(neighbours, data=data + sign * shift) for sign in (1, -1)]
    graph.saturate()
    nodes = [graph.nodes[k] for k in (middle, *sides)]
    if graph.count > count or any(len(node.points) != count for node in nodes):
        return False
    centre, first, second = (graph.image(np.array(node.points)) for node in nodes)
    sizes = sum(abs(values).sum(axis=0) for values in (centre, first, second))
    bend = first.sum(axis=0) + second.sum(axis=0) - 2 * centre.sum(axis=0)
    return bool((abs(bend) <= _TOLERANCE * (sizes + 1e-3 * np.max(sizes))).all())
