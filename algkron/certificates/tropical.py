"""Claims about the tropical dimension of a Kronecker model.

Where Θ gives each visible state x one best hidden column B_y, the tropical morphism is
linear near Θ, with the columns B_y ⊗ A_x. So their rank, even modulo a prime,
bounds the tropical dimension from below. The dimension bounds it from above.
"""

from typing import Any

import numpy as np

from algkron import limits
from algkron.certificates import dimension, format
from algkron.certificates.format import Json, require
from algkron.certificates.rank import rank
from algkron.certificates.rules import balls
from algkron.errors import CertificateError, brief
from algkron.exact import lattices
from algkron.exact.fields import WordField
from algkron.families.kronecker import rbm
from algkron.models.base import Model
from algkron.models.hierarchical import HIERARCHICAL
from algkron.models.kronecker import KRONECKER, Kronecker
from algkron.models.toric import LogLinear
from algkron.models.units import units, winners


def unweighted(model: Model) -> Kronecker:
    """Return the model without its weights, which the tropical model ignores."""
    if (factors := model.fact(KRONECKER)) is None:
        raise CertificateError("a tropical claim needs a Kronecker model")
    visible, hidden = (
        LogLinear(m.matrix) if m.weights else m for m in (factors.visible, factors.hidden)
    )
    return Kronecker(visible, hidden)


def admits_balls(model: Kronecker) -> bool:
    """Tell whether Theorem 24 of Montúfar and Morton gives a Θ for any choice of balls."""
    visible, hidden = model.visible.fact(HIERARCHICAL), model.hidden
    return bool(visible and visible.order and (hidden.fact(HIERARCHICAL) or hidden.is_simplex))


def _rows(model: Kronecker, evidence: Json) -> tuple[np.ndarray, WordField]:
    """Return B_y ⊗ A_x modulo a prime, as a row for each state; no state may have a tie."""
    _, listed, prime = format.fields(evidence, "the slicing", by=str, theta=list, prime=int)
    theta, field = format.integers(listed, "theta", 2), format.prime_field(prime)
    require(theta.shape == model.shape, f"theta must have the shape {model.shape}")
    limits.require("matrix", model.size * theta.size, "the entries of the tropical matrix")
    statistics = model.visible.matrix
    fields = lattices.product(theta, statistics)
    chosen = np.zeros((len(theta), model.size), dtype=np.int64)
    for unit in units(model.hidden):
        best = winners(unit, fields)
        first, (ys, xs) = best.argmax(axis=0), np.nonzero(best)
        for x in xs[(unit.matrix[:, ys] != unit.matrix[:, first[xs]]).any(axis=0)][:1].tolist():
            raise CertificateError(f"theta has a tie at the state {brief(model.states[x])}")
        chosen[unit.rows] = field.constants(unit.matrix[:, first])
    left, right = chosen.T, field.constants(statistics).T
    return field.mul(left[:, :, None], right[:, None, :]).reshape(model.size, -1), field


def lower_bound(model: Any, evidence: Json) -> int:
    """Return the lower bound on the tropical dimension that some evidence proves."""
    if evidence.get("by") == "balls":
        require(admits_balls(model), "tropical balls need a k-interaction and a hierarchical model")
        return balls.bound(model, evidence)
    require(evidence.get("by") == "slicing", "the field 'by' must be 'slicing' or 'balls'")
    return rank(*_rows(model, evidence)) - 1


def check(model: Model, claim: Json, evidence: Json) -> str:
    """Check a claim about the tropical dimension, and return it in words."""
    return dimension.check_interval(
        "tropical dimension", lower_bound, unweighted(model), claim, evidence
    )


def check_chain(model: Model, claim: Json, evidence: Json) -> str:
    """Check that the binary RBM on n visible units is as expected for every number of hidden ones.

    If the columns are independent without the last hidden unit, they are for fewer units
    too. If they span everything with it, they do for more.
    """
    (n,) = format.fields(claim, "the claim", visible=int)
    hidden = (factors := model.fact(KRONECKER)) and factors.hidden.fact(HIERARCHICAL)
    last = len(hidden.sizes) if hidden else 0
    require(0 < n < 64 and last and model == rbm(n, last), "the model must be rbm(visible, m)")
    require(evidence.get("by") == "slicing", "the field 'by' must be 'slicing'")
    rows, field = _rows(rbm(n, last), evidence)
    earlier = rows[:, : (n + 1) * last]
    require(rank(earlier, field) == earlier.shape[1], "the units before the last are dependent")
    require(rank(rows, field) == len(rows), "the units do not fill the simplex")
    return "the expected tropical dimension, here and for every RBM with that visible layer"
