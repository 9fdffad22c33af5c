"""The claim that a second model's closure lies in the model's, or that it does not."""

from algkron.certificates import format
from algkron.certificates.evidence import Exclusion, Inclusion
from algkron.certificates.format import Json, require
from algkron.errors import CertificateError, TooLargeError
from algkron.models.base import Model
from algkron.models.combinators import require_same_space
from algkron.models.text import parse_model


def smaller_model(claim: Json) -> Model:
    """Read the second model of a claim."""
    text, _ = format.fields(claim, "the claim", smaller=str, contains=bool)
    try:
        return parse_model(text)
    except TooLargeError as error:
        raise CertificateError(f"the smaller model is refused: {error}") from None


def check(model: Model, claim: Json, evidence: Inclusion | Exclusion) -> str:
    """Check a claim about containment, and return it in words."""
    smaller = smaller_model(claim)
    require_same_space((model, smaller))
    is_about_it = claim["contains"] == isinstance(evidence, Inclusion)
    require(is_about_it, "the evidence is for the opposite claim")
    evidence.check(model, smaller)
    return f"{'contains' if claim['contains'] else 'does not contain'} {smaller.title}"
