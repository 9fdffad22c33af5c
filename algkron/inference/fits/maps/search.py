"""Finding the maximum of a map's likelihood, and telling whether it is the global one."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from algkron import progress
from algkron.base.typeset import listing
from algkron.errors import ConvergenceError, InputError
from algkron.inference.fits.maps import extrema
from algkron.inference.fits.maps.climbing import Box, Ends, climb
from algkron.inference.fits.maps.likelihoods import LogLikelihood
from algkron.inference.fits.maps.problem import Domain, Nearness, Objective

_DRAWS = 20  # for each start, since many give no distribution
_FEW_STARTS, _MANY_STARTS, _CHEAP = 20, 100, 5000  # the last counts a Jacobian's operations
_MARGINS = (None, 1e-2, 1e-5, 1e-9)  # that are aimed at from outside the domain
_BARRIERS = (1e-4, 1e-6, 1e-9)  # while all starts climb
_LAST_BARRIER = 1e-12
_STEPS, _LAST_STEPS = 80, 1000
_CONVERGED = 1e-13  # the gain in the mean log-likelihood that may be left
_RESOLVED = 10**12  # cases, beyond which floats do not tell two log-likelihoods apart
_LEAPS = 12  # undamped steps, which converge fast if they do at all
_POLISHED = 8  # of the starts that tie for the best
_FAR = 1e3  # the size of a value that may be on its way to infinity

_COMPARED = "no critical point, boundary point or limit is higher"
_POLE = "the parameters approach a pole of the map"

Status = Literal["global maximum", "local maximum"]
Draw = Callable[[int, np.random.Generator], np.ndarray]
"""Returns so many random points as rows."""


class Maximum(NamedTuple):
    """The highest point that was found, its outputs, and the mean log-likelihood there.

    With the `status` "global maximum", the `reason` says why nothing is higher. `reached` of the
    `starts` climbed to it. A `runaway` says what grows without bound, if the point only stands for
    a limit. `is_pressed` says that a barrier holds it back.
    """

    point: np.ndarray
    outputs: np.ndarray
    value: float
    status: Status = "local maximum"
    reason: str = ""
    starts: int = 0
    reached: int = 0
    runaway: str = ""
    is_pressed: bool = False


def _at_any_scale(box: Box, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw points of several kinds: in the unit cube, near 0, with signs, and of any size."""
    shape = (count, len(box.low))
    sizes = rng.choice([1, 1, 1 / max(shape[1], 2), 3], size=(count, 1)) * rng.random(shape)
    sizes[2::5] = 10 ** rng.normal(0, 1.5, size=sizes[2::5].shape)
    sizes[4::10] *= 10 ** rng.uniform(-8, 8, size=(len(sizes[4::10]), 1))
    points = sizes * np.where(rng.random((count, 1)) < 0.5, 1, rng.choice([-1, 1], size=shape))
    points = np.where(points < box.low, box.low + sizes, points)
    points = np.where(points > box.high, box.high - sizes, points)
    across = box.low + (box.high - box.low) * rng.random(shape)
    is_outside = (points < box.low) | (rng.random(shape) < 0.7)
    return np.where(np.isfinite(across) & is_outside, across, points)


def _starts(objective: Objective, draws: np.ndarray, count: int) -> np.ndarray:
    """Return points of the domain: the best draws, others at random, and some moved into it."""
    domain, values = objective.domain, objective.values(draws)
    inside = np.flatnonzero(np.isfinite(values))
    best = inside[np.argsort(-values[inside], kind="stable")[: (count + 2) // 3]]
    others = np.setdiff1d(inside, best)
    moved = max(count // 3, count - len(inside))
    outside = draws[~np.isfinite(values) & np.isfinite(domain.map(draws)).all(axis=1)][:moved]
    found = [draws[best]]
    for margin in _MARGINS:
        nearness = Nearness(domain, objective.likelihood, margin)
        outside = climb(nearness, outside, domain.box, 1e-6 * (margin or 1) ** 2, 30).points
        arrived = np.isfinite(objective.values(outside))
        found.append(outside[arrived])
        outside = outside[~arrived]
    return np.vstack([*found, draws[others]])[:count]


def _leapt(objective: Objective, points: np.ndarray) -> np.ndarray:
    """Take whole Gauss–Newton steps towards the data, which may leave the domain on the way.

    They cut across a narrow curved ridge, such as a weak instrument's, on which a climb creeps.
    """
    nearness = Nearness(objective.domain, objective.likelihood, None)
    for _ in range(_LEAPS):
        gradients, hessians, scales = map(np.nan_to_num, nearness.derivatives(points))
        units = 1 / np.sqrt(np.where(scales > 0, scales, 1))
        inverses = np.linalg.pinv(hessians * units[:, None] * units[:, :, None], hermitian=True)
        steps = units * np.einsum("pij,pj->pi", inverses, units * gradients)
        points = np.clip(points - steps, *objective.domain.box)
    return points


def _growing(domain: Domain, before: np.ndarray, after: np.ndarray) -> str:
    """Say what has grown large between two points, if anything has."""
    earlier, later = abs(domain.map.nodes(np.array([before, after]))).T
    grows = (later > 2 * earlier) & (later > _FAR)
    if not grows.any():
        return ""
    names = [
        domain.names[i] for i, x, y in zip(domain.free, before, after) if abs(y) > 1.2 * abs(x) + 1
    ]
    if not names:
        return _POLE
    return f"{listing(names)} {'goes' if len(names) == 1 else 'go'} to infinity"


def _polished(objective: Objective, ends: Ends) -> list[Maximum]:
    """Go on to the limit of floats. A point that then moves far is on its way to a limit."""
    domain, likelihood = objective.domain, objective.likelihood
    last = Objective(domain, likelihood, _LAST_BARRIER)
    points = climb(last, ends.points, domain.box, 1e-26, 40).points
    before, after = domain.map(ends.points), domain.map(points)
    found = []
    for k, point in enumerate(points):
        outputs, is_pressed = likelihood.snapped(before[k], after[k])
        value = float(likelihood.values(after[k : k + 1], 0)[0])
        runaway = _growing(domain, ends.points[k], point)
        found.append(Maximum(point, outputs, value, runaway=runaway, is_pressed=is_pressed))
    return found


def _plainest(maxima: list[Maximum], likelihood: LogLikelihood) -> Maximum:
    """Choose among those that tie for the best: a finite one, with few signs and small entries."""
    top = max(own.value for own in maxima)
    tied = (own for own in maxima if own.value >= top - likelihood.tie(top))
    return min(tied, key=lambda own: (bool(own.runaway), *_plainness(own.point)))


def _plainness(point: np.ndarray) -> tuple[int, float]:
    return int((point < -1e-9).sum()), round(float(abs(point).sum()), 6)


def by_climbing(
    domain: Domain,
    likelihood: LogLikelihood,
    starts: int | None,
    rng: np.random.Generator,
    draw: Draw | None = None,
    also: np.ndarray | None = None,
) -> Maximum | None:
    """Return the highest local maximum from some starts, or None if the domain is not found.

    Where a good point is known, `also`, fewer starts are taken beside it.
    """
    cost = len(domain.program.kinds) * len(domain.free)
    is_blind = draw is None and also is None
    count = starts or (_MANY_STARTS if cost <= _CHEAP and is_blind else _FEW_STARTS)
    barriers = _BARRIERS[0 if likelihood.has_barrier else -1 :]
    objective = Objective(domain, likelihood, barriers[0])
    if draw is None:
        draws = _at_any_scale(domain.box, _DRAWS * count, rng)
    else:
        draws = np.clip(draw(2 * count, rng), *domain.box)
    draws = draws if also is None else np.vstack([also, draws])
    points = first = _starts(objective, draws, count)
    if not len(points):
        return None

    for barrier in barriers:
        progress.report(f"climbing from {len(points)} starts")
        objective = Objective(domain, likelihood, barrier)
        tolerance = _CONVERGED if barrier == barriers[-1] else barrier / 100
        ends = climb(objective, points, domain.box, tolerance, _STEPS)
        points = ends.points
    top = ends.values.max()
    is_high = ends.values >= top - 1e-7 * max(1, abs(top))
    if not (is_high & (ends.gains <= 100 * _CONVERGED)).any():
        points = np.vstack([ends.points, _leapt(objective, ends.points)])
        best = points[[objective.values(points).argmax()]]
        ends = climb(objective, best, domain.box, _CONVERGED, _LAST_STEPS)
        if ends.gains[0] > 100 * _CONVERGED:
            return _unconverged(objective, best[0], ends, len(first))
        is_high = np.ones(1, dtype=bool)
    high = np.flatnonzero(is_high & (ends.gains <= 100 * _CONVERGED))
    is_lower = ends.values < top - likelihood.tie(top)
    chosen = sorted(high, key=lambda k: (is_lower[k], *_plainness(ends.points[k])))
    found = _plainest(_polished(objective, ends.take(np.array(chosen[:_POLISHED]))), likelihood)
    return found._replace(starts=len(first), reached=len(high))


def _unconverged(objective: Objective, before: np.ndarray, ends: Ends, starts: int) -> Maximum:
    """A climb that does not end is an error, unless it is plainly leaving for infinity."""
    point, outputs = ends.points[0], objective.domain.map(ends.points)
    runaway = objective.likelihood.degeneracy(outputs[0]) or _growing(
        objective.domain, before, point
    )
    if not runaway:
        raise ConvergenceError(
            f"the highest of {starts:,} starts did not converge: its likelihood was still rising. "
            "There may be no maximum; try bounds=, or another seed"
        )
    value = float(objective.likelihood.values(outputs, 0)[0])
    return Maximum(point, outputs[0], value, starts=starts, reached=1, runaway=runaway)


def _best_candidate(
    domain: Domain, found: extrema.Extrema, likelihood: LogLikelihood
) -> Maximum | None:
    maxima = []
    for own, exact in found.inner or ():
        with suppress(OverflowError):
            point, outputs = np.array(own, dtype=float), np.array(exact, dtype=float)
            if np.isfinite(value := likelihood.values(outputs[None], 0)[0]):
                is_pressed = likelihood.is_on_the_boundary(outputs)
                maximum = Maximum(point, outputs, float(value), is_pressed=is_pressed)
                is_defined = np.isfinite(
                    domain.map(point[None])
                ).all()  # A pole may have cancelled.
                maxima.append(maximum if is_defined else maximum._replace(runaway=_POLE))
    return _plainest(maxima, likelihood) if maxima else None


def maximise(
    domain: Domain,
    likelihood: LogLikelihood,
    starts: int | None,
    rng: np.random.Generator,
    draw: Draw | None = None,
) -> Maximum | None:
    """Compare all candidates if that is within reach, and otherwise climb.

    Return None if no parameters were found in the domain.
    """
    if not domain.free:
        outputs = domain.map(np.zeros((1, 0)))
        value = float(likelihood.values(outputs, 0)[0])
        reason = "no parameter is free"
        fixed = Maximum(np.zeros(0), outputs[0], value, "global maximum", reason)
        return fixed if np.isfinite(value) else None

    found = extrema.Extrema(None, None)
    if likelihood.is_algebraic and extrema.is_small(domain):
        found = extrema.extrema(domain, likelihood)
    best = _best_candidate(domain, found, likelihood)
    bound = likelihood.saturated
    if found.outer is not None:
        outer = np.array(found.outer, dtype=float).reshape(-1, likelihood.size)
        bound = float(likelihood.values(outer, 0).max(initial=-np.inf))

    def is_global(maximum: Maximum) -> bool:
        return maximum.value >= bound - likelihood.tie(maximum.value)

    if best is None or not is_global(best) or likelihood.cases > _RESOLVED:
        if (climbed := by_climbing(domain, likelihood, starts, rng, draw)) is None:
            return best
        best = _plainest([climbed, *filter(None, [best])], likelihood)
        best = best._replace(starts=climbed.starts, reached=climbed.reached)
    if best.runaway:
        return best
    if likelihood.cases > _RESOLVED and not likelihood.is_concave_on(domain.program):
        return best
    if is_global(best) and found.outer is not None:
        return best._replace(status="global maximum", reason=_COMPARED)
    if is_global(best):
        return best._replace(status="global maximum", reason="it fits the data exactly")
    if likelihood.is_concave_on(domain.program):
        return best._replace(status="global maximum", reason="the likelihood is concave")
    return best


def require_attained(maximum: Maximum) -> None:
    """Raise InputError if the point only stands for a limit."""
    if maximum.runaway:
        raise InputError(
            f"the likelihood has no maximum (numerical, not proved): it keeps rising as "
            f"{maximum.runaway}. Give bounds=, or use other parameters"
        )
