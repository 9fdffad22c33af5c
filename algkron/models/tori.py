"""Intersections and products of the tori of toric models on the same states."""

from collections.abc import Sequence

import numpy as np

from algkron.exact import integers
from algkron.models.hierarchical import Hierarchical
from algkron.models.toric import LogLinear, Toric
from algkron.models.variables import maximal

_LISTED = 10**6  # entries of a matrix worth writing out


def meet(tori: Sequence[Toric | None]) -> Toric | None:
    """Return a model whose row space lies in every one given, or None if it is unknown."""
    return _fold(tori, intersect=True)


def span(tori: Sequence[Toric | None]) -> Toric | None:
    """Return a model whose row space is the sum of those given, or None if it is unknown."""
    return _fold(tori, intersect=False)


def _fold(tori: Sequence[Toric | None], intersect: bool) -> Toric | None:
    result, *rest = dict.fromkeys(tori)
    for other in rest:
        if result is None or other is None:
            return None
        result = _combine(result, other, intersect)
    return result


def _combine(a: Toric, b: Toric, intersect: bool) -> Toric | None:
    if isinstance(a, Hierarchical) and isinstance(b, Hierarchical):
        if not intersect:
            return Hierarchical(a.sizes, maximal(a.facets + b.facets))
        return Hierarchical(a.sizes, maximal(set(a.faces) & set(b.faces)))
    if (a.parameter_count + b.parameter_count) * a.size > _LISTED:
        return None
    if intersect:
        return LogLinear(integers.common_rows(a.matrix, b.matrix))
    return LogLinear(np.vstack([a.matrix, b.matrix]))
