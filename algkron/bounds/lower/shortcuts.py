"""Lower bounds that need no large matrix, in the order in which they are tried."""

import random
from collections.abc import Callable
from typing import NamedTuple

from algkron.base.budget import Budget
from algkron.bounds.lower import splitting
from algkron.bounds.lower.balls import ball_bound
from algkron.certificates.evidence import LowerBound
from algkron.certificates.rules import balls
from algkron.certificates.rules.reduction import Copies
from algkron.certificates.rules.stationarity import Stationarity
from algkron.models.base import Model
from algkron.models.facts import HOMOGENEOUS
from algkron.models.kronecker import COPIES
from algkron.models.summands import inner_mixture

SPLITTING_BUDGET = 8 * 10**6
"""The most for one model, about as many microseconds."""

_CUBE = 2 * 10**5  # The cube of a dimension over this is half of what its Jacobian would cost.
_FEW_BALLS = 2000  # Centres are compared in pairs, which is quick for so many.


class Task(NamedTuple):
    """To show that `model` has dimension `goal`. `bound` gives the best bound for another model."""

    model: Model
    goal: int
    rng: random.Random
    bound: Callable[[Model], tuple[int, LowerBound]]


Found = tuple[int, LowerBound] | None


def by_stationarity(task: Task) -> Found:
    if inner_mixture(task.model)[0].fact(HOMOGENEOUS) is None:
        return None
    return Stationarity().bound(task.model), Stationarity()


def by_copies(task: Task) -> Found:
    if (reduction := task.model.fact(COPIES)) is None:
        return None
    smaller, copies = reduction
    value, evidence = task.bound(smaller)
    return copies * (value + 1) - 1, Copies(evidence)


def by_balls(task: Task) -> Found:
    """A few balls in a vast space: random centres will do, by the Gilbert–Varshamov argument."""
    if setting := balls.setting(task.model):
        visible, count = setting
        if count <= _FEW_BALLS and count * visible.rank**2 <= visible.size:
            return ball_bound(task.model, task.rng)
    return None


def by_splitting(task: Task, budget: int | None = None) -> Found:
    if (setting := balls.setting(task.model)) is None:
        return None
    allowed = budget or min(task.goal**3 // _CUBE + 10**5, SPLITTING_BUDGET)
    return splitting.search(*setting, task.goal, task.rng, Budget(allowed))


SHORTCUTS: tuple[Callable[[Task], Found], ...] = (
    by_stationarity,
    by_copies,
    by_balls,
    by_splitting,
)
