"""Upper bound: a Kronecker model lies in the one with a larger visible complex."""

from collections.abc import Callable

from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.certificates.rules.separation import sides
from algkron.errors import CertificateError
from algkron.families.hierarchical import hierarchical
from algkron.models.base import Model
from algkron.models.hierarchical import HIERARCHICAL
from algkron.models.kronecker import KRONECKER, Kronecker


def coarser(model: Model, left: list[int], right: list[int]) -> Kronecker:
    """Return the model whose only visible constraint is that the two sides are separated."""
    factors = model.fact(KRONECKER)
    visible = factors.visible.fact(HIERARCHICAL) if factors else None
    if factors is None or visible is None:
        raise CertificateError("a coarsening needs a Kronecker model of a hierarchical model")
    first, second, between = sides(visible, left, right)
    larger = hierarchical(visible.sizes, [first | between, second | between])
    return Kronecker(larger, factors.hidden)


def bound(model: Model, evidence: Json, upper: Callable[[Model, Json], int]) -> int:
    """Return the upper bound on the dimension."""
    _, left, right, proof = format.fields(
        evidence, "the coarsening", by=str, left=list, right=list, then=dict
    )
    return upper(coarser(model, left, right), proof)
