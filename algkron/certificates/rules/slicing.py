"""Lower bound on a tropical dimension: the rank of a slicing.

Where Θ gives each visible state x one best hidden column B_y, the tropical morphism is linear
near Θ, with the columns B_y ⊗ A_x. So their rank, even modulo a prime, bounds the tropical
dimension from below.

References
----------
Montúfar and Morton, Dimension of Marginals of Kronecker Product Models: Proposition 4.
"""

import numpy as np

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import Record
from algkron.certificates.format import require
from algkron.certificates.rank import rank
from algkron.errors import CertificateError, brief
from algkron.exact import lattices
from algkron.exact.fields import WordField
from algkron.models.kronecker import Kronecker
from algkron.models.units import units, winners


class Slicing(Record, by="slicing"):
    """An integer matrix Θ with no tie at any state, and the `prime` for the rank."""

    theta: list[list[int]]
    prime: int

    def rows(self, model: Kronecker) -> tuple[np.ndarray, WordField]:
        """Return B_y ⊗ A_x modulo the prime, as a row for each state."""
        theta = format.integers(self.theta, "theta", 2)
        field = format.prime_field(self.prime)
        require(theta.shape == model.shape, f"theta must have the shape {model.shape}")
        limits.require("matrix", model.size * theta.size, "the entries of the tropical matrix")
        statistics = model.visible.matrix
        scores = lattices.product(theta, statistics)
        chosen = np.zeros((len(theta), model.size), dtype=np.int64)
        for unit in units(model.hidden):  # Independent hidden units each choose on their own.
            best = winners(unit, scores)
            first = best.argmax(axis=0)
            ys, xs = np.nonzero(best)
            tied = xs[(unit.matrix[:, ys] != unit.matrix[:, first[xs]]).any(axis=0)]
            if len(tied):
                state = model.states[int(tied[0])]
                raise CertificateError(f"theta has a tie at the state {brief(state)}")
            chosen[unit.rows] = field.constants(unit.matrix[:, first])
        products = field.mul(chosen.T[:, :, None], field.constants(statistics).T[:, None, :])
        return products.reshape(model.size, -1), field

    def bound(self, model: Kronecker) -> int:
        """Return the lower bound on the tropical dimension."""
        return rank(*self.rows(model)) - 1
