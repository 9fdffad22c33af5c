"""Symmetries of a cone that move its parameters along a polynomial vector field.

If gψ is the derivative of ψ along a vector field, it is tangent to the cone everywhere. That is a
linear system over ℚ, and far cheaper than a rank over the rational functions. The fields that are
tried have degree at most 2, which covers the mixtures of Segre and Veronese varieties.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import prod

import numpy as np

from algkron.certificates.spans import Span, coefficient_matrix
from algkron.exact import integers
from algkron.ideals.rings import Polynomial
from algkron.models.cone import exponents

_LARGEST_GROUP = 60  # parameters; the fields grow as its cube
_MOST_FIELDS = 300  # of one weight


def _groups(span: Span) -> list[set[int]]:
    """Join the parameters that share a monomial. In a mixture, each group is a summand."""
    groups: list[set[int]] = []
    monomials = np.vstack([exponents(f, span.count) for f in span.basis]) != 0
    for monomial in np.unique(monomials, axis=0):
        own = set(np.flatnonzero(monomial).tolist())
        touched = [group for group in groups if group & own]
        groups = [group for group in groups if not group & own] + [own.union(*touched)]
    return [group for group in groups if len(group) <= _LARGEST_GROUP]


class Velocities:
    """The derivatives of the span's basis along monomial fields, sorted by their weights."""

    def __init__(self, span: Span) -> None:
        self._span = span
        self._fields: dict[tuple[int, ...], list[tuple[tuple[int, ...], int]]] = defaultdict(list)
        weights = span.parameter_weights
        for group in map(sorted, _groups(span)):
            for degree in range(3):
                for monomial in combinations_with_replacement(group, degree):
                    shifts = weights[:, monomial].sum(axis=1)[:, None] - weights[:, group]
                    for i, shift in zip(group, shifts.T.tolist()):
                        self._fields[tuple(shift)].append((monomial, i))

    def _velocity(self, monomial: Sequence[int], i: int) -> list[Polynomial]:
        context = self._span.functions.context
        factor = prod(map(context.gen, monomial), start=context.constant(1))
        return [factor * f.derivative(i) for f in self._span.basis]

    def include(self, matrix: np.ndarray) -> bool:
        """Tell whether a matrix, which is not zero, is seen to move ψ along a vector field."""
        span = self._span
        row, column = np.argwhere(matrix != 0)[0]
        shift = span.basis_weights[:, column] - span.basis_weights[:, row]
        fields = self._fields.get(tuple(shift.tolist()), [])
        if not 0 < len(fields) <= _MOST_FIELDS:
            return False
        vectors = [self._velocity(*field) for field in fields] + [span.moved_by(matrix)]
        blocks = [coefficient_matrix(list(coordinate))[0] for coordinate in zip(*vectors)]
        # The last vector is a combination of the others just if it is no pivot.
        return len(fields) not in list(integers.row_echelon(np.hstack(blocks).T).pivots)
