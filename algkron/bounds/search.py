"""`dimension`: raise a lower bound and lower an upper bound until they meet."""

import random
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from algkron import limits
from algkron.base.budget import Budget
from algkron.base.results import Status
from algkron.bounds.lower.balls import best_balls
from algkron.bounds.result import Dimension
from algkron.bounds.upper.elementary.search import BUDGET, relaxed_by
from algkron.bounds.upper.proposals import PROPOSALS, Task
from algkron.certificates import format
from algkron.certificates.dimension import lower_bound, upper_bound
from algkron.certificates.format import Json
from algkron.certificates.rescaling import has_own_scale
from algkron.certificates.rules import balls, elementary
from algkron.certificates.rules.table import RULES, Effort
from algkron.errors import CertificateError, InputError, PoleError, TooLargeError, brief
from algkron.exact import inputs
from algkron.models.base import Model
from algkron.models.facts import CONE, GAUGE
from algkron.models.kronecker import COPIES
from algkron.models.text import ModelLike, as_model
from algkron.models.written import LISTING
from algkron.ranks import generic
from algkron.ranks.sampling import find_witness

METHODS = ("auto", "jacobian")
_DIRECT = 1000  # Up to this dimension a Jacobian is quick, and rests on less theory than balls.
_SMALL = 10**6


class Bound(NamedTuple):
    """A bound on a dimension, with its proof."""

    value: int
    evidence: Json


class Search:
    """Finds bounds for a model and for the related models that its proofs need.

    The search only proposes upper bounds: each value comes from the checker.
    """

    def __init__(self, rng: random.Random, shortcuts: bool = False, prove: bool = True) -> None:
        self.rng, self.shortcuts, self.prove = rng, shortcuts, prove
        self.budget, self._for_parts = Budget(BUDGET), Budget(BUDGET // 4)
        self._known: dict[Model, tuple[Bound, Bound]] = {}
        self._formulas: dict[Model, Bound] = {}

    def bounds(self, model: Model) -> tuple[Bound, Bound]:
        """Return the best lower and upper bounds that can be found."""
        if model not in self._known:
            upper = self.formula(model)
            packed = self.balls(model) if self.shortcuts and upper.value > _DIRECT else None
            if packed is not None and packed.value == upper.value:
                return packed, upper
            try:
                self._known[model] = self._from_the_jacobian(model, upper)
            except TooLargeError:
                if packed is None:
                    raise
                self._known[model] = packed, upper
        return self._known[model]

    def _from_the_jacobian(self, model: Model, upper: Bound) -> tuple[Bound, Bound]:
        lower = self.minor(model, upper.value, thorough=False)
        upper = self._lowered(model, upper, Effort.STRUCTURE, lower.value)
        if lower.value < upper.value:
            lower = self.raised(model, lower, upper)
        if lower.value < upper.value and self.prove:
            upper = self._lowered(model, upper, Effort.COMPUTATION, lower.value)
        return lower, upper

    def elementary_bounds(self, model: Model) -> tuple[Bound, Bound]:
        """Return the best bounds that the standalone checker reads."""
        steps = format.steps(elementary.written_out(model))
        count = {"program": steps} | relaxed_by(frozenset(), {"rule": "count"})
        upper, goal = Bound(upper_bound(model, count), count), self.formula(model)
        lower = self.minor(model, goal.value, thorough=False)
        if lower.value < goal.value:
            lower = self.raised(model, lower, goal)
        task = Task(model, lower.value, Effort.COMPUTATION, self.rng, self._proof, self.budget)
        found = PROPOSALS["elementary"](task) if self.prove else iter(())
        return lower, self._best(model, upper, found, lower.value)

    def restated(self, model: Model, bound: Bound) -> Bound:
        """Return an elementary proof of a known upper bound, if one is found at once."""
        budget = Budget(min(self.budget.left, BUDGET // 30))
        task = Task(model, bound.value, Effort.COMPUTATION, self.rng, self._proof, budget)
        worse = Bound(bound.value + 1, {})
        found = self._best(model, worse, PROPOSALS["elementary"](task), bound.value)
        return bound if found is worse else found

    def balls(self, model: Model) -> Bound | None:
        """Return the lower bound from a union of balls, if it applies."""
        with suppress(TooLargeError):
            if found := balls.setting(model):
                centres, _, disjoint = best_balls(*found, self.rng)
                # Listing the balls is the cheaper check when they are many and small.
                disjoint &= len(centres) <= 32 * found[0].rank
                evidence = {"by": "balls", "centres": centres.tolist(), "disjoint": disjoint}
                return Bound(lower_bound(model, evidence), evidence)
        return None

    def minor(self, model: Model, goal: int, thorough: bool) -> Bound:
        """Return a lower bound from the Jacobian, stopping if it reaches `goal`."""
        cone = model.projective
        witness = find_witness(model, cone, goal + cone, self.rng, thorough)
        evidence = {
            "by": "minor",
            "prime": witness.prime,
            "point": witness.point.tolist(),
            "states": witness.states.tolist(),
        }
        return Bound(witness.rank - cone, evidence)

    def raised(self, model: Model, lower: Bound, upper: Bound) -> Bound:
        """Try again for a lower bound, at a new point and with more states."""
        again = self.minor(model, upper.value, thorough=True)
        return again if again.value > lower.value else lower

    def formula(self, model: Model) -> Bound:
        """Return the best upper bound that takes no linear algebra."""
        if model not in self._formulas:
            count = Bound(upper_bound(model, {"by": "count"}), {"by": "count"})
            self._formulas[model] = self._lowered(model, count, Effort.FORMULA, -1)
        return self._formulas[model]

    def _proof(self, model: Model, effort: Effort) -> Json:
        """Return the evidence for the best upper bound that is found with this effort."""
        if effort is Effort.COMPUTATION:
            # A hard part must not use up what the whole, which may be easier, needs.
            whole, self.budget = self.budget, self._for_parts
            try:
                return self.bounds(model)[1].evidence
            finally:
                self.budget = whole
        best = self.formula(model)
        return (
            best if effort is Effort.FORMULA else self._lowered(model, best, effort, -1)
        ).evidence

    def _proposals(self, task: Task) -> Iterator[Json]:
        for rule in RULES:
            if rule.side == "upper" and task.effort in rule.rounds:
                yield from ({"by": rule.name} | found for found in PROPOSALS[rule.name](task))
                if rule.name == "reduction" and task.model.fact(COPIES):
                    return  # The smaller model has the whole answer.

    def _lowered(self, model: Model, best: Bound, effort: Effort, goal: int) -> Bound:
        """Check the proposals of one round until one reaches `goal`, and keep the best."""
        task = Task(model, goal, effort, self.rng, self._proof, self.budget)
        return self._best(model, best, self._proposals(task), goal)

    def _best(self, model: Model, best: Bound, proposals: Iterator[Json], goal: int) -> Bound:
        with suppress(TooLargeError):
            while best.value > goal and (evidence := next(proposals, None)):
                # An elementary proposal rests on random points and small fractions, so may fail.
                doubtful = (CertificateError,) * (evidence["by"] == "elementary")
                with suppress(TooLargeError, PoleError, *doubtful):
                    if (value := upper_bound(model, evidence)) < best.value:
                        best = Bound(value, evidence)
        return best


def fiber_dimension(model: Model, value: int) -> int:
    """Return it for a model of dimension `value`, an overall scale aside."""
    excess = model.parameter_count - value
    return excess - has_own_scale(model) if excess else 0


def less_gauge(model: Model, expected: int, upper: Bound | None, rng: random.Random) -> int:
    """Take a tensor network's gauge freedom, which is no defect, out of its expected dimension."""
    if model.has_defect or not model.fact(GAUGE):
        return expected
    if upper is None or upper.evidence["by"] != "gauge":
        task = Task(model, -1, Effort.STRUCTURE, rng, lambda *_: {}, Budget(0))
        with suppress(TooLargeError):
            for evidence in PROPOSALS["gauge"](task):
                return min(expected, upper_bound(model, {"by": "gauge"} | evidence))
        return expected
    return min(expected, upper.value)


def _certificate(model: Model, lower: Bound, upper: Bound, insist: bool) -> Json:
    """Write an elementary certificate if the bounds allow one, and else one by theorem."""
    claim, above = {"lower": lower.value, "upper": upper.value}, dict(upper.evidence)
    if above["by"] == "elementary" and lower.evidence["by"] == "minor":
        below = {"by": "rank"} | {key: lower.evidence[key] for key in ("prime", "point")}
        with suppress(*() if insist else (TooLargeError, CertificateError)):
            steps = above.pop("program")
            format.require(elementary.lower_bound(steps, below) >= lower.value, "the rank is lower")
            evidence = {"lower": below, "upper": above}
            return format.certificate("dimension", model, claim, evidence, steps)
    evidence = {"lower": lower.evidence, "upper": upper.evidence}
    return format.certificate("dimension", model, claim, evidence)


def _is_small_map(model: Model) -> bool:
    """Tell whether a model is no family, and is quickly checked in plain Python."""
    small = model.size * model.footprint * model.parameter_count <= _SMALL
    return (
        small and model.has_text and not model.has_defect and set(model.facts()) <= {CONE, LISTING}
    )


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
    model = as_model(model)
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"method must be 'auto' or 'jacobian', got {brief(method)}")
    prove, standalone = inputs.boolean(prove, "prove"), inputs.boolean(standalone, "standalone")
    search = Search(inputs.generator(seed, repr(model)), method == "auto", prove)
    lower, upper = search.elementary_bounds(model) if standalone else search.bounds(model)
    status: Status = "bounds"
    error = None
    reason = "no point was found that shows the rank which the Jacobian probably has"
    if lower.value < upper.value:
        try:
            cone = model.projective
            limits.require("entries", upper.value * model.parameter_count, "the entries of a trial")
            estimate = generic.rational_rank(model, cone, upper.value + cone, search.rng)
            for _ in range(3):
                if lower.value < estimate.rank - cone:
                    lower = search.raised(model, lower, upper)
            if lower.value >= estimate.rank - cone:
                status, error = "probable", estimate.error_bound
        except TooLargeError as refusal:
            reason = f"no proof closes the gap, and a rank on all the states is {refusal}"
    if lower.value > upper.value:
        raise AssertionError(f"the bounds for {model.title} cross; please report this")
    if lower.value == upper.value:
        status, error = "proved", 0.0
    if upper.evidence["by"] == "count" and status == "proved" and _is_small_map(model):
        upper = search.restated(model, upper)
    search.prove = False  # The expected dimension needs only the parts' lower bounds.
    expected = max(model.expected_from(lambda part: search.bounds(part)[0].value), lower.value)
    if expected > lower.value:
        expected = less_gauge(model, expected, upper, search.rng)
    certificate = _certificate(model, lower, upper, standalone)
    proof = certificate if model.has_text else None
    return Dimension(
        model=model,
        value=lower.value,
        lower=lower.value,
        upper=upper.value,
        status=status,
        reason=reason if status == "bounds" else "",
        error_bound=error,
        expected=expected,
        defect=expected - lower.value,
        fiber_dimension=None if model.has_defect else fiber_dimension(model, lower.value),
        certificate=proof,
        basis="elementary" if elementary.is_elementary(proof) else "theorem",
    )
