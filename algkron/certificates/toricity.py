"""The claim that a model is toric after a linear change of coordinates, or that it is not."""

from algkron.certificates import format
from algkron.certificates.format import Json, require
from algkron.certificates.rules.symmetries import Sizes, Symmetries
from algkron.errors import brief
from algkron.models.base import Model


def claim_of(sizes: Sizes) -> Json:
    """Return all that the three dimensions prove."""
    return {
        "toric": sizes.torus == sizes.cone,
        "cone_dimension": sizes.cone,
        "symmetry_dimension": sizes.algebra,
        "torus_dimension": sizes.torus,
    }


def in_words(is_toric: bool) -> str:
    """Return the answer in words."""
    return f"toric in {'some' if is_toric else 'no'} linear coordinates"


def check(model: Model, claim: Json, evidence: Symmetries) -> str:
    """Check a claim about the symmetries, and return it in words."""
    proved = claim_of(evidence.sizes(model))
    require(format.is_same(claim, proved), f"the symmetries prove {brief(proved)}")
    return in_words(proved["toric"])
