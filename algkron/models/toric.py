"""Toric models: monomial maps, given by a matrix of sufficient statistics."""

from abc import abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.errors import InputError
from algkron.exact import inputs, integers
from algkron.exact.arrays import Operators, RingArray
from algkron.exact.rings import Array, Ring
from algkron.exact.sparse import Sparse
from algkron.models.base import Model
from algkron.models.facts import CONE, COUNT, Fact, stating
from algkron.models.states import Product, States


class Cover(NamedTuple):
    """The sums of `count` points of the cone over `toric`."""

    toric: "Toric"
    count: int  # type: ignore[assignment]


class TensorFactor(NamedTuple):
    """A symmetric power, of some `degree`, of a cone whose span has the dimension `span`."""

    span: int
    degree: int


# A toric model in a fact has a column for each state, in order, whatever it calls them.
TORIC: "Fact[Toric | None]" = Fact("TORIC", "the map is this monomial map", None)
TORUS: "Fact[Toric | None]" = Fact(
    "TORUS", "this model's torus acts, and no coordinate is identically zero", None
)
COVER: Fact[Cover | None] = Fact("COVER", "the model lies in this secant variety", None)


class Toric(Model):
    """The map φ(t)ₓ = wₓ ∏ᵢ tᵢ^A[i, x], where the rows of A span the row of ones."""

    @abstractmethod
    def terms(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return sparse columns of A: row numbers and entries, one column for each state.

        A row may appear more than once in a column; its entries then add up.
        """

    @property
    @abstractmethod
    def rank(self) -> int:
        """The rank of A."""

    @property
    def weights(self) -> tuple[inputs.Rational, ...] | None:
        """The weights w, or None if all are 1."""
        return None

    @property
    def log_weights(self) -> np.ndarray:
        """The logarithms of positive weights, which may be past the range of floats."""
        logs = [log(w.numerator) - log(w.denominator) for w in self.weights or [1]]
        return np.broadcast_to(logs, self.size)

    def own_names(self) -> list[str]:
        """Return what users call the parameters. An added row of ones has no name."""
        return self.parameter_names()

    @property
    def has_coefficients(self) -> bool:
        """Whether a fit reports the parameters' logarithms, as a Poisson regression does."""
        return True

    @property
    def distinct_columns(self) -> int:
        """The number of different columns of A."""
        return self.size

    def distinct_columns_up_to(self, most: int) -> int:
        """Return that number, or `most` if that is less. It may be too long to write down."""
        return min(most, self.distinct_columns)

    @cached_property
    def column_weights(self) -> dict[tuple[int, ...], inputs.Rational]:
        """The total weight of each different column."""
        totals: dict[tuple[int, ...], inputs.Rational] = defaultdict(int)
        for column, weight in zip(self.matrix.T.tolist(), self.weights or [1] * self.size):
            totals[tuple(column)] += weight
        return dict(totals)

    def require_positive(self) -> None:
        """Refuse a model whose positive parameters give no distribution."""
        if min(self.weights or [1]) < 0:
            raise InputError(
                "a weight is negative, so for positive parameters no distribution is in the model"
            )

    @property
    def is_simplex(self) -> bool:
        """Whether the family knows that A is the identity."""
        return False

    def potentials(self) -> np.ndarray | None:
        """Return a matrix with the row span of A, and a row for each factor that may be zero.

        A baseline level has no row in A, so A would not do. None says that no such are known.
        """
        return None

    def reduced(self) -> "tuple[Toric, int] | None":
        """Return a smaller model of which this one is so many independent copies, if any."""
        return None

    def independent_parts(self) -> "list[Toric]":
        """Return models of independent groups of variables whose product is this one."""
        return [self]

    def tensor_factors(self) -> list[TensorFactor]:
        """Return factors whose tensor product has the model's coordinates, up to their weights."""
        return [TensorFactor(part.distinct_columns, 1) for part in self.independent_parts()]

    @stating(CONE)
    def _is_cone(self) -> bool:
        return True

    @stating(COUNT)
    def _count(self) -> int:
        return self.rank - 1

    @stating(TORIC, TORUS)
    def _itself(self) -> "Toric":
        return self

    @stating(COVER)
    def _cover(self) -> Cover:
        return Cover(self, 1)

    def columns(self, states: np.ndarray) -> np.ndarray:
        """Return the columns of A for some states."""
        rows, entries = self.terms(states)
        dense = np.zeros((self.parameter_count, len(states)), dtype=entries.dtype)
        np.add.at(dense, (rows, np.arange(len(states))), entries)
        return dense

    def sparse_columns(self, states: np.ndarray) -> Sparse:
        """Return the columns of A for some states, by their nonzero entries."""
        rows, entries = np.broadcast_arrays(*self.terms(states))
        cells = (rows * len(states) + np.arange(len(states)))[entries != 0]
        distinct, places = np.unique(cells, return_inverse=True)
        values = np.zeros(len(distinct), dtype=entries.dtype)
        np.add.at(values, places, entries[entries != 0])
        shape = (self.parameter_count, len(states))
        rows, columns = np.divmod(distinct[values != 0], len(states))
        return Sparse(rows, columns, values[values != 0], shape)

    @cached_property
    def terms_per_column(self) -> int:
        """How many entries `terms` gives to each state."""
        return len(self.terms(self.states.at(np.zeros(1, dtype=np.int64)))[0])

    @cached_property
    def matrix(self) -> np.ndarray:
        """The matrix A, read-only, with a column for each state."""
        limits.require("matrix", self.parameter_count * self.size, "the entries of the matrix")
        matrix = self.columns(self.states.array())
        matrix.flags.writeable = False
        return matrix

    def monomials(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        """Evaluate the unweighted monomials; `point` may have extra axes after the first."""
        rows, entries = self.terms(states)
        shape = (len(rows), *[1] * (len(point.shape) - 2), len(states))
        return ring.product(ring.power(ring.take(point, rows), entries.reshape(shape)))

    def weigh(self, ring: Ring, values: Array, states: np.ndarray) -> Array:
        """Multiply each state's value by its weight."""
        if self.weights is None:
            return values
        chosen = [self.weights[i] for i in self.states.indices(states).tolist()]
        return ring.mul(values, ring.constants(np.array(chosen, dtype=object)))

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        return self.weigh(ring, self.monomials(ring, point, states), states)

    def total(self, ring: Ring, points: Array) -> Array:
        """Return the sum of φ over all states, for each column of `points`."""
        rows, entries = self.terms(self.states.array())
        factors = ring.power(ring.take(points, rows.reshape(-1, 1)), entries.reshape(-1, 1))
        summands = ring.product(factors.reshape(*rows.shape, points.shape[-1]))
        if self.weights is not None:
            weights = ring.constants(np.array(self.weights, dtype=object).reshape(-1, 1))
            summands = ring.mul(summands, weights)
        return ring.sum(summands)


@dataclass(frozen=True, eq=False, repr=False)
class LogLinear(Toric):
    """A toric model whose matrix is written out."""

    _matrix: np.ndarray
    _weights: tuple[inputs.Rational, ...] | None = None

    @cached_property
    def states(self) -> States:
        return Product((self._matrix.shape[1],))

    @property
    def parameter_count(self) -> int:
        return len(self._matrix)

    @cached_property
    def rank(self) -> int:
        return integers.rank(self._matrix)

    @property
    def weights(self) -> tuple[inputs.Rational, ...] | None:
        return self._weights

    labelled = False

    @property
    def has_poles(self) -> bool:
        return self._weights is not None or bool((self._matrix < 0).any())

    @property
    def distinct_columns(self) -> int:
        return len(self.column_weights)

    def potentials(self) -> np.ndarray | None:
        return self._matrix

    def reduced(self) -> tuple[Toric, int] | None:
        """States with equal statistics have proportional coordinates, so one is enough."""
        if self.distinct_columns == self.size:
            return None
        return LogLinear(inputs.integer_array(list(self.column_weights)).T), 1

    def terms(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        entries = self._matrix[:, states[:, 0]]
        return np.broadcast_to(np.arange(len(entries))[:, None], entries.shape), entries

    def _text(self) -> str:
        weights = f", weights={list(map(inputs.literal, self._weights))}" if self._weights else ""
        return f"log_linear({self._matrix.tolist()}{weights})"


TREE: Fact[np.ndarray | None] = Fact(
    "TREE", "each monomial has one parameter of each of these edges, in the order of `terms`", None
)
