"""The claim that some parameters have identifying equations of some degrees."""

from math import prod

from algkron.base.typeset import counted
from algkron.certificates import format
from algkron.certificates.format import Json, require
from algkron.certificates.rules.chains import Chain
from algkron.errors import brief
from algkron.models.base import Model


def claim_of(model: Model, chain: Chain) -> Json:
    """Check a chain, and return what it proves: the degree of each parameter, by its name."""
    degrees, names = chain.degrees(model), model.parameter_names()
    return {"degrees": {names[i]: degree for i, degree in zip(chain.parameters, degrees)}}


def check(model: Model, claim: Json, evidence: Chain) -> str:
    """Check a certificate of the kind "formulas", and return its claim in words."""
    proved = claim_of(model, evidence)
    require(format.is_same(claim, proved), f"the equations prove {brief(proved)}")
    degrees = list(proved["degrees"].values())
    words = (
        f"identifying equations for {len(degrees)} of {counted(model.parameter_count, 'parameter')}"
    )
    return (
        f"{words}, which leave those at most {counted(prod(degrees), 'value')}"
        if degrees
        else words
    )
