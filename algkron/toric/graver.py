"""Graver bases by project-and-lift: the minimal vectors on more and more of the columns."""

import numpy as np

from algkron.exact import integers, lattices
from algkron.toric.engine import Engine
from algkron.toric.moves import Moves
from algkron.toric.signs import Box


def _units(basis: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return some rows, and for each a column in which it has ±1 and all others have 0."""
    columns = np.flatnonzero(counted & (abs(basis).sum(axis=0) == 1))
    rows, first = np.unique(integers.pivots(basis.T[columns]), return_index=True)
    return rows, columns[first]


def graver(basis: np.ndarray, box: Box, engine: Engine) -> Moves:
    """Return the vectors of the lattice in a box that are no conformal sum, with both signs."""
    width, (rows, columns) = basis.shape[1], _units(basis, box.counted)
    old = np.isin(np.arange(width), columns)
    # `moves` are the minimal vectors on the old columns, and `idle` spans those that are zero
    # there.
    moves = box.inside(Moves.of(np.vstack([basis[rows], -basis[rows]])), old)
    idle, total = np.delete(basis, rows, axis=0), int(box.counted.sum())
    while (left := box.counted & ~old).any():
        engine.stage = f"column {old.sum() + 1} of {total}"
        steps = abs(np.gcd.reduce(idle, axis=0, initial=0)) * left
        if steps.any():
            column = int(np.where(steps > 0, steps, steps.max() + 1).argmin())
            step, idle = lattices.separate(idle, column)
            idle = lattices.reduced(idle)
            # Each vector is lifted to the two entries that are nearest to zero.
            moves = moves.less(moves.column(column) // step[column], step)
            above = moves.select(moves.column(column) != 0)
            moves = Moves.stack([moves, above.less(np.ones(len(above), dtype=int), step)])
            more = [Moves.of(np.array([step, -step]))]
        else:
            used = np.bincount(moves.columns, minlength=width)
            column, more = int(np.where(left, used, len(moves) + 1).argmin()), []
        if (moves.columns == column).any():
            moves = engine.sums_in(moves, old, column, box)
        old[column] = True
        moves = box.inside(
            Moves.stack([moves, *more]) if more else moves, np.arange(width) == column
        )
    return moves
