"""The claim that says, for every r, whether the mixture of r components is defective."""

from algkron.base.typeset import listing
from algkron.certificates.evidence import Record
from algkron.certificates.format import Json, is_same, require
from algkron.certificates.rules.concavity import Case, Secants, add_run, secants
from algkron.errors import brief
from algkron.models.base import Model


class Cases(Record):
    """The evidence of a certificate of the kind "secants"."""

    cases: list[Case]


def claim_of(found: Secants) -> Json:
    """Return all that is proved. Any r that is not listed has the expected dimension."""
    least, most = found.generic_rank
    return {
        "defective": found.defective,
        "bounds": [
            [found.lower(r) - found.excess, found.upper(r) - found.excess] for r in found.defective
        ],
        "open": list(map(list, found.open)),
        "generic_rank": most if least == most else None,
    }


def in_words(claim: Json) -> str:
    """Return a claim in words."""
    runs: list[tuple[int, int | None]] = []
    for r in claim["defective"]:
        add_run(runs, r, r)
    if runs:
        parts = [f"defective for r = {_runs(runs)}"]
    else:
        parts = ["no defect found" if claim["open"] else "no defective secant"]
    if claim["open"]:
        parts.append(f"open for r = {_runs(claim['open'])}")
    if claim["generic_rank"] is not None:
        parts.append(f"generic rank {claim['generic_rank']}")
    return "; ".join(parts)


def _runs(runs: list[tuple[int, int | None]]) -> str:
    words = []
    for first, last in runs:
        if last is None:
            words.append(f"{first} onwards")
        elif last - first > 1:
            words.append(f"{first} to {last}")
        else:
            words += map(str, range(first, last + 1))
    return listing(words)


def check(model: Model, claim: Json, evidence: Cases) -> str:
    """Check a claim about all secants, and return it in words."""
    proved = claim_of(secants(model, evidence.cases))
    same = is_same(claim, proved)
    require(same, f"the evidence proves {brief(proved)}, not {brief(claim)}")
    return in_words(proved)
