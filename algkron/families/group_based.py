"""Group-based models on phylogenetic trees and networks, in Fourier coordinates.

The groups are ℤ₂ and ℤ₂ × ℤ₂, written as 0 to 3, so that their sum is the exclusive or.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from operator import add
from typing import Literal

import numpy as np

from algkron import limits
from algkron.base.aliases import Graph
from algkron.base.typeset import counted
from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.exact.arrays import Operators, RingArray
from algkron.exact.sparse import eliminate
from algkron.models.base import Model
from algkron.models.facts import CONE, COUNT, stating
from algkron.models.registry import constructor
from algkron.models.states import States, ZeroSums
from algkron.models.toric import Toric
from algkron.models.variables import Variables, collection, read_graph

CLASSES = {"CFN": (0, 1), "JC": (0, 1, 1, 1), "K2P": (0, 1, 2, 2), "K3P": (0, 1, 2, 3)}
"""The class of each element of the group."""

Edge = tuple[int, int]
Step = tuple[int, int, int]
"""An edge's number, its end away from the root, and its other end."""


@dataclass(frozen=True, eq=False, repr=False)
class _Network(Model):
    """The last `2 * hybrids` edges are (parent, child), in pairs with the same child."""

    kind: str
    nodes: Variables
    edges: tuple[Edge, ...]
    hybrids: int

    @cached_property
    def _incident(self) -> list[list[int]]:
        incident: list[list[int]] = [[] for _ in self.nodes.sizes]
        for number, edge in enumerate(self.edges):
            for end in edge:
                incident[end].append(number)
        return incident

    @cached_property
    def _leaves(self) -> list[int]:
        return [v for v, own in enumerate(self._incident) if len(own) == 1]

    @property
    def _plain(self) -> int:
        return len(self.edges) - 2 * self.hybrids

    @property
    def _width(self) -> int:
        return max(CLASSES[self.kind]) + 1

    @cached_property
    def _trees(self) -> list[list[Step]]:
        """For each choice of one parent for every reticulation, its edges from the leaves in."""
        pairs = ((e, e + 1) for e in range(self._plain, len(self.edges), 2))
        return [list(self._walk(set(chosen)))[::-1] for chosen in product(*pairs)]

    def _walk(self, chosen: set[int]) -> Iterator[Step]:
        spelled, keys = self.nodes.keys or range(len(self.nodes.sizes)), {0: -1}
        where = " once each reticulation keeps one parent" if self.hybrids else ""
        queue = [0]
        for node in queue:
            for edge in self._incident[node]:
                if edge != keys[node] and (edge < self._plain or edge in chosen):
                    other = sum(self.edges[edge]) - node
                    if other in keys:
                        raise InputError(
                            f"the edges have a cycle through {brief(spelled[other])}{where}; list "
                            "the two edges into a hybrid node under reticulations alone"
                        )
                    keys[other] = edge
                    queue.append(other)
                    yield edge, other, node
        if lost := set(range(len(spelled))).difference(keys):
            ends = f"{brief(spelled[0])} to {brief(spelled[min(lost)])}"
            raise InputError(f"no path joins {ends}{where}")

    @cached_property
    def states(self) -> States:
        return ZeroSums(len(CLASSES[self.kind]), len(self._leaves))

    @property
    def parameter_count(self) -> int:
        return len(self.edges) * self._width

    @property
    def variable_names(self) -> tuple[str, ...] | None:
        return self.nodes.names and tuple(self.nodes.spelled(self._leaves))

    def parameter_names(self) -> list[str]:
        return [f"a{g}_{u}_{v}" for u, v in self.edges for g in range(self._width)]

    def _rows(self, tree: list[Step], states: np.ndarray) -> np.ndarray:
        """Return each edge's parameter: that of the sum of the leaves on one side."""
        sums = np.zeros((len(self.nodes.sizes), len(states)), dtype=np.int8)
        sums[self._leaves] = states.T
        for _, lower, upper in tree:
            sums[upper] ^= sums[lower]
        edges, lowers, _ = np.transpose(tree)
        return edges[:, None] * self._width + np.array(CLASSES[self.kind])[sums[lowers]]

    @stating(CONE)
    def _is_cone(self) -> bool:
        return True

    @stating(COUNT)
    def _count(self) -> int:
        """The map is linear in monomials, so the rank of their exponents, less 1, is a bound.

        Where a reticulation's edge carries zero, its parent does not matter. So the map sees only
        the sum of those two parameters, and we may take them equal. The exponents of zero's
        parameters then follow from the others. For each other class, an edge's exponent is that
        of its neighbour at a node of degree 2, and below a reticulation it is the sum of the two.
        """
        ties = [{own[0]: 1, own[1]: -1} for own in self._incident if len(own) == 2]
        for edge in range(self._plain, len(self.edges), 2):
            if len(own := self._incident[self.edges[edge][1]]) == 3:
                ties.append({e: 1 if e in (edge, edge + 1) else -1 for e in own})
        return (self._width - 1) * (len(self.edges) - len(eliminate(ties)))

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        return reduce(add, (ring.take(point, self._rows(t, states)).prod() for t in self._trees))

    def _text(self) -> str:
        edges = [tuple(self.nodes.spelled(edge)) for edge in self.edges]
        rest = f", reticulations={edges[self._plain :]}" if self.hybrids else ""
        return f"group_based({edges[: self._plain]}, {self.kind!r}{rest})"


class _Tree(_Network, Toric):
    @property
    def rank(self) -> int:
        """The count is exact: paths between leaves tell apart the edges of different splits."""
        return (self._count() or 0) + 1

    @cached_property
    def distinct_columns(self) -> int:
        """Count the ways to give each edge a class such that zero is a sum at every inner node."""
        classes = CLASSES[self.kind]
        members = [frozenset(g for g, c in enumerate(classes) if c == k) for k in set(classes)]
        free = Counter(dict.fromkeys(members, 1))
        ways = {v: Counter({frozenset([0]): 1}) for v in range(len(self.nodes.sizes))}
        ways |= dict.fromkeys(self._leaves, free)  # by the sums that can arrive at the node
        for _, lower, upper in self._trees[0]:
            before, ways[upper] = ways[upper], Counter()
            for own in members:
                count = sum(n for sums, n in ways[lower].items() if sums & own)
                for sums, n in before.items():
                    ways[upper][frozenset(a ^ b for a in sums for b in own)] += n * count
        return sum(n for sums, n in ways[0].items() if 0 in sums)

    def require_positive(self) -> None:
        raise InputError(
            "a group-based model is in Fourier coordinates, which are not the probabilities of "
            "cells; for counts of site patterns, use markov_tree"
        )

    def terms(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = self._rows(self._trees[0], states)
        return rows, np.ones_like(rows)


def _read_reticulations(pairs: list[list[Hashable]], nodes: Variables) -> list[Edge]:
    parents: dict[Hashable, set[Hashable]] = defaultdict(set)
    for parent, child in pairs:
        parents[child].add(parent)
    for child, own in parents.items():
        if len(own) != 2:
            raise InputError(
                f"the reticulation {brief(child)} has {counted(len(own), 'parent')}, "
                f"{brief(sorted(own, key=repr))}, and needs two; its edges are (parent, child)"
            )
    ends = {(nodes.position(c, "a reticulation"), nodes.position(p, "a parent")) for p, c in pairs}
    return [(parent, child) for child, parent in sorted(ends)]


@constructor(
    "group_based([(0, 4), (1, 4), (2, 5), (3, 5), (4, 6), (6, 5)], 'JC')",
    "group_based([('a', 'x'), ('b', 'y'), ('c', 'z'), ('y', 'z')], 'K2P', "
    "reticulations=[('y', 'x'), ('z', 'x')])",
)
def group_based(
    edges: Graph,
    model: Literal["CFN", "JC", "K2P", "K3P"],
    reticulations: Iterable[Iterable[Hashable]] = (),
) -> Model:
    """A group-based model on a phylogenetic tree or network, in Fourier coordinates.

    A state gives each leaf, in sorted order, an element of the group, with sum zero. Its
    coordinate is a product over the edges, of the parameter for the class of the sum on one side.
    A network adds these products over the choices of one parent for each reticulation.

    Parameters
    ----------
    edges : list of edges, or NetworkX Graph
        The undirected edges. A node with one edge is a leaf.
    model : {"CFN", "JC", "K2P", "K3P"}
        The group is ℤ₂ for CFN, and else ℤ₂ × ℤ₂ as 0 to 3. JC has the classes {0} and {1, 2, 3},
        and K2P has {0}, {1} and {2, 3}.
    reticulations : list of pairs
        Further edges (parent, child), two for each child.

    Returns
    -------
    Model
        A projective model, which for a tree is toric. The parameter `a1_u_v` is that of class 1 on
        the edge between the nodes with the sorted positions u and v.

    Examples
    --------
    >>> claw = group_based([(0, 3), (1, 3), (2, 3)], "CFN")
    >>> claw.coordinates, claw.to_sympy()[1]
    ((p000, p011, p101, p110), a0_0_3*a1_1_3*a1_2_3)
    """
    if not isinstance(model, str) or model.upper() not in CLASSES:
        raise InputError(f"unknown group model {brief(model)}; they are {', '.join(CLASSES)}")
    if hasattr(reticulations, "is_directed") and not reticulations.is_directed():
        raise InputError("the reticulations are an undirected graph; pass a DiGraph, or pairs")
    listed = collection(getattr(reticulations, "edges", reticulations), "the reticulations")
    pairs = [inputs.sequence(edge, "a reticulation") for edge in listed]
    plain = collection(getattr(edges, "edges", edges), "the edges")
    if wrong := [pair for pair in pairs if len(pair) != 2]:
        raise InputError(f"a reticulation is an edge (parent, child), got {brief(wrong[0])}")
    if not plain:
        raise InputError("a tree needs at least one edge")
    nodes = read_graph([*plain, *pairs, *([v] for v in getattr(edges, "nodes", ()))], 1)[0]
    ends = read_graph(plain, dict.fromkeys(nodes.keys or (), 1))[1]
    tree = sorted({(min(edge), max(edge)) for edge in ends})
    hybrid = _read_reticulations(pairs, nodes)
    count = len(hybrid) // 2
    limits.require("entries", 8 * len(tree + hybrid) << count, "eight times the edges of all trees")
    result = (_Network if count else _Tree)(model.upper(), nodes, (*tree, *hybrid), count)
    for _, child in hybrid:
        if len(result._incident[child]) < 3:
            name = brief((nodes.keys or ())[child])
            raise InputError(f"the reticulation {name} needs an edge to a leaf or a subtree")
    if not result._trees or len(result._leaves) < 2:
        raise InputError("a network needs at least two leaves")
    return result
