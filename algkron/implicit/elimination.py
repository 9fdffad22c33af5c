"""A small model's whole ideal by elimination, for where interpolation would not finish."""

from contextlib import suppress
from functools import lru_cache

from algkron import limits
from algkron.errors import TooLargeError
from algkron.ideals import groebner, images, orders, rings
from algkron.ideals.engine import choice
from algkron.ideals.rings import Form
from algkron.models.base import Model
from algkron.models.cone import is_homogeneous

FOR_EQUATIONS, FOR_A_POINT = 30, 300
"""An attempt may take one part in so many of the limit on Gröbner bases, since it can fail."""


def generators(model: Model, parts: int) -> tuple[Form, ...] | None:
    """Return minimal generators of the ideal of the model's cone, if they are within reach."""
    return _generators(model, limits.get("groebner") // parts)


@lru_cache(maxsize=4)  # `contains` is often asked about many points of one model.
def _generators(model: Model, work: int) -> tuple[Form, ...] | None:
    with suppress(TooLargeError), choice.one_budget(work):
        found = rings.tidy(images.image(model))
        if not is_homogeneous(model):  # Only a Gröbner basis homogenises to the closure's ideal.
            basis = groebner.basis(found).polynomials
            found = rings.tidy(rings.homogenised(f, orders.ones(model.size)) for f in basis)
        return tuple(map(rings.to_form, groebner.minimal(found)))
    return None
