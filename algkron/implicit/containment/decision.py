"""The methods that decide whether one model lies in another, cheapest first."""

import random
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice

from algkron import limits
from algkron.base.budget import Budget
from algkron.base.results import Status
from algkron.bounds.search import Lower, Search, Upper
from algkron.certificates import systems
from algkron.certificates.evidence import Exclusion, Inclusion, certificate
from algkron.certificates.rules import equations, inclusions
from algkron.certificates.rules.elimination import Elimination
from algkron.certificates.rules.exclusions import (
    FurtherInteraction,
    GreaterDimension,
    SeparatingEquation,
)
from algkron.certificates.rules.hypersurface import Hypersurface
from algkron.certificates.rules.inclusions import CompleteIdeal, EqualDimension, Fills, InTheTorus
from algkron.certificates.rules.length import Length
from algkron.certificates.rules.nesting import holds_facets
from algkron.counts.exact import fibres
from algkron.errors import ConvergenceError, PoleError, TooLargeError
from algkron.exact.fields import random_field
from algkron.exact.inputs import Rational
from algkron.ideals import groebner, rings
from algkron.ideals.engine import choice
from algkron.ideals.rings import Form, value_at
from algkron.implicit import elimination
from algkron.implicit.completion import Completion
from algkron.implicit.containment import structure
from algkron.implicit.containment.result import Containment
from algkron.implicit.equations import quick_equations
from algkron.implicit.generators import IdealSearch
from algkron.implicit.membership import point_membership
from algkron.models.base import Model
from algkron.models.combinators import require_same_space
from algkron.models.monomials import as_toric

_SIZES = (9, 99, 10**6)  # of the parameters at the points of the smaller model; small ones first
_GLANCE, _FIBRES = 3 * 10**5, 4 * 10**6  # microseconds for two fibres, at first and at the last
# A search for equations may take one part in so many of the limit on work: a few seconds at first,
# and a quarter of a minute at the last.
_SHARE, _LAST_SHARE = 60, 15

Evidence = Inclusion | Exclusion

REASONS = {
    "same": "the two have one closure",
    "statistics": "the first has all of its statistics",
    "summands": "each of its summands lies in one of the first's",
    "cover": "it lies in a mixture that does",
    "fills": "the first fills its space",
    "substitution": "a substitution for the first's parameters gives it",
    "equal": "it contains the first, and has the same dimension",
    "torus": "it satisfies the binomials of the first's torus",
    "ideal": "generators of the first's whole ideal vanish on it",
    "equation": "an equation vanishes on the first only",
    "dimensions": "it has a greater dimension",
    "interaction": "it has an interaction that the first lacks",
}


class _Pair:
    """The methods, for two models. Each returns checked evidence, or None."""

    def __init__(self, larger: Model, smaller: Model, rng: random.Random) -> None:
        self.larger, self.smaller, self.rng = larger, smaller, rng
        self._search = Search(rng, shortcuts=True)
        self._cheap_search = Search(rng, shortcuts=True, prove=False)

    @cached_property
    def points(self) -> list[tuple[list[int], tuple[Rational, ...]]]:
        """A few integer points of the smaller model's parameters, with their images."""
        found: list[tuple[list[int], tuple[Rational, ...]]] = []
        for size in (*_SIZES, *[_SIZES[-1]] * 20):
            point = [self.rng.randint(1, size) for _ in range(self.smaller.parameter_count)]
            with suppress(PoleError):
                found.append((point, self.smaller.evaluate(point)))
                if size == _SIZES[-1]:
                    break
        return found

    def _separating(self, forms: Iterable[Form]) -> SeparatingEquation | None:
        """Return the shortest of some equations that fails on the smaller model."""
        for form in sorted(forms, key=lambda form: (len(min(form)), len(form))):
            for point, values in self.points:
                if value_at(form, [*values, 1]):
                    evidence = SeparatingEquation(equations.as_terms([form])[0], point)
                    evidence.check(self.larger, self.smaller)
                    return evidence
        return None

    def _checked(self, evidence: Inclusion) -> Inclusion | None:
        return evidence if structure.is_valid(evidence, self.larger, self.smaller) else None

    def _cut_out(self, forms: list[Form]) -> Inclusion | None:
        """Use the equations of a linear space, or of a hypersurface in one."""
        below = self._search.minor(self.larger, self.larger.ambient - len(forms), thorough=True)
        return self._checked(CompleteIdeal(Hypersurface(below.evidence, equations.as_terms(forms))))

    def _bounds(self, model: Model) -> tuple[Lower, Upper]:
        """Bound a dimension, with no long search for the proof of a defect."""
        return self._cheap_search.bounds(model)

    def by_structure(self) -> Evidence | None:
        return structure.by_structure(self.larger, self.smaller, self.rng)

    def by_filling(self) -> Evidence | None:
        if self.larger.expected < self.larger.ambient:
            return None
        lower, _ = self._bounds(self.larger)
        return Fills(lower.evidence) if lower.value == self.larger.ambient else None

    def by_binomials(self) -> Evidence | None:
        toric = as_toric(self.larger, affine=True)
        if toric is None:
            return None
        separating = self._separating(inclusions.lattice_binomials(toric))
        return separating or self._checked(InTheTorus(self.points[-1][0]))

    def by_facets(self) -> Evidence | None:
        return FurtherInteraction() if holds_facets(self.larger, self.smaller) is False else None

    def by_quick_equations(self) -> Evidence | None:
        found: list[Form] = []
        for forms, is_complete in quick_equations(self.larger, self.rng):
            found += forms
            if separating := self._separating(forms):
                return separating
            if is_complete:
                return self._cut_out(found)
        return None

    def by_dimensions(self) -> Evidence | None:
        lower, _ = self._bounds(self.smaller)
        if lower.value <= self._bounds(self.larger)[0].value:
            return None
        _, upper = self._bounds(self.larger)
        if upper.value >= lower.value:
            _, upper = self._search.bounds(self.larger)
        if upper.value >= lower.value:
            return None
        return GreaterDimension(lower.evidence, upper.evidence)

    def by_formulas(self) -> Evidence | None:
        return structure.by_formulas(self.larger, self.smaller, self.rng)

    def by_the_reverse(self) -> Evidence | None:
        lower, _ = self._bounds(self.larger)
        if lower.value != self._bounds(self.smaller)[0].value:
            return None
        reverse = structure.by_structure(self.smaller, self.larger, self.rng)
        reverse = reverse or structure.by_formulas(self.smaller, self.larger, self.rng)
        if reverse is None:
            return None
        _, upper = self._search.bounds(self.smaller)
        return self._checked(EqualDimension(reverse, lower.evidence, upper.evidence))

    def by_elimination(self) -> Evidence | None:
        forms = elimination.generators(self.larger, elimination.FOR_A_POINT)
        if forms is None:
            return None
        return self._separating(forms) or self._checked(CompleteIdeal(Elimination()))

    def _ideal_search(self, share: int) -> IdealSearch:
        search = IdealSearch(self.larger, self.rng, limits.get("degree"))
        search.budget = Budget(limits.get("work") // share)
        return search

    def by_interpolation(self, share: int = _SHARE) -> Evidence | None:
        """Raise the degree until an equation separates the two, or a hypersurface's is found."""
        search = self._ideal_search(share)
        degrees = range(2, limits.get("degree") + 1)
        if search.codimension <= 1:
            last = islice(filter(None, map(search.hypersurface, degrees)), search.codimension)
            forms = [*search.linear, *last]
            return self._separating(forms) or self._cut_out(forms)
        if self._finds_preimages(_GLANCE):  # Then no equation will separate them.
            return None
        by_degree = chain([search.linear], map(search.in_degree, degrees))
        return next(filter(None, map(self._separating, by_degree)), None)

    def by_length(self) -> Evidence | None:
        """Show that the equations which were found are all, as `implicitize` does."""
        completion = Completion(self.larger, self._ideal_search(_SHARE))
        completion.run(curves=False)
        solutions = completion.count and completion.count.solutions_evidence
        if not (completion.is_perfect and completion.length and solutions):
            return None
        return self._checked(CompleteIdeal(Length(solutions, completion.length.evidence)))

    def by_long_interpolation(self) -> Evidence | None:
        return None if self.has_preimages else self.by_interpolation(_LAST_SHARE)

    @cached_property
    def has_preimages(self) -> bool:
        """What a longer look for preimages shows."""
        return self._finds_preimages(_FIBRES)

    def _finds_preimages(self, work: int) -> bool:
        """Tell whether two random points of the smaller model are values of the larger map.

        Each is taken modulo its own prime, where a Gröbner basis tells if its fibre is empty.
        """
        with suppress(TooLargeError, PoleError), choice.one_budget(work):
            image = fibres.expanded(systems.cone_map(self.larger))
            poles = fibres.poles(image)
            for field in (random_field(self.rng, 31), random_field(self.rng, 31)):
                point = field.random(self.rng, self.smaller.parameter_count)
                values = self.smaller.values(field, point).tolist()
                basis = groebner.basis(fibres.fibre_equations(image, poles, field.prime, values))
                if basis.leads and not any(basis.leads[0]):
                    return False
            return True
        return False

    def unproved(self) -> tuple[bool | None, Status, str]:
        """Return the answer that is left when no certificate was found."""
        with suppress(TooLargeError):
            is_greater = self._bounds(self.smaller)[0].value > self._bounds(self.larger)[0].value
            if is_greater and self.larger not in self._cheap_search.refusals:
                return False, "probable", "it has a greater rank at random points"
        if self.has_preimages:
            return True, "probable", "two random points of it have preimages, modulo two primes"
        try:
            found = point_membership(self.larger, self.points[-1][1], self.rng.getrandbits(64))
        except (TooLargeError, ConvergenceError) as error:
            return None, "bounds", f"no proof is within reach, nor a test of one point ({error})"
        where = "in" if found.value else "outside"
        status = "probable" if found.value else found.status
        return found.value, status, f"a random point of it is {where} the first: {found.reason}"


METHODS: tuple[Callable[[_Pair], Evidence | None], ...] = (
    _Pair.by_structure,
    _Pair.by_filling,
    _Pair.by_binomials,
    _Pair.by_facets,
    _Pair.by_formulas,
    _Pair.by_quick_equations,
    _Pair.by_dimensions,
    _Pair.by_the_reverse,
    _Pair.by_elimination,
    _Pair.by_interpolation,
    _Pair.by_length,
    _Pair.by_long_interpolation,
)


def _proved(larger: Model, smaller: Model, evidence: Evidence) -> Containment:
    value, written = isinstance(evidence, Inclusion), None
    if larger.has_text and smaller.has_text:
        claim = {"smaller": repr(smaller), "contains": value}
        written = certificate("containment", larger, claim, evidence)
    reason, witness, terms = REASONS[str(evidence.by)], None, None
    if isinstance(evidence, SeparatingEquation):
        form = {tuple(factors): coefficient for coefficient, *factors in evidence.equation}
        (polynomial,) = rings.tidy([rings.from_form(form, larger.size)])
        reason = reason.replace("an equation", f"an equation of degree {polynomial.total_degree()}")
        witness, terms = smaller.evaluate(evidence.point), rings.to_terms(polynomial)
    return Containment(larger, smaller, value, "proved", reason, witness, written, terms)


def containment(larger: Model, smaller: Model, rng: random.Random) -> Containment:
    """Decide whether the closure of the smaller model lies in that of the larger one."""
    require_same_space((larger, smaller))
    pair = _Pair(larger, smaller, rng)
    for method in METHODS:
        with suppress(TooLargeError, ConvergenceError):
            if (evidence := method(pair)) is not None:
                return _proved(larger, smaller, evidence)
    return Containment(larger, smaller, *pair.unproved())
