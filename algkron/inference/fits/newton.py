"""Newton's method for a toric model whose states can be listed."""

from contextlib import suppress

import numpy as np

from algkron.errors import ConvergenceError
from algkron.exact import integers
from algkron.exact.sparse import Sparse, largest

_TOLERANCE = 1e-9  # of the last step, in the logarithm of any fitted count
_STEPS = 400
_SOLVED, _PRODUCTS = 1e-8, 2000  # what is left of a residual in a linear solve, and its most steps
_UNEVEN = 12  # a spread of those logarithms at which rounding in large cells hides small ones


def _graded(matrix: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """Return a basis of the row space in which no row involves a cell larger than its pivot.

    The equation of a small cell then has no large terms that cancel.
    """
    order = np.argsort(-logs, kind="stable")
    echelon = integers.row_echelon(matrix[:, order]).rows
    basis = np.empty(echelon.shape)
    basis[:, order] = echelon / abs(echelon).max(axis=1, keepdims=True)
    return basis


def _by_conjugate_gradients(matrix: Sparse, weights: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve as `_solve` does, with the diagonal as a preconditioner. Rows may be dependent."""
    rows, columns, values = matrix.rows, matrix.columns, matrix.values.astype(float)

    def statistics(cells: np.ndarray, power: int = 1) -> np.ndarray:
        return np.bincount(rows, values**power * cells[columns], matrix.shape[0])

    diagonal, residual, x = statistics(weights, 2), statistics(right), np.zeros(len(weights))
    diagonal[diagonal == 0] = 1
    direction, size = residual / diagonal, residual @ (residual / diagonal)
    enough = max(_SOLVED**2 * size, 1e-29 * weights.sum())
    for _ in range(_PRODUCTS):
        if size <= enough:
            return x
        change = np.bincount(columns, values * direction[rows], len(x))
        length = size / (weights @ change**2)
        x, residual = x + length * change, residual - length * statistics(weights * change)
        size, before = residual @ (residual / diagonal), size
        direction = residual / diagonal + size / before * direction
    raise np.linalg.LinAlgError


def _solve(basis: np.ndarray | Sparse, weights: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return the x in the row space for which weights·x and `right` have the same statistics."""
    if isinstance(basis, Sparse):
        return _by_conjugate_gradients(basis, weights, right)
    rooted = basis * np.sqrt(weights)
    hessian = rooted @ rooted.T
    scale = 1 / np.sqrt(hessian.diagonal())
    return (
        scale * np.linalg.solve(hessian * scale * scale[:, None], scale * (basis @ right)) @ basis
    )


def fit(
    matrix: np.ndarray | Sparse, rank: int, counts: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """Return the fitted counts, whose logarithms are `offsets` plus a combination of the rows.

    The estimate must exist. This maximises the Poisson likelihood, and raises unless it converges.
    A sparse matrix is never written out, and serves only while the fit is not uneven.
    """
    start = np.log(counts + 0.5)
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        if isinstance(matrix, Sparse):
            basis: np.ndarray | Sparse = matrix
        elif len(matrix) == rank and largest(matrix) <= 100 and np.ptp(start) < _UNEVEN:
            basis = matrix.astype(float)
        else:
            basis = _graded(matrix, start)
        logs = offsets + _solve(basis, counts + 0.5, (counts + 0.5) * (start - offsets))
        if logs.max() > start.max() + 3:  # The least squares start overshoots.
            logs = offsets + _solve(basis, np.ones(len(logs)), start - offsets)
            logs -= max(logs.max() - start.max(), 0)
        for number in range(_STEPS):
            if isinstance(matrix, Sparse):
                if np.ptp(logs) > _UNEVEN:
                    break
            elif number % 12 == 11 and np.ptp(logs) > _UNEVEN:
                basis = _graded(matrix, logs)
            means = np.exp(logs)
            step = _solve(basis, means, counts - means)
            if not np.isfinite(size := abs(step).max()):
                break
            if size < _TOLERANCE:
                return np.exp(logs + step)
            # Along a Newton step, the likelihood first rises at the rate Σ means·step².
            rise, length = means @ step**2, 1.0
            while size * length > 0.5 and not (
                means @ (np.expm1(length * step) - length * step) < 0.9 * length * rise
            ):
                length /= 2
            logs += length * step
    raise ConvergenceError("the fit did not converge: its counts span more than floats can hold")
