"""Upper bound: a separation puts the model in a product of determinantal varieties.

If no facet meets both L and R, then for each state of the remaining variables the matrix
p[x_L, x_R], with the weights divided out, has rank 1 on the hierarchical model. So it has
rank at most k on its k-th secant, and m × n matrices of rank k have dimension k(m + n − k).
"""

from math import prod

from algkron.certificates import format
from algkron.certificates.evidence import UpperBound
from algkron.certificates.format import require
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.hierarchical import HIERARCHICAL, Hierarchical
from algkron.models.toric import COVER


def sides(
    model: Hierarchical, left: list[int], right: list[int]
) -> tuple[set[int], set[int], set[int]]:
    """Check that two groups of variables are separated; return them and the separator."""
    count = len(model.sizes)
    first, second = (set(format.indices(s, "a side", 1, count).tolist()) for s in (left, right))
    require(not first & second, "the two sides share a variable")
    for facet in model.facets:
        if first.intersection(facet) and second.intersection(facet):
            raise CertificateError(f"the facet {list(facet)} meets both sides of the separation")
    return first, second, set(range(count)) - first - second


class Separation(UpperBound, by="separation"):
    """The variables of L and of R."""

    left: list[int]
    right: list[int]

    def bound(self, model: Model) -> int:
        cover = model.fact(COVER)
        table = cover.toric.fact(HIERARCHICAL) if cover else None
        if cover is None or table is None:
            raise CertificateError(
                "a separation needs a model inside a mixture of a hierarchical one"
            )
        groups = sides(table, self.left, self.right)
        m, n, copies = (prod(table.sizes[v] for v in group) for group in groups)
        k = min(cover.count, m, n)
        return copies * k * (m + n - k) - 1
