"""A general point of a mixture has one decomposition, by Kruskal's theorem.

Let the component be a tensor product, with its factors sorted into three groups. A sum of r of its
points is then a three-way tensor of rank at most r. Its *Kruskal rank* kᵢ in a group is the largest
k for which any k of the r vectors there are independent. If k₁ + k₂ + k₃ ≥ 2r + 2, the tensor is a
sum of r terms of rank one in only one way.

General points of an irreducible variety are independent until they span its space. So kᵢ is the
smaller of r and the dimension of the group's span.
"""

from collections.abc import Sequence
from math import comb

from algkron.certificates import format
from algkron.certificates.evidence import CountBounds
from algkron.certificates.format import require
from algkron.certificates.mixtures import require_equal_summands
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.toric import TORIC, TensorFactor

Ranks = tuple[int, ...]


def with_factor(ranks: Ranks, factor: TensorFactor, shares: Sequence[int], r: int) -> Ranks:
    """Return the Kruskal ranks once each group has its share of one more factor's degree."""
    # A span past r, or a share past r, already gives the rank r, or else stays at 1.
    spans = (comb(min(factor.span, r) + min(share, r) - 1, min(share, r)) for share in shares)
    return tuple(min(r, rank * span) for rank, span in zip(ranks, spans))


def is_enough(ranks: Ranks, r: int) -> bool:
    """Kruskal's inequality."""
    return sum(ranks) >= 2 * r + 2


class Kruskal(CountBounds, by="kruskal"):
    """For each of the first factors, the `shares` of its degree that the three groups get."""

    shares: list[list[int]]

    quantities = ("preimages",)

    def ranks(self, model: Model) -> Ranks:
        """Return the Kruskal ranks. What is not shared out could only raise them."""
        component, r = require_equal_summands(model)
        toric = component.fact(TORIC)
        if toric is None:
            raise CertificateError("Kruskal's theorem needs a toric component")
        shares = format.indices(self.shares, "the shares", 2, 2**63)
        require(shares.shape[1] == 3, "each factor has three shares")
        ranks: Ranks = (1, 1, 1)
        for factor, own in zip(toric.tensor_factors(), shares.tolist()):
            require(sum(own) <= factor.degree, "the shares of a factor exceed its degree")
            ranks = with_factor(ranks, factor, own, r)
        return ranks

    def bounds(self, model: Model, quantity: str) -> tuple[int, int]:
        r = require_equal_summands(model).count
        require(is_enough(self.ranks(model), r), "Kruskal's inequality does not hold")
        return 1, 1
