"""Runs a completion: prepares its arrays, gives them room, and shares its large batches."""

from collections.abc import Callable

import numpy as np

from algkron.base.arrays import grown
from algkron.base.cores import cores, share
from algkron.exact.sparse import largest
from algkron.toric.kernel import arrays, completion, pairs, queue, trie
from algkron.toric.kernel.arrays import Report, narrow
from algkron.toric.kernel.bits import CROWDED, DONE, LARGEST, OVERFLOW, UNPAIRED
from algkron.toric.kernel.store import (
    COUNT,
    INPUT,
    KEY,
    NODES,
    PAIRED,
    QUEUED,
    THRESHOLDS,
    Basis,
    Quotients,
    Terms,
    Work,
)
from algkron.toric.moves import Moves
from algkron.toric.order import Order

_WEIGHT = 2**44  # bounds a weight, so that entries of a useful size leave sums within int64
_ENTRIES = 2**22  # of the vectors in one batch, between two reports
_WORDS = 256  # of each slice, swept at once


def _terms(order: Order) -> Terms:
    width, cut = len(order.grading), order.truncation
    weights, grading = narrow(order.weights, _WEIGHT), narrow(order.grading, _WEIGHT)
    bounds = weights[:0] if cut is None else narrow(cut.gradings, _WEIGHT)
    caps = [] if cut is None else [max(-1, min(cap, 2**61)) for cap in cut.caps.tolist()]
    top = min(LARGEST, 2**60 // (int(abs(np.vstack([weights, grading, bounds])).sum(1).max()) + 1))
    ranks = np.full(64 * (width // 64 + bool(width % 64)), width)
    ranks[order.columns] = np.arange(len(order.columns))
    counted = np.packbits(ranks < width, bitorder="little").view("<u8").astype(np.uint64)
    graded = bool(grading[order.columns].all())
    sugar = np.maximum(order.sugar // (largest(order.sugar) * width // LARGEST + 1), 1)
    return Terms(
        grading,
        sugar.astype(np.int64) * (ranks[:width] < width),
        weights,
        ranks,
        counted,
        bounds,
        np.array(caps, dtype=np.int64),
        order.tie,
        shift=0 if graded else 62 - (int(grading.sum()) * top).bit_length(),
        levels=min(max(256 // width, 2), len(THRESHOLDS)),
        largest=top,
        graded=graded,
        near=int(grading.max()) if graded else 0,
    )


class _Completion:
    def __init__(self, moves: Moves, order: Order) -> None:
        self.terms, self.width = (terms := _terms(order)), moves.width
        self._rooms: dict[int, tuple[Work, Quotients, np.ndarray]] = {}
        inputs = arrays.entries_of(moves, terms.largest)
        keys = moves.graded(terms.grading).astype(np.int64) << terms.shift
        if terms.shift:
            sugar = np.maximum(moves.graded(terms.sugar), moves.signed(-1).graded(terms.sugar))
            keys += np.minimum(sugar.astype(np.int64), (1 << terms.shift) - 1)
        ranked = np.argsort(keys, kind="stable")  # A sorted array is a heap.
        self.basis = Basis(
            np.array([0, 0, len(moves), 1, -1]),
            np.zeros((1, 2), dtype=np.int64),
            inputs[:0],
            np.zeros((0, len(terms.weights) + 1), dtype=np.int64),
            np.zeros(0, dtype=np.uint64),
            np.zeros(0, dtype=np.uint64),
            np.zeros(0, dtype=np.uint64),
            np.zeros((terms.levels * self.width, 0), dtype=np.uint64),
            np.zeros((1, len(terms.counted) + 2), dtype=np.uint64),
            np.zeros(0, dtype=np.int64),
            np.column_stack([keys[ranked], (ranked << 32) + INPUT]),
            moves.starts,
            inputs,
        )
        self.make_room()

    def make_room(self) -> None:
        basis = self.basis
        count, queued, used = basis.state[[COUNT, QUEUED, NODES]].tolist()
        links = grown(basis.links, max(count + 1, len(basis.input_starts) * 4 // 3, 200))
        size, written = len(links), max(basis.spans[count, 0], len(basis.inputs) * 3 // 2, 2000)
        self._rooms.clear()
        by_vector = ("costs", "plus", "minus", "squares")
        self.basis = basis._replace(
            links=links,
            spans=grown(basis.spans, size + 1),
            entries=grown(basis.entries, int(written) + self.width),
            slices=grown(basis.slices, size // 64 + 1, axis=1),
            nodes=grown(basis.nodes, max(used, 3 * size) + trie.room(self.width)),
            heap=grown(basis.heap, queued + size),
            **{name: grown(getattr(basis, name), size) for name in by_vector},
        )

    def room(self, core: int) -> tuple[Work, Quotients, np.ndarray]:
        """Return what one core needs to reduce and to pair, and an array for its pairs."""
        if core not in self._rooms:
            width, size = self.width, len(self.basis.links)
            r, own, holders, singles = np.zeros((4, width + 16), dtype=np.int64)[:, :width]
            work = Work(
                r,
                np.zeros((3, len(self.terms.counted)), dtype=np.uint64),
                np.zeros(len(self.terms.weights) + 1, dtype=np.int64),
                trie.new_queue(self.basis.nodes),
                np.empty(2, dtype=np.int64),
            )
            room = Quotients(
                own,
                np.full(width, pairs.NONE),
                holders,
                singles,
                np.empty(64, dtype=np.int64),
                np.empty(_WORDS, dtype=np.uint64),
                np.empty(_WORDS, dtype=np.int64),
                np.empty(size + 1, dtype=np.int64),
                np.empty(size + 1, dtype=np.int64),
                np.empty(size + 64, dtype=np.uint64),
            )
            self._rooms[core] = work, room, np.empty((2 * size, 2), dtype=np.int64)
        return self._rooms[core]

    def listed(self, kernel: Callable[..., int], items: np.ndarray) -> list[tuple[np.ndarray, ...]]:
        """Share a kernel that lists at most one vector for each item."""

        def job(core: int, part: np.ndarray) -> tuple[np.ndarray, ...]:
            starts = np.zeros(len(part) + 1, dtype=np.int64)
            out = np.empty((len(part) * self.width, 2), dtype=np.int32)
            if (count := kernel(self.basis, self.terms, self.room(core)[0], part, starts, out)) < 0:
                raise OverflowError
            return starts[: count + 1], out[: starts[count]].copy()

        return (
            share(job, items)
            if len(items) * (len(self.basis.links) + 3000) > 10**6
            else [job(0, items)]
        )

    def reduce_batch(self) -> None:
        state, codes = self.basis.state, np.empty(_ENTRIES // self.width + 1, dtype=np.int64)
        codes = codes[: queue.take_least(self.basis.heap, state[QUEUED], codes)]
        state[QUEUED] -= len(codes)
        for starts, found in self.listed(completion.sift, codes):
            while len(starts) > 1:
                done = completion.absorb(self.basis, self.terms, self.room(0)[0], starts, found)
                if done < 0:
                    raise OverflowError
                if len(starts := starts[done:]) > 1:
                    self.make_room()

    def _pairs(self, core: int, part: np.ndarray) -> np.ndarray:
        room, found = self.room(core), [self.basis.heap[:0]]
        while len(part):
            done, count = completion.pair_up(self.basis, self.terms, *room, part)
            part = part[done:]
            found.append(room[2][:count].copy())
        return np.concatenate(found)

    def pair_batch(self) -> None:
        state = self.basis.state
        most = cores() * (_ENTRIES // (500 + self.width * 4))
        items = np.arange(state[PAIRED], min(state[COUNT], state[PAIRED] + most))
        rows = np.concatenate(share(self._pairs, items))
        heap = grown(self.basis.heap, int(state[QUEUED] + state[COUNT]) + len(rows))
        queue.push_all(heap, state[QUEUED], rows)
        self.basis = self.basis._replace(heap=heap)
        state[PAIRED], state[QUEUED], state[KEY] = items[-1] + 1, state[QUEUED] + len(rows), -1

    def run(self, report: Report) -> list[tuple[np.ndarray, ...]]:
        while (status := completion.advance(self.basis, self.terms, *self.room(0))) != DONE:
            if status == OVERFLOW:
                raise OverflowError
            report(self.basis.state[COUNT])
            {CROWDED: self.reduce_batch, UNPAIRED: self.pair_batch}.get(status, self.make_room)()
        items, step = np.arange(self.basis.state[COUNT]), _ENTRIES // self.width + 1
        batches = (items[k : k + step] for k in range(0, len(items) + 1, step))
        return [part for own in batches for part in self.listed(completion.interreduce, own)]


def complete(moves: Moves, order: Order, report: Report) -> Moves:
    """Return the reduced Gröbner basis, given moves that generate the lattice's ideal."""
    parts = _Completion(moves, order).run(report)
    starts = np.cumsum(np.concatenate([[0], *(np.diff(starts) for starts, _ in parts)]))
    return arrays.as_moves(moves.width, starts, np.concatenate([entries for _, entries in parts]))
