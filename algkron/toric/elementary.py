"""Circuits: the vectors of a lattice whose supports are minimal."""

from math import gcd

import numpy as np

from algkron import limits
from algkron.exact import integers, lattices
from algkron.exact.sparse import largest
from algkron.toric.engine import Engine
from algkron.toric.moves import Moves
from algkron.toric.signs import Box

_CHUNK = 2**20  # entries that are written out at once


def _primitive(moves: Moves) -> Moves:
    contents = np.repeat(abs(np.gcd.reduceat(moves.values, moves.starts[:-1])), moves.lengths)
    return Moves(
        moves.width, moves.starts, moves.columns, lattices.narrowed(moves.values // contents)
    )


def _cancelled(moves: Moves, pairs: np.ndarray, column: int) -> Moves:
    """Return the positive combination of each pair that is zero in a column."""
    first, second = (moves.select(side).array() for side in pairs.T)
    if 2 * largest(first) * largest(second) >= 2**62:
        first, second = first.astype(object), second.astype(object)
    return _primitive(Moves.of(second * first[:, [column]] - first * second[:, [column]]))


def _echelon(basis: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of an echelon form that have a counted pivot, and those pivots."""
    order = np.argsort(~counted, kind="stable")
    alone = np.flatnonzero(counted & ((basis != 0).sum(axis=0) == 1))
    rows, first = np.unique(integers.pivots(basis.T[alone]), return_index=True)
    if len(rows) == len(basis):
        return basis, alone[first]
    echelon = integers.row_echelon(basis[:, order]).rows
    pivots = order[integers.pivots(echelon)]
    return echelon[counted[pivots]][:, np.argsort(order)], pivots[counted[pivots]]


def circuits(basis: np.ndarray, box: Box, engine: Engine) -> Moves:
    """Return the primitive circuits that have the signs that a box allows, with both signs.

    The rows of an echelon form are the circuits on its pivot columns. Each further column keeps the
    old circuits, and adds the combinations of adjacent ones that vanish in it.
    """
    width, (rows, pivots) = basis.shape[1], _echelon(basis, box.counted)
    old, symmetric = np.isin(np.arange(width), pivots), box.is_symmetric(box.counted)
    moves = _primitive(Moves.of(rows))
    moves = moves if symmetric else box.inside(Moves.stack([moves, moves.signed(-1)]), old)
    for step in range(int((box.counted & ~old).sum())):
        engine.stage = f"column {old.sum() + 1} of {box.counted.sum()}"
        used = np.bincount(moves.columns, minlength=width)
        column = int(np.where(box.counted & ~old, used, len(moves) + 1).argmin())
        both, heights = moves, moves.column(column)
        rising, falling = np.flatnonzero(heights > 0), np.flatnonzero(heights < 0)
        tried = np.full(len(rising), len(falling))
        if symmetric:  # `moves` then has one of each ± pair, and so should the new ones.
            both, moving = Moves.stack([moves, moves.signed(-1)]), np.flatnonzero(heights)
            shifts, tried = len(moves) * (heights[moving] < 0), np.arange(len(moving))
            rising, falling = moving + shifts, moving + len(moves) - shifts
        if tried.any():
            pairs = engine.adjacent(both, old, (rising, tried, falling), step + 2)
            size = _CHUNK // width + 1
            limits.require("matrix", 8 * len(pairs) * (step + 2), "the words of the new circuits")
            new = (
                _cancelled(both, pairs[k : k + size], column) for k in range(0, len(pairs), size)
            )
            moves = Moves.stack([moves, *new])
        old[column] = True
        moves = moves if symmetric else box.inside(moves, np.arange(width) == column)
    return Moves.stack([moves, moves.signed(-1)]) if symmetric else moves


def in_lattice(basis: np.ndarray, moves: Moves) -> Moves:
    """Return the least multiples of some vectors that lie in a lattice."""
    solved = lattices.coordinates(basis, found := moves.array())
    assert solved is not None
    factors = [solved[1] // gcd(solved[1], *row) for row in solved[0].tolist()]
    return Moves.of(lattices.narrowed(found * np.array(factors, dtype=object).reshape(-1, 1)))
