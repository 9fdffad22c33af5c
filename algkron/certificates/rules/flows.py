"""Upper bound: affine vector fields along which the model's point does not move.

A flow is a list of terms [i, j, c], for c·θⱼ ∂/∂θᵢ. With n parameters, j = n stands for
the constant 1, and in a projective model i = n adds c·θⱼ·φ, since scale does not count.
Each flow is checked to annihilate φ identically, by expanding.
"""

import numpy as np

from algkron.certificates import format
from algkron.certificates.evidence import UpperBound
from algkron.certificates.format import require
from algkron.certificates.rules.symbolic import symbolic_jacobian
from algkron.models.base import Model


class Flows(UpperBound, by="flows"):
    """If k of the `flows` are independent at a `point`, the generic fibre has dimension ≥ k."""

    prime: int
    point: list[int]
    flows: list[list[list[int]]]

    def bound(self, model: Model) -> int:
        field, point = format.point(model, self.prime, self.point)
        n = model.parameter_count
        at = [*point[:, 0].tolist(), 1]
        functions, jacobian = symbolic_jacobian(model)
        unknowns = np.vstack([functions.unknowns(), functions.ones(1, 1)])
        directions = np.zeros((len(self.flows), n + 1), dtype=np.int64)
        for flow, direction in zip(self.flows, directions):
            terms = format.integers(flow, "a flow", 2)
            require(terms.shape[1] == 3, "each term of a flow must be three integers")
            rows = format.indices(terms[:, 0].tolist(), "a flow's directions", 1, jacobian.shape[1])
            columns = format.indices(terms[:, 1].tolist(), "a flow's factors", 1, n + 1)
            speeds = unknowns[columns] * functions.constants(terms[:, 2:])
            moved = functions.sum(jacobian.T[rows] * speeds)
            require(all(entry == 0 for entry in moved), "a flow does not annihilate the map")
            for i, j, c in terms.tolist():
                direction[i] = (int(direction[i]) + c * at[j]) % self.prime
        return n - field.rank(directions[:, :n])
