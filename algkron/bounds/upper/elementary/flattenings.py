"""Rank conditions on a sum of monomial maps, found from the exponents alone.

If U + V lies in the set P of exponents, the matrix of the coordinates at u + v has rank 1 on each
summand. Three such matrices, at the shifts z + U + V, make a skew block matrix of rank 2.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

import numpy as np

from algkron.base.budget import Budget
from algkron.bounds.upper.elementary import kernels, residues
from algkron.bounds.upper.elementary.cones import Cone, Proofs
from algkron.bounds.upper.elementary.kernels import Terms
from algkron.bounds.upper.elementary.residues import FIELD, PRIME
from algkron.certificates.format import Json

_POINTS = 700  # exponents, past which their differences are too many
_SHIFTS = 30  # the most frequent differences, which are tried in block matrices
_SKEW = np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]])

Matrix = tuple[np.ndarray, np.ndarray]
"""The coordinate in each entry, and its sign, which may be 0."""


def _parts(cone: Cone) -> np.ndarray:
    """Number the groups of variables that share terms. The scale s joins group 0."""
    present = cone.exponents[:, :-1] > 0
    cone.budget.spend(present.size * cone.n / 2000)
    linked = (present.T.astype(float) @ present > 0) | np.eye(cone.n - 1, dtype=bool)
    labels = np.arange(cone.n - 1)
    while ((least := np.where(linked, labels, cone.n).min(axis=1)) != labels).any():
        labels = least
    return np.append(np.unique(labels, return_inverse=True)[1], 0)


def _pairs(points: list[int], least: int, budget: Budget) -> list[tuple[list[int], list[int]]]:
    """Return the maximal U and V with U + V among the points, and at least `least` in each."""
    budget.spend(len(points) ** 2 / 2)
    shifts: dict[int, int] = defaultdict(int)  # by a difference, the points that it keeps inside
    for i, a in enumerate(points):
        for b in points[i:]:
            shifts[b - a] |= 1 << i
    shifts = {d: mask for d, mask in shifts.items() if mask.bit_count() >= least}
    # With sorted points, U may be taken to start at 0, so that V is where all its shifts stay.
    found, queue = [], [2 ** len(points) - 1]
    seen = set(queue)
    for mask in queue:
        budget.spend(len(shifts) / 4)
        inside = []
        for d, own in shifts.items():
            if (common := mask & own) == mask:
                inside.append(d)
            elif common not in seen and common.bit_count() >= least:
                seen.add(common)
                queue.append(common)
        if least <= len(inside) <= mask.bit_count():
            found.append((inside, [a for i, a in enumerate(points) if mask >> i & 1]))
    return sorted(found, key=lambda pair: -len(pair[0]))


def _matrices(places: dict[int, int], count: int, budget: Budget) -> Iterator[Matrix]:
    """Yield matrices that are large enough to drop rank on a sum of `count` summands."""
    points = sorted(places)

    def block(rows: list[int], columns: list[int], shift: int = 0) -> np.ndarray:
        budget.spend(len(rows) * len(columns) / 4)
        return np.array([[places[u + v + shift] for v in columns] for u in rows])

    for rows, columns in _pairs(points, count + 1, budget):
        yield (entries := block(rows, columns)), np.ones_like(entries)
    frequent: dict[int, int] = defaultdict(int)
    for a, b in combinations(points, 2):
        frequent[b - a] += 1
    for first, second in combinations(sorted(frequent, key=lambda d: -frequent[d])[:_SHIFTS], 2):
        shifts, starts = (0, first, second), [a for a in points if a + first in places]
        starts = [a for a in starts if a + second in places]
        for rows, columns in _pairs(starts, 2 * count // 3 + 1, budget):
            blocks = [block(rows, columns, shift) for shift in shifts]
            entries = np.block([[blocks[(-i - j) % 3] for j in range(3)] for i in range(3)])
            yield entries, np.kron(_SKEW, np.ones_like(blocks[0]))


class _Sum:
    """A cone whose summands each have at most one term in a coordinate."""

    def __init__(self, cone: Cone, parts: np.ndarray, summands: np.ndarray) -> None:
        self.cone, self.parts, self.point = cone, parts, cone.points(1)[:, 0]
        self.count, terms = int(parts.max()) + 1, cone.terms(self.point[:, None])
        self.terms = np.full((self.count, cone.m), -1)
        self.terms[summands, cone.owners] = np.arange(len(summands))
        # The first summand's coefficients are divided out.
        numbers = [cone.coefficients[t] if t >= 0 else 1 for t in self.terms[0]]
        self.scales = np.array([1 / Fraction(number) for number in numbers], dtype=object)
        self.residues = FIELD.constants(self.scales)
        self.image = FIELD.mul(cone.values(terms)[:, 0], self.residues)

    def normals(self, matrix: Matrix, most: int) -> np.ndarray:
        """Return some of the covectors u dA v, if the rank is that of the summands together."""
        (entries, signs), cone, budget = matrix, self.cone, self.cone.budget
        values = self.image[entries] * signs % PRIME
        wanted = self.count * (1 if signs.all() else 2)
        if wanted >= min(entries.shape) or residues.rank(values, budget) != wanted:
            return np.zeros((0, cone.m), dtype=np.int64)
        sides = [residues.kernel(side, budget) for side in (values.T, values)]
        most = min(most, len(sides[0]) * len(sides[1]))
        budget.spend(most * entries.size / 20)
        us, vs = (
            residues.product(cone.rng.integers(PRIME, size=(most, len(side))), side, budget)
            for side in sides
        )
        normals = np.zeros((most, cone.m), dtype=np.int64)
        for normal, u, v in zip(normals, us, vs):
            np.add.at(normal, entries, FIELD.mul(u[:, None], v) * signs)
        return FIELD.mul(normals % PRIME, self.residues)

    def written(self, matrix: Matrix) -> Json:
        """Return a matrix as a certificate holds it, with its kernel on each summand."""
        (entries, signs), cone, vectors = matrix, self.cone, []
        numbers, width = self.scales[entries] * signs.astype(object), entries.shape[1]
        for own in self.terms:
            i, j = np.nonzero((own[entries] >= 0) & (signs != 0))
            t = own[entries[i, j]]
            terms = Terms(i, j, numbers[i, j] * cone.coefficients[t], cone.exponents[t], width)
            vectors.append(kernels.kernel(terms, self.point, cone.rng, cone.budget))
        rows = [
            [[k, [[str(c), j, 1]]] for k, (j, c) in enumerate(zip(row, scales)) if c]
            for row, scales in zip(entries.tolist(), numbers)
        ]
        return {"columns": width, "rows": rows, "kernels": vectors}


def by_ranks(cone: Cone, rank: int) -> Proofs:
    """Propose matrices whose rank conditions give as much of the codimension as they can."""
    if cone.n < 2:
        return
    parts, budget = _parts(cone), cone.budget
    summands = parts[(cone.exponents[:, :-1] > 0).argmax(axis=1)]
    first = np.flatnonzero(summands == 0)
    if len(np.unique(summands * cone.m + cone.owners)) < len(summands) or len(first) > _POINTS:
        return
    # A code adds as exponents do, and keeps their order.
    base = 4 * int(cone.exponents.max()) + 1
    exponents = cone.exponents[first][:, parts == 0].tolist()
    codes = (sum(e * base**i for i, e in enumerate(row)) for row in exponents)
    places, whole = dict(zip(codes, cone.owners[first].tolist())), _Sum(cone, parts, summands)
    chosen, normals = list[Matrix](), np.zeros((0, cone.m), dtype=np.int64)
    for matrix in _matrices(places, whole.count, budget):
        if len(new := whole.normals(matrix, cone.m - rank)):
            both = np.vstack([normals, new])
            if len(kept := residues.independent(both, budget)) > len(normals):
                normals, chosen = both[kept], [*chosen, matrix]
        if cone.m - len(normals) == rank:
            break
    if chosen:
        proof = {"rule": "ranks", "prime": PRIME, "point": whole.point.tolist()}
        # The narrow side has the smaller kernels.
        matrices = [whole.written((entries.T, signs.T)) for entries, signs in chosen]
        yield cone.m - len(normals), proof | {"parts": parts.tolist(), "matrices": matrices}
