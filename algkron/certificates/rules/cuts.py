"""Upper bound: flattenings across cuts of a tensor network.

Split the tensors in two, and fix the observed indices that both sides carry. What is left
is a matrix that factors through the summed indices which cross the cut, so its rank is at
most the product of their sizes. The gradients are then counted as in `flattening`.
"""

from collections.abc import Collection
from math import prod

import numpy as np

from algkron.certificates import format
from algkron.certificates.evidence import UpperBound
from algkron.certificates.rules.flattening import codimension
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.network import NETWORK, Network


def crossing(network: Network, side: Collection[int]) -> tuple[list[list[int]], int]:
    """Return the observed indices on both sides, this one and the other; and the rank."""
    inside = {i for t in side for i in network.tensors[t]}
    outside = {i for t, tensor in enumerate(network.tensors) if t not in side for i in tensor}
    observed = set(range(network.observed))
    groups = [observed & inside & outside, observed & inside - outside, observed - inside]
    return list(map(sorted, groups)), prod(network.sizes[i] for i in inside & outside - observed)


def conditions(network: Network, side: Collection[int]) -> list[tuple[np.ndarray, int, int]]:
    """Return the rank conditions of a cut, as arguments of `flattening.forms`."""
    groups, capacity = crossing(network, side)
    varying = [v for v in range(network.observed) if network.sizes[v] > 1]
    table = np.arange(network.size).reshape([network.sizes[v] for v in varying])
    axes = [varying.index(v) for group in groups for v in group if v in varying]
    shape = [prod(network.sizes[v] for v in group) for group in groups]
    return [(matrix[None], 0, capacity) for matrix in table.transpose(axes).reshape(shape)]


class Cuts(UpperBound, by="cuts"):
    """Each cut is given by the tensors on one of its `sides`."""

    prime: int
    point: list[int]
    sides: list[list[int]]

    def bound(self, model: Model) -> int:
        network = model.fact(NETWORK)
        if network is None:
            raise CertificateError("a cut needs a model that is a tensor network")
        field, point = format.point(model, self.prime, self.point)
        found = []
        for side in self.sides:
            tensors = format.indices(side, "a side", 1, len(network.tensors))
            found += conditions(network, set(tensors.tolist()))
        return model.ambient - codimension(found, model.values(field, point), field)
