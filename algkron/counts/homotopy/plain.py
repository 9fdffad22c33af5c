"""The path tracker in NumPy, for use until the kernel is compiled.

It takes the steps that `kernel.tracking` describes, for all paths at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from algkron.base.budget import Budget
from algkron.counts.homotopy.stepping import (
    CONTRACTION,
    DRIFT,
    FADING,
    FIRST_STEP,
    FLOOR,
    NOISE,
    SHARE,
    Layout,
)
from algkron.programs.floats import FloatMap
from algkron.programs.program import Program

_HELD = 2**21  # entries of the Jacobians at one time
_TINY = 1e-300


@dataclass
class _Paths:
    """The paths that are under way, a row each. A `speed` is −dx/dt, as the solve gives it."""

    number: np.ndarray
    source: np.ndarray
    target: np.ndarray
    x: np.ndarray
    speed: np.ndarray
    basis: np.ndarray
    units: np.ndarray
    done: np.ndarray
    left: np.ndarray
    length: np.ndarray

    def keep(self, chosen: np.ndarray) -> None:
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name)[chosen])

    def data(self, share: float) -> np.ndarray:
        """Return the data some way into the step, measured from the nearer end, and their speed."""
        change, is_early = self.target - self.source, self.done < self.left
        offset = np.where(is_early, self.done, -self.left) + share * self.length
        origin = np.where(is_early[:, None], self.source, self.target)
        return np.hstack([origin + offset[:, None] * change, change])

    def measure(self, vectors: np.ndarray) -> np.ndarray:
        return np.asarray((abs(vectors) / self.units).max(axis=1))


def _solve(matrices: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """A singular matrix gives NaN."""
    try:
        return np.linalg.solve(matrices, sides)
    except np.linalg.LinAlgError:
        is_singular = ~np.isfinite(np.linalg.slogdet(matrices)[1])[:, None, None]
        regular = np.where(is_singular, np.eye(matrices.shape[1]), matrices)
        return np.where(is_singular, np.nan, np.linalg.solve(regular, sides))


class PlainTracker:
    """The outputs of the `program` are these `cells` of the block that the `layout` describes."""

    def __init__(self, program: Program, cells: Sequence[int], layout: Layout) -> None:
        self._map, self._cells, self._layout = FloatMap(program), np.array(cells), layout

    def _linearise(
        self, x: np.ndarray, data: np.ndarray, basis: np.ndarray, pull: np.ndarray | float
    ) -> np.ndarray:
        """Return as columns Newton's step, −dx/dt, and a new basis of the kernel."""
        n, gauge, order = self._layout[:3]
        entries = np.zeros((len(x), order * (order + 2 + gauge)), dtype=complex)
        entries[:, self._cells] = self._map(np.hstack([x, data]))
        block = entries.reshape(len(x), order, -1)
        if gauge:
            block[:, -gauge:, :n] = basis.conj()
            if order > n:
                block[:, :n, n:order] = basis.conj().mT
            block[:, -gauge:, order + 1] = pull
            block[:, -gauge:, order + 2 :] = np.eye(gauge)
        return _solve(block[:, :, :order], block[:, :, order:])[:, :n]

    def _prepare(self, paths: _Paths, taken: int, care: float) -> tuple[np.ndarray, np.ndarray]:
        """Choose the units of the errors. Return the slope, and its drift along the fibre."""
        x, basis = paths.x, paths.basis
        sizes = np.maximum(abs(x), FADING * paths.units)
        paths.units = sizes + FLOOR * np.minimum(sizes.mean(axis=1, keepdims=True) + 1e-150, 1)
        force = x * (1 - 0.02 / (abs(x) ** 2 + 0.01))
        wanted, present = (np.einsum("pki,pi->pk", basis.conj(), v) for v in (force, paths.speed))
        slope = paths.speed - np.einsum("pk,pki->pi", present, basis)
        drift = np.einsum("pk,pki->pi", wanted, basis)
        across, along = paths.measure(slope), paths.measure(drift)
        if taken == 1:  # The first step had length 0, and found the speed.
            paths.length = np.minimum(1, 0.3 / (care * across + _TINY))
        rate = np.minimum(DRIFT / (paths.length + _TINY), SHARE * across / (along + _TINY))
        rate = np.where(paths.length > 0, rate, 0)[:, None]
        return slope + rate * drift, rate * wanted

    def _step(self, paths: _Paths, taken: int, care: float) -> tuple[np.ndarray, ...]:
        """Return the new points, the last solve, and the lengths of the two Newton steps."""
        slope, pull = self._prepare(paths, taken, care)
        length, total = paths.length[:, None], slope
        halfway, ahead = paths.data(0.5), paths.data(1)
        for share, data, weight in (0.5, halfway, 2), (0.5, halfway, 2), (1, ahead, 1):
            if taken:
                y = paths.x - share * length * slope
                slope = self._linearise(y, data, paths.basis, pull)[:, :, 1]
                total = total + weight * slope
        y, lengths = paths.x - length / 6 * total, []
        for _ in range(2):
            solved = self._linearise(y, ahead, paths.basis, 0.0)
            y = y - solved[:, :, 0]
            lengths.append(paths.measure(solved[:, :, 0]))
        return y, solved, *lengths

    def _advance(self, paths: _Paths, taken: int, care: float) -> tuple[np.ndarray, np.ndarray]:
        """Take or refuse each path's step. Return 1 at the end or −1 on failure, and the errors."""
        y, solved, first, second = self._step(paths, taken, care)
        length, contraction = paths.length, np.maximum(second - NOISE, 0) / (first + _TINY)
        excess = care * np.maximum(first / FIRST_STEP, contraction / CONTRACTION)
        is_good = (second < 1) & ((excess < 5) | ((length == 0) & (first + second < 1e-4)))
        paths.x[is_good], paths.speed[is_good] = y[is_good], solved[is_good, :, 1]
        if self._layout.gauge:
            paths.basis[is_good] = np.linalg.qr(solved[is_good, :, 2:])[0].mT
        has_arrived, is_early = is_good & (paths.left == 0), paths.done < paths.left
        paths.done = done = paths.done + is_good * length
        paths.left = left = np.where(is_early, 1 - done, paths.left - is_good * length)
        following = length * np.where(is_good, np.clip((excess + _TINY) ** -0.2, 0.5, 2.5), 0.4)
        paths.length = np.where(1.1 * following > left, left, following)
        has_failed = (following > 0) & (following < 1e-13 * np.minimum(done, left))
        has_failed |= ((left > 0) & (left < 1e-40)) | (~is_good & (length == 0))
        return np.where(has_arrived, 1, -1 * has_failed), second

    @np.errstate(all="ignore")
    def track(
        self,
        data: np.ndarray,
        ends: np.ndarray,
        points: np.ndarray,
        basis: np.ndarray,
        effort: tuple[float, int],
        budget: Budget,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the new points and their reports, as the kernel's `track` makes them."""
        (care, steps), (n, gauge, order) = effort, self._layout[:3]
        found, reports = np.array(points, dtype=complex), np.zeros((len(points), 4))
        for batch in np.array_split(np.arange(len(found)), len(found) * order**2 // _HELD + 1):
            x, zeros = found[batch], np.zeros(len(batch))
            bases = np.tile(basis.reshape(gauge, n), (len(batch), 1, 1))
            source, target = data[ends[batch].T]
            paths = _Paths(
                batch, source, target, x, 0 * x, bases, 0 * x.real, zeros, zeros + 1, zeros
            )
            for taken in range(1, steps + 1):
                if not len(paths.x):
                    break
                budget.spend(500 + len(paths.x) * order**2 // 4)
                outcomes, errors = self._advance(paths, taken - 1, care)
                outcomes[(outcomes == 0) & (taken == steps)] = -1
                if (is_over := outcomes != 0).any():
                    rows = np.column_stack([outcomes, paths.left, errors, 0 * outcomes + taken])
                    found[paths.number[is_over]] = paths.x[is_over]
                    reports[paths.number[is_over]] = rows[is_over]
                    paths.keep(~is_over)
        return found, reports
