"""Which coordinates can be positive in the kernel of a matrix, with proof both ways.

HiGHS only proposes. An answer is returned once it has been checked in integers.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.exact.sparse import Sparse, eliminate, kernel_point, largest, primitive
from algkron.polyhedra import simplex, solver

_SCALES = (1, 2, 12, 720720)  # common denominators worth trying first
_GRID = 2**20  # a float solution is rounded to this grid before it is corrected exactly


class Split(NamedTuple):
    """Integer vectors that prove each other's support to be the largest possible.

    M·inside = 0, and `inside` ≥ 0 off the free columns. Mᵀ·multipliers = `outside`, which
    is ≥ 0, and 0 on the free columns. On every other column exactly one is positive.
    """

    inside: np.ndarray
    multipliers: np.ndarray
    outside: np.ndarray


def split(matrix: Sparse, free: np.ndarray) -> Split:
    """Find a kernel vector of largest support, with any sign allowed on the `free` columns."""
    for inside, multipliers in _proposals(matrix, free):
        outside = matrix.T.times(multipliers)
        signs = np.minimum(inside, outside) == 0, np.maximum(inside, outside) > 0
        complementary = np.where(free, outside == 0, signs[0] & signs[1])
        if complementary.all() and not matrix.times(inside).any():
            return Split(inside, multipliers, outside)
    raise AssertionError("the exact simplex method failed its own check; please report this")


def _proposals(matrix: Sparse, free: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    if not matrix.values.size or free.all():
        yield (~free).astype(np.int64), np.zeros(matrix.shape[0], dtype=np.int64)
    for presolve in (False, True) if largest(matrix.values) < 2**30 else ():
        if (solution := solve_in_floats(matrix, free, presolve)) is None:
            continue
        inside, multipliers = solution
        rounded = _rounded(inside), _rounded(multipliers)
        if rounded[0] is not None and rounded[1] is not None:
            yield rounded[0], rounded[1]
        support = free | (inside > 0.5)
        on_support = Sparse(*(part[support[matrix.columns]] for part in matrix[:3]), matrix.shape)  # type: ignore
        everywhere = np.ones(matrix.shape[0], dtype=bool)
        yield _corrected(matrix, support, inside), _corrected(on_support.T, everywhere, multipliers)
    yield _solve_exactly(matrix, free)


def _rounded(values: np.ndarray) -> np.ndarray | None:
    for scale in _SCALES:
        nearest = np.rint(values * scale)
        if abs(nearest).max() < 2**50 and abs(nearest - values * scale).max() < 1e-3:
            whole = nearest.astype(np.int64)
            return whole // max(np.gcd.reduce(whole), 1)
    return None


def _corrected(matrix: Sparse, support: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Move a nearly right vector into the kernel of the columns in `support`."""
    guess = {j: round(float(values[j]) * _GRID) for j in np.flatnonzero(support).tolist()}
    point = kernel_point(eliminate(matrix.dicts(support)), guess)
    return primitive([point.get(j, 0) for j in range(len(values))])


def solve_in_floats(
    matrix: Sparse, free: np.ndarray, presolve: bool
) -> tuple[np.ndarray, np.ndarray] | None:
    """Maximise Σ s, where the kernel vector is r + s, 0 ≤ s ≤ 1, and r ≥ 0 unless free."""
    width = matrix.shape[1]
    rows, values = np.tile(matrix.rows, 2), np.tile(matrix.values, 2)
    columns = np.concatenate([matrix.columns, matrix.columns + width])
    program = solver.program(
        Sparse(rows, columns, values, (matrix.shape[0], 2 * width)),
        right=np.zeros(matrix.shape[0]),
        costs=np.repeat([0.0, -1.0], width),
        lower=np.concatenate([np.where(free, -np.inf, 0), np.zeros(width)]),
        upper=np.concatenate([np.full(width, np.inf), ~free]),
        presolve="on" if presolve else "off",
    )
    if not solver.solve(program):
        return None
    solution = program.getSolution()
    values, duals = np.array(solution.col_value), -np.array(solution.row_dual)
    inside = values[:width] + values[width:]
    return (inside, duals) if np.isfinite(inside).all() and np.isfinite(duals).all() else None


def _solve_exactly(matrix: Sparse, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    entries = sum(matrix.shape) * 3 * matrix.shape[1]
    limits.require("entries", entries, "the entries of the exact linear program, as floats failed,")
    dense = matrix.dense().astype(object)
    (height, width), count = dense.shape, int((~free).sum())
    identity = np.eye(count, dtype=int)
    # The variables: r, the negative parts of r, s, and the slacks of s ≤ 1.
    top = np.hstack([dense, -dense[:, free], dense[:, ~free], np.zeros((height, count), dtype=int)])
    bottom = np.hstack([np.zeros((count, 2 * width - count), dtype=int), identity, identity])
    costs = [0] * (2 * width - count) + [1] * count + [0] * count
    optimum = simplex.maximize(np.vstack([top, bottom]), [0] * height + [1] * count, costs)
    assert optimum is not None  # Zero is feasible.
    x = np.array(optimum.primal, dtype=Fraction)
    inside = x[:width]
    inside[free] -= x[width : 2 * width - count]
    inside[~free] += x[2 * width - count : 2 * width]
    return primitive(inside.tolist()), primitive(optimum.dual[:height])
