"""Bounds on every mixture of a model, from bounds on a few.

Let s(r) be the dimension of the cone over the mixture of r, with s(0) = 0. By Terracini's lemma it
is that of a sum of r general tangent spaces. A tangent space adds less to a larger sum, so the
increments s(r) − s(r − 1) never rise: s is concave. It ends at the dimension of the cone's span.

So s lies above each chord between two lower bounds, and below each line that continues an increment
from an upper bound. On a homogeneous variety the increments fall strictly once they have begun to
fall; see `stationarity`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate

from algkron.base.bisection import first_with
from algkron.certificates.evidence import LowerBound, Record, UpperBound
from algkron.certificates.format import require
from algkron.certificates.rules.stationarity import triangle
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.combinators import mixture
from algkron.models.facts import HOMOGENEOUS
from algkron.models.summands import as_mixture, cone_excess

MAX_WINDOW = 20_000
"""The most values of r that are looked at one by one. If more are in doubt, all those are open."""


class Secants:
    """What follows for s from the bounds that are `known` on some mixtures, that of 1 among them.

    `known` holds the mixtures' own dimensions. The methods give those of their cones.
    """

    def __init__(self, component: Model, known: Mapping[int, tuple[int, int]]) -> None:
        self.excess = cone_excess(component)
        self.space = component.ambient + self.excess
        self.last = max(known)
        self._homogeneous = component.fact(HOMOGENEOUS)
        self._corners = _concave_hull({r: low + self.excess for r, (low, _) in known.items()})
        # For each known r: an upper bound on s(r), and one on the increment that leads to it.
        self._places = [0]
        self._tops = [(0, self.space)]
        for r in sorted(known):
            top = min(known[r][1] + self.excess, self._continued(r))
            increment = min(self._increment(r), top - self._on_a_chord(r - 1))
            self._places.append(r)
            self._tops.append((top, increment))

    def _on_a_chord(self, r: int) -> int:
        k = bisect_left(self._corners, (r, 0))
        if k == len(self._corners):
            return self._corners[-1][1]
        (a, low), (b, high) = self._corners[k - 1], self._corners[k]
        return high if r == b else high - (high - low) * (b - r) // (b - a)

    def _before(self, r: int) -> tuple[int, int, int]:
        """Return how far r is past the last known case, and that case's two upper bounds."""
        k = bisect_right(self._places, r) - 1
        return r - self._places[k], *self._tops[k]

    def _falls(self, increment: int) -> bool:
        return self._homogeneous is not None and increment < self._homogeneous

    def _increment(self, r: int) -> int:
        """Bound s(r) − s(r − 1) from above."""
        steps, _, increment = self._before(r)
        return max(increment - steps, 0) if self._falls(increment) else increment

    def _continued(self, r: int) -> int:
        steps, top, increment = self._before(r)
        if self._falls(increment):
            return min(self.space, top + triangle(increment - 1) - triangle(increment - 1 - steps))
        return min(self.space, top + steps * increment)

    def lower(self, r: int) -> int:
        """Bound s(r) from below."""
        increment = self._increment(r)
        if self._falls(increment):  # What is still to come must fill the space.
            return max(self._on_a_chord(r), self.space - triangle(increment - 1))
        return self._on_a_chord(r)

    def upper(self, r: int) -> int:
        """Bound s(r) from above."""
        return min(self._continued(r), self._later_tops[bisect_left(self._places, r)])

    @cached_property
    def _later_tops(self) -> list[int]:
        """For each known case, the least upper bound from there on; s never falls."""
        tops = [top for top, _ in reversed(self._tops)]
        return list(accumulate(tops, min, initial=self.space))[::-1]

    @cached_property
    def horizon(self) -> int:
        """An r past which the lower bound stays the same."""
        increment = self._increment(self.last)
        return self.last + increment if self._falls(increment) else self.last

    @cached_property
    def span(self) -> tuple[int, int]:
        """Bounds on the dimension of the span. It is reached by r = `space` at the latest."""
        return self.lower(self.horizon), self.upper(self.horizon + self.space)

    @cached_property
    def independent(self) -> int:
        """The largest r up to which s(r) = r·s(1) is proved."""
        n = self.upper(1)
        return first_with(lambda r: self.lower(r) < r * n, 1, self.horizon) - 1

    @cached_property
    def plateau(self) -> int:
        """The first r with the largest lower bound."""
        return first_with(lambda r: self.lower(r) >= self.span[0], 1, self.horizon)

    @property
    def generic_rank(self) -> tuple[int, int | None]:
        """Bounds on the first r that fills the span."""
        least = first_with(lambda r: self.upper(r) >= self.span[0], 1, self.plateau)
        return least, self.plateau if self.span[0] == self.span[1] else None

    @property
    def window(self) -> range:
        """The r that may be defective or open. If the span is not known, so may all later ones."""
        return range(self.independent + 1, self.plateau)

    @property
    def is_wide(self) -> bool:
        """Whether the window is too wide to go through."""
        return self.window.stop - self.window.start > MAX_WINDOW

    def is_as_expected(self, r: int) -> bool:
        """Tell whether r is proved not to be defective."""
        return self.lower(r) >= min(r * self.upper(1), self.span[1])

    def is_defective(self, r: int) -> bool:
        """Tell whether s(r) is proved to fall short of both r·s(1) and the span."""
        return self.upper(r) < min(r * self.lower(1), self.span[0])

    def is_settled(self, r: int) -> bool:
        """Tell whether s(r) is known, and also whether that is a defect."""
        return self.lower(r) == self.upper(r) and (self.is_defective(r) or self.is_as_expected(r))

    @cached_property
    def defective(self) -> list[int]:
        """The r that are proved to be defective."""
        return [] if self.is_wide else list(filter(self.is_defective, self.window))

    @cached_property
    def open(self) -> list[tuple[int, int | None]]:
        """The r that are not settled, as runs from a first to a last, which may be endless."""
        runs: list[tuple[int, int | None]] = []
        if self.is_wide:
            runs.append((self.window[0], self.window[-1]))
        for r in () if self.is_wide else self.window:
            if not self.is_settled(r):
                add_run(runs, r, r)
        if self.span[0] < self.span[1]:
            add_run(runs, self.plateau + self.is_settled(self.plateau), None)
        return runs


def add_run(runs: list[tuple[int, int | None]], first: int, last: int | None) -> None:
    """Append a run of integers, joined to the one before if they touch."""
    if runs and runs[-1][1] == first - 1:
        first = runs.pop()[0]
    runs.append((first, last))


def _concave_hull(values: Mapping[int, int]) -> list[tuple[int, int]]:
    """Return the corners of the least rising concave function from (0, 0) above some values."""
    corners = [(0, 0)]
    for r, value in sorted(values.items()):
        if value <= corners[-1][1]:
            continue
        while len(corners) > 1:
            (a, low), (b, high) = corners[-2:]
            if (high - low) * (r - b) > (value - high) * (b - a):
                break
            corners.pop()
        corners.append((r, value))
    return corners


class Case(Record):
    """Bounds on the mixture of so many `components`."""

    components: int
    lower: LowerBound
    upper: UpperBound


def secants(component: Model, cases: list[Case]) -> Secants:
    """Check each case, and return what follows from them."""
    numbers = [case.components for case in cases]
    ordered = numbers[:1] == [1] and numbers == sorted(set(numbers))
    require(ordered, "the cases must have rising numbers of components, from 1")
    known = {}
    for case in cases:
        model = mixture(component, case.components)
        known[case.components] = case.lower.bound(model), case.upper.bound(model)
    return Secants(component, known)


def _among(model: Model, cases: list[Case]) -> tuple[Secants, int]:
    found = as_mixture(model)
    if found is None:
        raise CertificateError("a bound from other numbers of components needs a mixture")
    return secants(found[0], cases), found[1]


class ConcaveLower(LowerBound, by="concavity"):
    """The `cases` are other mixtures of the same component."""

    cases: list[Case]

    def bound(self, model: Model) -> int:
        found, r = _among(model, self.cases)
        return found.lower(r) - found.excess


class ConcaveUpper(UpperBound, by="concavity"):
    """The same from above."""

    cases: list[Case]

    def bound(self, model: Model) -> int:
        found, r = _among(model, self.cases)
        return found.upper(r) - found.excess
