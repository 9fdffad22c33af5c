"""Equations of low degree whose differentials cut out a map's tangent space."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations_with_replacement
from math import comb, prod

import numpy as np

from algkron.bounds.upper.elementary import residues
from algkron.bounds.upper.elementary.cones import Cone, Proofs
from algkron.bounds.upper.elementary.residues import FIELD, PRIME

_DEGREES = range(1, 5)
_GROUP = 400  # monomials of one weight, past which they are passed over


def _vanishing(
    cone: Cone, degree: int, weights: np.ndarray
) -> Iterator[dict[tuple[int, ...], int]]:
    """Yield the forms of a degree that vanish at random points of the image, shortest first."""
    cone.budget.spend(comb(cone.m + degree - 1, degree) * 5)
    words = np.array(list(combinations_with_replacement(range(cone.m), degree)))
    totals = weights[words].sum(axis=1) % PRIME
    order = np.argsort(totals, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(totals[order])) + 1)
    groups = sorted((g for g in groups if (degree > 1) < len(g) <= _GROUP), key=len)
    if groups:
        values = cone.values(cone.terms(cone.points(len(groups[-1]) + 2)))
    for group in groups:
        cone.budget.spend(30)
        matrix = FIELD.product(values[:, : len(group) + 2][words[group].T])
        for vector in filter(None, map(residues.lifted, residues.kernel(matrix.T, cone.budget))):
            yield {tuple(words[group[k]].tolist()): c for k, c in vector.items()}


def by_equations(cone: Cone, rank: int) -> Proofs:
    """Propose more and more equations with independent differentials."""
    point, budget = cone.points(1), cone.budget
    image = cone.values(cone.terms(point))[:, 0].tolist()
    weights = cone.rng.integers(PRIME, size=cone.m)  # A coordinate that is 0 may have any.
    weights[cone.owners] = (cone.exponents.astype(np.int64) @ cone.weights) % PRIME
    equations, normals = [], list[list[int]]()
    for degree in _DEGREES:
        for form in _vanishing(cone, degree, weights):
            budget.spend(4 * degree * len(form))
            normal = [0] * cone.m
            for word, c in form.items():
                for place, j in enumerate(word):
                    others = [image[k] for k in word[:place] + word[place + 1 :]]
                    normal[j] = (normal[j] + c * prod(others)) % PRIME
            if residues.rank(np.array([*normals, normal]), budget) > len(normals):
                normals.append(normal)
                equations.append(
                    [
                        [c, *(x for pair in Counter(w).items() for x in pair)]
                        for w, c in form.items()
                    ]
                )
                proof = {"rule": "equations", "prime": PRIME, "point": point[:, 0].tolist()}
                yield cone.m - len(normals), proof | {"equations": list(equations)}
