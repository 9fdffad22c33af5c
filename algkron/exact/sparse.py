"""Sparse integer matrices, and exact elimination on them."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from algkron.exact.inputs import Rational, integer_array

Row = dict[int, int]


class Sparse(NamedTuple):
    """A matrix as its nonzero entries, each position at most once."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    shape: tuple[int, int]

    @classmethod
    def of(cls, dense: np.ndarray) -> "Sparse":
        """Convert a two-dimensional array."""
        rows, columns = np.nonzero(dense)
        return cls(rows, columns, dense[rows, columns], (dense.shape[0], dense.shape[1]))

    @property
    def T(self) -> "Sparse":
        """The transpose."""
        return Sparse(self.columns, self.rows, self.values, self.shape[::-1])

    def times(self, vector: np.ndarray) -> np.ndarray:
        """Multiply by an integer vector, with no overflow."""
        bound = largest(self.values) * largest(vector) * self.shape[1]
        kind = np.int64 if max(bound, largest(vector), largest(self.values)) < 2**62 else object
        result = np.zeros(self.shape[0], dtype=kind)
        np.add.at(result, self.rows, self.values.astype(kind) * vector.astype(kind)[self.columns])
        return result

    def dense(self) -> np.ndarray:
        """Write out every entry."""
        result = np.zeros(self.shape, dtype=self.values.dtype)
        result[self.rows, self.columns] = self.values
        return result

    def dicts(self, keep: np.ndarray) -> list[Row]:
        """Return the rows, on the columns that the mask `keep` selects."""
        result: list[Row] = [{} for _ in range(self.shape[0])]
        chosen = keep[self.columns]
        for i, j, value in zip(*(part[chosen].tolist() for part in self[:3])):
            result[i][j] = value
        return result


def largest(array: np.ndarray) -> int:
    """Return the largest absolute value in an integer array, or 0."""
    if not array.size:
        return 0
    if array.size < 10**4:  # A reduction takes several times as long to start as argmax does.
        return max(int(array.item(array.argmax())), -int(array.item(array.argmin())))
    return max(int(array.max()), -int(array.min()))


def primitive(values: Sequence[Rational]) -> np.ndarray:
    """Scale rational numbers by a positive factor to coprime integers."""
    common = lcm(*(value.denominator for value in values))
    whole = [value.numerator * (common // value.denominator) for value in values]
    divisor = gcd(*whole) or 1
    return integer_array([value // divisor for value in whole])


def eliminate(rows: Iterable[Row]) -> list[tuple[int, Row]]:
    """Return (pivot column, row) pairs; no row holds an earlier pivot. Their count is the rank.

    Short rows and rare columns go first, which keeps the rows sparse.
    """
    pool = {i: dict(row) for i, row in enumerate(rows) if row}
    holders: dict[int, set[int]] = defaultdict(set)
    for i, row in pool.items():
        for column in row:
            holders[column].add(i)
    queue = sorted((len(row), i) for i, row in pool.items())
    pivots = []
    while queue:
        length, i = heapq.heappop(queue)
        if len(pool.get(i, ())) != length:
            continue
        row = pool.pop(i)
        columns = [j for j, value in row.items() if value in (1, -1)] or list(row)
        rarity = [len(holders[j]) for j in columns]
        pivot = columns[rarity.index(min(rarity))]
        pivots.append((pivot, row))
        for column in row:
            holders[column].discard(i)
        for k in list(holders[pivot]):
            pool[k] = other = _cancel(pool[k], k, row, pivot, holders)
            if other:
                heapq.heappush(queue, (len(other), k))
    return pivots


def _cancel(target: Row, number: int, row: Row, pivot: int, holders: dict[int, set[int]]) -> Row:
    """Clear the pivot column of row `number`, and record which columns it holds afterwards."""
    common = gcd(target[pivot], row[pivot]) * (1 if row[pivot] > 0 else -1)
    scale, times = row[pivot] // common, target[pivot] // common
    if scale != 1:
        target = {j: value * scale for j, value in target.items()}
    for j, value in row.items():
        if j not in target:
            target[j] = -times * value
            holders[j].add(number)
        elif entry := target[j] - times * value:
            target[j] = entry
        else:
            del target[j]
            holders[j].discard(number)
    if scale != 1 and (divisor := gcd(*target.values())) > 1:
        return {j: value // divisor for j, value in target.items()}
    return target


def kernel_point(pivots: list[tuple[int, Row]], guess: Mapping[int, int]) -> dict[int, Rational]:
    """Return the kernel vector that equals `guess`, or 0, away from the pivot columns."""
    point: dict[int, Rational] = dict(guess)
    for pivot, row in reversed(pivots):
        total = sum(value * point.get(j, 0) for j, value in row.items() if j != pivot)
        point[pivot] = -total * row[pivot] if abs(row[pivot]) == 1 else Fraction(-total, row[pivot])
    return point


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the different rows of nonnegative integers, sorted, and where each row went."""
    kind = np.min_scalar_type(rows.max(initial=0)).newbyteorder(">")
    packed = np.zeros((len(rows), rows.shape[1] + 1), dtype=kind)  # never of width 0
    packed[:, 1:] = rows
    keys = packed.view(f"V{packed.shape[1] * kind.itemsize}")[:, 0]
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return rows[first], inverse
