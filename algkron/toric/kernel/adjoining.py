"""The adjacent pairs of circuits, whose combinations are the circuits that vanish in a new
column.
"""

from typing import NamedTuple

import numpy as np

from algkron.base.arrays import grown
from algkron.base.compiling import inlined, lean
from algkron.base.cores import share
from algkron.toric.kernel import arrays, trie
from algkron.toric.kernel.bits import ONE, bit, population
from algkron.toric.moves import Moves

_EVEN = np.uint64(0x5555555555555555)
_WITNESSES = 64
_PAIRS = 5 * 10**8  # between two reports


class Supports(NamedTuple):
    """`masks` has two bits for each old column, one for each sign, and the trie files them.

    `folds` has the supports of the `falling` vectors modulo 64, and `fronts` the first words of
    their masks. No circuit is longer than `longest`.
    """

    masks: np.ndarray
    nodes: np.ndarray
    links: np.ndarray
    spans: np.ndarray
    falling: np.ndarray
    folds: np.ndarray
    fronts: np.ndarray
    longest: int


@lean
def _mark(
    starts: np.ndarray, places: np.ndarray, signs: np.ndarray, masks: np.ndarray, folds: np.ndarray
) -> None:
    for v in range(len(masks)):
        for e in range(starts[v], starts[v + 1]):
            if places[e] >= 0:
                masks[v, places[e] >> 5] |= bit(2 * places[e] + signs[e])
                folds[v] |= bit(places[e])


class Room(NamedTuple):
    """One thread's room. A circuit that lies between u and v does so for every v that has its
    columns outside u. Those are a row of `needs`, and the circuit is in `witnesses`.
    """

    union: np.ndarray
    queue: np.ndarray
    hits: np.ndarray
    needs: np.ndarray
    witnesses: np.ndarray


@inlined
def _is_witnessed(room: Room, mask: np.ndarray, v: int, count: int) -> bool:
    needs, first, second = room.needs, ~mask[0], ~mask[1]
    for i in range(np.uint64(count)):
        if not needs[i, 0] & first | needs[i, 1] & second and room.witnesses[i] != v:
            word = 2
            while word < len(mask) and not needs[i, word] & ~mask[word]:
                word += 1
            if word == len(mask):
                return True
    return False


@lean
def _adjacent(own: Supports, room: Room, out: np.ndarray, rising: np.ndarray) -> tuple[int, int]:
    """List pairs while they fit; return the rows of `rising` that were done, and the count.

    Such a row is a vector, its folded support, and the number of falling vectors to try.
    """
    masks, union, hits, end = own.masks, room.union, room.hits, 0
    for i in range(len(rising)):
        u, outside, size, known = rising[i, 0], ~np.uint64(rising[i, 1]), 0, 0
        if end + rising[i, 2] > len(out):
            return i, end
        for word in range(len(union)):
            size += population(masks[u, word])
        opposite, slack = (
            (masks[u, 0] & _EVEN) << ONE | masks[u, 0] >> ONE & _EVEN,
            own.longest - size,
        )
        for k in range(np.uint64(rising[i, 2])):
            if (population(own.folds[k] & outside) > slack) | (own.fronts[k] & opposite != 0):
                continue
            v, total = own.falling[k], 0
            for word in range(len(union)):
                union[word] = both = masks[u, word] | masks[v, word]
                total += own.longest + 1 if both & both >> ONE & _EVEN else population(both)
            # One more column leaves a plane. Otherwise no third circuit may lie between the two.
            if total > size + 1:
                if total > own.longest or _is_witnessed(room, union, v, min(known, _WITNESSES)):
                    continue
                tree, links, spans = own.nodes, own.links, own.spans
                if trie.divisors(tree, links, spans, out, hits, 1, union, room.queue, hits) == 3:
                    w = hits[0] if u != hits[0] != v else hits[1] if u != hits[1] != v else hits[2]
                    row = min(known, _WITNESSES // 2 + known % (_WITNESSES // 2))
                    for word in range(len(union)):
                        room.needs[row, word] = masks[w, word] & ~masks[u, word]
                    room.witnesses[row], known = w, known + 1
                    continue
            out[end, 0], out[end, 1], end = u, v, end + 1
    return len(rising), end


def adjacent(
    moves: Moves,
    old: np.ndarray,
    sides: tuple[np.ndarray, ...],
    longest: int,
    report: arrays.Report,
) -> np.ndarray:
    """Return the adjacent pairs; see `conformal.adjacent`."""
    count, length = len(moves), 2 * int(old.sum())
    masks, folds = (
        np.zeros((count, max(2, (length + 63) // 64)), np.uint64),
        np.zeros(count, np.uint64),
    )
    places = np.where(old, np.cumsum(old) - 1, -1)[moves.columns]
    _mark(moves.starts, places, moves.values < 0, masks, folds)
    nodes, links = np.zeros((1, masks.shape[1] + 2), np.uint64), np.empty(count, dtype=np.int64)
    state = np.array([0, 1])
    while not trie.plant(nodes, links, state, masks):
        nodes = grown(nodes, max(int(state[1]), 3 * count) + trie.room(64 * masks.shape[1]))
    rising, tried, falling = sides
    spans = np.zeros((count, 2), dtype=np.int64)  # Supports alone decide, so there are no entries.
    own = Supports(masks, nodes, links, spans, falling, folds[falling], masks[falling, 0], longest)

    def pairs(core: int, part: np.ndarray) -> np.ndarray:
        needs = np.empty((_WITNESSES + 1, masks.shape[1]), dtype=np.uint64)
        hits, witnesses = np.empty(3, dtype=np.int64), np.empty(_WITNESSES, dtype=np.int64)
        room = Room(needs[-1], trie.new_queue(nodes), hits, needs, witnesses)
        out, found = np.empty((len(falling) + 20_000, 2), dtype=np.int64), [spans[:0]]
        while len(part):
            done, end = _adjacent(own, room, out, part)
            part = part[done:]
            found.append(out[:end].copy())
        return np.concatenate(found)

    rows = np.column_stack([rising, folds[rising].view(np.int64), tried])
    if tried.sum() < 200_000:
        return pairs(0, rows)
    found, step = [], _PAIRS // len(falling) + 1
    for start in range(0, len(rows), step):
        report(count // 2)
        found += share(pairs, rows[start : start + step])
    return np.concatenate(found)
