"""Chooses between the plain and the compiled routines, which give the same answers."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from algkron import limits, progress
from algkron.exact.lattices import narrowed
from algkron.toric import reference
from algkron.toric.order import Order

_KERNEL = "algkron.toric.kernel.driver"
BUDGET = 900_000
"""Steps of plain Python, under a second's worth, that are tried before numba is loaded."""


class _OutOfBudget(Exception):
    """The input is large enough to pay for loading the compiled kernel."""


class Engine:
    """Runs the completions of one job."""

    def __init__(self) -> None:
        self._budget = 0 if _KERNEL in sys.modules else BUDGET
        self.stage = ""

    def _spend(self, steps: int) -> None:
        self._budget -= steps
        if self._budget < 0:
            raise _OutOfBudget

    def report(self, found: int, width: int) -> None:
        """Say how far the job is, and refuse to go on if its moves outgrow the limit."""
        limits.require("matrix", found * width, "the entries of the moves found so far")
        progress.report(f"{self.stage}: {found:,} moves")

    def _run(self, name: str, *arguments: Any) -> Any:
        plain: Callable[..., Any] = getattr(reference, name)
        if self._budget > 0:
            with suppress(_OutOfBudget):
                return plain(*arguments, self._spend)
        progress.report(
            f"{self.stage}: loading the kernel" if _KERNEL not in sys.modules else self.stage
        )
        from algkron.toric.kernel import driver

        with suppress(driver.Overflow):
            return getattr(driver, name)(*arguments, self.report)
        return plain(*arguments, lambda steps: None)

    def complete(self, moves: np.ndarray, order: Order) -> np.ndarray:
        """Return the reduced Gröbner basis, given moves that generate the lattice's ideal."""
        return narrowed(self._run("complete", moves, order)) if len(moves) else moves

    def minimise(self, given: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """Return the indices of the candidates that are needed; see `reference.minimise`."""
        return np.array(self._run("minimise", given, candidates), dtype=np.int64)
