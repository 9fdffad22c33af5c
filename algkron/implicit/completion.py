"""Raising the degree until a model's equations are proved to be all of them.

Let J be spanned by equations of a variety X, and have a finite length ℓ on a linear space of the
complementary dimension. Then ℓ ≥ deg J ≥ deg X. So ℓ points of X on one section show that J is
Cohen-Macaulay, hence unmixed, and hence the ideal of X; and the lengths are its h-vector.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.bounds.search import Bound, Upper
from algkron.certificates.rules import equations
from algkron.certificates.rules.length import FiniteLength
from algkron.counts.counter import Counter
from algkron.counts.result import Count
from algkron.errors import ConvergenceError, PoleError, TooLargeError
from algkron.exact.echelon import Echelon
from algkron.exact.fields import random_field
from algkron.ideals.lengths import lengths
from algkron.implicit.generators import IdealSearch
from algkron.models.base import Model
from algkron.models.cone import Projectivised

_IDLE = 3  # degrees with nothing new, after which a length that is too large is left at that


class Length(NamedTuple):
    """The `h_vector` of a finite length, and the `evidence` for it."""

    h_vector: list[int]
    evidence: FiniteLength


class Completion:
    """The search for a model whose codimension in its linear span is at least 2.

    `forms` are the generators up to `degree`, and `count` is the witness set's, once it was sought.
    """

    def __init__(self, model: Model, search: IdealSearch, count: Count | None = None) -> None:
        self.model, self.search, self.count = model, search, count
        self.forms, self.degree = list(search.linear), 1
        self.length: Length | None = None
        self._codimension, self._sought = len(search.linear) + search.codimension, count is not None

    def _dimension(self) -> Upper | None:
        """Prove the dimension by the generators' gradients, if they have the full rank."""
        model, rng = self.model, self.search.rng
        field = random_field(rng)
        point = field.random(rng, model.parameter_count)
        with suppress(PoleError):
            values = (model if model.projective else Projectivised(model)).values(field, point)
            rows = [equations.gradient(form, values.tolist(), field.prime) for form in self.forms]
            chosen = Echelon(len(values), field.prime).extend(np.array(rows))
            if len(chosen) == self._codimension:
                listed = equations.as_terms([self.forms[i] for i in chosen])
                evidence = equations.Equations(field.prime, point[:, 0].tolist(), listed)
                return Bound(model.ambient - len(chosen), evidence)
        return None

    def _measure(self) -> None:
        """Find the length, and the first time that it is finite, the points."""
        rng, size = self.search.rng, self.search.closure.size
        if (bound := self._dimension() or self._dimension()) is None:
            return
        field = random_field(rng)
        subspace = field.random(rng, size * self._codimension).reshape(size, -1)
        if found := lengths(self.forms, subspace, field.prime, limits.get("solutions")):
            evidence = FiniteLength(equations.as_terms(self.forms), field.prime, subspace.tolist())
            self.length = Length(found, evidence)
            if not self._sought:
                self._sought = True
                with suppress(TooLargeError, ConvergenceError):
                    counter = Counter(self.model, "degree", rng, known=bound)
                    self.count = counter.counted(counter.solve(goal=sum(found)))

    @property
    def is_perfect(self) -> bool:
        """Whether the length has met the points."""
        return bool(self.length and self.count and sum(self.length.h_vector) == self.count.lower)

    def _curve_bound(self) -> int | None:
        """A curve of degree d and codimension c in its span has no generator past d − c + 1.

        That is the theorem of Gruson, Lazarsfeld and Peskine. The length bounds d.
        """
        if self.length is None or len(self.search.kept) - self.search.codimension != 2:
            return None
        known = self.count.upper if self.count and self.count.upper else None
        return min(filter(None, [known, sum(self.length.h_vector)])) - self.search.codimension + 1

    def run(self, curves: bool = True) -> str | None:
        """Return the reason why the forms are complete, or None once the search gives up."""
        idle = 0
        with suppress(TooLargeError):
            while idle < _IDLE or (curves and self._curve_bound()):
                limits.require("degree", self.degree + 1, "the degree")
                self.forms += (new := self.search.in_degree(self.degree + 1))
                self.degree, idle = self.degree + 1, 0 if new or not self.length else idle + 1
                if new:
                    self._measure()
                if self.is_perfect:
                    return "its length on a linear section is the degree"
                if curves and self.degree >= (self._curve_bound() or self.degree + 1):
                    return "a curve of its degree has no later generator"
        return None
