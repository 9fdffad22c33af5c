"""The states on which a product of tables is positive, counted without listing them."""

from collections.abc import Sequence
from math import prod

import numpy as np

from algkron import limits
from algkron.exact.rings import Elements
from algkron.models.network import free_network
from algkron.models.variables import Face

Masks = Sequence[tuple[Face, np.ndarray]]


def _integer(numerator: int, _: int) -> int:
    return numerator


def support(
    sizes: Sequence[int], masks: Masks, faces: Sequence[Face]
) -> tuple[int, list[np.ndarray]]:
    """Return how many states every mask allows, and which cells of each face they fall in.

    The number is a contraction of the masks, and its derivative by a table of ones is a margin.
    """
    binding = [(face, mask) for face, mask in masks if not mask.all()]
    ones = [np.ones([sizes[v] for v in face], dtype=bool) for face in faces]
    if not binding:
        return prod(sizes), ones
    tensors, tables = zip(*binding, *zip(faces, ones))
    network = free_network(sizes, tensors, 0)
    words = 2 + prod(sizes).bit_length() // 256
    limits.require("entries", words * network.footprint, "the terms of a count of the fitted zeros")
    point = np.concatenate([table.ravel() for table in tables]).astype(int).astype(object)
    nowhere = np.zeros((1, 0), dtype=np.int64)
    row = network.derivatives(Elements(_integer), point[:, None], nowhere, True)[0]
    return row[-1], [row[network.positions(b)] > 0 for b in range(len(binding), len(tensors))]


def free_entries(cells: np.ndarray) -> int:
    """Return the dimension of the conditional tables that are positive on just these cells."""
    return int(cells.sum() - cells.any(axis=0).sum())
