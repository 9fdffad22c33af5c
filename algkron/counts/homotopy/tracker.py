"""Running programs in floats, and tracking paths on all cores.

A path follows one solution as the data move along a segment, by a predictor and Newton's corrector
(see `kernel.tracking`). Every path gets a quick try, and the few that fail get a careful one.
"""

from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from algkron import progress
from algkron.base.budget import Spent
from algkron.base.cores import cores, threads
from algkron.base.kernels import PATHS, Meanwhile
from algkron.counts.homotopy.instructions import Code, assemble
from algkron.counts.homotopy.plain import PlainTracker
from algkron.counts.homotopy.quotients import lift
from algkron.counts.homotopy.stepping import LANES, Layout
from algkron.programs.derivatives import pushed_forward
from algkron.programs.floats import FloatMap
from algkron.programs.program import Builder, Program


class Effort(NamedTuple):
    """A larger `care` makes shorter steps, and a path fails after so many `steps`."""

    care: float
    steps: int


QUICK, THOROUGH = Effort(1.0, 150), Effort(2.0, 2000)
_LIFTED = 120  # the most unknowns of a system that has its quotients among them


def normal(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Draw complex normal numbers of variance 1."""
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)) / np.sqrt(2)


def _memory(code: Code, cells: int, start: int, values: np.ndarray) -> np.ndarray:
    """Return cells that hold some values from `start` on, in every lane."""
    raw = np.zeros(2 * LANES * cells + 8)
    skip = -raw.ctypes.data % 64 // 8  # A cell should not straddle lines of the cache.
    memory = raw[skip : skip + 2 * LANES * cells].reshape(cells, 2 * LANES)
    for offset, parts in ((0, values.real), (LANES, values.imag)):
        memory[start : start + len(values), offset : offset + LANES] = parts[:, None]
    return memory


class Numeric:
    """A program as a function from rows of complex parameters to rows of outputs."""

    def __init__(self, program: Program) -> None:
        self._program, count = program, len(program.outputs)
        self._code = code = assemble(program, range(count), count)
        self._memory = _memory(
            code, code.cells + 1, count + program.parameter_count, code.constants
        )

    @cached_property
    def _plain(self) -> FloatMap:
        return FloatMap(self._program)

    def __call__(self, *blocks: np.ndarray) -> np.ndarray:
        """The parameters are the blocks side by side; all but the first may be a single row."""
        count = len(blocks[0])
        sides = [np.broadcast_to(block, (count, block.shape[-1])) for block in blocks]
        points = np.ascontiguousarray(np.hstack(sides), dtype=np.complex128)
        if PATHS.is_awaited():
            with np.errstate(all="ignore"):
                return self._plain(points)
        from algkron.counts.homotopy.kernel.machine import evaluate

        outputs = np.zeros((count, self._code.first), dtype=np.complex128)
        evaluate(self._memory, self._code.rows, self._code.first, points, outputs)
        return outputs


@dataclass
class Tally:
    """How many `paths` were tracked, how many were `retried`, and how many `failed` even then."""

    paths: int = 0
    retried: int = 0
    failed: int = 0
    steps: int = 0


class Ends(NamedTuple):
    """Where paths ended, whether they `arrived`, the share that was `left`, and their `errors`."""

    points: np.ndarray
    arrived: np.ndarray
    left: np.ndarray
    errors: np.ndarray


class Tracker:
    """Tracks solutions of `equations`, a program of n unknowns and then data.

    The Jacobian has this `rank`. If that is below the number of equations, they must be a gradient.
    """

    def __init__(self, equations: Program, n: int, rank: int) -> None:
        given, gauge = equations.parameter_count, n - rank
        data, order = given - n, len(equations.outputs) + gauge
        builder, width = Builder(given + data), order + 2 + gauge
        one = builder.constant(1)
        seeds = [{i: one} for i in range(n)] + [{order + 1: given + j} for j in range(data)]
        rows = pushed_forward(builder, equations, seeds)
        cells = {i * width + j: x for i, row in enumerate(rows) for j, x in row.gradient.items()}
        cells |= {i * width + order: row.node for i, row in enumerate(rows)}
        self._program, self._cells = builder.finish(list(cells.values())), list(cells)
        self._code = code = assemble(self._program, self._cells, order * width)
        self._layout = Layout(n, gauge, order, data, code.first, code.cells)
        self._basis = normal(np.random.default_rng(0), gauge * n)
        self.cost = len(code.rows) + order**3 // 3
        """The operations for one Newton step."""
        self._equations = equations
        self.tally, self.note = Tally(), ""

    def _share(
        self,
        data: np.ndarray,
        ends: np.ndarray,
        points: np.ndarray,
        effort: Effort,
        signals: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        from algkron.counts.homotopy.kernel.tracking import track

        layout, code = self._layout, self._code
        memory = _memory(code, layout.cells, layout.x + layout.n + 2 * layout.data, code.constants)
        points, reports = np.array(points, dtype=complex, order="C"), np.zeros((len(points), 4))
        ends = np.array(ends, dtype=np.int64, order="C")
        track(memory, code.rows, layout, data, ends, points, reports, self._basis, *effort, signals)
        return points, reports

    def _on_all_cores(
        self, data: np.ndarray, ends: np.ndarray, points: np.ndarray, effort: Effort
    ) -> tuple[np.ndarray, np.ndarray]:
        """Other threads do the work, so that this one is free for reports and for Ctrl-C."""
        count = max(1, min(cores(), len(points) // 8))
        signals, pool = np.zeros((count, 16), dtype=np.int64), threads()
        try:
            jobs = [
                pool.submit(self._share, data, ends[k::count], points[k::count], effort, signals[k])
                for k in range(count)
            ]
            while wait(jobs, timeout=0.2).not_done:
                progress.report(f"{self.note}{self.tally.paths + signals[:, 1].sum():,} paths")
        finally:
            signals[:, 0] = 1
        found, reports = np.empty(points.shape, dtype=complex), np.empty((len(points), 4))
        for k, job in enumerate(jobs):
            found[k::count], reports[k::count] = job.result()
        return found, reports

    @cached_property
    def _plain(self) -> PlainTracker:
        return PlainTracker(self._program, self._cells, self._layout)

    def _by_either(
        self, data: np.ndarray, ends: np.ndarray, points: np.ndarray, effort: Effort
    ) -> tuple[np.ndarray, np.ndarray]:
        if PATHS.is_awaited():
            with suppress(Spent):
                budget = Meanwhile(PATHS, 0)
                return self._plain.track(data, ends, points, self._basis, effort, budget)
        return self._on_all_cores(data, ends, points, effort)

    def follow(
        self, data: np.ndarray, ends: np.ndarray, points: np.ndarray, effort: Effort
    ) -> Ends:
        """Carry each point between the two rows of `data` that its row of `ends` names."""
        data = np.ascontiguousarray(data, dtype=complex)
        found, reports = self._by_either(data, ends, points, effort)
        self.tally.steps += int(reports[:, 3].sum())
        return Ends(found, reports[:, 0] > 0, reports[:, 1], reports[:, 2])

    def track(self, data: np.ndarray, ends: np.ndarray, points: np.ndarray) -> Ends:
        """Follow paths for a short while. Those that do not arrive are for `retry`."""
        found = self.follow(data, ends, points, QUICK)
        self.tally.paths += len(points)
        return found

    @cached_property
    def _lifted(self) -> "tuple[Tracker, Numeric] | None":
        n, gauge = self._layout.n, self._layout.gauge
        programs = lift(self._equations, n)
        total = n + len(programs[1].outputs)
        if not n < total <= _LIFTED:
            return None
        return Tracker(programs[0], total, total - gauge), Numeric(programs[1])

    def follow_surely(
        self, data: np.ndarray, ends: np.ndarray, points: np.ndarray, effort: Effort = THOROUGH
    ) -> Ends:
        """Follow paths in the form that fails least, at a few times the cost."""
        if self._lifted is None:
            return self.follow(data, ends, points, effort)
        tracker, quotients = self._lifted
        tracker.note, tracker.tally = self.note, self.tally
        starts = np.hstack([points, quotients(points, data[ends[:, 0]])])
        found = tracker.follow(data, ends, starts, effort)
        return found._replace(points=found.points[:, : self._layout.n])

    def retry(self, data: np.ndarray, ends: np.ndarray, points: np.ndarray) -> Ends:
        """Follow paths again that `track` gave up."""
        found = self.follow_surely(data, ends, points)
        self.tally.retried += len(points)
        self.tally.failed += int((~found.arrived).sum())
        return found
