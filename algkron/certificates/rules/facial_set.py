"""The smallest face of the marginal polytope that holds some observed cells.

The maximum likelihood estimate exists exactly if that face is the whole polytope. The evidence is
a strictly complementary pair of solutions to a linear program and its dual, for a matrix M.
`inside` is in the kernel of M, and is nonnegative off the observed cells: adding a little of it to
the data keeps the margins, so its support is in the face. Mᵀ·`multipliers` is nonnegative, zero on
the observed cells and positive wherever `inside` is not, so those cells are outside.

M is the model's own matrix, or the system on the cliques of a junction tree. If the observed
statistics span everything, no proper face can hold them, and no program is needed.

References
----------
Rauh, Marginal Faces of Marginal Polytopes.
"""

from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import Record
from algkron.certificates.format import Json, require
from algkron.certificates.rank import rank
from algkron.errors import CertificateError
from algkron.exact.sparse import Sparse, eliminate
from algkron.models.base import Model
from algkron.models.hierarchical import HIERARCHICAL
from algkron.models.junction import JunctionTree
from algkron.models.toric import Toric


class Extent(NamedTuple):
    """The number of states in a face, and the rank of their statistics."""

    size: int
    rank: int

    def claim(self, model: Model) -> Json:
        """Return the claim of a certificate."""
        exists = self.size == model.size
        return {
            "mle_exists": exists,
            "size": self.size,
            "rank": self.rank,
            "df": self.size - self.rank,
        }


def listed_extent(model: Toric, surviving: np.ndarray) -> Extent:
    """Measure a face that is given by a mask on the states."""
    rows = model.sparse_columns(model.states.array()).dicts(surviving)
    return Extent(int(surviving.sum()), model.rank if surviving.all() else len(eliminate(rows)))


def tree_extent(tree: JunctionTree, surviving: np.ndarray) -> Extent:
    """Measure a face that is given by a mask on the cliques' cells.

    Its states span the consistent tables on the surviving cells, and the kernel of the
    system is what their margins lose.
    """
    if surviving.all():
        return Extent(tree.model.size, tree.model.rank)
    separated = sum(
        len(np.unique(tree.project(number, separator)[surviving[tree.cells(number)]]))
        for number, separator in enumerate(tree.separators)
        if number
    )
    return Extent(tree.count(surviving), len(eliminate(tree.system.dicts(surviving))) - separated)


class FaceEvidence(Record):
    """Evidence about the face on which the `observed` cells lie."""

    observed: list[list[int]]

    def extent(self, model: Toric) -> Extent:
        """Measure the face that is proved, or raise CertificateError."""
        raise NotImplementedError

    def _cells(self, model: Toric) -> np.ndarray:
        states = format.states(model, self.observed, "the observed cells")
        require(len(states), "no cell is observed")
        return states


class Spanning(FaceEvidence, by="span"):
    """The observed statistics have full rank modulo a `prime`."""

    prime: int

    def extent(self, model: Toric) -> Extent:
        field = format.prime_field(self.prime)
        states = format.states(model, self.observed, "the observed cells")
        limits.require(
            "matrix", len(states) * model.parameter_count, "the entries of the statistics"
        )
        require(
            len(states) and rank(field.constants(model.columns(states).T), field) == model.rank,
            "the data do not span",
        )
        return Extent(model.size, model.rank)


class OnStates(FaceEvidence, by="states"):
    """M is the model's matrix."""

    inside: list[int]
    multipliers: list[int]

    def extent(self, model: Toric) -> Extent:
        states = self._cells(model)
        require(len(self.inside) == model.size, "'inside' needs an entry for each state")
        observed = np.isin(np.arange(model.size), model.states.indices(states))
        surviving = _surviving(Sparse.of(model.matrix), observed, self.inside, self.multipliers)
        return listed_extent(model, surviving)


class OnCliques(FaceEvidence, by="cliques"):
    """M holds the margins and the conditions of consistency on a junction tree's `cliques`."""

    inside: list[int]
    multipliers: list[int]
    cliques: list[list[int]]

    def extent(self, model: Toric) -> Extent:
        states = self._cells(model)
        hierarchical = model.fact(HIERARCHICAL)
        if hierarchical is None:
            raise CertificateError("cliques need a hierarchical model")
        count = len(hierarchical.sizes)
        cliques = [tuple(format.indices(c, "a clique", 1, count).tolist()) for c in self.cliques]
        tree = JunctionTree(hierarchical, cliques)
        require(
            len(self.inside) == tree.starts[-1],
            "'inside' needs an entry for each cell of each clique",
        )
        surviving = _surviving(tree.system, tree.touched(states), self.inside, self.multipliers)
        return tree_extent(tree, surviving)


def _surviving(
    matrix: Sparse, observed: np.ndarray, inside: list[int], multipliers: list[int]
) -> np.ndarray:
    """Check the pair of solutions, and return the face as a mask on the columns."""
    kernel = format.integers(inside, "inside", 1)
    weights = format.integers(multipliers, "multipliers", 1)
    require((len(weights), len(kernel)) == matrix.shape, f"the system has the shape {matrix.shape}")
    require(not matrix.times(kernel).any(), "the vector 'inside' changes the margins")
    outside = matrix.T.times(weights)
    require(
        (outside >= 0).all() and not outside[observed].any(),
        "the inequality is not tight on the data",
    )
    surviving = outside == 0
    require((kernel[surviving & ~observed] > 0).all(), "'inside' is not positive on the face")
    require(not kernel[~surviving].any(), "'inside' is not zero off the face")
    return surviving
