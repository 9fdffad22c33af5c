"""Whether a map can rescale itself. Dimension, identifiability and counts all ask here.

It can if some weights on its parameters make all coordinates homogeneous of one nonzero degree.
That the image is a cone is not enough: that of ((1 − p)q, p(1 − c), pc) fills its space, but the
parameters that multiply a point by a number are no rescaled ones, and so are part of the fibre.
"""

from contextlib import suppress

from algkron.errors import TooLargeError
from algkron.models.base import Model
from algkron.models.facts import CONE
from algkron.models.written import written_out
from algkron.programs import weights


def rescales(model: Model) -> bool:
    """Tell whether the family says so, or else such weights are found in the map as written."""
    if model.fact(CONE):
        return True
    with suppress(TooLargeError):
        return weights.rescales(written_out(model).program)
    return False


def has_own_scale(model: Model) -> bool:
    """Tell whether a projective model's fibres hold an overall scale, which is left aside."""
    return model.projective and not model.counts_scale and rescales(model)
