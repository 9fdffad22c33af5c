"""A sum of equal summands, as the rules about its uniqueness see it."""

from typing import NamedTuple

from algkron.certificates.rescaling import rescales
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.summands import is_sum, summand_models
from algkron.models.written import read_projectively


class EqualSummands(NamedTuple):
    """The sums of `count` points of the cone over a `component`."""

    component: Model
    count: int  # type: ignore[assignment]

    @property
    def is_affine(self) -> bool:
        """Whether the weights add up to 1. The cone then has a last coordinate for the weight."""
        return not (self.component.projective or rescales(self.component))

    @property
    def excess(self) -> int:
        """How many more dimensions a cone has than its model."""
        return int(self.component.projective or self.is_affine)

    @property
    def base(self) -> Model:
        """A model with one dimension less than the cone. An affine cone is read projectively."""
        return self.component if self.excess else read_projectively(self.component)

    @property
    def size(self) -> int:
        """The number of the cone's coordinates."""
        return self.component.size + self.is_affine


def equal_summands(model: Model) -> EqualSummands | None:
    """Return the summands of a mixture, or of a join whose parts are mixtures of one model."""
    parts = summand_models(model)
    if not is_sum(model) or len(parts) > 1:
        return None
    ((component, count),) = parts.items()
    return EqualSummands(component, count)


def require_equal_summands(model: Model) -> EqualSummands:
    """The theorems on uniqueness are false for a join of different models."""
    found = equal_summands(model)
    if found is None:
        raise CertificateError("this rule needs a mixture, with one model for all summands")
    return found
