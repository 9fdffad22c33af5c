"""Upper bound for a join or a Hadamard product, from upper bounds dᵢ on its parts.

A join has dimension at most Σ (dᵢ + 1) − 1. If the torus Tᵢ acts on the i-th factor of a Hadamard
product, that has dimension at most dim(T₁⋯Tₘ) + Σ (dᵢ − dim Tᵢ). A Kronecker model whose hidden
variables fall into independent groups is, up to the weights of its states, the Hadamard product
of the Kronecker models of those groups.

References
----------
Montúfar and Morton, Dimension of Marginals of Kronecker Product Models: Propositions 14 and 19.
"""

from algkron.certificates.evidence import UpperBound
from algkron.certificates.format import require
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.combinations import PARTS


class ByParts(UpperBound, by="parts"):
    """A bound for each part. Equal parts share one, in order of first appearance."""

    parts: list[UpperBound]

    def bound(self, model: Model) -> int:
        whole = model.fact(PARTS)
        if whole is None:
            raise CertificateError("the model is neither a join nor a Hadamard product")
        distinct = list(whole.multiplicities)
        require(len(self.parts) == len(distinct), f"the model has {len(distinct)} different parts")
        bounds = {part: proof.bound(part) for part, proof in zip(distinct, self.parts)}
        return whole.bound(bounds.__getitem__)
