"""The arrangement of the hyperplanes w·aₓ = 0: its faces, triangulated, and its matroid.

A set of columns, or of rays, is an integer with a bit for each.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import combinations, product
from operator import and_

import numpy as np

from algkron import limits
from algkron.exact import integers, lattices
from algkron.exact.sparse import primitive


def members(mask: int) -> list[int]:
    """List the elements of a set."""
    return [i for i in range(mask.bit_length()) if mask >> i & 1]


def as_mask(marks: np.ndarray) -> int:
    """Return the set of the places that are true."""
    return sum(1 << i for i in np.flatnonzero(marks).tolist())


def maximal_sets(sets: set[int]) -> list[int]:
    """Return the sets that lie in no other."""
    kept: list[int] = []
    for own in sorted(sets, key=int.bit_count, reverse=True):
        if all(own & other != own for other in kept):
            kept.append(own)
    return kept


class Arrangement:
    """For a `matrix` of independent rows. A face is the set of its `rays`."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix, (d, count) = matrix, matrix.shape
        self._ranks: dict[int, int] = {0: 0}
        lines = set()
        for chosen in combinations(range(count), d - 1):
            kernel, nullity = integers.to_flint(
                np.vstack([matrix.T[list(chosen)], [0] * d])
            ).nullspace()
            if nullity == 1:
                line = primitive([int(kernel[i, 0]) for i in range(d)]).tolist()
                lines |= {tuple(line), tuple(-x for x in line)}
        self.rays = np.array(sorted(lines), dtype=object)
        values = lattices.product(self.rays, matrix).T
        self._sides = [(as_mask(row >= 0), as_mask(row <= 0)) for row in values]
        self._zeros = [above & below for above, below in self._sides]
        self.simplices: dict[int, list[tuple[int, ...]]] = {0: [()]}
        """A triangulation of each face, by pulling its first ray."""
        self._below: dict[int, set[int]] = defaultdict(set)  # the flats that each flat covers
        self._nested: dict[int, list[tuple[int, ...]]] = {}
        self._walk_through_the_chambers()

    def flat(self, face: int) -> int:
        """Return the columns that vanish on a face."""
        return sum(1 << x for x, zeros in enumerate(self._zeros) if face & zeros == face)

    def _facets(self, face: int) -> list[int]:
        return maximal_sets({face & zeros for zeros in self._zeros} - {face})

    def _triangulate(self, face: int) -> None:
        if face not in self.simplices:
            limits.require("cases", 5 * len(self.simplices), "five times the arrangement's faces")
            apex, flat, found = (face & -face).bit_length() - 1, self.flat(face), []
            for facet in self._facets(face):
                self._triangulate(facet)
                self._below[self.flat(facet)].add(flat)
                if not facet >> apex & 1:
                    found += [(apex, *simplex) for simplex in self.simplices[facet]]
            self.simplices[face] = found

    def _walk_through_the_chambers(self) -> None:
        """A chamber is given by its negative columns. In the first, a column's first entry
        decides.
        """
        first = as_mask(
            self.matrix[integers.pivots(self.matrix.T), range(self.matrix.shape[1])] < 0
        )
        queue, seen = [first], {first}
        for signs in queue:
            face = reduce(and_, (sides[signs >> x & 1] for x, sides in enumerate(self._sides)))
            self._triangulate(face)
            fresh = {signs ^ self.flat(facet) for facet in self._facets(face)} - seen
            seen |= fresh
            queue += sorted(fresh)

    def rank(self, columns: int) -> int:
        """Return the rank of some columns."""
        if columns not in self._ranks:
            self._ranks[columns] = integers.rank(self.matrix[:, members(columns)])
        return self._ranks[columns]

    def _components(self, columns: int) -> Iterator[int]:
        """Split a set into its connected parts, by the supports of a reduced echelon form."""
        listed = members(columns)
        echelon = integers.row_echelon(self.matrix[:, listed]).rows
        rows = [sum(1 << listed[j] for j in np.flatnonzero(row)) for row in echelon]
        while rows:
            part = rows.pop()
            while linked := [row for row in rows if row & part]:
                rows = [row for row in rows if not row & part]
                part = reduce(int.__or__, linked, part)
            yield part

    def nested_sets(self, columns: int) -> list[tuple[int, ...]]:
        """Return the maximal nested sets of connected flats of the matroid on some columns."""
        if columns not in self._nested:
            parts, rank = list(self._components(columns)) if columns else [], self.rank(columns)
            if len(parts) == 1:
                every = range(self.matrix.shape[1])
                closure = sum(1 << x for x in every if self.rank(columns | 1 << x) == rank)
                smaller = sorted({flat & columns for flat in self._below[closure]})
                lower = (self.nested_sets(own) for own in smaller if self.rank(own) == rank - 1)
                self._nested[columns] = [(*chain, columns) for chains in lower for chain in chains]
            else:
                choices = product(*map(self.nested_sets, parts))
                self._nested[columns] = [sum(choice, ()) for choice in choices]
        return self._nested[columns]
