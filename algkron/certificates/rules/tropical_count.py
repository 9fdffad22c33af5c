"""The degree of a hypersurface with binary hidden units, from its tropical variety.

The tropical count of `polyhedra.oracle` is the degree of the hypersurface times that of the map.
So bounds on the degree of the map give bounds on the other factor.
"""

from algkron.certificates.evidence import CountBounds
from algkron.certificates.format import require
from algkron.certificates.rules.solutions import SimpleSolutions
from algkron.models.base import Model
from algkron.polyhedra import oracle


class TropicalCount(CountBounds, by="tropical"):
    """The points of a linear section may raise the `lower` bound."""

    lower: SimpleSolutions | None

    def bounds(self, model: Model, quantity: str) -> tuple[int, int]:
        require(
            oracle.applies(model), "a tropical count needs a hypersurface with binary hidden units"
        )
        found = oracle.oracle_of(model)
        points = self.lower.bounds(model, quantity)[0] if self.lower else 1
        return max(found.total // found.most, points), found.total // found.least
