"""The monomials of a multidegree. Those of degree one are the hidden factor of a mixture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from algkron import limits
from algkron.exact.rings import Array, Ring
from algkron.models.facts import HOMOGENEOUS, SYMMETRIES, stating
from algkron.models.states import Multisets, Product, States
from algkron.models.symmetry import relabellings
from algkron.models.toric import TensorFactor, Toric


@dataclass(frozen=True, eq=False, repr=False)
class SegreVeronese(Toric):
    """All monomials of degree ds[i] in the i-th group of ns[i] + 1 parameters."""

    ns: tuple[int, ...]
    ds: tuple[int, ...]

    @cached_property
    def states(self) -> States:
        letters = tuple(n + 1 for n in self.ns)
        return Product(letters) if set(self.ds) == {1} else Multisets(tuple(zip(letters, self.ds)))

    @property
    def parameter_count(self) -> int:
        return sum(self.ns) + len(self.ns)

    @property
    def rank(self) -> int:
        return sum(self.ns) + 1

    @property
    def is_simplex(self) -> bool:
        return self.ds == (1,)

    @property
    def tied_variables(self) -> tuple[tuple[int, ...], ...]:
        ends = accumulate(self.ds)
        return tuple(tuple(range(end - d, end)) for end, d in zip(ends, self.ds) if d > 1)

    depends_on_level_order = False

    @stating(HOMOGENEOUS)
    def _orbit(self) -> int:
        """A product of general linear groups acts on a product of symmetric powers."""
        return self.rank

    @stating(SYMMETRIES)
    def _symmetries(self) -> Sequence[np.ndarray]:
        blocks = np.split(np.arange(sum(self.ds)), np.cumsum(self.ds)[:-1])
        return [image for block in blocks for image in relabellings(self.states, block.tolist())]

    def independent_parts(self) -> list[Toric]:
        return [SegreVeronese((n,), (d,)) for n, d in zip(self.ns, self.ds)]

    def tensor_factors(self) -> list[TensorFactor]:
        return [TensorFactor(n + 1, d) for n, d in zip(self.ns, self.ds)]

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.cumsum([0, *(n + 1 for n in self.ns)])

    def terms(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = states.T + np.repeat(self._starts[:-1], self.ds)[:, None]
        return rows, np.ones(rows.shape, dtype=np.int64)

    def total(self, ring: Ring, points: Array) -> Array:
        """Multiply the groups' complete homogeneous polynomials, by their recurrence."""
        result = ring.ones(1)
        for start, stop, degree in zip(self._starts, self._starts[1:], self.ds):
            group = points[start:stop]
            if degree == 1:
                result = ring.mul(result, ring.sum(group))
                continue
            limits.require("variables", group.shape[0] * degree, "the steps of the hidden sum")
            sums = [ring.ones(1)] + [ring.constants([0])] * degree
            for letter in range(group.shape[0]):
                for k in range(degree):
                    sums[k + 1] = ring.add(sums[k + 1], ring.mul(sums[k], group[letter]))
            result = ring.mul(result, sums[degree])
        return result

    def _text(self) -> str:
        if len(self.ns) == 1:
            return f"veronese({self.ns[0]}, {self.ds[0]})"
        return f"segre_veronese({list(self.ns)}, {list(self.ds)})"
