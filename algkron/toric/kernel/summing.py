"""Runs one column of a Graver basis: prepares its arrays, and shares its large batches."""

import numpy as np

from algkron.base.arrays import grown
from algkron.base.cores import cores, share
from algkron.toric.kernel import arrays, sums
from algkron.toric.kernel.bits import DONE, FULL, LARGEST, OVERFLOW, UNPAIRED
from algkron.toric.kernel.sums import ACTIVE, COUNT, PAIRED, Pool, Room
from algkron.toric.moves import Moves
from algkron.toric.signs import Box

_PAIRS = 10**9  # between two reports
_FACTORS = np.random.default_rng(0).integers(2**62, size=4096)


class _Column:
    def __init__(self, moves: Moves, old: np.ndarray, column: int, box: Box) -> None:
        self.first, count, width = len(moves), int(old.sum()), moves.width
        share = 2 ** (min(max(64 // count, 1), 16).bit_length() - 1)  # It divides a word.
        factors = np.resize(_FACTORS, width) * (old | (np.arange(width) == column))
        self.pool = Pool(
            np.array([len(moves), 0, 0, 0, 0, 0]),
            moves.starts,
            arrays.entries_of(moves),
            np.zeros((0, 3), dtype=np.int64),
            np.zeros(0, dtype=np.int64),
            np.zeros((0, 2), dtype=np.int64),
            np.zeros((0, 4), dtype=np.int64),
            np.zeros((0, max(2, (2 * count * share + 63) // 64)), dtype=np.uint64),
            np.zeros((2, 0), dtype=np.int64),
            np.zeros((2, 0), dtype=np.uint64),
            np.where(old, np.cumsum(old) - 1, -1),
            factors,
            *box.clipped(4 * LARGEST),
            column,
            share,
            box.is_symmetric(old),
        )
        self.make_room()
        sums.enter(self.pool, 0, len(moves), True)

    def make_room(self) -> None:
        pool, count = self.pool, int(self.pool.state[COUNT])
        size = len(facts := grown(pool.facts, count + 200))
        self.pool = pool._replace(
            facts=facts,
            starts=grown(pool.starts, size + 1),
            entries=grown(pool.entries, int(pool.starts[count]) + 200 * len(pool.places)),
            table=np.full(2 ** (2 * (size - self.first)).bit_length(), -1),
            heap=grown(pool.heap, size),
            active=grown(pool.active, size),
            masks=grown(pool.masks, size),
            sides=grown(pool.sides, size, axis=1),
            fronts=grown(pool.fronts, size, axis=1),
        )
        sums.enter(self.pool, self.first, count, False)

    def room(self) -> tuple[Room, np.ndarray]:
        words = self.pool.masks.shape[1]
        room = Room(
            np.zeros(len(self.pool.places), dtype=np.int64),
            np.zeros(words, dtype=np.uint64),
            np.zeros(words, dtype=np.uint64),
            np.empty((sums.RULES, words), dtype=np.uint64),
            np.empty((sums.RULES, 2), dtype=np.int64),
        )
        return room, np.empty((len(self.pool.facts) + 1000, 2), dtype=np.int64)

    def _pairs(self, core: int, part: np.ndarray) -> np.ndarray:
        (room, out), found = self.room(), [np.zeros((0, 2), dtype=np.int64)]
        while len(part):
            done, count = sums.sum_up(self.pool, room, out, part)
            part = part[done:]
            found.append(out[:count].copy())
        return np.concatenate(found)

    def pair_batch(self) -> None:
        pool, state, r = self.pool, self.pool.state, self.room()[0].r
        stop = min(state[ACTIVE], state[PAIRED] + cores() * (64 + _PAIRS // state[ACTIVE]))
        heights = pool.active[state[PAIRED] : stop, sums.HEIGHT]
        items = state[PAIRED] + np.flatnonzero(heights > 0 if pool.symmetric else heights)
        pairs, state[PAIRED] = np.concatenate(share(self._pairs, items)), stop
        while (done := sums.absorb(self.pool, r, pairs)) < len(pairs):
            if done < 0:
                raise OverflowError
            pairs = pairs[done:]
            self.make_room()


def sums_in(moves: Moves, old: np.ndarray, column: int, box: Box, report: arrays.Report) -> Moves:
    """Return the moves with their irreducible sums; see `conformal.sums_in`."""
    run = _Column(moves, old, column, box)
    state = run.pool.state
    while (status := sums.advance(run.pool, *run.room())) != DONE:
        if status == OVERFLOW:
            raise OverflowError
        if status == FULL:
            run.make_room()
        report(state[COUNT] // 2)
        while status == UNPAIRED and state[PAIRED] < state[ACTIVE]:
            run.pair_batch()
            report(state[COUNT] // 2)
    return arrays.as_moves(moves.width, run.pool.starts[: state[COUNT] + 1], run.pool.entries)
