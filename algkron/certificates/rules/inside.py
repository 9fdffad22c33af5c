"""Upper bound: the model lies inside another that its family names."""

from collections.abc import Callable
from contextlib import suppress

from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.errors import CertificateError, InputError, brief
from algkron.models.base import CONTAINERS, Model
from algkron.models.text import parse_model


def bound(model: Model, evidence: Json, upper: Callable[[Model, Json], int]) -> int:
    """Return the upper bound on the dimension."""
    _, text, proof = format.fields(evidence, "the containment", by=str, model=str, then=dict)
    known = {repr(container): container for container in model.fact(CONTAINERS)}
    if text not in known:  # An earlier release may have spelled the same model otherwise.
        with suppress(InputError):
            text = repr(parse_model(text, format=1))
    if text not in known:
        raise CertificateError(f"the model is not known to lie inside {brief(text)}")
    return upper(known[text], proof)
