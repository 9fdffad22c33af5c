"""Networks of conditional tables, which the directed families share."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import prod
from typing import NamedTuple

import numpy as np

from algkron.exact.arrays import Operators, RingArray
from algkron.exact.rings import Array, Ring
from algkron.models.base import CONTAINERS, Model
from algkron.models.delegation import same_as
from algkron.models.facts import FACTORS, Fact, stating
from algkron.models.network import NETWORK, Network, free_network
from algkron.models.toric import COVER, Cover
from algkron.models.variables import Face


class Conditionals(NamedTuple):
    """A network whose tables each sum to one along their first axis.

    `axes` gives, for each different table, what users call it and then each of its parents.
    """

    network: Network
    axes: tuple[tuple[Hashable, ...], ...]


CONDITIONALS: Fact[Conditionals | None] = Fact(
    "CONDITIONALS", "the map is the distribution that these conditional tables give", None
)


@dataclass(frozen=True, eq=False, repr=False)
class Directed(Model):
    """A network of conditional tables, each with the axes (child, parents…).

    The parameters are the entries of each table from the child's level 1 on; the entry of
    level 0 is what they leave of 1.
    """

    tables: Network
    axes: tuple[tuple[Hashable, ...], ...]

    states = same_as("tables")
    tied_variables = same_as("tables")
    depends_on_level_order = same_as("tables")

    @property
    def variable_names(self) -> tuple[str, ...] | None:
        return self.tables.names

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate((shape[0] - 1) * prod(shape[1:]) for shape in self.tables.shapes)]

    @property
    def parameter_count(self) -> int:
        return self._starts[-1]

    counts_scale = True

    def parameter_names(self) -> list[str]:
        return [name for name in self.tables.parameter_names() if name.split("_")[1] != "0"]

    @stating(CONDITIONALS)
    def _conditionals(self) -> Conditionals:
        return Conditionals(self.tables, self.axes)

    @stating(COVER)
    def _cover(self) -> Cover | None:
        return self.tables.fact(COVER)

    @stating(NETWORK)
    def _network(self) -> Network:
        return self.tables

    @stating(FACTORS)
    def _factors(self) -> tuple[Sequence[Face], int] | None:
        return self.tables.fact(FACTORS)

    @stating(CONTAINERS)
    def _containers(self) -> Sequence[Model]:
        return [free_network(self.tables.sizes, self.tables.tensors, self.tables.observed)]

    def _entries(self, ring: Ring, point: Array) -> Array:
        parts = []
        for shape, start, stop in zip(self.tables.shapes, self._starts, self._starts[1:]):
            first = ring.ones(prod(shape[1:]), 1)
            if stop > start:
                free = point[start:stop]
                total = ring.sum(free.reshape(shape[0] - 1, prod(shape[1:]), 1))
                parts += [ring.add(first, ring.scale(total, -1)), free]
            else:
                parts.append(first)
        return ring.concatenate(parts)

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        return self.tables.parametrize(ring, self._entries(ring, point), states)

    def _text(self) -> str:
        return self.tables.text
