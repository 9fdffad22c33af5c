"""Lower bound: the secants of a homogeneous variety stop growing only when they fill their span.

Let a cone of dimension n be invariant under a connected group that acts irreducibly on its span,
of dimension N. Add general tangent spaces one at a time, and let the r-th add the *increment* d_r.
If two successive ones meet the earlier sum in the same dimension, that intersection does not depend
on the earlier points. Such intersections span an invariant subspace, which is zero or everything.
So the increments are n for a while, and then fall strictly until they are 0.

References
----------
Taveira Blomenhofer and Casarotti, Nondefectivity of invariant secant varieties. The manual's page
on large models has the argument in full.
"""

from algkron.base.bisection import first_with
from algkron.certificates.evidence import LowerBound
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.facts import HOMOGENEOUS
from algkron.models.summands import inner_mixture


def triangle(k: int) -> int:
    """Return 1 + 2 + … + k."""
    return k * (k + 1) // 2 if k > 0 else 0


def secant_bound(n: int, span: int, r: int) -> int:
    """Bound the dimension of the cone over the r-th secant from below."""

    def from_the_start(d: int) -> int:
        """If d_r = d > 0, the increments before it are at least d + 1, d + 2, … up to n."""
        return r * n - triangle(n - d) + triangle(n - d - r)

    def from_the_end(d: int) -> int:
        """If d_r = d < n, those after it are at most d − 1, d − 2, …, and they fill the span."""
        return span - triangle(d - 1)

    # Both hold for the true d. One rises with d and the other falls, so the worst d is where they
    # cross.
    crossing = first_with(lambda d: from_the_start(d) >= from_the_end(d), 1, n - 1)
    worst = min(from_the_end(crossing - 1), from_the_start(crossing))
    return max(n, min(span, worst))


class Stationarity(LowerBound, by="stationarity"):
    """The model itself is all the evidence."""

    def bound(self, model: Model) -> int:
        component, r = inner_mixture(model)
        n = component.fact(HOMOGENEOUS)
        if n is None:
            raise CertificateError("stationarity needs a mixture of a homogeneous variety")
        return secant_bound(n, component.size, r) - 1
