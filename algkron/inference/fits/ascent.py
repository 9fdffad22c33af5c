"""Climbing from one start to a local maximum: EM, then BFGS, then Newton's method.

EM finds a basin but crawls near a boundary or a saddle, where a short step says nothing of the
distance left. So only the last stage judges: it has converged when the gain that the exact Hessian
still predicts is below the tolerance, and no direction of upward curvature leads higher.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from algkron.inference.fits.likelihood import Likelihood

_EM_STEPS = 25
_FLAT = 1e-12  # curvature below this is rounding, or runs along a fibre of the map
_UPWARD = 1e-9  # and above this, a way off a saddle is looked for
_LONGEST = 4.0  # change of any coordinate in a step
# LAPACK's threads wait for one another: at order 99 it took 1.4 ms alone, and 136 ms on busy cores.
_JACOBI = range(26, 161)


class LocalMaximum(NamedTuple):
    """Where a climb ended, and the mean log-likelihood there."""

    point: np.ndarray
    value: float
    converged: bool


def rounding(value: float | np.ndarray) -> np.ndarray:
    """Return how far rounding may have moved a mean log-likelihood."""
    return 4e-15 * np.maximum(np.abs(value), 1)


def eigen(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenvalues of a symmetric matrix in rising order, and its vectors as columns."""
    if len(matrix) not in _JACOBI:
        return np.linalg.eigh(matrix)
    from algkron.inference.fits.kernel.rotations import diagonalise

    work, vectors = matrix.copy(), np.eye(len(matrix))
    diagonalise(work, vectors)
    order = np.argsort(work.diagonal())
    return work.diagonal()[order], vectors[order].T


class _Curvature:
    """The Hessian at a point, with each curvature counted as downward.

    A large one is not diagonalised if it is seen to be negative definite across the scales.
    """

    def __init__(self, likelihood: Likelihood, hessian: np.ndarray) -> None:
        self._definite, self.upward = None, hessian[:0]
        if len(hessian) >= _JACOBI.stop:
            with suppress(np.linalg.LinAlgError):
                np.linalg.cholesky(turned := likelihood.along_scales() - hessian)
                self._definite, self.scale = turned, max(turned.trace(), 1)
                return
        curvatures, self._axes = eigen(hessian)
        self._sizes, self.scale = abs(curvatures), max(abs(curvatures).max(), 1)
        self.upward = self._axes.T[curvatures > _UPWARD][::-1][:3]

    def step(self, gradient: np.ndarray, damping: float) -> np.ndarray:
        """Return Newton's step."""
        if self._definite is None:
            return np.asarray(self._axes @ (gradient @ self._axes / (self._sizes + damping)))
        damped = self._definite.copy()
        damped.flat[:: len(damped) + 1] += damping
        return np.linalg.solve(damped, gradient)


def _em(likelihood: Likelihood, point: np.ndarray) -> np.ndarray:
    """Run EM, and then step back from the boundary, which it may have neared too early."""
    for _ in range(_EM_STEPS):
        likelihood.value(point)
        likelihood.gradient()
        point = likelihood.em_step()
    return likelihood.tidy(np.maximum(point, 1e-3))


def _bfgs(likelihood: Likelihood, point: np.ndarray, steps: int, tolerance: float) -> np.ndarray:
    value, gradient = likelihood.value(point), likelihood.gradient()
    inverse = np.diag(likelihood.scales())
    for _ in range(steps):
        step = inverse @ gradient
        if not gradient @ step > tolerance:
            break
        step *= min(1, _LONGEST / abs(step).max())
        for _ in range(20):
            if (reached := likelihood.value(point + step)) >= value + 1e-4 * (gradient @ step):
                break
            step /= 3
        else:
            break
        after = likelihood.gradient()
        # Where the slope has not eased, as on leaving a saddle, a longer step is better.
        while after @ step > 0.9 * (gradient @ step) and 3 * abs(step).max() < _LONGEST:
            if not (further := likelihood.value(point + 3 * step)) > reached:
                break
            step, reached, after = 3 * step, further, likelihood.gradient()
        change = gradient - after
        point, value, gradient = point + step, reached, after
        if (bend := change @ step) > 0:
            moved = inverse @ change / bend
            pair = np.array([step, (1 + change @ moved) / (2 * bend) * step - moved])
            inverse += pair.T @ pair[::-1]
    return likelihood.tidy(point)


def _escape(
    likelihood: Likelihood, point: np.ndarray, least: float, directions: np.ndarray
) -> np.ndarray | None:
    """Return a point along one of some directions whose value is above `least`, if any is seen."""
    for direction in directions:
        for length in 4.0 ** np.arange(1, -8, -1):
            for trial in (point + length * direction, point - length * direction):
                if likelihood.value(trial) > least:
                    return likelihood.tidy(trial)
    return None


def newton(likelihood: Likelihood, point: np.ndarray, steps: int, tolerance: float) -> LocalMaximum:
    """Take damped Newton steps, with each curvature counted as downward."""
    damping = 1e-6
    for _ in range(steps):
        value, gradient = likelihood.value(point), likelihood.gradient()
        hessian = likelihood.hessian()
        if not np.isfinite(hessian).all():
            break
        curvature = _Curvature(likelihood, hessian)
        if gradient @ curvature.step(gradient, _FLAT) <= tolerance:
            least = value + tolerance + rounding(value)
            higher = _escape(likelihood, point, least, curvature.upward)
            if higher is None:
                return LocalMaximum(point, value, True)
            point = _bfgs(likelihood, higher, 100, tolerance / 100)
            continue
        while damping < 1e6 * curvature.scale:
            step = curvature.step(gradient, damping)
            if abs(step).max() <= _LONGEST:
                least = value + 0.1 * (gradient @ step) - rounding(value)
                if likelihood.value(point + step) >= least:
                    break
                # A straight step leaves a curved ridge, so return to it before judging.
                step += curvature.step(likelihood.gradient(), max(damping, 1e-4))
                if abs(step).max() <= 2 * _LONGEST and likelihood.value(point + step) >= least:
                    break
            damping *= 4
        else:
            break
        point, damping = likelihood.tidy(point + step), max(damping / 8, _FLAT / 10)
    return LocalMaximum(point, likelihood.value(point), False)


def climb(
    likelihood: Likelihood,
    point: np.ndarray,
    steps: int,
    tolerance: float,
    known: Sequence[float] = (),
) -> LocalMaximum:
    """Climb from a start, with at most `steps` of Newton's method.

    Where those are dear, none is taken at a value that is `known` to be that of a maximum.
    """
    if likelihood.has_em:
        point = _em(likelihood, point)
    point = _bfgs(likelihood, point, 200 + 10 * likelihood.count, tolerance / 1000)
    if likelihood.count >= _JACOBI.stop:
        value = likelihood.value(point)
        if any(abs(value - own) <= tolerance for own in known):
            return LocalMaximum(point, value, True)
    return newton(likelihood, point, steps, tolerance)


def polish(likelihood: Likelihood, maximum: LocalMaximum, tolerance: float) -> np.ndarray:
    """Go on to the limit of floats, since a distribution errs by the root of the gain left."""
    point = newton(likelihood, maximum.point, 20, 1e-18).point
    point = newton(likelihood, point, 1, 0.0).point  # Damped anew, it stays put along fibres.
    return point if newton(likelihood, point, 1, tolerance).converged else maximum.point
