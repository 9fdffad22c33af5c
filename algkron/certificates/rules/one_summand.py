"""A mixture of one component has one decomposition: the point itself."""

from algkron.certificates.evidence import CountBounds
from algkron.certificates.format import require
from algkron.certificates.mixtures import require_equal_summands
from algkron.models.base import Model


class OneSummand(CountBounds, by="one-summand"):
    """The model itself is all the evidence."""

    quantities = ("preimages",)

    def bounds(self, model: Model, quantity: str) -> tuple[int, int]:
        require(require_equal_summands(model).count == 1, "the mixture has several summands")
        return 1, 1
