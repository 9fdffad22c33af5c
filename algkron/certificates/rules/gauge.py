"""Upper bound: directions that J annihilates identically lower its generic rank.

The directions come from the structure of the network, never from the certificate. If g of
them are independent at one point, even modulo a prime, the generic fibre has dimension ≥ g.
"""

from collections.abc import Iterable

import numpy as np

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import UpperBound
from algkron.certificates.rank import rank
from algkron.exact.fields import WordField
from algkron.models.base import Model
from algkron.models.facts import CONE, GAUGE, Direction


def as_rows(directions: Iterable[Direction], width: int, field: WordField) -> np.ndarray:
    """Write sparse directions out as the rows of a matrix."""
    rows: list[np.ndarray] = []
    for places, values in directions:
        limits.require("matrix", len(rows) * width, "the entries of the gauge directions")
        rows.append(np.zeros(width, dtype=np.int64))
        np.add.at(rows[-1], places, values % field.prime)
    return field.constants(np.array(rows, dtype=np.int64).reshape(len(rows), width))


def directions(model: Model, field: WordField, point: np.ndarray) -> Iterable[Direction]:
    """Return the gauge directions that the family states, at a point."""
    stated = model.fact(GAUGE)
    return stated(field, point) if stated else []


def freedom(model: Model, field: WordField, point: np.ndarray) -> int:
    """Return the rank of the model's gauge directions at a point, given as a column."""
    return rank(as_rows(directions(model, field, point[:, 0]), len(point), field), field)


class Gauge(UpperBound, by="gauge"):
    """The `point` and the `prime` at which the directions are counted."""

    prime: int
    point: list[int]

    def bound(self, model: Model) -> int:
        free = freedom(model, *format.point(model, self.prime, self.point))
        # Rescaling is no gauge direction, but it does not move a point of projective space.
        return model.parameter_count - free - (model.projective and model.fact(CONE))
