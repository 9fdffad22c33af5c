"""The steps of Graver bases and circuits in plain Python: for small inputs and entries of any
size.
"""

import heapq
from collections.abc import Callable
from operator import add

import numpy as np

from algkron.exact.inputs import integer_array
from algkron.toric.moves import Moves
from algkron.toric.signs import Box

Spend = Callable[[int], None]
Vector = tuple[int, ...]


def _signs(vector: Vector, columns: list[int]) -> int:
    return sum(1 << 2 * j + (vector[j] < 0) for j in columns if vector[j])


def sums_in(moves: Moves, old: np.ndarray, column: int, box: Box, spend: Spend) -> Moves:
    """Add the vectors that are minimal on the `old` columns together with a new one.

    The moves are those that are minimal on the old columns, within the box there. Each new vector
    is the sum of two that agree in sign on those, and differ in the new column.
    """
    before = np.flatnonzero(old).tolist()
    after, bounds = [*before, column], list(zip(box.lower.tolist(), box.upper.tolist()))
    queue = sorted((sum(abs(u[j]) for j in before), u) for u in moves)
    kept: list[tuple[Vector, int]] = []
    while queue:
        _, u = heapq.heappop(queue)
        signs, opposite = _signs(u, after), _signs(tuple(-x for x in u), before)
        spend(len(kept) // 2 + 3 * len(u))
        if any(not own & ~signs and all(abs(g[j]) <= abs(u[j]) for j in after) for g, own in kept):
            continue
        for v in (v for v, own in kept if u[column] * v[column] < 0 and not own & opposite):
            spend(len(u))
            w = tuple(map(add, u, v))
            if all(bounds[j][0] <= w[j] <= bounds[j][1] for j in before):
                heapq.heappush(queue, (sum(abs(w[j]) for j in before), w))
        kept.append((u, signs))
    return Moves.of(integer_array([u for u, _ in kept]).reshape(-1, moves.width))


def adjacent(
    moves: Moves, old: np.ndarray, sides: tuple[np.ndarray, ...], longest: int, spend: Spend
) -> np.ndarray:
    """Return the pairs of circuits on the `old` columns that agree in sign, with no third between.

    `sides` lists the rising circuits, how many of the falling ones to try for each, and the falling
    ones. An adjacent pair covers at most `longest` old columns.
    """
    (rising, tried, falling), columns = (
        (own.tolist() for own in sides),
        np.flatnonzero(old).tolist(),
    )
    spend(len(moves) * moves.width // 2 + sum(tried))
    signs, even, found = [_signs(u, columns) for u in moves], 4**moves.width // 3, []
    for u, count in zip(rising, tried):
        for v in falling[:count]:
            union = signs[u] | signs[v]
            if union.bit_count() <= longest and not union & union >> 1 & even:
                spend(len(signs) // 4)
                if sum(not own & ~union for own in signs) == 2:
                    found.append((u, v))
    return np.array(found, dtype=np.int64).reshape(-1, 2)
