"""Finding a chain of identifying equations by interpolation.

In each round, every parameter that is left is tried against the variables that are known: against
all of them, and against a circuit of a few. The trials go by rising cost. The first equations to be
found are lifted to ℚ and verified, their parameters become known, and the next round begins.
"""

import heapq
import random
from contextlib import suppress
from math import comb
from typing import NamedTuple

import numpy as np

from algkron import progress
from algkron.base.budget import Budget, Spent
from algkron.certificates import systems
from algkron.certificates.rules.chains import graph
from algkron.certificates.rules.equations import MAX_DEGREE
from algkron.certificates.rules.identification import repeats
from algkron.counts.exact.slices import Slice
from algkron.counts.identification.blocks import Level
from algkron.counts.identification.circuits import small_circuits
from algkron.counts.identification.degrees import degrees_over
from algkron.errors import TooLargeError
from algkron.exact.fields import WordField, off_the_poles
from algkron.ideals.rings import Form
from algkron.models.base import Model
from algkron.ranks.interpolation import Interpolation, Unknowns

_LAG = 8  # An equation of degree 1 says more, so it may have so many times the monomials.
_ALONG = 2  # Once an equation is found, trials with so many times its monomials are still made.


class Trial(NamedTuple):
    """Some `targets` against some `variables`, at one `level`. Trials sort by their `priority`."""

    priority: int
    level: int
    variables: tuple[int, ...]
    targets: tuple[int, ...]


class ChainSearch:
    """The search for one model. `equations` holds what is found, by the number of the parameter.

    Work is taken from `budget`. The parameters that take finitely many values are the `targets`.
    """

    def __init__(self, model: Model, rng: random.Random, budget: Budget) -> None:
        self.model, self._rng, self._budget = model, rng, budget
        self._graph = graph(model)
        self._solver = Interpolation(self._graph, rng)
        self._weights = self._mixed_weights()
        samples = (off_the_poles(self._gradients_at_a_point, rng, 31) for _ in range(2))
        self._field, self._gradients = max(samples, key=lambda s: s[0].rank(s[1][: model.size]))

        jacobian = self._gradients[: model.size]
        moving = self._field.kernel(jacobian).any(axis=0)
        self.targets = np.flatnonzero(~moving[: model.parameter_count]).tolist()
        self._slice = Slice(self._field.pivots(jacobian))
        self.equations: dict[int, Form] = {}
        self._first_degrees = self._degrees = self._measured() if self.targets else {}

    @property
    def varying(self) -> tuple[bool, ...] | None:
        """Whether each parameter takes several values on a fibre, if that is known."""
        if self._first_degrees is None and self.left:
            return None
        degrees = self._first_degrees or dict.fromkeys(self.targets, 1)
        return tuple(
            t not in self.targets or degrees[t] > 1 for t in range(self.model.parameter_count)
        )

    @property
    def may_finish(self) -> bool:
        """Whether there is hope of an equation for every parameter."""
        if len(self.targets) < self.model.parameter_count:
            return False
        return self._degrees is not None or repeats(self.model) == 1

    def _gradients_at_a_point(self, field: WordField) -> tuple[WordField, np.ndarray]:
        point = field.random(self._rng, self._graph.parameter_count)
        return field, self._graph.derivatives(field, point, self._graph.states.array(), False)

    def _mixed_weights(self) -> np.ndarray:
        gradings = self._solver.gradings.coordinates[1:].astype(object)  # The first is the degree.
        factors = np.array([self._rng.getrandbits(64) for _ in gradings], dtype=object)
        return ((factors[:, None] * gradings).sum(axis=0, initial=0) % 2**64).astype(np.uint64)

    def _measured(self) -> dict[int, int] | None:
        image, work = systems.cone_map(self.model), int(self._budget.left) // 2
        return degrees_over(image, self._slice, list(self.equations), work, self._rng)

    def _degree(self, parameter: int) -> int:
        """With no fibre to read it from, only formulas are looked for."""
        return 1 if self._degrees is None else self._degrees[parameter]

    @property
    def left(self) -> list[int]:
        """The targets that have no equation."""
        return [parameter for parameter in self.targets if parameter not in self.equations]

    def _trial(self, level: int, variables: tuple[int, ...], targets: tuple[int, ...]) -> Trial:
        degree = self._degree(targets[0])
        monomials = comb(len(variables) + level, level) + 100 * level
        return Trial(monomials * (1 if degree == 1 else _LAG * degree), level, variables, targets)

    def _first_trials(self) -> list[Trial]:
        size, left = self.model.size, self.left
        known = (*range(size), *(size + parameter for parameter in self.equations))
        circuits = small_circuits(self._field, self._gradients, known, [size + t for t in left])
        trials = [self._trial(1, tuple(own), (t,)) for t, own in zip(left, circuits)]
        for degree in set(map(self._degree, left)):
            alike = tuple(t for t in left if self._degree(t) == degree)
            trials.append(self._trial(1, known, alike))
        return sorted(set(trials))

    def _equation(self, level: Level, parameter: int) -> Form | None:
        terms = level.terms(self.model.size + parameter, self._degree(parameter))
        if terms is None or terms.shape[1] >= MAX_DEGREE:
            return None
        return next(iter(self._solver.relations(Unknowns.of(terms))), None)

    def _round(self) -> dict[int, Form]:
        """Return the cheapest equations of degree 1, or else one of a higher degree."""
        queue, last = self._first_trials(), float("inf")
        found: dict[int, Form] = {}
        while queue and queue[0].priority <= last:
            trial = heapq.heappop(queue)
            targets = tuple(t for t in trial.targets if t not in found)
            if not targets or (found and self._degree(targets[0]) > 1):
                continue
            with suppress(Spent):  # A trial that is too dear is dropped, with its higher levels.
                level = Level(
                    self._solver, self._weights, trial.variables, trial.level, self._budget
                )
                for parameter in targets:
                    if (form := self._equation(level, parameter)) is not None:
                        found[parameter] = form
                        if self._degree(parameter) > 1:
                            return found
                        last = min(last, _ALONG * trial.priority)
                if trial.level + 1 < MAX_DEGREE:
                    heapq.heappush(queue, self._trial(trial.level + 1, trial.variables, targets))
        return found

    def run(self) -> bool:
        """Find equations until the budget is spent, and tell whether each target has one."""
        with suppress(TooLargeError):
            while self.left and (found := self._round()):
                self.equations |= dict(sorted(found.items()))
                progress.report(f"equations: {len(self.equations)} of {len(self.targets)}")
                if self.left and any(self._degree(parameter) > 1 for parameter in found):
                    self._degrees = self._measured()
        return not self.left
