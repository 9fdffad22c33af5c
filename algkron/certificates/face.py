"""The claim that some data lie on a face of the marginal polytope, of some size and rank."""

from algkron import limits
from algkron.certificates import format
from algkron.certificates.format import Json, require
from algkron.certificates.rules.facial_set import FaceEvidence
from algkron.errors import CertificateError, brief
from algkron.models.base import Model
from algkron.models.monomials import as_toric


def check(model: Model, claim: Json, evidence: FaceEvidence) -> str:
    """Check a claim about a face, and return it in words."""
    format.fields(claim, "the claim", mle_exists=bool, size=int, rank=int, df=int)
    if (toric := as_toric(model)) is None:
        raise CertificateError("a face needs a toric model")
    toric.require_positive()
    found = evidence.extent(toric).claim(model)
    require(found == claim, f"the evidence proves {brief(found)}, not {brief(claim)}")
    return (
        f"the data are on a face of {limits.magnitude(found['size'])} states and rank "
        f"{found['rank']}: the estimate {'exists' if found['mle_exists'] else 'does not exist'}"
    )
