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
from algkron.models.base import COPIES, Model
from algkron.models.facts import HOMOGENEOUS
from algkron.models.summands import inner_mixture

SPLITTING_BUDGET = 8 * 10**6
"""The most for one model, about as many microseconds."""

_FEW_BALLS = 2000  # Centres are compared in pairs, which is quick for so many.


class Task(NamedTuple):
    """To show that `model` has dimension `goal`, and to add the cost to `work`.

    `bound` gives the best bound for another model.
    """

    model: Model
    goal: int
    rng: random.Random
    work: Budget
    bound: Callable[[Model], tuple[int, LowerBound]]


Found = tuple[int, LowerBound] | None


def rank_cost(dimension: int) -> int:
    """Return about how many microseconds the rank of a Jacobian takes."""
    return dimension**3 // 10**5 + dimension**2 // 20 + 2000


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


def by_splitting(task: Task) -> Found:
    if (setting := balls.setting(task.model)) is None:
        return None
    # Half of what the Jacobian would cost, and a tenth of a second besides.
    own = Budget(min(rank_cost(task.goal) // 2 + 10**5, SPLITTING_BUDGET))
    found = splitting.search(*setting, task.goal, task.rng, own)
    task.work.spend(own.spent)
    return found


SHORTCUTS: tuple[Callable[[Task], Found], ...] = (
    by_stationarity,
    by_copies,
    by_balls,
    by_splitting,
)
