"""Handing moves to the compiled loops and back, growing their arrays, and sharing their work."""

from collections.abc import Callable
from math import prod
from typing import TypeVar

import numpy as np

from algkron import limits
from algkron.base.cores import cores, threads
from algkron.exact.sparse import largest
from algkron.toric.kernel.bits import LARGEST
from algkron.toric.moves import Moves

R = TypeVar("R")
_HAND = 12  # items that are worth another core
Report = Callable[[int], None]


def narrow(array: np.ndarray, bound: int) -> np.ndarray:
    """Convert to int64, or raise OverflowError if an entry passes the bound."""
    if largest(array) > bound:
        raise OverflowError
    return np.ascontiguousarray(array, dtype=np.int64)


def entries_of(moves: Moves, bound: int = LARGEST) -> np.ndarray:
    """Return a row of a column and a value for each entry."""
    entries = np.empty((len(moves.values), 2), dtype=np.int32)
    entries[:, 0], entries[:, 1] = moves.columns, narrow(moves.values, bound)
    return entries


def as_moves(width: int, starts: np.ndarray, entries: np.ndarray) -> Moves:
    """Copy the vectors that a kernel has listed."""
    used = entries[: starts[-1]]
    return Moves(width, starts.copy(), used[:, 0].copy(), used[:, 1].astype(np.int64))


def grown(array: np.ndarray, needed: int, axis: int = 0) -> np.ndarray:
    """Return the array if it is this long, or else a copy with half as much room again."""
    if array.shape[axis] >= needed:
        return array
    shape = list(array.shape)
    shape[axis] = needed + needed // 2
    limits.require("matrix", array.itemsize * prod(shape) // 4, "the words in one array")
    larger = np.zeros(shape, dtype=array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger


def share(job: Callable[[int, np.ndarray], R], items: np.ndarray) -> list[R]:
    """Deal items out in turn, and do a job on each core's number and hand.

    The calling thread takes the first. Waking another is slow, so each gets one task.
    """
    count = min(cores(), len(items) // _HAND + 1)
    hands, pool = [items[k::count].copy() for k in range(count)], threads()
    try:
        others = [pool.submit(job, k, hands[k]) for k in range(1, count)]
    except RuntimeError:  # The system has no room for another thread.
        raise MemoryError from None
    return [job(0, hands[0]), *(other.result() for other in others)]
