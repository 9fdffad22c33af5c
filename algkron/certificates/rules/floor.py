"""The lower bound on a count that needs no evidence.

Every variety has degree at least 1, and every point of an image has a preimage.
"""

from algkron.certificates.evidence import CountBounds
from algkron.certificates.systems import QUANTITIES
from algkron.models.base import Model


def floor(quantity: str) -> int:
    """Return the least value that a count can have."""
    return 1 if quantity in ("degree", "preimages") else 0


class Nothing(CountBounds, by="nothing"):
    """No evidence."""

    quantities = tuple(QUANTITIES)

    def bounds(self, model: Model, quantity: str) -> tuple[int, None]:
        return floor(quantity), None
