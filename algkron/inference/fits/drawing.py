"""Drawing cases from conditional tables, with no list of all states."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

import numpy as np

from algkron.models.network import Network
from algkron.models.states import Product


def choose(weights: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each of some rows of a matrix, draw a column in proportion to its weight."""
    ends = np.cumsum(weights, axis=1)
    ends /= np.where(ends[:, -1:] > 0, ends[:, -1:], 1)
    # With the row's number added, all the ends are in one rising list.
    ladder = (ends + np.arange(len(ends))[:, None]).ravel()
    rungs = np.minimum(rows + rng.random(len(rows)), np.nextafter(rows + 1.0, 0))
    return np.searchsorted(ladder, rungs, side="right") - rows * weights.shape[1]


def ancestral(
    network: Network, tables: Sequence[np.ndarray], count: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw each variable after its parents, and return the observed ones as rows."""
    families = {own[0]: (own[1:], tables[b]) for own, b in zip(network.tensors, network.blocks)}
    rows = np.zeros((count, len(network.sizes)), dtype=np.int64)
    for child in TopologicalSorter({v: own[0] for v, own in families.items()}).static_order():
        parents, table = families[child]
        given = np.zeros(count, dtype=np.int64)
        if parents:
            given = Product(table.shape[1:]).indices(rows[:, parents])
        rows[:, child] = choose(table.reshape(len(table), -1).T.astype(float), given, rng)
    return rows[:, : network.observed]
