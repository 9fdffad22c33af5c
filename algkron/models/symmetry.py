"""Permutations of states, from permutations of levels and of variables."""

from collections.abc import Iterator, Sequence

import numpy as np

from algkron.models.states import States
from algkron.models.variables import Face, components


def variable_permutations(sizes: Sequence[int], facets: Sequence[Face]) -> Iterator[list[int]]:
    """Yield generators of the permutations of variables that keep sizes and facets."""
    import networkx

    count = len(sizes)
    edges = [(v, count + i) for i, facet in enumerate(facets) for v in facet]

    def coloured(pinned: list[int]) -> "networkx.Graph":
        graph = networkx.Graph()
        graph.add_nodes_from((v, {"colour": size}) for v, size in enumerate(sizes))
        graph.add_nodes_from(range(count, count + len(facets)), colour=0)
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


def relabellings(states: States, positions: Sequence[int]) -> list[np.ndarray]:
    """Return generators of the permutations that relabel the levels of `positions` alike."""
    words, size, images = states.array(), states.levels[positions[0]], []
    cycle, swap = np.roll(np.arange(size), 1), np.array([1, 0, *range(2, size)])
    for levels in [cycle, swap][: size - 1]:
        images.append(words.copy())
        images[-1][:, positions] = levels[words[:, positions]]
    return [states.numbers(image) for image in images]


def table_symmetries(states: States, facets: Sequence[Face]) -> list[np.ndarray]:
    """Return generators of the group that relabels levels and permutes variables."""
    levels = [image for v in range(len(states.levels)) for image in relabellings(states, [v])]
    orders = variable_permutations(states.levels, facets)
    return levels + [states.indices(states.array()[:, order]) for order in orders]
