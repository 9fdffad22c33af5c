"""Chooses between the plain and the compiled routines, which give the same answers."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np

from algkron import progress
from algkron.base import kernels
from algkron.base.budget import Budget, Spent
from algkron.toric import conformal, reference
from algkron.toric.moves import Moves
from algkron.toric.order import Order
from algkron.toric.signs import Box

_KERNEL = "algkron.toric.kernel.arrays"
BUDGET = 900_000
"""Steps of plain Python, under a second's worth, that are tried before numba is loaded."""

_KERNELS = {
    "completing": kernels.MARKOV,
    "minimising": kernels.MARKOV,
    "summing": kernels.GRAVER,
    "adjoining": kernels.CIRCUITS,
}


class Engine:
    """Runs the inner loops of one job."""

    def __init__(self) -> None:
        self._budgets: dict[kernels.Kernel, Budget] = {}
        self.stage = ""

    def _report(self, found: int) -> None:
        progress.report(f"{self.stage}: {found:,} moves")

    def _run(self, plain: Callable[..., Any], module: str, *arguments: Any) -> Any:
        """Call a routine, or its namesake in a module of the kernel while machine words suffice."""
        kernel, share = _KERNELS[module], 0 if _KERNEL in sys.modules else BUDGET
        budget = self._budgets.setdefault(kernel, kernels.Meanwhile(kernel, share))
        if budget.left or kernel.is_awaited():
            try:
                return plain(*arguments, budget.spend)
            except Spent:  # The input is large enough to pay for loading the kernel.
                self._budgets[kernel] = Budget(0)
        progress.report(self.stage + (": loading the kernel" if _KERNEL not in sys.modules else ""))
        fast = getattr(import_module(f"algkron.toric.kernel.{module}"), plain.__name__)
        with suppress(OverflowError):
            return fast(*arguments, self._report)
        return plain(*arguments, lambda steps: None)

    def complete(self, moves: Moves, order: Order) -> Moves:
        """Return the reduced Gröbner basis, given moves that generate the lattice's ideal."""
        return self._run(reference.complete, "completing", moves, order) if len(moves) else moves

    def minimise(self, given: Moves, candidates: Moves) -> np.ndarray:
        """Return the indices of the candidates that are needed; see `reference.minimise`."""
        return np.array(self._run(reference.minimise, "minimising", given, candidates), dtype=int)

    def sums_in(self, moves: Moves, old: np.ndarray, column: int, box: Box) -> Moves:
        """Lift a Graver basis to one more column; see `conformal.sums_in`."""
        return self._run(conformal.sums_in, "summing", moves, old, column, box)

    def adjacent(
        self, moves: Moves, old: np.ndarray, sides: tuple[np.ndarray, ...], longest: int
    ) -> np.ndarray:
        """Return the adjacent pairs of circuits; see `conformal.adjacent`."""
        return self._run(conformal.adjacent, "adjoining", moves, old, sides, longest)
