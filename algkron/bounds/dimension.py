"""`dimension`: run the search, say how sure its answer is, and write the certificate."""

import random
from contextlib import suppress
from typing import Literal

from algkron import limits
from algkron.base.results import Status
from algkron.bounds.result import Dimension
from algkron.bounds.search import Lower, Search, Upper
from algkron.bounds.upper.proposals import random_gauge
from algkron.certificates.dimension import Interval
from algkron.certificates.evidence import certificate
from algkron.certificates.format import Json, require
from algkron.certificates.rescaling import has_own_scale
from algkron.certificates.rules import elementary
from algkron.certificates.rules.count import ParameterCount
from algkron.certificates.rules.elementary import Elementary
from algkron.certificates.rules.gauge import Gauge
from algkron.certificates.rules.minor import Minor
from algkron.errors import CertificateError, InputError, TooLargeError, brief
from algkron.exact import inputs
from algkron.models.base import Model
from algkron.models.facts import CONE, GAUGE
from algkron.models.text import ModelLike, of_any_size
from algkron.models.written import EXPLICIT
from algkron.ranks import generic

METHODS = ("auto", "jacobian")
_SMALL = 10**6  # operations for a Jacobian, which plain Python does in about a second
_RETRIES = 3  # at new points, for a rank that the probabilistic estimate has seen


def dimension(
    model: ModelLike,
    method: Literal["auto", "jacobian"] = "auto",
    *,
    prove: bool = True,
    standalone: bool = False,
    seed: int | None = None,
) -> Dimension:
    """Compute the dimension of a model, or of the model that a text describes.

    A discrete model's dimension is that in the probability simplex. The lower bound is a
    rank of the Jacobian, and the upper bound a count or a proof of a defect; both are in
    the certificate.

    Parameters
    ----------
    model : Model or str
        The model, or its text.
    method : {"auto", "jacobian"}
        "jacobian" skips combinatorial shortcuts to the lower bound.
    prove : bool
        False skips the search for a proof of a defect, which can take half a minute to fail.
    standalone : bool
        Whether to use elementary rules only, so that the standalone checker reads the certificate.
    seed : int, optional
        Seeds the random points. The default derives from the model, so runs repeat.

    Returns
    -------
    Dimension
        Its `status` says whether `value` is proved.

    Examples
    --------
    >>> dimension("mixture(independence([2, 2, 2, 2]), 3)")
    dimension 13 (proved); expected 14, defect 1; in projective space
      model: mixture(independence([2, 2, 2, 2]), 3)
    """
    model = of_any_size(model)
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"method must be 'auto' or 'jacobian', got {brief(method)}")
    prove, standalone = inputs.boolean(prove, "prove"), inputs.boolean(standalone, "standalone")
    search = Search(inputs.generator(seed, repr(model)), method == "auto", prove)
    lower, upper = search.elementary_bounds(model) if standalone else search.bounds(model)
    lower, status, error_bound, reason = _assessed(model, search, lower, upper)
    if status == "proved" and isinstance(upper.evidence, ParameterCount) and _is_small_map(model):
        upper = search.restated(model, upper)
    expected = _expected(model, search, lower, upper)
    proof = _certificate(model, lower, upper, standalone) if model.has_text else None
    return Dimension(
        model=model,
        value=lower.value,
        lower=lower.value,
        upper=upper.value,
        status=status,
        reason=reason,
        error_bound=error_bound,
        expected=expected,
        defect=expected - lower.value,
        fiber_dimension=None if model.has_defect else fiber_dimension(model, lower.value),
        certificate=proof,
        basis="elementary" if elementary.is_elementary(proof) else "theorem",
    )


def _assessed(
    model: Model, search: Search, lower: Lower, upper: Upper
) -> tuple[Lower, Status, float | None, str]:
    """Return the final lower bound, its status, the chance of an error, and a reason for "bounds".

    Where the bounds do not meet, the rank on all states at points modulo large primes is the
    dimension but for a chance that the Schwartz–Zippel lemma bounds.
    """
    if lower.value < upper.value:
        cone = model.projective
        try:
            limits.require("entries", upper.value * model.parameter_count, "the entries of a trial")
            estimate = generic.rational_rank(model, cone, upper.value + cone, search.rng)
            for _ in range(_RETRIES):
                if lower.value < estimate.rank - cone:
                    lower = search.raised(model, lower, upper)
        except TooLargeError as refusal:
            reason = f"no proof closes the gap, and a rank on all the states is {refusal}"
            return lower, "bounds", None, reason
        if lower.value < estimate.rank - cone:
            reason = "no point was found that shows the rank which the Jacobian probably has"
            return lower, "bounds", None, reason
        if lower.value < upper.value:
            return lower, "probable", estimate.error_bound, ""
    if lower.value > upper.value:
        raise AssertionError(
            f"the bounds {lower.value} and {upper.value} for {model.title} cross. If check_family "
            "finds no false fact in its family, please report this"
        )
    return lower, "proved", 0.0, ""


def _expected(model: Model, search: Search, lower: Lower, upper: Upper) -> int:
    """Return the expected dimension, which for a mixture is that from its parts' true ones."""
    search.prove = False  # Only the parts' lower bounds are needed.
    expected = model.expected_from(lambda part: search.bounds(part)[0].value)
    if expected <= lower.value:
        return lower.value
    return less_gauge(model, expected, upper, search.rng)


def less_gauge(model: Model, expected: int, upper: Upper | None, rng: random.Random) -> int:
    """Take a tensor network's gauge freedom, which is no defect, out of its expected dimension."""
    if model.has_defect or not model.fact(GAUGE):
        return expected
    if upper is not None and isinstance(upper.evidence, Gauge):
        return min(expected, upper.value)
    with suppress(TooLargeError):
        return min(expected, random_gauge(model, rng).bound(model))
    return expected


def fiber_dimension(model: Model, value: int) -> int:
    """Return that of a generic fibre, an overall scale aside, for a model of dimension `value`."""
    excess = model.parameter_count - value
    return excess - has_own_scale(model) if excess else 0


def _certificate(model: Model, lower: Lower, upper: Upper, insist: bool) -> Json:
    """Write an elementary certificate if the bounds allow one, and else one by theorem."""
    claim = {"lower": lower.value, "upper": upper.value}
    below, above = lower.evidence, upper.evidence
    if isinstance(below, Minor) and isinstance(above, Elementary):
        rank = elementary.rank_at(below.prime, below.point)
        try:
            require(elementary.lower_bound(above.program, rank) >= lower.value, "the rank is lower")
            evidence = {"lower": rank, "upper": above.standalone}
            return certificate("dimension", model, claim, evidence, above.program)
        except (TooLargeError, CertificateError):
            if insist:
                raise
    return certificate("dimension", model, claim, Interval(below, above))


def _is_small_map(model: Model) -> bool:
    """Tell whether a model is no family, and is quickly checked in plain Python."""
    if model.size * model.footprint * model.parameter_count > _SMALL:
        return False
    return model.has_text and not model.has_defect and set(model.facts()) <= {CONE, EXPLICIT}
