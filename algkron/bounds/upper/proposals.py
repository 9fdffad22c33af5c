"""For each rule that bounds a dimension from above, the search for its evidence."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Flag, auto
from functools import partial
from typing import NamedTuple

import numpy as np

from algkron.base.budget import Budget
from algkron.bounds.upper import flattenings, flows, relations
from algkron.bounds.upper.elementary.residues import PRIME
from algkron.bounds.upper.elementary.search import BUDGET, proposals
from algkron.certificates import format, rules
from algkron.certificates.evidence import ModelText, UpperBound
from algkron.errors import PoleError, TooLargeError
from algkron.exact.fields import random_field
from algkron.models.base import BOTTLENECK, CONTAINERS, COPIES, Model
from algkron.models.combinations import PARTS
from algkron.models.facts import GAUGE
from algkron.models.kronecker import KRONECKER
from algkron.models.splits import separations
from algkron.models.summands import as_mixture
from algkron.models.toric import COVER
from algkron.models.written import written_out

_FEW_STATES = 256  # up to which the elementary search looks for affine vector fields itself


class Effort(Flag):
    """The rounds of the search, cheapest first."""

    FORMULA = auto()  # arithmetic on the model's sizes
    STRUCTURE = auto()  # ranks, but no Jacobian
    COMPUTATION = auto()  # whatever it takes, within the budgets
    SMALLER = auto()  # for a model past the Jacobian: whatever it takes on smaller models alone


class Task(NamedTuple):
    """To lower the `known` bound on `model` to `goal`.

    `proof` gives the best evidence for another model in a round.
    """

    model: Model
    goal: int
    known: int
    effort: Effort
    rng: random.Random
    proof: Callable[[Model, Effort], UpperBound]
    budget: Budget


Proposals = Iterator[UpperBound]


def by_reduction(task: Task) -> Proposals:
    if copies := task.model.fact(COPIES):
        yield rules.reduction.Reduction(task.proof(copies[0], task.effort))


def by_bottleneck(task: Task) -> Proposals:
    if deeper := task.model.fact(BOTTLENECK):
        yield rules.bottleneck.Bottleneck(task.proof(deeper, task.effort))


def by_separation(task: Task) -> Proposals:
    for left, right in separations(task.model, useful=True):
        yield rules.separation.Separation(left, right)


def random_gauge(model: Model, rng: random.Random) -> UpperBound:
    """Return the evidence that counts a model's gauge directions at a random point."""
    field = random_field(rng)
    point = field.random(rng, model.parameter_count)
    return rules.gauge.Gauge(field.prime, point[:, 0].tolist())


def by_gauge(task: Task) -> Proposals:
    if task.model.fact(GAUGE):
        yield random_gauge(task.model, task.rng)


def by_parts(task: Task) -> Proposals:
    if whole := task.model.fact(PARTS):
        distinct = whole.multiplicities
        yield rules.parts.ByParts([task.proof(part, task.effort) for part in distinct])


def by_coarsening(task: Task) -> Proposals:
    if task.model.fact(KRONECKER) and task.model.fact(PARTS):
        for left, right in separations(task.model, useful=False):
            larger = rules.coarsening.coarser(task.model, left, right)
            yield rules.coarsening.Coarsening(left, right, task.proof(larger, Effort.FORMULA))


def by_flattenings(task: Task) -> Proposals:
    return flattenings.on_secant(task.model, task.goal, task.rng)


def by_cuts(task: Task) -> Proposals:
    return flattenings.across_cuts(task.model, task.goal, task.rng)


def by_containers(task: Task) -> Proposals:
    for container in task.model.fact(CONTAINERS):
        yield rules.inside.Inside(ModelText(repr(container)), task.proof(container, task.effort))


def by_relations(task: Task, summands: int) -> Proposals:
    """Look among fewer summands than there are. On all of them the elementary rules do better."""
    component, r = as_mixture(task.model) or (task.model, 1)
    if r <= summands:
        return
    with suppress(TooLargeError, PoleError):
        draws = np.random.default_rng(task.rng.getrandbits(64))
        search = relations.RelationSearch(component, draws, Budget(relations.BUDGET))
        for k in range(2, summands):
            search.extend(k)
        if search.extend(summands):
            proof = task.proof(component, task.effort)
            points = search.points(r).tolist()
            yield rules.relations.Relations(proof, search.columns, PRIME, points, search.found)


def by_elementary_rules(task: Task) -> Proposals:
    if task.budget.left <= BUDGET // 50:  # Too little is left to find anything.
        return
    with suppress(TooLargeError):
        explicit = written_out(task.model)
        task.budget.left -= 10 * len(explicit.program.kinds)
        found = proposals(
            explicit.program, explicit.projective, task.goal, task.known, task.rng, task.budget
        )
        for free, proof in found:
            yield rules.elementary.Elementary(format.steps(explicit), sorted(free), proof)


def by_flows(task: Task) -> Proposals:
    if task.model.size > _FEW_STATES and task.model.fact(COVER) is None:
        yield from flows.search(task.model, task.rng)


def _gave_up_early(task: Task) -> bool:
    """Tell whether the elementary search had no hold, as with huge powers or coefficients."""
    return task.budget.left > 3 * task.budget.spent


def by_symbolic_rank(task: Task) -> Proposals:
    if _gave_up_early(task):
        yield rules.symbolic.SymbolicRank()


# In the order in which they are tried, with the rounds in which each takes part.
UPPER_BOUNDS: tuple[tuple[Callable[[Task], Proposals], Effort], ...] = (
    (by_reduction, Effort.FORMULA | Effort.COMPUTATION | Effort.SMALLER),
    (by_bottleneck, Effort.FORMULA),
    (by_separation, Effort.FORMULA),
    (by_gauge, Effort.STRUCTURE),
    (by_parts, Effort.FORMULA | Effort.STRUCTURE | Effort.COMPUTATION | Effort.SMALLER),
    (by_coarsening, Effort.COMPUTATION),
    (by_flattenings, Effort.COMPUTATION),
    (by_cuts, Effort.COMPUTATION),
    (by_containers, Effort.STRUCTURE | Effort.COMPUTATION),
    (partial(by_relations, summands=2), Effort.COMPUTATION),
    (by_elementary_rules, Effort.COMPUTATION),
    (partial(by_relations, summands=3), Effort.COMPUTATION),
    (by_flows, Effort.COMPUTATION),
    (by_symbolic_rank, Effort.COMPUTATION),
)


def of_a_round(task: Task) -> Proposals:
    """Yield the evidence, not yet checked, that each method of the task's round finds."""
    for method, rounds in UPPER_BOUNDS:
        if task.effort in rounds:
            yield from method(task)
            if method is by_reduction and task.model.fact(COPIES):
                return  # The smaller model has the whole answer.
