"""Kronecker product models: RBMs, mixtures of toric models, and everything between."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from algkron import limits
from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.exact.rings import Array, Ring
from algkron.models.base import Cover, Model
from algkron.models.hierarchical import Hierarchical, independence
from algkron.models.network import free_network
from algkron.models.states import States
from algkron.models.toric import Toric
from algkron.models.veronese import SegreVeronese


@dataclass(frozen=True, eq=False, repr=False)
class Kronecker(Model):
    """The visible marginal of the toric model with statistics A ⊗ B.

    With tⱼ(x) = ∏ᵢ Θ[j, i]^A[i, x], the coordinate of x is its weight times the sum of the
    hidden model's coordinates at t(x).
    """

    visible: Toric
    hidden: Toric

    @property
    def states(self) -> States:
        return self.visible.states

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of Θ: a row for each row of B, and a column for each row of A."""
        return self.hidden.parameter_count, self.visible.parameter_count

    @property
    def parameter_count(self) -> int:
        return self.shape[0] * self.shape[1]

    def parameter_names(self) -> list[str]:
        return [f"t{j}_{i}" for j in range(self.shape[0]) for i in range(self.shape[1])]

    @property
    def is_cone(self) -> bool:
        return True

    @property
    def count(self) -> int:
        return self.visible.rank * self.hidden.rank - 1

    @property
    def torus(self) -> Toric:
        return self.visible

    @property
    def cover(self) -> Cover:
        return Cover(self.visible, self.hidden.distinct_columns)

    @property
    def labelled(self) -> bool:
        return self.visible.labelled

    @property
    def has_poles(self) -> bool:
        return self.visible.has_poles or self.hidden.has_poles

    @property
    def variable_names(self) -> tuple[str, ...] | None:
        return self.visible.variable_names

    def symmetries(self) -> list[np.ndarray]:
        return self.visible.symmetries()

    @cached_property
    def equivalent(self) -> Model:
        """For hierarchical factors: the factor graph with a table for each pair of facets."""
        visible, hidden = self.visible, self.hidden
        if isinstance(hidden, SegreVeronese) and set(hidden.ds) == {1}:
            hidden = independence(hidden.states.levels)
        if not isinstance(visible, Hierarchical) or not isinstance(hidden, Hierarchical):
            return self
        count = len(visible.sizes)
        pairs = product(visible.facets or [()], hidden.facets or [()])
        tensors = [(*own, *(count + h for h in other)) for own, other in pairs]
        return free_network(visible.sizes + hidden.sizes, tensors, count)

    def hidden_points(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        """Return t(x), the hidden model's parameters, as a column for each state."""
        theta = point.reshape(*self.shape, 1).transpose(1, 0, 2)
        return self.visible.monomials(ring, theta, states)

    def parametrize(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        total = self.hidden.total(ring, self.hidden_points(ring, point, states))
        return self.visible.weigh(ring, total, states)

    def _text(self) -> str:
        if isinstance(self.hidden, SegreVeronese) and self.hidden.ds == (1,):
            return f"mixture({self.visible!r}, {self.hidden.size})"
        visible, hidden = _layer(self.visible), _layer(self.hidden)
        if visible is not None and hidden is not None:
            return f"rbm({visible}, {hidden})"
        return f"kronecker({self.visible!r}, {self.hidden!r})"


def _layer(model: Toric) -> object:
    """Return the argument of `rbm` that stands for a model, if there is one."""
    if not isinstance(model, Hierarchical) or model.order != 1:
        return None
    if model.names:
        return dict(zip(model.names, model.sizes))
    if model.sizes == (1,):
        return 0
    return len(model.sizes) if set(model.sizes) == {2} else list(model.sizes)


def kronecker(visible: Toric, hidden: Toric) -> Kronecker:
    """The Kronecker product model of two toric models, with the hidden one summed out.

    Its parameters are the entries of Θ, row by row, with a row for each row of the
    hidden matrix B. The expected dimension counts rank A · rank B − 1.
    """
    for role, factor in (("visible", visible), ("hidden", hidden)):
        if not isinstance(factor, Toric):
            raise InputError(f"the {role} factor must be a toric model, got {brief(factor)}")
    if hidden.weights and not any(hidden.column_weights.values()):
        raise InputError("the hidden weights cancel, so that every coordinate is zero")
    model = Kronecker(visible, hidden)
    model.within_limits()
    return model


def rbm(visible: Any, hidden: Any) -> Kronecker:
    """The restricted Boltzmann machine; each layer is a number of binary units, or sizes.

    >>> rbm(4, 2).expected, rbm([3, 3], [2]).expected
    (14, 8)
    """
    return kronecker(_units(visible, "visible"), _units(hidden, "hidden"))


def _units(layer: Any, role: str) -> Hierarchical:
    if not inputs.is_sequence(layer) and not isinstance(layer, dict):
        count = inputs.integer(layer, f"the number of {role} units", minimum=0)
        limits.require("variables", count, f"the number of {role} units")
        layer = [2] * count
    # A layer with no units has one joint state.
    return independence([1] if isinstance(layer, list | tuple) and not layer else layer)
