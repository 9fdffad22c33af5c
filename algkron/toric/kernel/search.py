"""Minimisation by breadth-first search in fibres; see `reference.minimise`."""

from typing import NamedTuple

import numpy as np

from algkron.base.compiling import inlined, lean
from algkron.toric.kernel import trie
from algkron.toric.kernel.bits import DONE, FULL, LARGEST, OVERFLOW, PAUSED, ZERO, bit

NEXT, STEPS, NODES = range(3)  # the entries of `state`
_CONNECTED, _APART = -1, -2


class Search(NamedTuple):
    """The `moves` to decide, and both signs of those `kept` as `steps`, in the layout of a `Basis`.

    `table` numbers the `points` of one search, and `slots` has their places in it.
    """

    state: np.ndarray
    starts: np.ndarray
    moves: np.ndarray
    kept: np.ndarray
    spans: np.ndarray
    steps: np.ndarray
    nodes: np.ndarray
    links: np.ndarray
    points: np.ndarray
    table: np.ndarray
    slots: np.ndarray
    owners: np.ndarray
    ends: np.ndarray
    mask: np.ndarray
    queue: np.ndarray
    hits: np.ndarray


@inlined
def _visit(points: np.ndarray, count: int, table: np.ndarray, slots: np.ndarray) -> bool:
    """Enter point `count` in the hash table, unless an equal point is there already."""
    code = np.uint64(0)
    for j in range(np.uint64(points.shape[1])):
        code += np.uint64(points[count, j]) * ((j * j * j + j + np.uint64(1)) ** np.uint64(3))
    slot = np.int64((code * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(33)) & (len(table) - 1)
    while table[slot] >= 0:
        differs = False
        for j in range(np.uint64(points.shape[1])):
            differs |= points[table[slot], j] != points[count, j]
        if not differs:
            return False
        slot = (slot + 1) & (len(table) - 1)
    table[slot], slots[count] = count, slot
    return True


@lean
def _explore(own: Search) -> int:
    """Search from both terms until they share a column, or one has nowhere to go.

    The first has the even rows of `points`, and the second the odd ones. `owners` has a bit for
    each that has met a column, and `ends` their next rows to fill.
    """
    points, steps, mask, ends, heads = own.points, own.steps, own.mask, own.ends[:2], own.ends[2:]
    for side in range(2):
        heads[side], ends[side] = side, side + 2 * _visit(points, side, own.table, own.slots)
    while heads[0] < ends[0] and heads[1] < ends[1]:
        side = int(ends[1] < ends[0])
        point, heads[side] = points[heads[side]], heads[side] + 2
        for word in range(len(mask)):
            part, found = point[64 * word :], ZERO
            for j in range(np.uint64(min(64, len(part)))):
                found |= np.uint64(part[j] > 0) << j
            mask[word] = found
        nodes, links, spans, hits = own.nodes, own.links, own.spans, own.hits
        for k in range(trie.divisors(nodes, links, spans, steps, point, 1, mask, own.queue, hits)):
            row = ends[side]
            if row >= len(points):
                return FULL
            for j in range(np.uint64(len(point))):
                points[row, j] = point[j]
            for e in range(spans[hits[k], 0], spans[hits[k] + 1, 0]):
                column = steps[e, 0]
                points[row, column] = entry = point[column] - steps[e, 1]
                own.owners[column] |= (entry > 0) << side
                if entry > LARGEST or own.owners[column] == 3:
                    return OVERFLOW if entry > LARGEST else _CONNECTED
            ends[side] += 2 * _visit(points, row, own.table, own.slots)
    return _APART


@inlined
def _allow(own: Search, start: int, stop: int, sign: int) -> None:
    item, moves = own.state[STEPS], own.moves
    end = own.spans[item, 0]
    for word in range(len(own.mask)):
        own.mask[word] = ZERO
    for side in range(2):
        own.spans[item, 1] = end
        for e in range(start, stop):
            if (sign * moves[e, 1] < 0) == side:
                own.steps[end, 0], own.steps[end, 1], end = moves[e, 0], sign * moves[e, 1], end + 1
                own.mask[moves[e, 0] >> 6] |= ZERO if side else bit(moves[e, 0])
    own.spans[item + 1, 0] = end
    own.state[NODES] = trie.insert(own.nodes, own.links, own.state[NODES], own.mask, item)
    own.state[STEPS] += 1


@lean
def advance(own: Search) -> int:
    """Decide moves for a fraction of a second. Those marked in `kept` beforehand are given."""
    state, width, effort = own.state, len(own.owners), 0
    while state[NEXT] < len(own.kept):
        i = state[NEXT]
        start, stop = own.starts[i], own.starts[i + 1]
        if effort > 10**5 or state[NODES] + 2 * trie.room(width) > len(own.nodes):
            return PAUSED
        if not own.kept[i]:
            for j in range(np.uint64(width)):
                own.points[0, j] = own.points[1, j] = own.owners[j] = 0
            for e in range(start, stop):
                column, side = own.moves[e, 0], int(own.moves[e, 1] < 0)
                own.points[side, column], own.owners[column] = abs(own.moves[e, 1]), 1 << side
            outcome = _explore(own)
            if outcome >= 0:
                return outcome
            for side in range(2):
                for row in range(side, own.ends[side], 2):
                    own.table[own.slots[row]] = -1
            own.kept[i], effort = outcome == _APART, effort + own.ends[0]
        for sign in range(-1, 2 if own.kept[i] else -1, 2):
            _allow(own, start, stop, sign)
        state[NEXT] += 1
    return DONE
