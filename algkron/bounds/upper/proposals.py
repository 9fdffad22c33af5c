"""For each rule that bounds a dimension from above, the search for its evidence."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from algkron.base.budget import Budget
from algkron.bounds.upper import flattenings, flows
from algkron.bounds.upper.elementary.search import BUDGET, proposals
from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.certificates.rules import coarsening, elementary
from algkron.certificates.rules.table import Effort
from algkron.errors import TooLargeError
from algkron.exact.echelon import PRIME_BITS
from algkron.exact.fields import WordField
from algkron.exact.modular import random_prime
from algkron.models.base import BOTTLENECK, CONTAINERS, Model
from algkron.models.combinations import PARTS
from algkron.models.facts import GAUGE
from algkron.models.kronecker import COPIES, KRONECKER
from algkron.models.splits import separations
from algkron.models.toric import COVER

_FEW_STATES = 256


class Task(NamedTuple):
    """To bound `model` by `goal`. `proof` gives the best evidence for another model in a round."""

    model: Model
    goal: int
    effort: Effort
    rng: random.Random
    proof: Callable[[Model, Effort], Json]
    budget: Budget


def _unconditional(task: Task) -> Iterator[Json]:
    yield {}


def _reduction(task: Task) -> Iterator[Json]:
    if copies := task.model.fact(COPIES):
        yield {"then": task.proof(copies[0], task.effort)}


def _bottleneck(task: Task) -> Iterator[Json]:
    if deeper := task.model.fact(BOTTLENECK):
        yield {"then": task.proof(deeper, task.effort)}


def _separation(task: Task) -> Iterator[Json]:
    for left, right in separations(task.model, useful=True):
        yield {"left": left, "right": right}


def _gauge(task: Task) -> Iterator[Json]:
    if task.model.fact(GAUGE):
        field = WordField(random_prime(task.rng, PRIME_BITS))
        point = field.random(task.rng, task.model.parameter_count)[:, 0].tolist()
        yield {"prime": field.prime, "point": point}


def _parts(task: Task) -> Iterator[Json]:
    if whole := task.model.fact(PARTS):
        yield {"parts": [task.proof(part, task.effort) for part in dict.fromkeys(whole.parts)]}


def _coarsening(task: Task) -> Iterator[Json]:
    if task.model.fact(KRONECKER) and task.model.fact(PARTS):
        for left, right in separations(task.model, useful=False):
            larger = coarsening.coarser(task.model, left, right)
            yield {"left": left, "right": right, "then": task.proof(larger, Effort.FORMULA)}


def _inside(task: Task) -> Iterator[Json]:
    for container in task.model.fact(CONTAINERS):
        yield {"model": repr(container), "then": task.proof(container, task.effort)}


def _flows(task: Task) -> Iterator[Json]:
    """On few states, the elementary search has already looked for these fields."""
    wanted = task.model.size > _FEW_STATES and task.model.fact(COVER) is None
    if wanted and (found := flows.search(task.model, task.rng)):
        yield found


def _elementary(task: Task) -> Iterator[Json]:
    with suppress(TooLargeError):
        if task.budget.left > BUDGET // 50:
            listing = elementary.written_out(task.model)
            task.budget.left -= 10 * len(listing.program.kinds)
            for found in proposals(
                listing.program, listing.projective, task.goal, task.rng, task.budget
            ):
                yield {"program": format.steps(listing)} | found


def _gave_up_early(task: Task) -> bool:
    """Tell whether the elementary search had no hold, as with huge powers or coefficients."""
    return task.budget.left > 3 * task.budget.spent


def _symbolic(task: Task) -> Iterator[Json]:
    if _gave_up_early(task):
        yield {}


PROPOSALS: dict[str, Callable[[Task], Iterator[Json]]] = {
    "bottleneck": _bottleneck,
    "coarsening": _coarsening,
    "count": _unconditional,
    "cuts": lambda task: flattenings.across_cuts(task.model, task.goal, task.rng),
    "elementary": _elementary,
    "flattening": lambda task: flattenings.on_secant(task.model, task.goal, task.rng),
    "flows": _flows,
    "gauge": _gauge,
    "inside": _inside,
    "parts": _parts,
    "reduction": _reduction,
    "separation": _separation,
    "symbolic": _symbolic,
}
