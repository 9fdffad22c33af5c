"""One column of the network algorithm; see `algkron.inference.tests.twoway`.

Node i has the row sums `nodes[i]`, and the values `pasts[starts[i]:starts[i + 1]]`, sorted.
"""

import math

import numpy as np

from algkron.base.compiling import compiled
from algkron.inference.tests.scores import DEVIANCE, GRID, PEARSON

Array = np.ndarray

EDGE, _ITEM, _NODE = 10, 12, 10  # their costs; that of a node is for each cell
_MIX = np.uint64(0x9E3779B97F4A7C15)


@compiled
def _fill(x: Array, left: Array, start: int, amount: int) -> None:
    """Put `amount` in the places from `start` on, as late as possible."""
    for i in range(len(x) - 1, start - 1, -1):
        x[i] = min(left[i], amount)
        amount -= x[i]


@compiled
def _next(x: Array, left: Array) -> bool:
    """Step to the next column with the same sum, in lexicographic order."""
    later = x[-1]
    for i in range(len(x) - 2, -1, -1):
        if later > 0 and x[i] < left[i]:
            x[i] += 1
            _fill(x, left, i + 1, later - 1)
            return True
        later += x[i]
    return False


@compiled
def edges(nodes: Array, amount: int) -> float:
    """Estimate the number of columns with this sum under all the nodes, from a sample of them."""
    total, stride = 0.0, len(nodes) // 50 + 1
    for node in range(0, len(nodes), stride):
        ways = np.zeros(amount + 1)
        ways[0] = 1
        for bound in nodes[node]:
            sums = np.cumsum(ways)
            for k in range(amount + 1):
                ways[k] = sums[k] - (sums[k - bound - 1] if k > bound else 0)
        total += ways[amount]
    return total * stride


@compiled
def _greedy(values: Array, amount: int, sizes: Array) -> float:
    """Return the largest sum of a convex function on parts that fit the rising `sizes`."""
    total = 0.0
    for i in range(len(sizes) - 1, -1, -1):
        part = min(amount, sizes[i])
        total, amount = total + values[part], amount - part
    return total


@compiled
def _bounds(
    left: Array, kind: int, values: Array, across: Array, columns: Array, down: Array
) -> tuple[float, float]:
    """Bound the score of the remaining columns.

    From below, cell by cell with the multipliers of independence. From above, by letting each
    row, or each column, be as uneven as it can on its own.
    """
    total, low, by_rows, by_columns = columns.sum(), 0.0, 0.0, 0.0
    for i, row in enumerate(left):
        if kind == PEARSON:
            low += across[i] * row * row / total
            by_rows += across[i] * row * min(row * down[0], 1.0)
            continue
        by_rows += _greedy(values, row, columns)
        for column in columns[: len(columns) * (row > 0)]:
            mean = row * column / total
            slope = 2 * (math.log(mean) + 1) if kind == DEVIANCE else math.log(mean)
            x = int(mean)
            y = min(x + 1, total)
            low += min(values[x] + slope * (mean - x), values[y] + slope * (mean - y))
    for column in columns:
        if kind == PEARSON:
            most = 0.0
            for i, row in enumerate(left):
                most = max(most, min(row, column) * across[i])
            by_columns += most
        else:
            by_columns += _greedy(values, column, left)
    return low, min(by_rows, by_columns)


@compiled
def _slot(keys: Array, tags: Array, key: int, tag: int) -> int:
    """Return the place of a pair in a hash table, or the free place where it belongs."""
    mask = len(keys) - 1
    mixed = (np.uint64(key) * _MIX + np.uint64(tag)) * _MIX
    place = np.int64(mixed >> np.uint64(34)) & mask
    while keys[place] >= 0 and (keys[place] != key or tags[place] != tag):
        place = (place + 1) & mask
    return int(place)


@compiled
def _base(logs: Array, left: Array, amount: int, total: int) -> float:
    """Return the part of the logarithm of a column's chance that its entries do not change."""
    base = logs[amount] + logs[total - amount] - logs[total]
    for row in left:
        base += logs[row]
    return base


@compiled
def tails(starts: Array, chances: Array) -> Array:
    """Return the chance of each value and all higher ones at its node."""
    sums = chances.copy()
    for node in range(len(starts) - 1):
        for k in range(starts[node + 1] - 2, starts[node] - 1, -1):
            sums[k] += sums[k + 1]
    return sums


@compiled
def _reach(pasts: Array, start: int, stop: int, value: float) -> int:
    """Return the first place in a sorted stretch that holds at least `value`."""
    while start < stop:
        middle = (start + stop) >> 1
        if pasts[middle] < value:
            start = middle + 1
        else:
            stop = middle
    return start


@compiled
def advance(
    nodes: Array, starts: Array, pasts: Array, chances: Array, sums: Array, kind: int,
    values: Array, logs: Array, across: Array, columns: Array, down: Array, threshold: float,
    rows: Array, codes: Array, owners: Array, reached: Array, masses: Array, budget: int,
) -> tuple[float, int]:  # fmt: skip
    """Fill a column. Return the chance that is settled, and the budget that is left.

    The new nodes go in the hash table `codes`. Each value that is not settled goes in another,
    with its node's place in `owners`, itself in `reached` and its chance in `masses`.
    """
    amount, total, height = columns[0], columns.sum(), len(rows)
    blank, marks = np.zeros(len(codes), dtype=np.int64), np.zeros(len(owners), dtype=np.int64)
    lows, highs, settled, known, held = np.empty(len(codes)), np.empty(len(codes)), 0.0, 0, 0
    x, rest = np.empty(height, dtype=np.int64), np.empty(height, dtype=np.int64)
    for node, left in enumerate(nodes):
        base = _base(logs, left, amount, total)
        first, last = starts[node], starts[node + 1]
        _fill(x, left, 0, amount)
        while True:
            value, chance = 0.0, base
            for i in range(height):
                remainder, k = left[i] - x[i], i
                value += values[x[i]] * across[i] * down[0]
                chance -= logs[x[i]] + logs[remainder]
                # Rows that the statistic cannot tell apart are sorted, which merges nodes.
                while k and rest[k - 1] > remainder and across[k - 1] == across[i]:
                    rest[k], k = rest[k - 1], k - 1
                rest[k] = remainder
            code, chance = 0, math.exp(chance)
            for i in range(height):
                code = code * (rows[i] + 1) + rest[i]
            target = _slot(codes, blank, code, 0)
            if codes[target] < 0:
                codes[target], known = code, known + 1
                bounds = _bounds(rest, kind, values, across, columns[1:], down[1:])
                lows[target], highs[target] = bounds
                budget -= _NODE * height * len(columns)
            sure = _reach(pasts, first, last, threshold - value - lows[target])
            possible = _reach(pasts, first, sure, threshold - value - highs[target])
            settled += chance * sums[sure] if sure < last else 0.0
            budget -= EDGE + _ITEM * (sure - possible)
            for k in range(possible, sure if chance > 0 else 0):
                mark = np.int64((pasts[k] + value) * GRID + 0.5)
                place = _slot(owners, marks, target, mark)
                if owners[place] < 0:
                    owners[place], marks[place], reached[place] = target, mark, pasts[k] + value
                    if (held := held + 1) > 0.7 * len(owners):
                        return 0.0, -1
                masses[place] += chance * chances[k]
            if budget < 0 or known > 0.7 * len(codes):
                return 0.0, -1
            if not _next(x, left):
                break
    return settled, budget


@compiled
def finish(
    joined: Array, nodes: Array, starts: Array, pasts: Array, sums: Array, values: Array,
    logs: Array, across: Array, columns: Array, down: Array, threshold: float, budget: int,
) -> tuple[float, int]:  # fmt: skip
    """Fill the last two columns. Return the chance that is settled, and the budget left.

    The last two rows are first filled as one, as in `joined`. If even their best split is
    extreme, all are.
    """
    amount, total, height = columns[0], columns.sum(), nodes.shape[1] - 1
    settled, x = 0.0, np.empty(height, dtype=np.int64)
    for node, left in enumerate(joined):
        a, b, first, last = nodes[node, -2], nodes[node, -1], starts[node], starts[node + 1]
        base = _base(logs, left, amount, total)
        _fill(x, left, 0, amount)
        while True:
            needed, chance, share = threshold, base, x[-1]
            for i in range(height):
                chance -= logs[x[i]] + logs[left[i] - x[i]]
            for i in range(height - 1):
                needed -= across[i] * (values[x[i]] * down[0] + values[left[i] - x[i]] * down[1])
            low, high = max(0, share - b), min(a, share)
            best = min(max(share * a // max(a + b, 1), low), high)
            least = _least(best, low, high, share, a, b, values, across, down)
            budget -= EDGE
            if pasts[first] + least >= needed:
                settled += math.exp(chance) * sums[first]
            else:
                chance += logs[a] + logs[b] + logs[share] + logs[a + b - share] - logs[a + b]
                for y in range(low, high + 1):
                    gap = needed - _split(y, share, a, b, values, across, down)
                    sure = _reach(pasts, first, last, gap)
                    if sure < last:
                        own = logs[y] + logs[a - y] + logs[share - y] + logs[b - share + y]
                        settled += math.exp(chance - own) * sums[sure]
                budget -= 4 * (high - low)
            if budget < 0:
                return 0.0, -1
            if not _next(x, left):
                break
    return settled, budget


@compiled
def _split(y: int, share: int, a: int, b: int, values: Array, across: Array, down: Array) -> float:
    """Return the score of the last two rows, with sums a and b, when the corner holds y."""
    upper = values[y] * down[0] + values[a - y] * down[1]
    return across[-2] * upper + across[-1] * (
        values[share - y] * down[0] + values[b - share + y] * down[1]
    )


@compiled
def _least(
    y: int,
    low: int,
    high: int,
    share: int,
    a: int,
    b: int,
    values: Array,
    across: Array,
    down: Array,
) -> float:
    """Return the least score of the last two rows. It is convex in the corner, and least near y."""
    least = _split(y, share, a, b, values, across, down)
    for step in (1, -1):
        for _ in range(high - y if step > 0 else y - low):
            value = _split(y + step, share, a, b, values, across, down)
            if value >= least:
                break
            y, least = y + step, value
    return least
