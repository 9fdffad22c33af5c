"""Handing moves to the compiled loops and back."""

from collections.abc import Callable

import numpy as np

from algkron.exact.sparse import largest
from algkron.toric.kernel.bits import LARGEST
from algkron.toric.moves import Moves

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
