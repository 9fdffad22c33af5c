"""The search behind `dimension`: raise a lower bound and lower an upper bound until they meet.

The lower bound is the rank of the Jacobian at a random point, or the size of a union of balls.
Upper bounds are proposed in three rounds, cheapest first (see `upper.proposals`). The search only
proposes those: each value comes from the rule's own check, the one that `verify` runs.
"""

import random
from collections.abc import Iterator
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from algkron.base.budget import Budget
from algkron.bounds.lower.balls import best_balls
from algkron.bounds.upper import proposals
from algkron.bounds.upper.elementary.search import BUDGET
from algkron.bounds.upper.proposals import Effort, Task
from algkron.certificates import format
from algkron.certificates.evidence import LowerBound, UpperBound
from algkron.certificates.rules import balls
from algkron.certificates.rules.balls import Balls
from algkron.certificates.rules.count import ParameterCount
from algkron.certificates.rules.elementary import Elementary
from algkron.certificates.rules.minor import Minor
from algkron.errors import CertificateError, PoleError, TooLargeError
from algkron.models.base import Model
from algkron.models.written import written_out
from algkron.ranks.sampling import find_witness

_DIRECT = 1000  # Up to this dimension a Jacobian is quick, and rests on less theory than balls.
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
        self._known: dict[Model, tuple[Lower, Upper]] = {}
        self._formulas: dict[Model, Upper] = {}

    def bounds(self, model: Model) -> tuple[Lower, Upper]:
        """Return the best lower and upper bounds that can be found."""
        if model not in self._known:
            self._known[model] = self._bounds(model)
        return self._known[model]

    def _bounds(self, model: Model) -> tuple[Lower, Upper]:
        upper = self.formula(model)
        packed = self.balls(model) if self.shortcuts and upper.value > _DIRECT else None
        if packed is not None and packed.value == upper.value:
            return packed, upper
        try:
            return self._from_the_jacobian(model, upper)
        except TooLargeError:
            if packed is None:
                raise
            return packed, upper

    def _from_the_jacobian(self, model: Model, upper: Upper) -> tuple[Lower, Upper]:
        lower: Lower = self.minor(model, upper.value, thorough=False)
        upper = self._lowered(model, upper, Effort.STRUCTURE, lower.value)
        if lower.value < upper.value:  # Rule out an unlucky point before looking for a defect.
            lower = self.raised(model, lower, upper)
        if lower.value < upper.value and self.prove:
            upper = self._lowered(model, upper, Effort.COMPUTATION, lower.value)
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
            task = Task(model, lower.value, Effort.COMPUTATION, self.rng, self._proof, self.budget)
            upper = _best(task, upper, proposals.by_elementary_rules(task))
        return lower, upper

    def restated(self, model: Model, bound: Upper) -> Upper:
        """Return an elementary proof of a known upper bound, if one is found at once."""
        budget = Budget(min(self.budget.left, BUDGET // 30))  # about half a second
        task = Task(model, bound.value, Effort.COMPUTATION, self.rng, self._proof, budget)
        worse = bound._replace(value=bound.value + 1)
        found = _best(task, worse, proposals.by_elementary_rules(task))
        return bound if found is worse else found

    def balls(self, model: Model) -> Bound[Balls] | None:
        """Return the lower bound from a union of balls, if it applies."""
        with suppress(TooLargeError):
            if setting := balls.setting(model):
                visible, count = setting
                centres, _, disjoint = best_balls(visible, count, self.rng)
                # Listing the balls is the cheaper check when they are many and small.
                evidence = Balls(centres.tolist(), disjoint and len(centres) <= 32 * visible.rank)
                return Bound(evidence.bound(model), evidence)
        return None

    def minor(self, model: Model, goal: int, thorough: bool) -> Bound[Minor]:
        """Return a lower bound from the Jacobian, stopping if it reaches `goal`."""
        cone = model.projective
        witness = find_witness(model, cone, goal + cone, self.rng, thorough)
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
        task = Task(model, goal, effort, self.rng, self._proof, self.budget)
        return _best(task, best, proposals.of_a_round(task))


def _best(task: Task, best: Upper, proposed: Iterator[UpperBound]) -> Upper:
    """Check proposals until one reaches the goal, and keep the least bound."""
    with suppress(TooLargeError):
        while best.value > task.goal and (evidence := next(proposed, None)):
            try:
                value = evidence.bound(task.model)
            except (TooLargeError, PoleError):
                continue
            except CertificateError:
                # An elementary proposal rests on random points and small fractions, so it may
                # be false. Any other that is rejected is a bug, which must not be hidden.
                if isinstance(evidence, Elementary):
                    continue
                raise
            if value < best.value:
                best = Bound(value, evidence)
    return best
