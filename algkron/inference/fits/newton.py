"""Newton's method for a toric model whose states can be listed."""

from contextlib import suppress

import numpy as np

from algkron.errors import ConvergenceError
from algkron.exact import integers
from algkron.exact.sparse import largest

_TOLERANCE = 1e-9  # of the last step, in the logarithm of any fitted count
_STEPS = 400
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


def _solve(basis: np.ndarray, weights: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return the x in the row space for which weights·x and `right` have the same statistics."""
    rooted = basis * np.sqrt(weights)
    hessian = rooted @ rooted.T
    scale = 1 / np.sqrt(hessian.diagonal())
    return (
        scale * np.linalg.solve(hessian * scale * scale[:, None], scale * (basis @ right)) @ basis
    )


def fit(matrix: np.ndarray, rank: int, counts: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return the fitted counts, whose logarithms are `offsets` plus a combination of the rows.

    The estimate must exist. This maximises the Poisson likelihood, and raises unless it converges.
    """
    start = np.log(counts + 0.5)
    plain = len(matrix) == rank and largest(matrix) <= 100 and np.ptp(start) < _UNEVEN
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        basis = matrix.astype(float) if plain else _graded(matrix, start)
        logs = offsets + _solve(basis, counts + 0.5, (counts + 0.5) * (start - offsets))
        if logs.max() > start.max() + 3:  # The least squares start overshoots.
            logs = offsets + _solve(basis, np.ones(len(logs)), start - offsets)
            logs -= max(logs.max() - start.max(), 0)
        for number in range(_STEPS):
            if number % 12 == 11 and np.ptp(logs) > _UNEVEN:
                basis, plain = _graded(matrix, logs), False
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
