"""The words for all mixtures of a model at once."""

from algkron.base.typeset import listing
from algkron.certificates.format import Json
from algkron.certificates.rules.concavity import Case, ConcaveLower, ConcaveUpper, Secants
from algkron.certificates.secants import Cases
from algkron.models.base import Model
from algkron.models.combinators import mixture
from algkron.models.facts import HOMOGENEOUS
from algkron.models.summands import as_mixture
from algkron.proofs.bounds import TERRACINI, argument, explain_the_cone, show
from algkron.proofs.lower import STATIONARITY
from algkron.proofs.writer import Writer

_CONCAVITY = (
    "Write $s(r)$ for the dimension of the cone over the mixture of $r$. A tangent space adds less "
    "to a larger sum, so the increments $s(r) − s(r − 1)$ never rise. Hence $s$ lies above each of "
    "its chords, and below the line that continues any increment."
)


def _show_cases(component: Model, cases: list[Case], writer: Writer) -> tuple[Secants, str]:
    """Write each case; return what follows, and the steps from which it does."""
    known = {}
    for case in cases:
        model = mixture(component, case.components)
        lower, upper = show(case.lower, model, writer), show(case.upper, model, writer)
        known[case.components] = lower.value, upper.value
    secants = Secants(component, known)
    explain_the_cone(component, writer)
    writer.lemma(TERRACINI)
    steps = [writer.lemma(_CONCAVITY)]
    if component.fact(HOMOGENEOUS):
        steps.append(writer.lemma(STATIONARITY))
    values = (_between(r, *(x + secants.excess for x in ends)) for r, ends in known.items())
    steps.append(writer.lemma(f"The mixtures above give {listing(values, len(known))}."))
    return secants, f"steps {listing(sorted(steps))}"


def _between(r: int, lower: int, upper: int) -> str:
    return f"$s({r}) = {lower}$" if lower == upper else f"${lower} ≤ s({r}) ≤ {upper}$"


@argument.register
def _concavity(
    evidence: ConcaveLower | ConcaveUpper, model: Model, writer: Writer, value: int
) -> str:
    component, r = as_mixture(model) or (model, 1)
    secants, steps = _show_cases(component, evidence.cases, writer)
    return f"By {steps}, {_between(r, secants.lower(r), secants.upper(r))}."


def all_secants(model: Model, claim: Json, evidence: Cases, writer: Writer) -> None:
    """Write the steps of a certificate of the kind "secants"."""
    secants, steps = _show_cases(model, evidence.cases, writer)
    n, (span, most) = secants.upper(1), secants.span
    found = [f"$s(r) = {n}r$ for $r ≤ {secants.independent}$"] if secants.independent else []
    between = () if secants.is_wide else secants.window
    found += [_between(r, secants.lower(r), secants.upper(r)) for r in between]
    last = f"$s(r) {'=' if span == most else '≥'} {span}$ for $r ≥ {secants.plateau}$"
    writer.say(f"By {steps}, {listing([*found, last], len(found) + 1)}.")
    writer.say(
        "A secant is defective if $s(r)$ is below both $r·s(1)$ and the dimension of the span, and "
        "the generic rank is the first $r$ that reaches the span. The claim follows."
    )
