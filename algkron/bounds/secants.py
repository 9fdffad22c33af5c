"""The search behind `secant_dimensions`: which mixtures to measure, so that the rest follow.

If r components are independent, so are fewer; if they fill the span, so do more. So the two numbers
next to the expected generic rank settle most models. Otherwise bisection finds the last independent
r and the first that fills, and those between are proved one at a time. See the rule `concavity`.
"""

import random
from contextlib import suppress

from algkron import progress
from algkron.base.bisection import first_with
from algkron.base.budget import Budget, Spent
from algkron.bounds.search import Bound, Lower, Search, Upper
from algkron.bounds.upper.elementary.search import BUDGET
from algkron.certificates.rules.concavity import Case, Secants
from algkron.certificates.rules.count import ParameterCount
from algkron.certificates.rules.stationarity import Stationarity, secant_bound
from algkron.models.base import Model
from algkron.models.combinators import mixture
from algkron.models.facts import HOMOGENEOUS

_IN_VAIN = 15 * 10**6  # work on mixtures that stay open, after which the search ends
_WORK = 15 * 10**7  # all work: a few minutes
_CASES = 2000  # mixtures that are measured


class SecantSearch:
    """`known` holds the bounds on each mixture that was measured, and `secants` what follows."""

    def __init__(self, model: Model, rng: random.Random) -> None:
        self.model = model
        self.search = Search(rng, shortcuts=True, prove=False)
        self.known: dict[int, tuple[Lower, Upper]] = {}
        self._in_vain = 0
        self._proving = 0
        self._prove(1)

    @property
    def cases(self) -> list[Case]:
        """The evidence."""
        known = sorted(self.known.items())
        return [Case(r, lower.evidence, upper.evidence) for r, (lower, upper) in known]

    def run(self, every: bool = True) -> None:
        """Settle every r, or only the generic rank, as far as the budget goes."""
        with suppress(Spent):
            self._by_stationarity()
            if not self._is_settled(2):  # The worst defects start here, where they are cheap.
                self._prove(2)
            self._find_the_last_independent()
            self._find_the_first_filling()
            if self.secants.span[0] < self.secants.span[1]:  # The span may be a proper subspace.
                self._prove(self.secants.plateau + 1)
            if self.secants.generic_rank[0] < self.secants.plateau and not every:
                self._prove(self.secants.plateau - 1)
            for r in self.secants.window if every and not self.secants.is_wide else ():
                if not self._is_settled(r):
                    self._prove(r)

    def _is_settled(self, r: int) -> bool:
        return self.secants.lower(r) == self.secants.upper(r)

    def _note(self, r: int, lower: Lower, upper: Upper) -> None:
        self.known[r] = lower, upper
        values = {k: (below.value, above.value) for k, (below, above) in self.known.items()}
        self.secants = Secants(self.model, values)

    def _require_budget(self) -> None:
        work = self.search.work.spent + self._proving
        if self._in_vain > _IN_VAIN or work > _WORK or len(self.known) >= _CASES:
            raise Spent

    def _measure(self, r: int) -> None:
        """Bound one mixture, with no search for the proof of a defect."""
        if r in self.known:
            return
        self._require_budget()
        progress.report(f"the mixture of {r:,}")
        model, before = mixture(self.model, r), self.search.work.spent
        lower, upper = self.search.bounds(model)
        if lower.value < upper.value and model in self.search.refusals:
            self._in_vain += self.search.work.spent - before
        self._note(r, lower, upper)

    def _prove(self, r: int) -> None:
        """Bound one mixture as well as can be."""
        self._measure(r)
        if self._is_settled(r):
            return
        self._require_budget()
        lower, upper = self.known[r]
        self.search.budget = budget = Budget(BUDGET)
        self.search.prove = True  # for the parts
        self._note(r, lower, self.search.with_proof(mixture(self.model, r), lower, upper))
        self.search.prove = False
        self._proving += budget.spent
        if not self._is_settled(r):
            self._in_vain += budget.spent + 10**5  # The rounds that keep no budget cost time too.

    def _by_stationarity(self) -> None:
        n, size = self.model.fact(HOMOGENEOUS), self.model.size
        if n is None:
            return
        independent = first_with(lambda r: secant_bound(n, size, r) < r * n, 1, size) - 1
        filling = first_with(lambda r: secant_bound(n, size, r) == size, 1, size)
        for r in {independent, filling} - {1}:
            model = mixture(self.model, r)
            lower = Bound(Stationarity().bound(model), Stationarity())
            self._note(r, lower, Bound(ParameterCount().bound(model), ParameterCount()))

    def _find_the_last_independent(self) -> None:
        """Go down from the last r that fits, in growing steps, and then bisect."""
        n = max(self.secants.upper(1), 1)
        fits = self.secants.space // n
        dependent = first_with(lambda r: self.secants.upper(r) < r * n, 1, fits)
        step = 1
        while self.secants.independent + 1 < dependent:
            r = max(dependent - step, (self.secants.independent + dependent) // 2)
            self._measure(r)
            if self.secants.independent < r:
                dependent = r
                step = max(2 * step, (r * n - self.secants.lower(r)) // n)

    def _find_the_first_filling(self) -> None:
        """Go up in growing steps until the dimension stops growing, and then bisect."""
        n = max(self.secants.upper(1), 1)
        short = max(self.secants.independent, 1)
        step = 0
        while (gap := self.secants.span[1] - self.secants.lower(short)) > 0:
            step = max(2 * step, -(-gap // n))
            if self.secants.lower(short + step) < self.secants.span[1]:
                self._measure(short + step)
            if self.secants.plateau <= short + step and self._has_stopped(short, short + step):
                break
            short += step
        if self.secants.plateau <= short:
            short = self.secants.independent
        while short + 1 < self.secants.plateau:
            r = (short + self.secants.plateau) // 2
            if self.secants.upper(r) >= self.secants.span[0]:
                self._measure(r)
            if r < self.secants.plateau:
                short = r

    def _has_stopped(self, earlier: int, later: int) -> bool:
        return self.secants.lower(later) in (self.secants.lower(earlier), self.secants.span[1])
