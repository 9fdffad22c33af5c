"""The permutations of states that preserve a hierarchical model."""

from collections.abc import Iterator

import numpy as np

from algkron.models.hierarchical import Hierarchical
from algkron.models.variables import components


def variable_permutations(model: Hierarchical) -> Iterator[list[int]]:
    """Yield generators of the permutations of variables that keep sizes and facets."""
    import networkx

    count = len(model.sizes)
    edges = [(v, count + i) for i, facet in enumerate(model.facets) for v in facet]

    def coloured(pinned: list[int]) -> "networkx.Graph":
        graph = networkx.Graph()
        graph.add_nodes_from((v, {"colour": size}) for v, size in enumerate(model.sizes))
        graph.add_nodes_from(range(count, count + len(model.facets)), colour=0)
        graph.add_nodes_from((v, {"colour": -1 - i}) for i, v in enumerate(pinned))
        graph.add_edges_from(edges)
        return graph

    links = [(v, v) for v in range(count)]
    for v in reversed(range(count)):  # a chain of stabilisers, smallest group first
        for w in range(v + 1, count):
            if not any(v in orbit and w in orbit for orbit in components(links)):
                graphs = coloured([*range(v), v]), coloured([*range(v), w])
                if found := networkx.vf2pp_isomorphism(*graphs, node_label="colour"):
                    links += [(x, found[x]) for x in range(count)]
                    yield [found[x] for x in range(count)]


def state_permutations(model: Hierarchical) -> list[np.ndarray]:
    """Return generators of the group that relabels levels and permutes variables."""
    states, images = model.states.array(), []
    for v, size in enumerate(model.sizes):
        cycle, swap = np.roll(np.arange(size), 1), np.array([1, 0, *range(2, size)])
        for levels in [cycle, swap][: size - 1]:
            images.append(states.copy())
            images[-1][:, v] = levels[states[:, v]]
    images += [states[:, order] for order in variable_permutations(model)]
    return [model.states.indices(image) for image in images]
