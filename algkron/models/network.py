"""Tensor networks: the contraction of tensors whose entries are the parameters."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, permutations, product
from math import prod

import numpy as np

from algkron.exact.contraction import Factor, contract
from algkron.exact.fields import WordField
from algkron.exact.rings import Array, Ring
from algkron.models import gauge
from algkron.models.base import Cover, Direction, Model
from algkron.models.hierarchical import Hierarchical
from algkron.models.states import Product, States
from algkron.models.symmetry import relabellings
from algkron.models.variables import Face, maximal


@dataclass(frozen=True, eq=False, repr=False)
class Network(Model):
    """The product of some tensors, summed over every index but the first `observed`.

    `tensors` lists each tensor's indices. Tensors with the same number in `blocks` share
    their entries; the parameters are the entries of block 0, 1, …, last index fastest.
    """

    sizes: tuple[int, ...]
    observed: int
    tensors: tuple[Face, ...]
    blocks: tuple[int, ...]
    text: str
    names: tuple[str, ...] | None = None

    @cached_property
    def states(self) -> States:
        return Product(self.sizes[: self.observed])

    @property
    def variable_names(self) -> tuple[str, ...] | None:
        return self.names

    @cached_property
    def shapes(self) -> list[tuple[int, ...]]:
        """The shape of each block."""
        shapes = {b: tuple(self.sizes[i] for i in t) for b, t in zip(self.blocks, self.tensors)}
        return [shapes[block] for block in range(len(shapes))]

    @cached_property
    def starts(self) -> list[int]:
        """The first parameter of each block, then the number of parameters."""
        return [0, *accumulate(map(prod, self.shapes))]

    def positions(self, block: int) -> np.ndarray:
        """Return the numbers of a block's parameters, in the block's shape."""
        return np.arange(self.starts[block], self.starts[block + 1]).reshape(self.shapes[block])

    @cached_property
    def holders(self) -> dict[int, list[int]]:
        """For each index, the tensors that carry it, with repeats."""
        holders = defaultdict(list)
        for number, tensor in enumerate(self.tensors):
            for index in tensor:
                holders[index].append(number)
        return dict(holders)

    @property
    def is_free(self) -> bool:
        """Whether every entry of every tensor varies on its own, and is used."""
        distinct = all(len(set(tensor)) == len(tensor) for tensor in self.tensors)
        return distinct and len(self.shapes) == len(self.tensors)

    @property
    def parameter_count(self) -> int:
        return self.starts[-1]

    def parameter_names(self) -> list[str]:
        return [
            "_".join([f"t{block}", *map(str, entry)])
            for block, shape in enumerate(self.shapes)
            for entry in product(*map(range, shape))
        ]

    @property
    def is_cone(self) -> bool:
        return True

    @property
    def count(self) -> int:
        return self.parameter_count - len(self.shapes)

    @cached_property
    def cover(self) -> Cover | None:
        """Fixing the summed indices leaves a product of tables on the observed ones."""
        faces = (tuple(sorted({i for i in t if i < self.observed})) for t in self.tensors)
        visible = Hierarchical(self.sizes[: self.observed], maximal(faces))
        return Cover(visible, prod(self.sizes[self.observed :]))

    @property
    def torus(self) -> Hierarchical | None:
        toric = self.cover.toric if self.cover and len(self.shapes) == len(self.tensors) else None
        return toric if isinstance(toric, Hierarchical) else None

    @property
    def network(self) -> "Network | None":
        return self

    def containers(self) -> list[Model]:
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

    def symmetries(self) -> list[np.ndarray]:
        if not self.is_free:
            return []
        return [image for v in range(self.observed) for image in relabellings(self.states, [v])]

    def shears(self) -> Iterator[tuple[int, int, int]]:
        """Yield (v, a, b) if adding level b of the observed index v to level a keeps the model."""
        for v in range(self.observed) if self.is_free else ():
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

    def gauge(self, field: WordField, point: np.ndarray) -> Iterator[Direction]:
        return gauge.directions(self, field, point)

    def parametrize(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        factors = []
        for block, tensor in zip(self.blocks, self.tensors):
            summed = tuple(i for i in dict.fromkeys(tensor) if i >= self.observed)
            shape = [self.sizes[i] for i in summed]
            levels = dict(zip(summed, np.indices(shape).reshape(len(summed), prod(shape), 1)))
            entry = np.zeros((1, 1), dtype=np.int64)
            for i in tensor:
                entry = entry * self.sizes[i] + (levels[i] if i in levels else states[:, i])
            values = ring.take(point, entry + self.starts[block])
            factors.append(Factor(summed, values.reshape(*shape, entry.shape[1])))
        total = contract(ring, factors)
        idle = prod(
            n for i, n in enumerate(self.sizes) if i >= self.observed and i not in self.holders
        )
        return total if idle == 1 else ring.scale(total, idle)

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
