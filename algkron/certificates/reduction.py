"""Upper bound: a Kronecker model is a product of copies of a smaller one.

States with equal statistics have proportional coordinates, so one of each is enough. A
variable that lies in every facet splits the model into an independent copy for each level.
"""

from collections.abc import Callable
from math import prod

from algkron.certificates import format
from algkron.certificates.format import Json
from algkron.errors import CertificateError
from algkron.exact.inputs import integer_array
from algkron.models.base import Model
from algkron.models.hierarchical import Hierarchical
from algkron.models.kronecker import Kronecker
from algkron.models.toric import LogLinear


def reduced(model: Model) -> tuple[Kronecker, int] | None:
    """Return the smaller model and the number of its copies, if the model reduces."""
    if not isinstance(model, Kronecker):
        return None
    visible = model.visible
    if isinstance(visible, LogLinear) and visible.distinct_columns < visible.size:
        columns = integer_array(list(visible.column_weights))
        return Kronecker(LogLinear(columns.T), model.hidden), 1
    if isinstance(visible, Hierarchical) and visible.facets:
        shared = set.intersection(*map(set, visible.facets)) if len(visible.facets) > 1 else set()
        kept = [v for v in visible.covered if v not in shared]
        if len(kept) < len(visible.sizes):
            copies = prod(visible.sizes[v] for v in shared)
            return Kronecker(visible.induced(kept), model.hidden), copies
    if isinstance(visible, Hierarchical) and not visible.facets and visible.size > 1:
        return Kronecker(Hierarchical((1,), ()), model.hidden), 1
    return None


def bound(model: Model, evidence: Json, upper: Callable[[Model, Json], int]) -> int:
    """Return the upper bound on the dimension."""
    _, proof = format.fields(evidence, "the reduction", by=str, then=dict)
    reduction = reduced(model)
    if reduction is None:
        raise CertificateError("the model has no repeated statistics and no shared variable")
    smaller, copies = reduction
    return copies * (upper(smaller, proof) + 1) - 1
