"""Truncation: keeping only the moves that the fibres of some degrees can use.

Those degrees are closed downward, so a completion may skip all others.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from algkron import progress
from algkron.exact import inputs, lattices
from algkron.exact.sparse import Sparse, largest
from algkron.polyhedra import cones, solver
from algkron.toric.moves import Moves


class Truncation(NamedTuple):
    """A move u is kept if `gradings`·u⁺ ≤ `caps`. Each is nonnegative, and zero on the lattice.

    With a `point` z, some nonnegative real x in z's fibre must also have x ≥ u⁺.
    """

    gradings: np.ndarray
    caps: np.ndarray
    point: np.ndarray | None

    def on(self, columns: np.ndarray) -> "Truncation":
        """Return the same for the projection on some columns, which hold all the gradings."""
        point = None if self.point is None else self.point[columns]
        return Truncation(self.gradings[:, columns], self.caps, point)

    def within(self, columns: np.ndarray, *more: np.ndarray) -> "Truncation":
        """Return the bounds that only some columns enter, and those implied for `more` gradings."""
        inside = ~(self.gradings[:, ~columns] != 0).any(axis=1)
        rows, caps = self.gradings[inside].tolist(), self.caps[inside].tolist()
        for own in (grading.tolist() for grading in more if grading.any()):
            implied = [
                int(cap * max(Fraction(g, w) for g, w in zip(own, weights) if g))
                for weights, cap in zip(self.gradings.tolist(), self.caps.tolist())
                if all(w for g, w in zip(own, weights) if g)
            ]
            if self.point is not None:
                implied.append(sum(g * z for g, z in zip(own, self.point.tolist())))
            if implied:
                rows = [*rows, own]
                caps = [*caps, min(implied)]
        gradings = inputs.integer_array(rows).reshape(len(rows), len(columns))
        return Truncation(gradings, inputs.integer_array(caps), None)

    def apply(self, moves: Moves, basis: np.ndarray) -> Moves:
        """Return the moves to keep, of the lattice with this basis."""
        for grading, cap in zip(self.gradings, self.caps.tolist()):
            moves = moves.select(moves.graded(grading) <= cap)
        return moves if self.point is None or not len(moves) else _usable(moves, basis, self.point)


def _usable(moves: Moves, basis: np.ndarray, point: np.ndarray) -> Moves:
    """A move is dropped only by a grading that is checked in integers. Floats tell where to
    look.
    """
    matrix = lattices.kernel(basis)
    kept, (height, width) = np.ones(len(moves), dtype=bool), matrix.shape
    if not height:
        return moves
    zeros, rows = np.zeros(width), np.arange(height, dtype=np.int32)
    small = largest(matrix) * (largest(point) + largest(moves.values)) < 2**24
    program = small and solver.program(Sparse.of(matrix), rows, zeros, zeros, zeros + np.inf)
    for i in (i for i in range(len(moves)) if kept[i]):
        rest = lattices.narrowed(point.astype(object) - [max(x, 0) for x in moves[i]])
        if rest.min() >= 0:
            continue
        progress.report(f"truncating: move {i + 1:,} of {len(moves):,}")
        right = lattices.product(matrix, rest[:, None])
        if program:
            program.changeRowsBounds(height, rows, *[right[:, 0].astype(float)] * 2)
            if solver.solve(program):
                continue
        found = cones.split(Sparse.of(np.hstack([matrix, -right])), np.zeros(width + 1, dtype=bool))
        if found.outside[-1]:
            grading = found.outside[:-1]
            kept &= moves.graded(grading) <= lattices.product(grading[None], point[:, None])[0, 0]
    return moves.select(kept)
