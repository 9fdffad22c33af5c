"""Veronese and Segre-Veronese varieties."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from algkron import limits
from algkron.errors import InputError
from algkron.exact import inputs
from algkron.exact.rings import Array, Ring
from algkron.models.states import Multisets, Product, States
from algkron.models.symmetry import relabellings
from algkron.models.toric import Toric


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

    def symmetries(self) -> list[np.ndarray]:
        blocks = np.split(np.arange(sum(self.ds)), np.cumsum(self.ds)[:-1])
        return [image for block in blocks for image in relabellings(self.states, block.tolist())]

    def independent_parts(self) -> list[Toric]:
        return [SegreVeronese((n,), (d,)) for n, d in zip(self.ns, self.ds)]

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


def segre_veronese(ns: Any, ds: Any) -> SegreVeronese:
    """The product of projective spaces of dimensions `ns`, embedded in degrees `ds`.

    A state lists, factor by factor, the sorted indices of the parameters in its monomial.
    """
    spaces = tuple(inputs.integer(n, "a dimension", 0) for n in inputs.sequence(ns, "ns"))
    degrees = tuple(inputs.integer(d, "a degree", 1) for d in inputs.sequence(ds, "ds"))
    if not spaces or len(spaces) != len(degrees):
        raise InputError(
            f"each factor needs a dimension and a degree; got {len(spaces)} and {len(degrees)}"
        )
    limits.require("variables", sum(degrees), "the total degree")
    model = SegreVeronese(spaces, degrees)
    model.within_limits()
    digits = sum(min(n, d) * (n + d).bit_length() for n, d in zip(spaces, degrees))
    limits.require("variables", digits, "the number of bits in the count of monomials")
    return model


def veronese(n: int, d: int) -> SegreVeronese:
    """All monomials of degree `d` on projective `n`-space, with no coefficients.

    >>> veronese(1, 2).to_sympy().T
    Matrix([[t0**2, t0*t1, t1**2]])
    """
    return segre_veronese([n], [d])
