"""Runs the searches in fibres, and gives them room."""

import numpy as np

from algkron import limits
from algkron.base.arrays import grown
from algkron.toric.kernel import arrays, search, trie
from algkron.toric.kernel.bits import DONE, FULL, LARGEST, OVERFLOW
from algkron.toric.moves import Moves


def _for_points(count: int, width: int) -> dict[str, np.ndarray]:
    limits.require("matrix", count * width, "the entries of the points in one fibre")
    return {
        "points": np.empty((count, width), dtype=np.int32),
        "table": np.full(4 * count, -1),
        "slots": np.empty(count, dtype=np.int64),
    }


def minimise(given: Moves, candidates: Moves, report: arrays.Report) -> np.ndarray:
    """Return the indices of the candidates that are needed; see `reference.minimise`."""
    moves = Moves.stack([given, candidates]) if len(given) else candidates
    width, count, words = moves.width, len(moves), (moves.width + 63) // 64
    nodes = np.zeros((4 * count + 4 * trie.room(width), words + 2), dtype=np.uint64)
    own = search.Search(
        state=np.array([0, 0, 1]),
        starts=moves.starts,
        moves=arrays.entries_of(moves, LARGEST),
        kept=np.arange(count) < len(given),
        spans=np.zeros((2 * count + 1, 2), dtype=np.int64),
        steps=np.empty((2 * len(moves.values), 2), dtype=np.int32),
        nodes=nodes,
        links=np.empty(2 * count, dtype=np.int64),
        owners=np.empty(width, dtype=np.int64),
        ends=np.empty(4, dtype=np.int64),
        mask=np.empty(words, dtype=np.uint64),
        queue=trie.new_queue(nodes),
        hits=np.empty(2 * count, dtype=np.int64),
        **_for_points(1024, width),
    )
    while (status := search.advance(own)) != DONE:
        if status == OVERFLOW:
            raise OverflowError
        report(own.state[search.STEPS] // 2)
        nodes = grown(own.nodes, int(own.state[search.NODES]) + 2 * trie.room(width))
        more = _for_points(4 * len(own.points), width) if status == FULL else {}
        own = own._replace(nodes=nodes, queue=trie.new_queue(nodes), **more)
    return np.flatnonzero(own.kept[len(given) :])
