"""The structure of a Kronecker product model, which every mixture of a toric model has."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from algkron import limits
from algkron.exact import lattices
from algkron.exact.arrays import Operators, RingArray
from algkron.exact.rings import Array, Ring
from algkron.models.base import COPIES, EQUIVALENT, Model
from algkron.models.combinations import PARTS, Hadamard, enough_components
from algkron.models.delegation import same_as
from algkron.models.facts import CONE, COUNT, SYMMETRIES, Fact, stating
from algkron.models.hierarchical import BinaryUnits, Hierarchical
from algkron.models.network import free_network
from algkron.models.toric import COVER, TORUS, Cover, LogLinear, Toric
from algkron.models.veronese import SegreVeronese

KRONECKER: "Fact[Kronecker | None]" = Fact("KRONECKER", "the map is this model's", None)


@dataclass(frozen=True, eq=False, repr=False)
class Kronecker(Model):
    """The visible marginal of the toric model with statistics A ⊗ B.

    With tⱼ(x) = ∏ᵢ Θ[j, i]^A[i, x], the coordinate of x is its weight times the sum of the
    hidden model's coordinates at t(x).
    """

    visible: Toric
    hidden: Toric

    states = same_as("visible")
    tied_variables = same_as("visible")
    depends_on_level_order = same_as("visible")
    labelled = same_as("visible")
    variable_names = same_as("visible")

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of Θ: a row for each row of B, and a column for each row of A."""
        return self.hidden.parameter_count, self.visible.parameter_count

    @property
    def parameter_count(self) -> int:
        return self.shape[0] * self.shape[1]

    def parameter_names(self) -> list[str]:
        self.within_limits()
        return [f"t{j}_{i}" for j in range(self.shape[0]) for i in range(self.shape[1])]

    @cached_property
    def joint(self) -> Toric:
        """The toric model with statistics A ⊗ B. The hidden state runs fastest in its columns."""
        visible, hidden = self.visible, self.hidden
        entries = self.parameter_count * visible.size * hidden.size
        limits.require("entries", entries, "the entries of the joint model's matrix")
        matrix = np.kron(visible.matrix.astype(object), hidden.matrix.astype(object))
        sides = (own.weights or (1,) * own.size for own in (visible, hidden))
        weights = tuple(a * b for a, b in product(*sides))
        return _Joint(lattices.narrowed(matrix), None if set(weights) == {1} else weights, self)

    @stating(KRONECKER)
    def _itself(self) -> "Kronecker":
        return self

    @stating(PARTS)
    def _parts(self) -> Hadamard | None:
        """Up to the states' weights, independent groups of hidden variables are factors."""
        groups = self.hidden.independent_parts()
        factors = {group: Kronecker(self.visible, group) for group in set(groups)}
        return Hadamard(tuple(factors[group] for group in groups)) if len(groups) > 1 else None

    @stating(COPIES)
    def _copies(self) -> tuple[Model, int] | None:
        if smaller := self.visible.reduced():
            return Kronecker(smaller[0], self.hidden), smaller[1]
        if self.hidden.is_simplex and (fewer := enough_components(self.visible, self.hidden.size)):
            return Kronecker(self.visible, SegreVeronese((fewer - 1,), (1,))), 1
        return None

    @stating(CONE)
    def _is_cone(self) -> bool:
        return True

    @stating(COUNT)
    def _count(self) -> int:
        return self.visible.rank * self.hidden.rank - 1

    @stating(TORUS)
    def _torus(self) -> Toric:
        return self.visible

    @stating(COVER)
    def _cover(self) -> Cover:
        """Each hidden column gives a summand, and as many summands as states fill the span."""
        return Cover(self.visible, self.hidden.distinct_columns_up_to(self.size))

    @property
    def has_poles(self) -> bool:
        return self.visible.has_poles or self.hidden.has_poles

    @stating(SYMMETRIES)
    def _symmetries(self) -> Sequence[np.ndarray]:
        return self.visible.fact(SYMMETRIES)

    @stating(EQUIVALENT)
    def _equivalent(self) -> Model | None:
        """For hierarchical factors: the factor graph with a table for each pair of facets."""
        visible, hidden = self.visible, self.hidden
        if isinstance(hidden, SegreVeronese) and set(hidden.ds) == {1}:
            levels = hidden.states.levels
            hidden = Hierarchical(levels, tuple((v,) for v in range(len(levels))))
        if not isinstance(visible, Hierarchical) or not isinstance(hidden, Hierarchical):
            return None
        count = len(visible.sizes)
        pairs = product(visible.facets or [()], hidden.facets or [()])
        tensors = [(*own, *(count + h for h in other)) for own, other in pairs]
        return free_network(visible.sizes + hidden.sizes, tensors, count)

    def hidden_points(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        """Return t(x), the hidden model's parameters, as a column for each state."""
        theta = point.reshape(*self.shape, 1).transpose(1, 0, 2)
        return self.visible.monomials(ring, theta, states)

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        total = self.hidden.total(ring, self.hidden_points(ring, point, states))
        return self.visible.weigh(ring, total, states)

    def _text(self) -> str:
        if self.hidden.is_simplex:
            return f"mixture({self.visible!r}, {self.hidden.size})"
        visible, hidden = _layer(self.visible), _layer(self.hidden)
        if visible is not None and hidden is not None:
            return f"rbm({visible}, {hidden})"
        return f"kronecker({self.visible!r}, {self.hidden!r})"


def _layer(model: Toric) -> object:
    """Return the argument of `rbm` that stands for a model, if there is one."""
    if isinstance(model, BinaryUnits):
        return model.count
    if not isinstance(model, Hierarchical) or model.order != 1:
        return None
    if model.names:
        return dict(zip(model.names, model.sizes))
    if model.sizes == (1,):
        return 0
    return len(model.sizes) if set(model.sizes) == {2} else list(model.sizes)


@dataclass(frozen=True, eq=False, repr=False)
class _Joint(LogLinear):
    source: Kronecker | None = None

    def potentials(self) -> np.ndarray | None:
        assert self.source is not None
        visible, hidden = self.source.visible.potentials(), self.source.hidden.potentials()
        if visible is None or hidden is None:
            return None
        limits.require("entries", visible.size * hidden.size, "the entries of the potentials")
        return lattices.narrowed(np.kron(visible.astype(object), hidden.astype(object)))
