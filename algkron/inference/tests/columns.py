"""The exact tail of a two-way table in NumPy, for use until the network's kernel is compiled.

It fills the same columns, but has no bounds to settle a table early.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from algkron.base.budget import Budget, Spent
from algkron.inference.tests.scores import GRID

_HELD = 2 * 10**6  # partial tables at one time


class Scores(NamedTuple):
    """A cell's score is `values[count]` times `across[row]` times `down[column]`."""

    values: np.ndarray
    across: np.ndarray
    down: np.ndarray


def _fillings(left: np.ndarray, amount: int, budget: Budget) -> tuple[np.ndarray, np.ndarray]:
    """Return all columns with this sum under some rows of what is left, and whose each is."""
    owners, needed = np.arange(len(left)), np.full(len(left), amount)
    entries: list[np.ndarray] = []
    for i in range(left.shape[1] - 1):
        low = np.maximum(needed - left[:, i + 1 :].sum(axis=1)[owners], 0)
        counts = np.minimum(needed, left[owners, i]) - low + 1
        if counts.sum() > _HELD:
            raise Spent
        budget.spend(50 + counts.sum() // 8)
        entry = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts - low, counts)
        entries = [*(np.repeat(own, counts) for own in entries), entry]
        owners, needed = np.repeat(owners, counts), np.repeat(needed, counts) - entry
    return owners, np.array([*entries, needed])


def _chances(logs: np.ndarray, left: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Return the hypergeometric chance of each column, given the row sums that are left."""
    total, amount = left[:, 0].sum(), column[:, 0].sum()
    ways = logs[left].sum(axis=0) - (logs[column] + logs[left - column]).sum(axis=0)
    return np.asarray(np.exp(ways + logs[amount] + logs[total - amount] - logs[total]))


def tail(
    table: np.ndarray, scores: Scores, logs: np.ndarray, threshold: float, budget: Budget
) -> float:
    """Return the chance of a score that reaches the threshold. `logs` are those of factorials."""
    (values, across, down), amounts = scores, table.sum(axis=0).tolist()
    left, pasts, chances = table.sum(axis=1)[None], np.zeros(1), np.ones(1)
    for amount, weight in zip(amounts[:-2], down):
        owners, column = _fillings(left, amount, budget)
        chances = chances[owners] * _chances(logs, left[owners].T, column)
        pasts, left = pasts[owners] + across @ values[column] * weight, left[owners] - column.T
        keys = np.column_stack([np.rint(pasts * GRID), left])
        order = np.lexsort(keys.T)
        firsts = np.flatnonzero(np.diff(keys[order], axis=0, prepend=-1).any(axis=1))
        chances = np.add.reduceat(chances[order], firsts)
        pasts, left = pasts[order[firsts]], left[order[firsts]]

    found, starts = 0.0, np.flatnonzero(np.diff(left, axis=0, prepend=-1, append=-1).any(axis=1))
    for start, stop in pairwise(starts.tolist()):
        node, column = left[start, :, None], _fillings(left[[start]], amounts[-2], budget)[1]
        rest = across @ (values[column] * down[-2] + values[node - column] * down[-1])
        sums = np.append(np.cumsum(chances[start:stop][::-1])[::-1], 0)
        reached = sums[np.searchsorted(pasts[start:stop], threshold - rest)]
        found += float((_chances(logs, node, column) * reached).sum())
    return min(found, 1.0)
