"""Upper bound: rank conditions on flattenings, catalecticants and Koszul flattenings.

Take an a × m × n array of states whose statistics are additive in the three indices. On
the toric model its coordinates, weights divided out, form a tensor of rank 1, and the map
Λ^q(a) ⊗ m → Λ^(q+1)(a) ⊗ n built from it has rank C(a − 1, q); a = 1 and q = 0 give the
plain m × n matrix. On the k-th secant the rank is at most r = k C(a − 1, q), so the minors
of order r + 1 vanish. Where the rank is exactly r, their gradients span the products of
left and right kernel vectors. If c of those are independent at one point of the model,
even modulo a prime, the model has codimension at least c.
"""

from itertools import combinations
from math import comb

import numpy as np

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import Record, UpperBound
from algkron.certificates.format import require
from algkron.certificates.rank import rank
from algkron.errors import CertificateError
from algkron.exact.fields import WordField
from algkron.exact.rings import Array
from algkron.models.base import Model
from algkron.models.toric import COVER, Cover


class Tensor(Record):
    """An a × m × n array of the numbers of `states`, and the degree q of the `wedge` product."""

    states: list[list[list[int]]]
    wedge: int


class Flattenings(UpperBound, by="flattening"):
    """The gradients are taken at the image of a `point`, modulo a `prime`."""

    prime: int
    point: list[int]
    tensors: list[Tensor]

    def bound(self, model: Model) -> int:
        cover = model.fact(COVER)
        if cover is None:
            raise CertificateError("a flattening needs a model inside a secant of a toric model")
        field, point = format.point(model, self.prime, self.point)
        coordinates = unweighted(model, cover, field, point)
        conditions = []
        for tensor in self.tensors:
            wedge = tensor.wedge
            states = format.indices(tensor.states, "a tensor's states", 3, model.size)
            require(states.size and 0 <= wedge < len(states), "a tensor's wedge is out of range")
            require(_is_additive(cover, states), "a tensor does not have rank 1 on the toric model")
            conditions.append((states, wedge, cover.count))
        return model.ambient - codimension(conditions, coordinates, field)


def codimension(
    conditions: list[tuple[np.ndarray, int, int]], coordinates: np.ndarray, field: WordField
) -> int:
    """Return the rank of the gradients of rank conditions, each the arguments of `forms`."""
    found = [np.zeros((0, len(coordinates)), dtype=np.int64)]
    for condition in conditions:
        gradients = forms(*condition, coordinates, field)
        if gradients is None:
            raise CertificateError("a flattening does not reach its largest rank at the point")
        found.append(gradients)
        limits.require("matrix", sum(part.size for part in found), "the entries of the gradients")
    return rank(np.vstack(found), field)


def _is_additive(cover: Cover, states: np.ndarray) -> bool:
    """Tell whether the statistics at (i, j, k) are a sum of functions of i, of j and of k."""
    limits.require("matrix", states.size * len(cover.toric.matrix), "the statistics to compare")
    a = cover.toric.matrix[:, states]
    corner = a[:, :1, :1, :1]
    # Each side adds two differences of entries below 2^61, so int64 cannot overflow.
    left = (a - a[:, :, :1, :1]) - (a[:, :1, :, :1] - corner)
    return bool((left == a[:, :1, :1, :] - corner).all())


def unweighted(model: Model, cover: Cover, field: WordField, point: Array) -> np.ndarray:
    """Return the coordinates at a point, divided by the toric model's weights."""
    values = model.values(field, point)
    if cover.toric.weights is None:
        return values
    weights = field.constants(np.array(cover.toric.weights, dtype=object))
    return field.mul(values, field.power(weights, -1))


def _koszul(states: np.ndarray, wedge: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the state and the sign of each entry of the flattening. A sign may be zero."""
    a, m, n = states.shape
    shape = comb(a, wedge) * m, comb(a, wedge + 1) * n
    limits.require("entries", max(shape) ** 2, "the entries of a flattening")
    targets = {subset: j for j, subset in enumerate(combinations(range(a), wedge + 1))}
    cells, signs = np.zeros((2, *shape), dtype=np.int64)
    for i, subset in enumerate(combinations(range(a), wedge)):
        for new in set(range(a)) - set(subset):
            j = targets[tuple(sorted((*subset, new)))]
            block = np.s_[i * m : (i + 1) * m, j * n : (j + 1) * n]
            cells[block] = states[new]
            signs[block] = (-1) ** sum(old < new for old in subset)
    return cells, signs


def forms(
    states: np.ndarray, wedge: int, count: int, coordinates: np.ndarray, field: WordField
) -> np.ndarray | None:
    """Return the gradients as rows, or None if the rank at the point is not the largest."""
    cells, signs = _koszul(states, wedge)
    matrix = signs * coordinates[cells] % field.prime
    if field.rank(matrix) != count * comb(len(states) - 1, wedge):
        return None
    left, right = field.kernel(matrix.T), field.kernel(matrix)
    rows, columns = np.nonzero(signs)
    size = len(left) * len(right) * max(len(coordinates), len(rows))
    limits.require("matrix", size, "the entries of the gradients")
    # Kernel vectors u and v give the linear form uᵀ·M(p)·v in the coordinates p.
    result = np.zeros((len(left), len(coordinates), len(right)), dtype=np.int64)
    for u, gradients in zip(left, result):
        products = field.mul((signs[rows, columns] * u[rows])[:, None], right.T[columns])
        np.add.at(gradients, cells[rows, columns], products)
    return result.transpose(0, 2, 1).reshape(-1, len(coordinates)) % field.prime
