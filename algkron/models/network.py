"""Tensor networks: the contraction of tensors whose entries are the parameters."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import permutations, product
from math import prod

import numpy as np

from algkron.exact.arrays import Operators, RingArray
from algkron.exact.contraction import Factor, contract
from algkron.models import gauge
from algkron.models.base import CONTAINERS, Model
from algkron.models.facts import (
    CONE,
    COUNT,
    FACTORS,
    GAUGE,
    SYMMETRIES,
    Direction,
    Directions,
    Fact,
    stating,
)
from algkron.models.hierarchical import Hierarchical
from algkron.models.states import Product, States
from algkron.models.symmetry import relabellings
from algkron.models.toric import COVER, TORUS, Cover, Toric
from algkron.models.variables import Face, Variables, components, maximal
from algkron.models.wiring import Wiring

NETWORK: "Fact[Network | None]" = Fact(
    "NETWORK", "the model lies in this tensor network, which has the same states", None
)
SHEARS: "Fact[Network | None]" = Fact("SHEARS", "this network's shears keep the model", None)


@dataclass(frozen=True, eq=False, repr=False)
class Network(Wiring, Model):
    """The product of some tensors, summed over every index but the first `observed`."""

    text: str
    names: tuple[str, ...] | None = None

    @cached_property
    def states(self) -> States:
        return Product(self.sizes[: self.observed])

    @property
    def variable_names(self) -> tuple[str, ...] | None:
        return self.names

    @property
    def parameter_count(self) -> int:
        return self.starts[-1]

    @property
    def tied_variables(self) -> tuple[tuple[int, ...], ...]:
        """Indices are tied if they stand on the same axis of tensors that share their entries."""
        slots = defaultdict(set)
        for block, tensor in zip(self.blocks, self.tensors):
            for axis, index in enumerate(tensor):
                slots[block, axis].add(index)
        groups = components(map(sorted, slots.values()))
        observed = (tuple(i for i in group if i < self.observed) for group in groups)
        return tuple(group for group in observed if len(group) > 1)

    depends_on_level_order = False
    has_defect = False

    def parameter_names(self) -> list[str]:
        return [
            "_".join([f"t{block}", *map(str, entry)])
            for block, shape in enumerate(self.shapes)
            for entry in product(*map(range, shape))
        ]

    @stating(CONE)
    def _is_cone(self) -> bool:
        return True

    @stating(COUNT)
    def _count(self) -> int:
        return self.parameter_count - len(self.shapes)

    @stating(COVER)
    def _cover(self) -> Cover | None:
        """Fixing the summed indices leaves a product of tables on the observed ones."""
        faces = (tuple(sorted({i for i in t if i < self.observed})) for t in self.tensors)
        visible = Hierarchical(self.sizes[: self.observed], maximal(faces))
        return Cover(visible, prod(self.sizes[self.observed :]))

    @stating(TORUS)
    def _torus(self) -> Toric | None:
        cover = self.fact(COVER)
        return cover.toric if cover and len(self.shapes) == len(self.tensors) else None

    @stating(SHEARS)
    def _sheared(self) -> "Network | None":
        return self if self.is_free else None

    @stating(FACTORS)
    def _factors(self) -> tuple[Sequence[Face], int]:
        return self.tensors, len(self.sizes)

    @stating(NETWORK)
    def _network(self) -> "Network | None":
        return self

    @stating(CONTAINERS)
    def _containers(self) -> Sequence[Model]:
        """Return the network without slack; or, if it has none, with one index summed early."""
        if not self.is_free:
            return []
        simpler = free_network(*_simplified(self), self.observed)
        if simpler.parameter_count < self.parameter_count:
            return [simpler]
        found: list[Model] = []
        for index in self.few_hidden():
            merged = {i for t in self.holders[index] for i in self.tensors[t]} - {index}
            rest = [tensor for tensor in self.tensors if index not in tensor]
            if prod(self.sizes[i] for i in merged) <= self.size:
                found.append(
                    free_network(self.sizes, [*rest, tuple(sorted(merged))], self.observed)
                )
        return found

    @stating(SYMMETRIES)
    def _symmetries(self) -> Sequence[np.ndarray]:
        if not self.is_free:
            return []
        return [image for v in range(self.observed) for image in relabellings(self.states, [v])]

    def shears(self) -> Iterator[tuple[int, int, int]]:
        """Yield (v, a, b) if adding level b of the observed index v to level a keeps the model."""
        for v in range(self.observed):
            if len(self.holders.get(v, ())) == 1:
                yield from ((v, a, b) for a, b in permutations(range(self.sizes[v]), 2))

    def shear(self, v: int, a: int, b: int, point: np.ndarray) -> Direction:
        """Return the direction in which a shear moves the parameters."""
        (tensor,) = self.holders[v]
        positions, axis = self.positions(self.blocks[tensor]), self.tensors[tensor].index(v)
        return positions.take(a, axis).ravel(), point[positions.take(b, axis).ravel()]

    def few_hidden(self) -> list[int]:
        """Return the summed indices in use, if the network is small enough to try each."""
        hidden = [i for i in sorted(self.holders) if i >= self.observed and self.sizes[i] > 1]
        return hidden if len(hidden) <= 3 and len(self.tensors) <= 12 else []

    @stating(GAUGE)
    def _gauge(self) -> Directions:
        return partial(gauge.directions, self)

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        factors, base = [], ring.base  # Many small steps: the bare arrays are quicker.
        for block, tensor in zip(self.blocks, self.tensors):
            summed = tuple(i for i in dict.fromkeys(tensor) if i >= self.observed)
            shape = [self.sizes[i] for i in summed]
            levels = dict(zip(summed, np.indices(shape).reshape(len(summed), prod(shape), 1)))
            entry = np.zeros((1, 1), dtype=np.int64)
            for i in tensor:
                entry = entry * self.sizes[i] + (levels[i] if i in levels else states[:, i])
            values = base.take(point.data, entry + self.starts[block])
            factors.append(Factor(summed, values.reshape(*shape, entry.shape[1])))
        total = RingArray(ring, contract(base, factors))
        idle = prod(
            n for i, n in enumerate(self.sizes) if i >= self.observed and i not in self.holders
        )
        return total if idle == 1 else total * idle

    def _text(self) -> str:
        return self.text


def free_network(sizes: Sequence[int], tensors: Sequence[Face], observed: int) -> Network:
    """Return the network of independent tensors on these indices."""
    hidden = list(range(observed, len(sizes)))
    text = f"factor_graph({list(sizes)}, {[list(tensor) for tensor in tensors]}, hidden={hidden})"
    return Network(tuple(sizes), observed, tuple(tensors), tuple(range(len(tensors))), text)


def _simplified(network: Network) -> tuple[list[int], Sequence[Face]]:
    """Return the sizes and tensors of a free network with the same image and no slack.

    A tensor whose indices all lie in another is absorbed by it, and an index that only one
    tensor carries is summed at once. A bond between two tensors needs no more levels than
    the rest of either has entries.
    """
    sizes, tensors = list(network.sizes), tuple(tuple(sorted(t)) for t in network.tensors)
    while True:
        before = sizes.copy(), tensors
        carried = Counter(i for tensor in tensors for i in tensor)
        for tensor in (*tensors, *reversed(tensors)):
            for i in tensor:
                if i >= network.observed and carried[i] <= 2:
                    rest = prod(sizes[j] for j in tensor if j != i) if carried[i] == 2 else 1
                    sizes[i] = min(sizes[i], rest)
        tensors = maximal(tuple(i for i in tensor if sizes[i] > 1) for tensor in tensors) or ((),)
        if (sizes, tensors) == before:
            return sizes, tensors


def visible_first(variables: Variables, hidden: tuple[int, ...]) -> tuple[list[int], Variables]:
    """Return each variable's index in a network, and the observed variables."""
    observed = sorted(set(range(len(variables.sizes))) - set(hidden))
    place = {v: i for i, v in enumerate([*observed, *hidden])}
    names = tuple(variables.spelled(observed)) if variables.names else None
    visible = Variables(tuple(variables.sizes[v] for v in observed), names)
    return [place[v] for v in range(len(place))], visible
