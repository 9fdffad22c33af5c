"""Searching for a proof that a general point of a mixture has one decomposition.

Nothing here tracks a path. Each method proposes evidence, and the rule's own check decides.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice

import numpy as np

from algkron import limits
from algkron.base.budget import Budget
from algkron.bounds.search import Search, Upper
from algkron.certificates.evidence import CountBounds
from algkron.certificates.mixtures import EqualSummands, equal_summands
from algkron.certificates.rules import contact, kruskal
from algkron.certificates.rules.contact import Contact
from algkron.certificates.rules.kruskal import Kruskal, Ranks
from algkron.certificates.rules.next_secant import NextSecant, is_segre_veronese
from algkron.certificates.rules.one_summand import OneSummand
from algkron.errors import PoleError, TooLargeError
from algkron.exact.echelon import Echelon
from algkron.exact.fields import WordField, random_field
from algkron.models.base import Model
from algkron.models.combinators import mixture
from algkron.models.toric import TORIC

_QUICK_RANK = 2000  # of the tangent spaces, which are then found and checked within two seconds
_RESTATING = 45 * 10**4  # microseconds for an elementary proof of the component's dimension
_WRITING = 2 * 10**5  # ring operations of a component that is written out for that
_SAMPLES = (1, 4, 16)  # how many times the least sample of coordinates each attempt takes
_GROUPINGS = 2000  # of the factors so far, that the search for Kruskal's groups keeps


def contact_at(
    summands: EqualSummands, dimension: Upper, field: WordField, sample: int, rng: random.Random
) -> Contact | None:
    """Look for a finite contact locus at random points, on a sample of so many coordinates."""
    component, r = summands
    n, count = dimension.value + 1, component.parameter_count
    coordinates = np.array(sorted(rng.sample(range(summands.size), sample)))
    points = [field.random(rng, count) for _ in range(r)]
    span = Echelon(sample, field.prime)
    span.extend(contact.tangents(summands, field, points, coordinates))
    if span.rank < r * n or span.rank == sample:
        return None

    # A random covector that adds no rank shows, but for chance, that no other would.
    hessian = contact.hessians(component, field, points[0], coordinates)
    stacked = Echelon(count, field.prime)
    covectors: list[list[int]] = []
    while stacked.rank < n - 1 or not covectors:
        (covector,) = span.kernel(field.random(rng, sample - span.rank).T)
        if not stacked.extend(hessian(covector)) and n > 1:
            return None
        covectors.append(covector.tolist())
    return Contact(
        dimension.evidence,
        field.prime,
        [point[:, 0].tolist() for point in points],
        coordinates.tolist(),
        covectors,
    )


def find_contact(summands: EqualSummands, dimension: Upper, rng: random.Random) -> Contact | None:
    """Try larger samples of coordinates in turn. With all of them, one failure may be bad luck."""
    n = dimension.value + 1
    rank = summands.count * n
    if not rank < summands.size < 2**62:  # Coordinates are numbered by machine integers.
        return None
    samples = [min(summands.size, rank + times * (2 * n + 32)) for times in _SAMPLES]
    for sample in samples[:2] if samples[0] == summands.size else samples:
        with suppress(PoleError):
            if found := contact_at(summands, dimension, random_field(rng), sample, rng):
                return found
    return None


def _shares(degree: int) -> Iterator[tuple[int, int, int]]:
    """Yield the ways to share a degree among three groups, with the smallest share rising."""
    for least in range(degree + 1):
        for middle in reversed(range((degree - least) // 2 + 1)):
            yield degree - least - middle, middle, least


class _Task:
    """The methods, for one mixture."""

    def __init__(self, summands: EqualSummands, rng: random.Random) -> None:
        self.summands = summands
        self.rng = rng
        self.search = Search(rng, shortcuts=True)
        self._has_tried_contact = False

    @cached_property
    def dimension(self) -> Upper:
        """The best upper bound on the dimension of the component."""
        return self.search.bounds(self.summands.base)[1]

    @property
    def n(self) -> int:
        """That of its cone."""
        return self.dimension.value + 1

    def by_one_summand(self) -> CountBounds | None:
        return OneSummand() if self.summands.count == 1 else None

    def by_contact(self, most: float = float("inf")) -> CountBounds | None:
        """Take the ranks if they are at `most` so large, for a standalone checker if possible."""
        component, r = self.summands
        if self._has_tried_contact or r * self.n > most or r * self.n >= self.summands.size:
            return None
        self._has_tried_contact = True
        limits.require("matrix", 4 * (r * self.n) ** 2, "four times the tangent spaces' entries")
        dimension = self.dimension
        if component.recording_cost <= _WRITING:
            dimension = self.search.restated(self.summands.base, dimension, Budget(_RESTATING))
        return find_contact(self.summands, dimension, self.rng)

    def by_kruskal(self) -> CountBounds | None:
        """Share out one factor after another, and keep one way to each triple of ranks."""
        component, r = self.summands
        toric = component.fact(TORIC)
        ways: dict[Ranks, list[list[int]]] = {(1, 1, 1): []}
        for factor in toric.tensor_factors() if toric else ():
            further = {}
            for ranks, earlier in ways.items():
                for shares in islice(_shares(factor.degree), _GROUPINGS):
                    for turn in range(3):
                        own = [*shares[turn:], *shares[:turn]]
                        further[kruskal.with_factor(ranks, factor, own, r)] = [*earlier, own]
            best = sorted(further, key=sum, reverse=True)[: _GROUPINGS // factor.degree + 1]
            ways = {ranks: further[ranks] for ranks in best}
            if kruskal.is_enough(best[0], r):
                return Kruskal(ways[best[0]])
        return None

    def by_next_secant(self) -> CountBounds | None:
        """Where this theorem applies the contact locus is finite, so it is only for large sizes."""
        component, r = self.summands
        if self._has_tried_contact or (r + 1) * self.n > self.summands.size:
            return None
        goal = (r + 1) * self.n - self.summands.excess
        lower = self.search.shortcut(mixture(component, r + 1), goal)
        if lower is None or lower.value < goal:
            return None
        if is_segre_veronese(component):
            return NextSecant(self.dimension.evidence, lower.evidence, None)
        gauss = find_contact(self.summands._replace(count=1), self.dimension, self.rng)
        return gauss and NextSecant(self.dimension.evidence, lower.evidence, gauss)


# The contact locus comes first where it is quick, since a standalone checker reads it.
METHODS: tuple[Callable[[_Task], CountBounds | None], ...] = (
    _Task.by_one_summand,
    partial(_Task.by_contact, most=_QUICK_RANK),
    _Task.by_kruskal,
    _Task.by_next_secant,
    _Task.by_contact,
)


def prove_unique(model: Model, rng: random.Random) -> CountBounds | None:
    """Return checked evidence that a mixture has one decomposition, if any is found."""
    summands = equal_summands(model)
    if summands is None:
        return None
    task = _Task(summands, rng)
    for method in METHODS:
        with suppress(TooLargeError):
            if evidence := method(task):
                evidence.bounds(model, "preimages")
                return evidence
    return None
