"""Upper bound: a deep belief network is a function of its first hidden layer's distribution
and of the weights and biases below that layer."""

from collections.abc import Callable

from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.errors import CertificateError
from algkron.models.base import BOTTLENECK, Model


def bound(model: Model, evidence: Json, upper: Callable[[Model, Json], int]) -> int:
    """Return the upper bound on the dimension."""
    _, proof = format.fields(evidence, "the bottleneck", by=str, then=dict)
    rest = model.fact(BOTTLENECK)
    if rest is None:
        raise CertificateError("a bottleneck needs a deep belief network of three layers or more")
    return upper(rest, proof) + model.parameter_count - rest.parameter_count
