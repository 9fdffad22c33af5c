"""Claims about the tropical dimension of a Kronecker model.

A slicing or a union of balls bounds it from below, and the model's own dimension from above.

References
----------
Montúfar and Morton, Dimension of Marginals of Kronecker Product Models: Proposition 4 for the
upper bound, and Theorem 24 for the balls. The manual corrects that theorem's construction.
"""

from algkron.certificates import dimension, format
from algkron.certificates.evidence import Record, UpperBound
from algkron.certificates.format import Json, require
from algkron.certificates.rank import rank
from algkron.certificates.rules.balls import Balls
from algkron.certificates.rules.slicing import Slicing
from algkron.errors import CertificateError
from algkron.families.kronecker import rbm
from algkron.models.base import Model
from algkron.models.hierarchical import HIERARCHICAL
from algkron.models.kronecker import KRONECKER, Kronecker
from algkron.models.toric import LogLinear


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


class TropicalInterval(Record):
    """The evidence of a certificate of the kind "tropical"."""

    lower: Slicing | Balls
    upper: UpperBound


def check(model: Model, claim: Json, evidence: TropicalInterval) -> str:
    """Check a claim about the tropical dimension, and return it in words."""
    plain = unweighted(model)
    if isinstance(evidence.lower, Balls):
        require(admits_balls(plain), "tropical balls need a k-interaction and a hierarchical model")
    lower, upper = evidence.lower.bound(plain), evidence.upper.bound(plain)
    return f"tropical dimension {dimension.check_interval(claim, lower, upper)}"


def check_chain(model: Model, claim: Json, evidence: Slicing) -> str:
    """Check that the binary RBM on n visible units is as expected for every number of hidden ones.

    If the columns are independent without the last hidden unit, they are for fewer units
    too. If they span everything with it, they do for more.
    """
    (n,) = format.fields(claim, "the claim", visible=int)
    factors = model.fact(KRONECKER)
    hidden = factors.hidden.fact(HIERARCHICAL) if factors else None
    last = len(hidden.sizes) if hidden else 0
    require(0 < n < 64 and last and model == rbm(n, last), "the model must be rbm(visible, m)")
    rows, field = evidence.rows(rbm(n, last))
    earlier = rows[:, : (n + 1) * last]
    require(rank(earlier, field) == earlier.shape[1], "the units before the last are dependent")
    require(rank(rows, field) == len(rows), "the units do not fill the simplex")
    return "the expected tropical dimension, here and for every RBM with that visible layer"
