"""Writing the certificate of a dimension: an elementary one, where that is asked for or cheap."""

import random
from contextlib import suppress

from algkron.base.budget import Budget
from algkron.bounds.lower import splitting
from algkron.bounds.search import Bound, Lower, Search, Upper
from algkron.certificates.dimension import Interval
from algkron.certificates.evidence import certificate
from algkron.certificates.format import Json, require
from algkron.certificates.rules import balls, elementary
from algkron.certificates.rules.elementary import Elementary
from algkron.certificates.rules.minor import Minor
from algkron.certificates.rules.splitting import Splitting
from algkron.errors import CertificateError, TooLargeError
from algkron.models.base import Model

_PLAIN_RANK = 4 * 10**6  # operations of the standalone checker on a Jacobian: half a second
_RESTATING = 45 * 10**4  # the search for an elementary upper bound: half a second
_SPLITTING = 9 * 10**5  # the search for a splitting, which gets what the last leaves of a second

_WRITING = 10**5  # ring operations of a map that is quickly written out as a program


def as_found(model: Model, lower: Lower, upper: Upper) -> Json:
    """Write the evidence that the search found, in the elementary form if it has one."""
    with suppress(TooLargeError, CertificateError):
        return as_elementary(model, lower, upper)
    return _by_theorem(model, lower, upper)


def _by_theorem(model: Model, lower: Lower, upper: Upper) -> Json:
    claim = {"lower": lower.value, "upper": upper.value}
    return certificate("dimension", model, claim, Interval(lower.evidence, upper.evidence))


def as_elementary(model: Model, lower: Lower, upper: Upper, *most_work: int) -> Json:
    """Write a certificate for the standalone checker of any map, or raise."""
    below, above = lower.evidence, upper.evidence
    if not isinstance(below, Minor) or not isinstance(above, Elementary):
        raise CertificateError("the evidence rests on a theorem")
    rank = elementary.rank_at(below.prime, below.point)
    proved = elementary.lower_bound(above.program, rank, *most_work)
    require(proved >= lower.value, "the rank is lower")
    claim = {"lower": lower.value, "upper": upper.value}
    evidence = {"lower": rank, "upper": above.standalone}
    return certificate("dimension", model, claim, evidence, above.program)


def elementary_if_cheap(
    model: Model, lower: Lower, upper: Upper, seed: int, may_split: bool = True
) -> Json:
    """Prove the same bounds again for a standalone checker, if that takes under a second."""
    if isinstance(upper.evidence, Elementary):
        return as_found(model, lower, upper)
    search, budget = Search(random.Random(seed)), Budget(_RESTATING)
    if isinstance(lower.evidence, Minor) and _is_small(model, lower.value):
        with suppress(TooLargeError, CertificateError):
            restated = search.restated(model, upper, budget)
            return as_elementary(model, lower, restated, _PLAIN_RANK)
    with suppress(TooLargeError):
        if may_split and (plain := search.plain_formula(model)).value == upper.value:
            if isinstance(lower.evidence, Splitting):
                return _by_theorem(model, lower, plain)
            split = by_splitting(model, lower.value, search.rng, _SPLITTING - budget.spent)
            if split is not None and split.value == lower.value:
                return _by_theorem(model, split, plain)
    return _by_theorem(model, lower, upper)


def by_splitting(model: Model, goal: int, rng: random.Random, budget: int) -> Lower | None:
    """Return a lower bound that the standalone checker of splittings reads, if it applies."""
    setting = balls.setting(model)
    found = setting and splitting.search(*setting, goal, rng, Budget(budget))
    return found and Bound(*found)


def _is_small(model: Model, rank: int) -> bool:
    """Tell whether plain Python may write the map out and take its rank in time."""
    if model.size * rank * (model.parameter_count - rank // 2) > 2 * _PLAIN_RANK:
        return False
    return model.recording_cost <= _WRITING
