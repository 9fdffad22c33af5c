"""Sums of products of tensors over any ring, by variable elimination."""

import heapq
from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

from algkron import limits
from algkron.exact.rings import Array, Ring


class Factor(NamedTuple):
    """A tensor with one distinct label for each axis but the last."""

    labels: tuple[int, ...]
    array: Array


def contract(ring: Ring, factors: Sequence[Factor]) -> Array:
    """Multiply the factors and sum over every label, smallest intermediate table first."""
    sizes = {i: n for f in factors for i, n in zip(f.labels, f.array.shape)}
    pool = dict(enumerate(factors))
    holders: dict[int, set[int]] = {label: set() for label in sizes}
    for key, factor in pool.items():
        for label in factor.labels:
            holders[label].add(key)

    def scope(label: int) -> set[int]:
        return {other for key in holders[label] for other in pool[key].labels}

    def cost(label: int) -> int:
        return prod(sizes[other] for other in scope(label))

    queue = sorted((cost(label), label) for label in sizes)
    while queue:
        table, label = heapq.heappop(queue)
        if label not in holders or table != cost(label):
            continue
        limits.require("entries", table, "the largest table in the sum over hidden states")
        others = tuple(sorted(scope(label) - {label}))
        keys = sorted(holders.pop(label))
        terms = [_align(pool.pop(key), (label, *others)) for key in keys]
        pool[keys[0]] = Factor(others, ring.sum(reduce(ring.mul, terms)))
        for other in others:
            holders[other] = holders[other].difference(keys) | {keys[0]}
            heapq.heappush(queue, (cost(other), other))
    return reduce(ring.mul, (factor.array for factor in pool.values()))


def _align(factor: Factor, labels: Sequence[int]) -> Array:
    """Give a factor one axis for each of `labels`, of length 1 where it has none."""
    axes = [factor.labels.index(label) for label in labels if label in factor.labels]
    lengths = dict(zip(factor.labels, factor.array.shape))
    shape = [lengths.get(label, 1) for label in labels]
    return factor.array.transpose(*axes, len(axes)).reshape(*shape, factor.array.shape[-1])
