"""The Jacobian's kernel, one circuit at a time.

In a Hadamard product each kernel vector moves one factor, and does not depend on the others.
Their sum depends on every variable, and is far harder to find than each of them.
"""

import numpy as np

from algkron.bounds.upper.elementary import kernels, residues, slices
from algkron.bounds.upper.elementary.cones import Cone, Proofs
from algkron.bounds.upper.elementary.kernels import Vector
from algkron.bounds.upper.elementary.residues import FIELD

_SHARE = 0.9  # of the rank; a longer circuit is no easier than the whole kernel


def _scaling(cone: Cone, vector: np.ndarray, point: np.ndarray) -> Vector | None:
    """Return the rescaling that keeps every term, if that is what a vector at the point is."""
    rates = FIELD.mul(vector, FIELD.power(point, -1))
    last = np.flatnonzero(rates)[-1:]
    weights = residues.lifted(FIELD.mul(rates, FIELD.power(rates[last], -1)))
    if weights is None or max(map(abs, weights.values())) > 2**15:
        return None
    cone.budget.spend(100 + len(cone.owners) * len(weights) / 100)
    if (cone.exponents[:, list(weights)] @ np.array(list(weights.values()))).any():
        return None
    return [[i, [[weight, i, 1]]] for i, weight in weights.items()]


def by_circuits(cone: Cone, rank: int) -> Proofs:
    """Propose the reduced basis of the kernel, if each of its vectors leaves variables out."""
    point, budget = cone.points(1)[:, 0], cone.budget
    terms = slices.jacobian(cone, point, [])
    basis = residues.kernel(terms.matrix(terms.values(point, budget), budget), budget)
    lengths = np.count_nonzero(basis, axis=1)
    if cone.n - len(basis) != rank or lengths.max(initial=0) > _SHARE * rank:
        return
    vectors = []
    for vector in basis[np.argsort(-lengths, kind="stable")]:  # A failure should come early.
        if found := _scaling(cone, vector, point):
            vectors.append(found)
            continue
        support, own = np.flatnonzero(vector), terms.only(vector[terms.columns] != 0)
        own = own._replace(columns=np.searchsorted(support, own.columns), width=len(support))
        for entries in kernels.kernel(own, point, cone.rng, budget):
            vectors.append([[int(support[i]), f] for i, f in entries])
    yield rank, slices.proof(point, [], [], False, vectors)
