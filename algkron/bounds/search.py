"""The search behind `dimension`: raise a lower bound and lower an upper bound until they meet.

The lower bound is one of `lower.shortcuts`, or else the rank of the Jacobian at a random point.
Upper bounds are proposed in rounds, cheapest first (see `upper.proposals`). The search only
proposes those: each value comes from the rule's own check, the one that `verify` runs.
"""

import random
from collections.abc import Iterator
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from algkron import limits
from algkron.base.budget import Budget
from algkron.bounds.lower import shortcuts
from algkron.bounds.upper import proposals
from algkron.bounds.upper.elementary.search import BUDGET
from algkron.bounds.upper.proposals import Effort, Task
from algkron.certificates import format
from algkron.certificates.evidence import LowerBound, UpperBound
from algkron.certificates.rules.concavity import Case, ConcaveLower
from algkron.certificates.rules.count import ParameterCount
from algkron.certificates.rules.elementary import Elementary
from algkron.certificates.rules.minor import Minor
from algkron.certificates.rules.relations import Relations
from algkron.certificates.rules.trivial import Trivial
from algkron.errors import CertificateError, PoleError, TooLargeError
from algkron.models.base import COPIES, Model
from algkron.models.combinators import mixture
from algkron.models.summands import as_mixture
from algkron.models.written import written_out
from algkron.ranks.sampling import find_witness

DIRECT = 1000
"""Up to this dimension a Jacobian is quick, and rests on less theory than any shortcut."""

_PARAMETERS = 5 * DIRECT  # With more, the Jacobian is wide even where its rank is small.

# For a model past every method, a part of the Jacobian within these sizes gives some lower bound.
_PART = {"parameters": 10**5, "variables": 10**4, "matrix": 2 * 10**7}
_PART_WORK = 2**23  # Operations. With many more, each batch has too few states to be quick.
_SPARE_ROWS = 48  # About so many are taken before a search for more gives up.
_NO_GOAL = -1  # No bound reaches it, so every proposal is tried.

Proof = TypeVar("Proof", covariant=True)


class Bound(NamedTuple, Generic[Proof]):
    """A bound on a dimension, with its proof."""

    value: int
    evidence: Proof


Lower = Bound[LowerBound]
Upper = Bound[UpperBound]


class Search:
    """Finds bounds for a model, and for the related models that its proofs need.

    With `shortcuts`, a large model may get its lower bound without a Jacobian. Without `prove`,
    the last and dearest round of upper bounds is left out.
    """

    def __init__(self, rng: random.Random, shortcuts: bool = False, prove: bool = True) -> None:
        self.rng = rng
        self.shortcuts = shortcuts
        self.prove = prove
        self.budget = Budget(BUDGET)
        self._budget_of_parts = Budget(BUDGET // 4)
        self.work = Budget()  # counts what the lower bounds have cost
        self.refusals: dict[Model, str] = {}  # why a model's Jacobian was not taken
        self._known: dict[Model, tuple[Lower, Upper]] = {}
        self._formulas: dict[Model, Upper] = {}

    def bounds(self, model: Model) -> tuple[Lower, Upper]:
        """Return the best lower and upper bounds that can be found."""
        if model not in self._known:
            self._known[model] = self._bounds(model)
        return self._known[model]

    def _bounds(self, model: Model) -> tuple[Lower, Upper]:
        upper = self.formula(model)
        if not self.shortcuts:
            return self._from_the_jacobian(model, upper)
        is_large = upper.value > DIRECT or model.parameter_count > _PARAMETERS
        lower = self.shortcut(model, upper.value) if is_large else None
        if lower is not None and lower.value == upper.value:
            return lower, upper
        if is_large and (copies := model.fact(COPIES)) and lower is not None:
            if refusal := self.refusals.get(copies[0]):  # The smaller model has the whole answer.
                self.refusals[model] = refusal
            return lower, self.with_proof(model, lower, upper) if self.prove else upper
        try:
            return self._from_the_jacobian(model, upper)
        except TooLargeError as error:
            self.refusals[model] = str(error)
        if not is_large:
            lower = self.shortcut(model, upper.value)
        lower = lower or self._any_lower_bound(model, upper.value)
        return lower, self.with_proof(model, lower, upper) if self.prove else upper

    def with_proof(self, model: Model, lower: Lower, upper: Upper) -> Upper:
        """Run the last round of upper bounds."""
        effort = Effort.SMALLER if model in self.refusals else Effort.COMPUTATION
        return self._lowered(model, upper, effort, lower.value)

    def shortcut(self, model: Model, goal: int) -> Lower | None:
        """Return the best lower bound that needs no large matrix, stopping if one is `goal`."""
        task = shortcuts.Task(model, goal, self.rng, self.work, lambda other: self.bounds(other)[0])
        best = None
        for method in shortcuts.SHORTCUTS:
            with suppress(TooLargeError):
                if (found := method(task)) and (best is None or found[0] > best.value):
                    best = Bound(*found)
            if best is not None and best.value >= goal:
                break
        return best

    def _any_lower_bound(self, model: Model, goal: int) -> Lower:
        """Take a smaller mixture, or as many rows of the Jacobian as are quick, or else nothing."""
        component, r = as_mixture(model) or (model, 1)
        few = _few_components(component) if r > 1 else 1
        if few < r:
            other = Search(self.rng, shortcuts=True, prove=False)
            found = {k: other.bounds(mixture(component, k)) for k in sorted({1, few})}
            cases = [Case(k, lower.evidence, ParameterCount()) for k, (lower, _) in found.items()]
            return Bound(found[few][0].value, ConcaveLower(cases))
        sizes = {name: min(size, limits.get(name)) for name, size in _PART.items()}
        with suppress(TooLargeError), limits.set_to(**sizes):
            rows = min(_quick_rows(model), sizes["matrix"] // model.parameter_count)
            if (most := min(goal, DIRECT, rows - 1)) > 0:
                return self.minor(model, most, thorough=False)
        return Bound(0, Trivial())

    def _from_the_jacobian(self, model: Model, upper: Upper) -> tuple[Lower, Upper]:
        lower: Lower = self.minor(model, upper.value, thorough=False)
        upper = self._lowered(model, upper, Effort.STRUCTURE, lower.value)
        if lower.value < upper.value:  # Rule out an unlucky point before looking for a defect.
            lower = self.raised(model, lower, upper)
        if lower.value < upper.value and self.prove:
            upper = self.with_proof(model, lower, upper)
        return lower, upper

    def elementary_bounds(self, model: Model) -> tuple[Lower, Upper]:
        """Return the best bounds that the standalone checker reads."""
        count = Elementary(format.steps(written_out(model)), [], {"rule": "count"})
        upper: Upper = Bound(count.bound(model), count)
        goal = self.formula(model)
        lower: Lower = self.minor(model, goal.value, thorough=False)
        if lower.value < goal.value:
            lower = self.raised(model, lower, goal)
        if self.prove:
            task = self._task(model, lower.value, upper, Effort.COMPUTATION)
            upper = _best(task, upper, proposals.by_elementary_rules(task))
        return lower, upper

    def restated(self, model: Model, bound: Upper, budget: Budget) -> Upper:
        """Return an elementary proof of a known upper bound, if one is found within a budget."""
        worse = bound._replace(value=bound.value + 1)
        task = self._task(model, bound.value, worse, Effort.COMPUTATION)._replace(budget=budget)
        found = _best(task, worse, proposals.by_elementary_rules(task))
        return bound if found is worse else found

    def plain_formula(self, model: Model) -> Upper:
        """Return the best upper bound that the standalone checker of splittings reads."""
        count: Upper = Bound(ParameterCount().bound(model), ParameterCount())
        if as_mixture(model) is None:
            return count
        task = self._task(model, _NO_GOAL, count, Effort.FORMULA)
        return _best(task, count, proposals.by_separation(task))

    def minor(self, model: Model, goal: int, thorough: bool) -> Bound[Minor]:
        """Return a lower bound from the Jacobian, stopping if it reaches `goal`."""
        cone = model.projective
        witness = find_witness(model, cone, goal + cone, self.rng, thorough)
        self.work.spend(shortcuts.rank_cost(witness.rank))
        evidence = Minor(witness.prime, witness.point.tolist(), witness.states.tolist())
        return Bound(witness.rank - cone, evidence)

    def raised(self, model: Model, lower: Lower, upper: Upper) -> Lower:
        """Try again for a lower bound, at a new point and with more states."""
        again = self.minor(model, upper.value, thorough=True)
        return again if again.value > lower.value else lower

    def formula(self, model: Model) -> Upper:
        """Return the best upper bound that takes no linear algebra."""
        if model not in self._formulas:
            count = Bound(ParameterCount().bound(model), ParameterCount())
            self._formulas[model] = self._lowered(model, count, Effort.FORMULA, _NO_GOAL)
        return self._formulas[model]

    def _proof(self, model: Model, effort: Effort) -> UpperBound:
        """Return the evidence for the best upper bound on a related model, with this effort."""
        if effort is Effort.FORMULA:
            return self.formula(model).evidence
        if effort is Effort.STRUCTURE:
            return self._lowered(model, self.formula(model), effort, _NO_GOAL).evidence
        # A hard part must not use up what the whole, which may be easier, needs.
        whole = self.budget
        self.budget = self._budget_of_parts
        try:
            return self.bounds(model)[1].evidence
        finally:
            self.budget = whole

    def _lowered(self, model: Model, best: Upper, effort: Effort, goal: int) -> Upper:
        """Run one round of proposals."""
        task = self._task(model, goal, best, effort)
        return _best(task, best, proposals.of_a_round(task))

    def _task(self, model: Model, goal: int, best: Upper, effort: Effort) -> Task:
        return Task(model, goal, best.value, effort, self.rng, self._proof, self.budget)


def _quick_rows(model: Model) -> int:
    """Return how many independent rows of the Jacobian a few seconds may find."""
    return _PART_WORK // max(model.footprint, 1) - _SPARE_ROWS


def _few_components(component: Model) -> int:
    """Return the most components of a mixture whose Jacobian is quick, or 1 if none is."""
    width = component.parameter_count + 1
    few = DIRECT // width
    with suppress(TooLargeError):
        while few > 1 and few * width > _quick_rows(mixture(component, few)):
            few = few * 3 // 4
        return max(few, 1)
    return 1


def _best(task: Task, best: Upper, proposed: Iterator[UpperBound]) -> Upper:
    """Check proposals until one reaches the goal, and keep the least bound."""
    with suppress(TooLargeError):
        while best.value > task.goal and (evidence := next(proposed, None)):
            try:
                value = evidence.bound(task.model)
            except (TooLargeError, PoleError):
                continue
            except CertificateError:
                # These proposals rest on random points and small fractions, so they may be
                # false. Any other that is rejected is a bug, which must not be hidden.
                if isinstance(evidence, Elementary | Relations):
                    continue
                raise
            if value < best.value:
                best = Bound(value, evidence)
    return best
