"""Upper bound: the expected dimension, or that of the linear span.

An image has no more dimensions than the map has parameters, or than the space it lies in. On any
secant of a toric model, states with equal statistics have proportional coordinates. So there the
span has only a dimension for each different column of the toric model's matrix.
"""

from algkron.certificates.evidence import UpperBound
from algkron.models.base import Model
from algkron.models.toric import COVER


class ParameterCount(UpperBound, by="count"):
    """The model itself is all the evidence."""

    def bound(self, model: Model) -> int:
        cover = model.fact(COVER)
        return min(model.expected, cover.toric.distinct_columns - 1) if cover else model.expected
