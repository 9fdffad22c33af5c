"""Newton's method for a maximum within a box, from many starts at once.

A parameter at a bound is held there while the gradient points outward, as in Bertsekas's projected
Newton method. Each curvature counts as downward, and the step is damped as Levenberg and Marquardt
do, in units in which the method does not depend on the parameters' scales.
"""

from typing import NamedTuple, Protocol

import numpy as np

from algkron.inference.fits.ascent import rounding

_FLAT = 1e-11  # curvature below this is rounding, or runs along a fibre of the map
_UPWARD = 1e-6  # and above this, a way off a saddle is looked for
_STALLED = 1e7  # damping at which no step has led higher
_UNSEEN = 1e-13  # a gain that rounding may hide


class Box(NamedTuple):
    """The bounds of the parameters, which may be infinite."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def free(cls, count: int) -> "Box":
        """Return the box that bounds nothing."""
        return cls(np.full(count, -np.inf), np.full(count, np.inf))

    def touches(self, points: np.ndarray) -> np.ndarray:
        """Mark the entries that are at a bound."""
        return np.asarray((points <= self.low) | (points >= self.high))


class Local(NamedTuple):
    """Derivatives at some points. `scales` has about the size of each Hessian's diagonal."""

    gradients: np.ndarray
    hessians: np.ndarray
    scales: np.ndarray


class Height(Protocol):
    """A smooth function of points that are given as rows."""

    def values(self, points: np.ndarray) -> np.ndarray:
        """Return the values, which are −∞ outside the domain."""

    def derivatives(self, points: np.ndarray) -> Local:
        """Differentiate inside the domain."""


class Ends(NamedTuple):
    """Where some climbs ended, their values there, and the gains that are still predicted."""

    points: np.ndarray
    values: np.ndarray
    gains: np.ndarray

    def take(self, places: np.ndarray) -> "Ends":
        """Keep some of the climbs."""
        return Ends(*(own[places] for own in self))


def _in_principal_axes(local: Local, is_free: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the slope and the curvature along each axis, and the axes as columns."""
    units = is_free / np.sqrt(np.where(local.scales > 0, local.scales, 1))
    hessians = np.nan_to_num(local.hessians * units[:, None] * units[:, :, None], False, 0, 0, 0)
    curvatures, axes = np.linalg.eigh(hessians)
    axes = axes * units[:, :, None]
    return np.einsum("pi,pij->pj", local.gradients, axes), curvatures, axes


def climb(height: Height, starts: np.ndarray, box: Box, tolerance: float, steps: int) -> Ends:
    """Climb from points of the domain, until the predicted gain is below the tolerance."""
    points, values = starts.copy(), height.values(starts)
    gains, damping = np.full(len(points), np.inf), np.full(len(points), 1e-4)
    active = np.arange(len(points))
    for _ in range(steps):
        if not len(active):
            break
        here = points[active]
        local = height.derivatives(here)
        outward = np.where(local.gradients < 0, here <= box.low, here >= box.high)
        slopes, curvatures, axes = _in_principal_axes(local, ~outward | (local.gradients == 0))
        gains[active] = (slopes**2 / (abs(curvatures) + _FLAT)).sum(axis=1)
        is_saddle = curvatures.max(axis=1, initial=0) > _UPWARD
        pending = np.flatnonzero((gains[active] > tolerance) | is_saddle)
        moved, sign = np.zeros(len(active), dtype=bool), 1

        while len(pending):
            own, bend, slope = active[pending], curvatures[pending], slopes[pending]
            push = np.where(slope == 0, sign := -sign, np.sign(slope)) * bend / 100
            slope = np.where((bend > _UPWARD) & (abs(slope) < abs(push)), push, slope)
            lengths = slope / (abs(bend) + damping[own, None])
            trials = np.clip(points[own] + np.einsum("pij,pj->pi", axes[pending], lengths), *box)
            reached = height.values(trials)
            # The last digits of a point cannot be seen in its value, but the gradient shows them.
            is_fine = (gains[own] < _UNSEEN) & ~is_saddle[pending]
            rises = reached > values[own] + np.where(is_fine, -1, 0.1) * rounding(values[own])
            points[own[rises]], values[own[rises]] = trials[rises], reached[rises]
            moved[pending[rises]] = True
            damping[own] = np.maximum(damping[own] * np.where(rises, 0.1, 10), _FLAT)
            pending = pending[~rises & (damping[own] < _STALLED)]
        active = active[moved]
    return Ends(points, values, np.nan_to_num(gains, nan=np.inf))
