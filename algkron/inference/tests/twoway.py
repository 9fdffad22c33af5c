"""The exact tail of a two-way table, by the network algorithm.

Columns are filled one at a time. A node is the row sums that are left, and holds each value that
the statistic has reached with its chance. Bounds on what is to come settle most of them early.
"""

from contextlib import suppress
from math import comb, lgamma, log, pi, prod

import numpy as np

from algkron import progress
from algkron.base.budget import Spent
from algkron.base.kernels import NETWORK, Meanwhile
from algkron.inference.tests.columns import Scores
from algkron.inference.tests.columns import tail as plain_tail
from algkron.inference.tests.scores import DEVIANCE, PEARSON, TIE
from algkron.models.states import Product

_CASES = 2 * 10**6
_BUDGET = 10**9  # steps of the kernel, of a few nanoseconds each
_NODES, _ITEMS = 2**21, 2**22  # the most that one column may leave
_TALL, _SPARSE = 6, 1000  # rows from which, and cases up to which, the steps are forecast
_MERGING = 10  # cases in a column, below which its values are mostly those of others
_CROWDED = 10**3  # times more partial tables than that, of which too few will merge
_SORTING = 50  # steps for each value


def log_size(table: np.ndarray) -> float:
    """Estimate the logarithm of the number of tables, as if rows and columns were independent."""

    def ways(total: int, parts: int) -> float:
        return (
            log(comb(total + parts - 1, parts - 1))
            if parts < 99
            else (lgamma(total + parts) - lgamma(total + 1) - lgamma(parts))
        )

    rows, columns = table.sum(axis=1).tolist(), table.sum(axis=0).tolist()
    margins = sum(ways(r, len(columns)) for r in rows) + sum(ways(c, len(rows)) for c in columns)
    return margins - ways(sum(rows), table.size)


def _forecast(rows: np.ndarray, columns: np.ndarray) -> float:
    """Estimate the steps for a table so tall that bounds settle little: all nodes, all edges."""
    from algkron.inference.tests.kernel import network

    total = int(rows.sum())
    ways = np.zeros((rows[-1] + 1, total + 1))  # rising remainders, by their last and their sum
    ways[0, 0] = 1
    for bound in rows.tolist():
        sums, ways = ways.cumsum(axis=0), 0 * ways
        for value in range(bound + 1):
            ways[value, value:] = sums[value, : total + 1 - value]
    nodes, left, steps = ways.sum(axis=0), total, 0.0
    for column in columns[:-2].tolist():
        typical = np.diff(np.rint(np.cumsum(rows) * left / total), prepend=0).astype(np.int64)
        steps += nodes[left] * network.edges(typical[None], column)
        left -= column
    return steps * network.EDGE / 2


def _is_crowded(table: np.ndarray) -> bool:
    """Tell whether far too many parts of a table with two rows stay open, as if p is not extreme.

    Those are the points of an ellipsoid whose squared radius is about X². Columns with equal sums
    may merge, and small ones do, so only one of each large sum is counted.
    """
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    means, distinct = np.outer(rows, columns) / rows.sum(), np.unique(columns[:-2])
    pearson, df = ((table - means) ** 2 / means).sum(), len(columns) - 1
    distinct = distinct[distinct >= _MERGING]
    if len(rows) != 2 or not df / 2 < pearson < 3 * df or not len(distinct):
        return False
    ball = len(distinct) / 2 * log(pi * min(pearson, len(distinct))) - lgamma(len(distinct) / 2 + 1)
    axes = np.log(distinct * np.prod(rows / rows.sum())).sum() / 2
    return bool(ball + axes > log(_CROWDED * _ITEMS))


def tail(table: np.ndarray, kind: int) -> float | None:
    """Return the p-value of a table with no empty row or column, or None past the budget."""

    def keys(own: np.ndarray) -> int:
        return prod(sorted(r + 1 for r in own.sum(axis=1).tolist()))

    table = min(table, table.T, key=lambda own: (len(own), keys(own)))
    total = int(table.sum())
    if total > _CASES or keys(table) >= 2**62:
        return None
    table = table.astype(np.int64)[np.argsort(table.sum(axis=1))][:, np.argsort(table.sum(axis=0))]
    if kind != PEARSON and _is_crowded(table):  # Pearson's values are rational, and merge more.
        return None
    rows, columns, whole = table.sum(axis=1), table.sum(axis=0), np.arange(total + 1.0)
    logs = np.fromiter(map(lgamma, range(1, total + 2)), float, total + 1)
    values = whole**2 if kind == PEARSON else logs
    values = 2 * whole * np.log(np.maximum(whole, 1)) if kind == DEVIANCE else values
    across, down = np.ones(len(rows)), np.ones(len(columns))
    if kind == PEARSON:
        across, down = total / rows, 1 / columns
    observed = float(across @ values[table] @ down)
    least = total if kind == PEARSON else values[rows].sum() + values[columns].sum() - values[total]
    scale = max(observed - least, 1) if kind in (PEARSON, DEVIANCE) else 1
    threshold = observed - TIE * scale - 4e-15 * observed
    scores = Scores(values, across, down)
    with suppress(Spent):
        return plain_tail(table, scores, logs, threshold, Meanwhile(NETWORK, 0))
    return _by_the_kernel(table, kind, scores, logs, threshold)


def _by_the_kernel(
    table: np.ndarray, kind: int, scores: Scores, logs: np.ndarray, threshold: float
) -> float | None:
    from algkron.inference.tests.kernel import network

    rows, columns, (values, across, down) = table.sum(axis=1), table.sum(axis=0), scores
    if len(rows) >= _TALL and rows.sum() <= _SPARSE and _forecast(rows, columns) > _BUDGET:
        return None
    nodes, starts = rows[None, :].copy(), np.array([0, 1])
    pasts, chances, found, budget = np.zeros(1), np.ones(1), 0.0, _BUDGET
    for stage in range(len(columns) - 2):
        progress.report(f"column {stage + 1} of {len(columns)}: {len(pasts):,} partial tables")
        edges = network.edges(nodes, columns[stage])
        # The columns up to the middle cost about as much as this one.
        if edges * network.EDGE * max(1, (len(columns) - stage - 2) // 2) > budget:
            return None
        room = min(_NODES, 4 * edges + 1000, prod(r + 1 for r in rows[:-1].tolist()))
        codes = _hash_table(room)
        owners = _hash_table(min(_ITEMS, 4 * edges * np.diff(starts).max() + 1000))
        reached, masses = np.empty(len(owners)), np.zeros(len(owners))
        settled, budget = network.advance(
            nodes, starts, pasts, chances, network.tails(starts, chances), kind, values, logs,
            across, columns[stage:], down[stage:], threshold, rows, codes, owners, reached, masses,
            budget,
        )  # fmt: skip
        used, found = np.flatnonzero(owners >= 0), found + settled
        if budget < 0 or not len(used):
            return None if budget < 0 else min(found, 1.0)
        budget -= _SORTING * len(used)
        used = used[np.lexsort([reached[used], owners[used]])]
        starts = np.flatnonzero(np.diff(owners[used], prepend=-1, append=-1))
        nodes = Product(tuple((rows + 1).tolist())).at(codes[owners[used[starts[:-1]]]])
        pasts, chances = reached[used], masses[used]
    joined = np.column_stack([nodes[:, :-2], nodes[:, -2:].sum(axis=1)])
    if network.edges(joined, columns[-2]) * network.EDGE > budget:
        return None
    sums = network.tails(starts, chances)
    terms = values, logs, across, columns[-2:], down[-2:], threshold
    settled, budget = network.finish(joined, nodes, starts, pasts, sums, *terms, budget)
    return None if budget < 0 else min(found + settled, 1.0)


def _hash_table(room: float) -> np.ndarray:
    return np.full(2 ** int(2 * room - 1).bit_length(), -1, dtype=np.int64)
