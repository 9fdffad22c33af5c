"""Factor analysis, by Newton's method on the unique variances alone.

For given unique variances Ψ, the best loadings come from the eigenproblem Ψv = γSv with vᵀSv = 1.
Each of the m least eigenvalues that is below 1 gives the column Sv·√(1 − γ). The other eigenvalues
leave the discrepancy Σ (log γ + 1/γ − 1). In this form nothing is singular at a variance of zero,
so a Heywood case is an ordinary point on a bound.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from algkron import progress
from algkron.errors import ConvergenceError
from algkron.inference.fits.maps.climbing import Box, Ends, Local, climb

_STARTS = 20
_SMALL = 30  # variables up to which Newton's method climbs from all of them
_EM_STEPS, _CHOSEN = 30, 2  # for a larger problem, after which only the best starts go on
_HELD = 2**21  # entries of the matrices of the starts that climb together
_CONVERGED, _TIE = 1e-13, 1e-9


class Profile:
    """Minus half the discrepancy, as a function of Ψ, for a correlation matrix."""

    def __init__(self, correlation: np.ndarray, factors: int) -> None:
        self.correlation, self.factors = correlation, min(factors, len(correlation))
        self._whitening = np.linalg.inv(np.linalg.cholesky(correlation))

    def _pencils(self, points: np.ndarray) -> np.ndarray:
        return (self._whitening * points[:, None]) @ self._whitening.T

    def _is_left(self, eigenvalues: np.ndarray) -> np.ndarray:
        """Mark the eigenvalues that no factor takes."""
        return (np.arange(len(self.correlation)) >= self.factors) | (eigenvalues > 1)

    def _spectra(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        eigenvalues, vectors = np.linalg.eigh(self._pencils(points))
        return eigenvalues, self._whitening.T @ vectors

    def values(self, points: np.ndarray) -> np.ndarray:
        eigenvalues = np.linalg.eigvalsh(self._pencils(points))
        left = np.where(self._is_left(eigenvalues), eigenvalues, 1)
        found = -(np.log(left) + 1 / left - 1).sum(axis=1) / 2
        return np.where(np.isfinite(found), found, -np.inf)

    def derivatives(self, points: np.ndarray) -> Local:
        """Differentiate the eigenvalues, as in the theory of perturbations."""
        eigenvalues, vectors = self._spectra(points)
        is_left = self._is_left(eigenvalues)
        inverses = np.where(is_left, 1 / eigenvalues, 0)

        def combined(weights: np.ndarray) -> np.ndarray:
            return np.asarray((vectors * weights[:, None]) @ vectors.mT)

        first, second = combined(inverses), combined(inverses**2)
        hessians = first * (2 * second - first)
        for n in range(self.factors):
            gaps = np.maximum(eigenvalues - eigenvalues[:, n, None], 1e-12)
            own = vectors[:, :, n] * ~is_left[:, n, None]
            hessians += (
                2 * own[:, None] * own[:, :, None] * combined((inverses - inverses**2) / gaps)
            )
        gradients = np.einsum("pii->pi", first - second)
        scales = np.einsum("pii->pi", first**2 + abs(hessians))
        return Local(-gradients / 2, -hessians / 2, scales / 4)

    def loadings(self, point: np.ndarray) -> np.ndarray:
        """Return those with a falling diagonal LᵀΨ⁻¹L, and no column of negative sum."""
        (eigenvalues,), (vectors,) = self._spectra(point[None])
        shares = np.sqrt(np.maximum(1 - eigenvalues[: self.factors], 0))
        found = self.correlation @ vectors[:, : self.factors] * shares
        return np.asarray(found * np.where(found.sum(axis=0) < 0, -1, 1))


class Factored(NamedTuple):
    """The unique variances and the loadings of a correlation matrix, with half the discrepancy."""

    variances: np.ndarray
    loadings: np.ndarray
    misfit: float
    starts: int
    reached: int


def _best_by_em(
    correlation: np.ndarray, variances: np.ndarray, factors: int, rng: np.random.Generator
) -> np.ndarray:
    """Run EM from each row of variances, and return the best. A step needs no large eigenproblem.

    The factors are standardised after each step, as in parameter-expanded EM.
    """
    loadings = rng.normal(size=(*variances.shape, factors)) / np.sqrt(factors)
    for _ in range(_EM_STEPS):
        scaled = loadings / variances[:, :, None]
        spread = np.linalg.inv(np.eye(factors) + loadings.mT @ scaled)  # of the factors, given x
        regression = scaled @ spread
        cross = correlation @ regression
        misfits = (np.log(variances) + 1 / variances).sum(axis=1) - np.linalg.slogdet(spread)[1]
        misfits -= np.einsum("pij,pij->p", cross, scaled)
        root = np.linalg.cholesky(spread + regression.mT @ cross)
        loadings = cross @ np.linalg.inv(root).mT
        variances = np.maximum(1 - (loadings**2).sum(axis=2), 1e-6)
    return variances[np.argsort(misfits)[:_CHOSEN]]


def factor(
    correlation: np.ndarray, factors: int, starts: int | None, rng: np.random.Generator
) -> Factored:
    """Climb from Jöreskog's start and from random ones, which are shares of 1/(S⁻¹)ᵢᵢ."""
    order, profile = len(correlation), Profile(correlation, factors)
    box = Box(np.zeros(order), np.full(order, np.inf))
    shares = rng.uniform(0.05, 1, (starts or _STARTS, order))
    shares[0] = 1 - profile.factors / (2 * order)
    for own in shares[3::2]:  # Many maxima differ by which variable is itself a factor.
        own[rng.choice(order, rng.integers(profile.factors + 1), replace=False)] = 0.01
    points = shares / np.linalg.inv(correlation).diagonal()
    if starts is None and order > _SMALL and factors:
        points = np.vstack([points[0], _best_by_em(correlation, points[1:], profile.factors, rng)])

    climbs, batch = [], _HELD // order**2 + 1
    for done in range(0, len(points), batch):
        progress.report(f"start {done + 1} of {len(points)}")
        climbs.append(climb(profile, points[done : done + batch], box, _CONVERGED, 200))
    ends = Ends(*map(np.concatenate, zip(*climbs)))
    is_best = (ends.values >= ends.values.max() - _TIE) & (ends.gains <= 100 * _CONVERGED)
    if not is_best.any():
        raise ConvergenceError("the highest of the starts did not converge; try another seed")
    # Of equal maxima, one inside is better than one on the boundary.
    best = max(np.flatnonzero(is_best), key=lambda k: ends.points[k].all())
    (point,), (value,), _ = climb(profile, ends.points[[best]], box, 1e-22, 4)
    loadings = np.pad(profile.loadings(point), [(0, 0), (0, factors - profile.factors)])
    return Factored(point, loadings, -float(value), len(ends.points), int(is_best.sum()))


def information(data: np.ndarray, variances: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    """Return the observed information in one case, for at most one factor.

    Each parameter changes Σ by a matrix eᵢaᵀ + aeᵢᵀ, with a = eᵢ/2 for a variance and a = L for a
    loading. With K = Σ⁻¹ and R = KSK, it is tr(KAKB)/2 subtracted from tr(KARB), less the slope
    (R − K)/2 paired with the second derivative of Σ.
    """
    order = len(data)
    inverse = np.linalg.inv(np.diag(variances) + loadings @ loadings.T)
    weighted = inverse @ data @ inverse
    count = 1 + loadings.shape[1]
    units = np.tile(np.eye(order), count)
    others = np.hstack([np.eye(order) / 2, np.repeat(loadings, order, axis=1)])

    def paired(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        pairs = product([(units, others), (others, units)], repeat=2)
        return np.sum([(b.T @ y @ c) * (a.T @ x @ d) for (a, b), (c, d) in pairs], axis=0)

    found = paired(inverse, weighted - inverse / 2)
    if loadings.size:
        found[order:, order:] -= weighted - inverse
    return np.asarray((found + found.T) / 2)
