"""The ways in which a set of variables cuts a hierarchical model into independent groups."""

from collections.abc import Iterator
from itertools import combinations, islice, product
from math import prod

from algkron.models.base import Model
from algkron.models.caching import per_object
from algkron.models.hierarchical import HIERARCHICAL, Hierarchical
from algkron.models.toric import COVER
from algkron.models.variables import Face, components

_SEPARATORS = 1024  # sets of variables tried as separators, smallest first
_GROUPINGS = 2048  # groupings tried for each separator


@per_object(32)
def _cuts(model: Hierarchical) -> list[list[Face]]:
    """For each set of variables that separates, the components that it leaves."""
    variables = range(len(model.sizes))
    faces = [*model.facets, *((v,) for v in variables)]
    subsets = (s for k in range(len(variables) - 1) for s in combinations(variables, k))
    cuts = []
    for separator in islice(subsets, _SEPARATORS):
        pieces = components(tuple(v for v in face if v not in separator) for face in faces)
        piece_of = {v: i for i, piece in enumerate(pieces) for v in piece}
        # A variable next to one piece at most could join that piece, which is stronger.
        if len(pieces) > 1 and all(
            len({piece_of[w] for face in faces if v in face for w in face if w in piece_of}) > 1
            or any(w in separator for face in faces if v in face for w in face if w != v)
            for v in separator
        ):
            cuts.append(pieces)
    return cuts


def groupings(model: Hierarchical, count: int) -> Iterator[list[list[int]]]:
    """Yield `count` groups of variables that the remaining variables separate."""
    for pieces in _cuts(model):
        labellings = product(range(count), repeat=len(pieces) - 1)
        for labels in islice(labellings, _GROUPINGS):
            if list(dict.fromkeys((0, *labels))) == list(range(count)):
                labelled = list(zip((0, *labels), pieces))
                yield [
                    sorted(v for label, piece in labelled if label == k for v in piece)
                    for k in range(count)
                ]


def separations(model: Model, useful: bool) -> Iterator[tuple[list[int], list[int]]]:
    """Yield two separated groups of variables whose bound could undercut the count.

    With `useful`, keep only the one that gives the least bound on a mixture.
    """
    cover = model.fact(COVER)
    if cover is None or cover.count == 1:
        return
    # With N states, no such bound on a mixture of k is below the smaller of k√N and N.
    if (cover.count if useful else 1) ** 2 * model.size > (model.expected + 1) ** 2:
        return
    if (table := cover.toric.fact(HIERARCHICAL)) is None:
        return
    found = []
    for left, right in groupings(table, 2):
        m, n = (prod(table.sizes[v] for v in side) for side in (left, right))
        k = min(cover.count if useful else 2, m, n)
        size = model.size // (m * n) * k * (m + n - k)
        if size <= model.expected:
            found.append((size, left, right))
    for _, left, right in sorted(found)[: 1 if useful else 32]:
        yield left, right
