"""The cone over a model, in which all its equations are homogeneous; and its gradings."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from algkron import limits
from algkron.errors import InputError, TooLargeError
from algkron.exact import lattices
from algkron.exact.arrays import Operators, RingArray
from algkron.exact.functions import FunctionField
from algkron.exact.inputs import integer_array
from algkron.models.base import EQUIVALENT, Model, require_defined
from algkron.models.caching import per_object
from algkron.models.facts import CONE, COUNT, stating
from algkron.models.states import Product, States
from algkron.models.toric import TORUS


@per_object(4)
def is_homogeneous(model: Model) -> bool:
    """Tell whether the model's own coordinates can serve as homogeneous ones.

    The zero map rescales itself, and yet is no point of projective space. One nonzero value
    rules it out; without one, the further coordinate 1 is right for any affine model.
    """
    if model.projective or not model.fact(CONE):
        return model.projective
    try:
        require_defined(model, nonzero=True)
    except InputError:
        return False
    return True


@dataclass(frozen=True, eq=False, repr=False)
class Projectivised(Model):
    """An affine model read projectively, with a last coordinate 1 unless it is a cone."""

    affine: Model

    @cached_property
    def states(self) -> States:
        return Product((self.affine.size + (not is_homogeneous(self.affine)),))

    @property
    def parameter_count(self) -> int:
        return self.affine.parameter_count

    @stating(COUNT)
    def _count(self) -> int:
        return self.affine.expected - (self.size == self.affine.size)

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        inner = self.affine.states.at(np.minimum(states[:, 0], self.affine.size - 1))
        values = self.affine.parametrize(ring, point, inner)
        return values ** (states[:, 0] < self.affine.size).astype(np.int64)

    def _text(self) -> str:
        return f"the closure of {self.affine!r}"


def cone(model: Model) -> Model:
    """Return a projective model with the same homogeneous equations, on numbered columns."""
    return (model.fact(EQUIVALENT) or model) if model.projective else Projectivised(model)


class Gradings(NamedTuple):
    """Row i of `parameters` weighs the parameters so that each coordinate is homogeneous.

    The rows of `coordinates` span the weights that result, and the total degree.
    """

    parameters: np.ndarray
    coordinates: np.ndarray


def gradings(model: Model) -> Gradings:
    """Find the finest grading that the parametrization of a projective model respects."""
    count, ones = model.parameter_count, np.ones((1, model.size), dtype=np.int64)
    with suppress(TooLargeError):
        limits.require("symbolic", 10 * model.size * model.footprint, "the work of expanding")
        field = FunctionField(count)
        values = list(model.values(field, field.unknowns()))
        limits.require("symbolic", count * sum(len(q.top) + len(q.bottom) for q in values), "terms")
        supports = [[exponents(g, count) for g in (value.top, value.bottom)] for value in values]
        leading = [top[0] - bottom[0] for top, bottom in supports]
        weights = common_gradings([support for pair in supports for support in pair])
        induced = lattices.product(weights, np.array(leading).T)
        return Gradings(weights[:, :count], np.vstack([ones, induced]))
    known = [ones, torus.matrix] if (torus := model.fact(TORUS)) else [ones]
    return Gradings(np.zeros((0, count), dtype=np.int64), np.vstack(known))


def common_gradings(supports: Sequence[np.ndarray]) -> np.ndarray:
    """Return a basis of the weights that give all exponents of each support one degree."""
    differences = {tuple(row) for own in supports for row in (own - own[0]).tolist()}
    spread = integer_array(sorted(differences))
    return lattices.kernel(lattices.product(spread.T, spread))


def exponents(polynomial: Any, count: int) -> np.ndarray:
    """Return a row for each monomial of a polynomial. Zero has that of 1."""
    rows = [list(map(int, monomial)) for monomial in polynomial.monoms()]
    return integer_array(rows or [[0] * max(count, 1)])
