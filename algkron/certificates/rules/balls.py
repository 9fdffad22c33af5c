"""Lower bound: the size of a union of Hamming balls, less one.

Take a Kronecker model with a hierarchical visible model A and a hidden model B. The ball around a
state c holds the states that differ from c exactly on a face of the visible complex. It has rank A
states, and their statistics are independent. The dimension is at least the number of states in
any rank B balls, less one. The manual's page on tropical models gives the argument, which needs
every visible variable in some face and positive hidden weights.

References
----------
Montúfar and Morton, Dimension of Marginals of Kronecker Product Models: Lemma 12 for one ball,
and Theorem 24 for packings and coverings.
"""

from itertools import product

import numpy as np

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import LowerBound
from algkron.certificates.format import require
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.hierarchical import HIERARCHICAL, Hierarchical
from algkron.models.summands import inner_mixture


def setting(model: Model) -> tuple[Hierarchical, int] | None:
    """Return the visible model and the number of its components, if the bound applies."""
    component, count = inner_mixture(model)
    visible = component.fact(HIERARCHICAL)
    return (visible, count) if visible and visible.distinct_columns == visible.size else None


def offsets(visible: Hierarchical) -> np.ndarray:
    """Return the ball around zero. Adding a centre, modulo the sizes, gives any other."""
    limits.require("matrix", visible.rank * len(visible.sizes), "the entries of one ball")
    ball = np.zeros((visible.rank, len(visible.sizes)), dtype=np.int64)
    for face, rows in zip(visible.faces[1:], visible.face_rows[1:]):
        ball[rows.start : rows.stop, face] = list(
            product(*(range(1, visible.sizes[v]) for v in face))
        )
    return ball


def overlap(visible: Hierarchical, centre: np.ndarray, others: np.ndarray) -> bool:
    """Tell whether the ball around `centre` meets one around any of the `others`.

    Two balls meet if two faces together hold the places where their centres differ.
    """
    differences = others != centre
    near = differences[differences.sum(axis=1) <= 2 * visible.largest_facet]
    if visible.order is not None:  # Every small set of variables is a face.
        return bool(len(near))
    for difference in near:
        places = set(np.flatnonzero(difference).tolist())
        traces = {frozenset(places.intersection(facet)) for facet in visible.facets}
        if any(len(a | b) == len(places) for a in traces for b in traces):
            return True
    return False


def union_size(visible: Hierarchical, centres: np.ndarray) -> int:
    """Count the states in the balls by listing them."""
    limits.require("matrix", 4 * centres.size * visible.rank, "the words to list the balls")
    states = (centres[:, None] + offsets(visible)).reshape(-1, centres.shape[1]) % visible.sizes
    if visible.size < 2**62:
        return len(np.unique(visible.states.indices(states)))
    return len(np.unique(states, axis=0))


class Balls(LowerBound, by="balls"):
    """The `centres` of the balls. Those that are `disjoint` are compared, and others listed."""

    centres: list[list[int]]
    disjoint: bool

    def bound(self, model: Model) -> int:
        found = setting(model)
        if found is None:
            raise CertificateError(
                "the ball bound needs a hierarchical visible model with every variable in a facet, "
                "and positive hidden weights"
            )
        visible, allowed = found
        centres = format.states(model, self.centres, "the centres")
        require(0 < len(centres) <= allowed, f"there may be from 1 to {allowed} centres")
        if not self.disjoint:
            return union_size(visible, centres) - 1
        limits.require("work", len(centres) * centres.size // 8, "the comparisons of centres")
        centres = centres.astype(np.min_scalar_type(max(visible.sizes)))
        for i, centre in enumerate(centres):
            require(not overlap(visible, centre, centres[:i]), f"ball {i} overlaps an earlier one")
        return len(centres) * visible.rank - 1
