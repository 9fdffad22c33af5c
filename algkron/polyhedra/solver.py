"""HiGHS, which proposes solutions in floats. Any number of threads may use it at once."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from algkron import limits
from algkron.exact.sparse import Sparse, largest

_QUICK = 50_000  # nonzero entries below which a linear program is not worth a thread


def _stop_threads() -> None:
    """HiGHS keeps threads, which a forked child would lack and yet wait for. They start again."""
    if highspy := sys.modules.get("highspy"):
        highspy.Highs.resetGlobalScheduler(True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_stop_threads)


def program(
    matrix: Sparse,
    right: np.ndarray,
    costs: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    integral: bool = False,
    **options: object,
) -> Any:
    """Return a solver that will minimise costs·x, with matrix·x = right and x within bounds."""
    import highspy

    limits.require("nonzeros", len(matrix.values), "the nonzero entries of the linear program")
    order = np.argsort(matrix.columns, kind="stable")
    lp: Any = highspy.HighsLp()
    lp.num_row_, lp.num_col_ = matrix.shape
    lp.row_lower_ = lp.row_upper_ = right.astype(float)
    lp.col_cost_, lp.col_lower_, lp.col_upper_ = (x.astype(float) for x in (costs, lower, upper))
    counts = np.bincount(matrix.columns, minlength=matrix.shape[1])
    lp.a_matrix_.start_ = np.concatenate([[0], np.cumsum(counts)])
    lp.a_matrix_.index_, lp.a_matrix_.value_ = (
        matrix.rows[order],
        matrix.values[order].astype(float),
    )
    if integral:
        lp.integrality_ = [highspy.HighsVarType.kInteger] * matrix.shape[1]
    solver: Any = highspy.Highs()
    for name, value in {"output_flag": False, **options}.items():
        if solver.setOptionValue(name, value) == highspy.HighsStatus.kError:
            raise AssertionError(f"HiGHS has no option {name}; please report this")
    solver.passModel(lp)
    return solver


def solve(solver: Any) -> bool:
    """Run a solver so that Ctrl-C can stop it, and tell whether it reached an optimum.

    highspy's own `solve` does that under a lock that all solvers share.
    """
    import highspy

    if solver.getNumNz() < _QUICK or threading.current_thread() is not threading.main_thread():
        solver.run()
    else:
        stop = threading.Event()
        for callback in (solver.cbSimplexInterrupt, solver.cbIpmInterrupt, solver.cbMipInterrupt):
            callback.subscribe(lambda event: event.interrupt(stop.is_set()))
        with ThreadPoolExecutor(1) as pool:
            try:
                pool.submit(solver.run).result()
            finally:
                stop.set()
    return bool(solver.getModelStatus() == highspy.HighsModelStatus.kOptimal)


def integer_point(matrix: Sparse, start: np.ndarray, costs: np.ndarray, nodes: int) -> np.ndarray:
    """Return nonnegative integers with the image of `start` and a low cost, or else `start`.

    The search visits at most so many `nodes`. With none, it stops at the first point it finds.
    """
    right, ones = matrix.times(start), np.ones(len(start))
    if largest(right) > 2**24:
        return start
    options = {"mip_max_nodes": nodes or 30, **({} if nodes else {"mip_max_improving_sols": 1})}
    solver = program(matrix, right, costs, 0 * ones, np.inf * ones, True, **options)
    solve(solver)
    solution = solver.getSolution()
    found = np.rint(solution.col_value).astype(np.int64) if solution.value_valid else start
    return found if found.min() >= 0 and (matrix.times(found) == right).all() else start
