"""Project-and-lift (Hemmecke and Malkin): generators of a lattice's ideal.

Start with no column required to be nonnegative, where any basis connects every fibre,
and require one more column at a time.
"""

import numpy as np

from algkron.exact import lattices
from algkron.exact.integers import from_flint, to_flint
from algkron.exact.sparse import Sparse, largest
from algkron.polyhedra import cones
from algkron.toric.engine import Engine
from algkron.toric.moves import Moves
from algkron.toric.order import REVLEX, Order
from algkron.toric.truncation import Truncation

_LONG = 64  # vectors with larger entries are worth shortening


def bounded(basis: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a grading and a ray of the lattice, for the `columns` that a mask selects.

    Both are nonnegative there. The grading is positive on the columns that are bounded in
    every fibre, and zero elsewhere; the ray is positive on the rest of `columns`.
    """
    chosen = Sparse.of(basis[:, columns])
    found = cones.split(chosen, np.zeros(chosen.shape[1], dtype=bool))
    grading = np.zeros(basis.shape[1], dtype=found.inside.dtype)
    grading[columns] = found.inside
    # Shortening a grading takes a lattice reduction, which is slow with many columns.
    if largest(grading) > (_LONG if np.count_nonzero(grading) <= _LONG else 2**30):
        support = grading > 0
        gradings = lattices.kernel(basis[:, support])
        grading[support] = lattices.small_positive(gradings, grading[support])
    return lattices.narrowed(grading), lattices.product(found.multipliers[None, :], basis)[0]


def generators(
    basis: np.ndarray, hints: np.ndarray, heavy: np.ndarray, cut: Truncation | None, engine: Engine
) -> Moves:
    """Return moves that connect every fibre of the lattice, or those that a truncation keeps.

    `hints`, some nonnegative gradings, and `heavy`, a positive grading, spare linear programs and
    steer the order of the columns. Heavy ones go first, which keeps determinants small.
    """
    width = basis.shape[1]
    required = np.zeros(width, dtype=bool)
    grading = np.zeros(width, dtype=np.int64)
    # `moves` and ±`idle` connect the fibres, and `idle` is zero on the required columns.
    moves, idle = Moves.of(basis[:0]), basis
    small = lattices.narrowed(hints[hints.max(axis=1, initial=0) <= _LONG])
    supports = _masks(small > 0)
    for step in range(width):
        engine.stage = f"column {step + 1} of {width}"
        column = _next_column(idle, required, hints, heavy)
        extended = required.copy()
        extended[column] = True
        if idle[:, column].any():
            ray, idle = lattices.separate(idle, column)
            if largest(idle) > _LONG:
                idle = lattices.reduced(idle)
            if len(idle) and largest(ray) > _LONG:
                ray = lattices.shortened(ray[None, :], idle)[0]
            factors = lattices.nearest_quotients(moves.column(column), ray[column])
            moves = Moves.stack([moves.less(factors, ray), Moves.of(ray[None])])
        elif (grading.any() and grading[required].all()) or not _has_ray(moves, required, column):
            chosen = _covering(supports, extended)
            larger, ray = (
                (small[chosen].sum(axis=0), basis[0]) if chosen else bounded(basis, extended)
            )
            if larger[column]:
                if not grading.any() and largest(moves.values) > _LONG:
                    moves = Moves.of(_short_start(moves.array(), idle, required))
                order = _lifting_order(required, grading, larger, column)
                bounds = cut and cut.within(required, grading)
                moves = engine.complete(moves, order._replace(truncation=bounds))
            else:
                moves = Moves.stack([moves, Moves.of(ray[None])])
            grading = larger
        required = extended
    return moves


def _masks(marks: np.ndarray) -> list[int]:
    return [int.from_bytes(row.tobytes()) for row in np.packbits(marks, axis=1)]


def _covering(supports: list[int], columns: np.ndarray) -> list[int]:
    """Choose a few supports whose union is these columns; none, if there are no such."""
    (wanted,), covered, chosen = _masks(columns[None]), 0, list[int]()
    inside = [(own.bit_count(), k, own) for k, own in enumerate(supports) if not own & ~wanted]
    while covered != wanted:
        if not (inside := [row for row in inside if row[2] & ~covered]):
            return []
        # A row that meets the covered columns would make the degrees uneven.
        _, k = min((2 * (own & covered).bit_count() - size, k) for size, k, own in inside)
        chosen, covered = [*chosen, k], covered | supports[k]
    return chosen


def _next_column(
    idle: np.ndarray, required: np.ndarray, hints: np.ndarray, heavy: np.ndarray
) -> int:
    """Lift a column as soon as it is determined, and work toward the nearest such column."""
    determined = ~required & ~(idle != 0).any(axis=0)
    if determined.any():
        return int(determined.argmax())
    missing = (hints > 0) & ~required
    missing = missing[missing.any(axis=1)]
    choices = missing[missing.sum(axis=1).argmin()] if len(missing) else ~required
    return int((choices * heavy).argmax())


def _has_ray(moves: Moves, required: np.ndarray, column: int) -> bool:
    """Tell whether a move raises the column and lowers no required one."""
    heights, counted = moves.column(column), required[moves.columns]
    lowering = (
        moves.totals(counted & (moves.values < 0)),
        moves.totals(counted & (moves.values > 0)),
    )
    return bool(((heights != 0) & (np.where(heights > 0, *lowering) == 0)).any())


def _short_start(moves: np.ndarray, idle: np.ndarray, required: np.ndarray) -> np.ndarray:
    """Replace long moves by short ones, while every required column is still unbounded.

    Any lattice basis then connects the fibres, with one vector that is positive on them all.
    """
    reduced, transform = to_flint(moves[:, required]).lll(transform=True)
    basis = lattices.product(from_flint(transform)[(from_flint(reduced) != 0).any(axis=1)], moves)
    ray = lattices.small_positive(basis[:, required], bounded(basis, required)[1][required])
    short = np.vstack([basis, lattices.lift(basis, required, ray[None, :])])
    return lattices.shortened(short, idle)


def _lifting_order(
    required: np.ndarray, grading: np.ndarray, larger: np.ndarray, column: int
) -> Order:
    """Order terms so that reducing raises the column. It is bounded, so this ends."""
    weights = np.zeros((2, len(required)), dtype=np.int64)
    weights[0, column] = -1
    weights[1] = required & (grading == 0)
    return Order(np.flatnonzero(required)[::-1], grading, weights, REVLEX, np.maximum(larger, 1))
