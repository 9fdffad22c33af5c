"""Upper bound for a join or a Hadamard product, from upper bounds on its parts.

A Kronecker model whose hidden variables fall into independent groups is, up to the
weights of its states, the Hadamard product of the Kronecker models of those groups.
"""

from collections.abc import Callable

from algkron.certificates import format
from algkron.certificates.format import Json, require
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.combinations import PARTS


def bound(model: Model, evidence: Json, upper: Callable[[Model, Json], int]) -> int:
    """Return the upper bound. Equal parts share one entry, in order of first appearance."""
    _, proofs = format.fields(evidence, "the bound by parts", by=str, parts=list)
    whole = model.fact(PARTS)
    if whole is None:
        raise CertificateError("the model is neither a join nor a Hadamard product")
    distinct = list(dict.fromkeys(whole.parts))
    require(len(proofs) == len(distinct), f"the model has {len(distinct)} different parts")
    bounds = {part: upper(part, proof) for part, proof in zip(distinct, proofs)}
    return whole.bound([bounds[part] for part in whole.parts])
