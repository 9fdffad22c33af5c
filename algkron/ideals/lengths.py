"""The length of what is left of a quotient ring on a linear subspace, modulo a prime.

Each degree of the quotient is built from the two before it: Q₍k+1₎ is V ⊗ Qₖ, less the relations
x(yq) = y(xq) and the new generators. So the matrices grow with the length, not with the monomials.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from algkron import limits
from algkron.exact.echelon import Echelon
from algkron.exact.modular import matmul
from algkron.ideals.rings import Form

_PAIRS, _ROWS = 2, 768  # fruitless pairs that end a degree, and rows that are eliminated together


def _quotient(relations: np.ndarray, prime: int) -> np.ndarray:
    """Return the matrix that takes a row vector to its class modulo some rows."""
    space = Echelon(relations.shape[1], prime)
    space.extend(relations)
    return space.kernel().T


class _Ring:
    """`maps[k][i]` multiplies degree k by basis vector i of degree 1, as rows times a matrix."""

    def __init__(self, variables: np.ndarray, prime: int) -> None:
        self.variables, self.prime, self.count = variables, prime, variables.shape[1]
        self.maps = [np.eye(self.count, dtype=np.int64)[:, None]]

    def _spread(self, terms: list[tuple[tuple[int, ...], int]]) -> np.ndarray:
        """Return a form's image in V ⊗ Q, by Horner's rule on its last factors."""
        groups, degree = defaultdict(list), len(terms[0][0])
        for monomial, coefficient in terms:
            groups[monomial[-1]].append((monomial[:-1], coefficient))
        if degree == 2:
            linear = np.zeros((len(groups), len(self.variables)), dtype=np.int64)
            for row, own in zip(linear, groups.values()):
                for (x,), coefficient in own:
                    row[x] = coefficient % self.prime
            rests = matmul(linear, self.variables, self.prime)
        else:
            below = self.maps[degree - 2]
            spread = np.array([self._spread(own) for own in groups.values()])
            rests = matmul(spread, below.reshape(spread.shape[1], -1), self.prime)
        return matmul(self.variables[list(groups)].T, rests, self.prime).ravel()

    def grow(self, forms: Sequence[Form]) -> int:
        """Add the next degree, which has these generators, and return its dimension."""
        last, count = self.maps[-1], self.count
        before, size = last.shape[1:]
        entries = count**3 * before * size // 2
        limits.require("work", entries * count * size // 200, "the work of a length")
        limits.require("matrix", max(entries, (count * size) ** 2), "the entries for a length")
        space, draws = Echelon(count * size, self.prime), np.random.default_rng(0)
        if forms:
            space.extend(np.array([self._spread(list(form.items())) for form in forms]))
        # Most of the relations follow from others, so those of random x and y are taken until
        # they add nothing. One that is missed can only make the length too large.
        pairs = max(_PAIRS, _ROWS // before)
        while count > 1 and space.rank < space.width:
            x, y = draws.integers(self.prime, size=(2, pairs, count))
            xq, yq = (matmul(own, last.reshape(count, -1), self.prime) for own in (x, y))
            shape = (pairs, before, 1, size)
            rows = x[:, None, :, None] * yq.reshape(shape) - y[:, None, :, None] * xq.reshape(shape)
            added = space.extend(rows.reshape(pairs * before, -1))
            if not added or (max(added) < (pairs - _PAIRS) * before):
                break
        self.maps.append(space.kernel().T.reshape(count, size, -1))
        return int(self.maps[-1].shape[2])


def lengths(forms: Sequence[Form], subspace: np.ndarray, prime: int, most: int) -> list[int] | None:
    """Return the dimension in each degree, or None if their sum is infinite or past `most`.

    Row x of `subspace` writes the variable x as a linear form in fewer variables.
    """
    by_degree: dict[int, list[Form]] = defaultdict(list)
    for form in forms:
        by_degree[len(next(iter(form)))].append(form)
    linear = np.zeros((len(by_degree[1]), len(subspace)), dtype=np.int64)
    for row, form in zip(linear, by_degree[1]):
        row[[x for (x,) in form]] = [c % prime for c in form.values()]
    if not subspace.size:
        return [1]
    span = _quotient(matmul(linear, subspace, prime), prime)
    if not (count := span.shape[1]):
        return [1]
    ring, found = _Ring(matmul(subspace, span, prime), prime), [1, count]
    # A finite quotient ends no later than that of a complete intersection.
    while len(found) <= count * (max(by_degree) - 1) + 1 and sum(found) <= most:
        if not (size := ring.grow(by_degree.get(len(found), ()))):
            return found
        found.append(size)
    return None
