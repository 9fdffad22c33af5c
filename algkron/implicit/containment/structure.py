"""Inclusions that follow from how two models were built, or from a substitution."""

import random
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from algkron.base.budget import Budget
from algkron.certificates.evidence import Inclusion
from algkron.certificates.rules import chains
from algkron.certificates.rules.inclusions import Reparametrized
from algkron.certificates.rules.nesting import Covered, Match, Same, Statistics, Summands, cover_of
from algkron.counts.identification.search import ChainSearch
from algkron.errors import CertificateError, PoleError, TooLargeError
from algkron.exact.fields import random_field
from algkron.exact.functions import FunctionField, Quotient
from algkron.ideals import rings, text
from algkron.models.base import Model
from algkron.models.summands import is_sum, summand_models

_FORMULAS = 10**6  # microseconds for the search for the larger model's formulas
_EVALUATED = 10**6  # ring operations of a map that a substitution is tried on


def is_valid(evidence: Inclusion, larger: Model, smaller: Model) -> bool:
    """Tell whether the rule's own check accepts a proposal."""
    with suppress(CertificateError, PoleError, TooLargeError):
        evidence.check(larger, smaller)
        return True
    return False


def _is_small(model: Model) -> bool:
    return model.size <= _EVALUATED and model.recording_cost <= _EVALUATED


def _by_names(larger: Model, smaller: Model, rng: random.Random) -> Iterator[Inclusion]:
    """Keep the parameters that both models name alike, and set the others to 0, or to 1."""
    if not (_is_small(larger) and _is_small(smaller)):
        return
    field = random_field(rng, 31)
    point = field.random(rng, smaller.parameter_count)
    given = dict(zip(smaller.parameter_names(), point[:, 0].tolist()))
    names = larger.parameter_names()
    for other in (0, 1):
        with suppress(PoleError):  # One random point spares most expansions.
            values = np.array([given.get(name, other) for name in names], dtype=np.int64)
            images = [larger.values(field, values[:, None]), smaller.values(field, point)]
            if field.rank(np.array(images)) <= 1:
                yield Reparametrized([name if name in given else str(other) for name in names])


def _by_summands(larger: Model, smaller: Model, rng: random.Random) -> Iterator[Inclusion]:
    """Match summands greedily, first those that lie in the fewest others."""
    free, needed = summand_models(larger), summand_models(smaller)
    holders = [
        {j: found for j, outer in enumerate(free) if (found := by_structure(outer, inner, rng))}
        for inner in needed
    ]
    left, wanted, matches = list(free.values()), list(needed.values()), []
    for i in sorted(range(len(wanted)), key=lambda i: len(holders[i])):
        for j, inclusion in holders[i].items():
            if count := min(wanted[i], left[j]):
                matches.append(Match(i, j, count, inclusion))
                wanted[i] -= count
                left[j] -= count
    yield Summands(matches)


def _proposals(larger: Model, smaller: Model, rng: random.Random) -> Iterator[Inclusion]:
    yield Same()
    yield Statistics()
    if is_sum(larger):
        yield from _by_summands(larger, smaller, rng)
    if (cover := cover_of(smaller)) is not None:
        yield Covered(Statistics())
        if is_sum(larger):
            yield from map(Covered, _by_summands_of_a_cover(larger, cover))
    yield from _by_names(larger, smaller, rng)


def _by_summands_of_a_cover(larger: Model, cover: Model) -> Iterator[Inclusion]:
    """A cover's summands are toric, so their statistics decide."""
    ((inner, count),) = summand_models(cover).items()
    for j, outer in enumerate(summand_models(larger)):
        if is_valid(Statistics(), outer, inner):
            yield Summands([Match(0, j, count, Statistics())])


def by_structure(larger: Model, smaller: Model, rng: random.Random) -> Inclusion | None:
    """Return a checked inclusion that needs no equation and no dimension."""
    with suppress(TooLargeError):
        for evidence in _proposals(larger, smaller, rng):
            if is_valid(evidence, larger, smaller):
                return evidence
    return None


def _written(f: Quotient, names: list[str]) -> str:
    top, bottom = (
        text.polynomial(rings.to_terms(g), names) if g else "0" for g in (f.top, f.bottom)
    )
    return top if bottom == "1" else f"({top})/({bottom})"


def by_formulas(larger: Model, smaller: Model, rng: random.Random) -> Inclusion | None:
    """Put the smaller map into the formulas for the larger model's parameters."""
    if not (_is_small(larger) and _is_small(smaller)):
        return None
    search = ChainSearch(larger, rng, Budget(_FORMULAS))
    if any(search.varying or ()) or not (search.may_finish and search.run()):
        return None
    functions = FunctionField(smaller.parameter_count)
    values = list(smaller.values(functions, functions.unknowns()))
    values += [functions.element(1, 1)] * (larger.parameter_count + 1)
    for parameter, form in search.equations.items():
        place = larger.size + parameter
        constant, leading = (
            functions.substituted(own, values) for own in chains.coefficients(form, place)
        )
        if leading == 0:  # The smaller model lies where this formula fails.
            return None
        values[place] = functions.element(-1, 1) * constant / leading
    names = smaller.parameter_names()
    evidence = Reparametrized([_written(f, names) for f in values[larger.size : -1]])
    return evidence if is_valid(evidence, larger, smaller) else None
