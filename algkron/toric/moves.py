"""Many integer vectors, stored by their nonzero entries."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from algkron import limits
from algkron.exact.sparse import largest
from algkron.ideals.text import Monomial
from algkron.lazy import Lazy


def degrees_of(moves: np.ndarray) -> np.ndarray:
    """Return the degree of each row's binomial: the larger of its two terms' degrees."""
    if largest(moves) * moves.shape[1] >= 2**62:
        moves = moves.astype(object)
    return np.maximum(np.maximum(moves, 0).sum(axis=1), np.maximum(-moves, 0).sum(axis=1))


def ordered(moves: np.ndarray, keep_signs: bool = False) -> np.ndarray:
    """Make each first nonzero entry positive, then sort by degree and entries."""
    if not keep_signs and moves.size:
        first = moves[np.arange(len(moves)), (moves != 0).argmax(axis=1)]
        moves = moves * np.where(first > 0, 1, -1)[:, None]
    keys = np.column_stack([degrees_of(moves), -moves])
    if keys.dtype == object:
        rows = keys.tolist()
        return moves[sorted(range(len(rows)), key=rows.__getitem__)]
    return moves[np.lexsort(keys.T[::-1].astype(np.min_scalar_type(-largest(keys) - 1)))]


class Moves(Lazy[tuple[int, ...]]):
    """A sequence of tuples. Move i has `values` at `columns`, from `starts[i]` on."""

    def __init__(
        self, width: int, starts: np.ndarray, columns: np.ndarray, values: np.ndarray
    ) -> None:
        self.width, self.starts, self.columns, self.values = width, starts, columns, values

    @classmethod
    def of(cls, dense: np.ndarray) -> "Moves":
        """Store the rows of an array."""
        rows, columns = np.nonzero(dense)
        starts = np.searchsorted(rows, np.arange(len(dense) + 1))
        return cls(dense.shape[1], starts, columns, dense[rows, columns])

    @classmethod
    def of_cells(cls, width: int, cells: Mapping[int, np.ndarray]) -> "Moves":
        """Store moves given by degree d as arrays (count, 2, d) of the cells of both terms."""
        empty = np.zeros(0, dtype=np.int64)
        lengths, columns, values = [np.zeros(1, dtype=np.int64)], [empty], [empty]
        for degree, group in sorted(cells.items()):
            marked = np.sort((2 * group + [[0], [1]]).reshape(len(group), 2 * degree), axis=1)
            new = np.diff(marked, axis=1, prepend=-1) != 0
            signs = 1 - 2 * ((marked ^ marked[:, :1]) & 1)  # The first entry is positive.
            lengths.append(new.sum(axis=1))
            columns.append(marked[new] >> 1)
            values.append(signs[new] * np.diff(np.flatnonzero(new), append=new.size))
        return cls(
            width, np.cumsum(np.concatenate(lengths)), *map(np.concatenate, (columns, values))
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def entries(self, index: int) -> Iterator[tuple[int, int]]:
        """Yield the columns and values of a move's nonzero entries."""
        span = slice(self.starts[index], self.starts[index + 1])
        return zip(self.columns[span].tolist(), self.values[span].tolist())

    def _item(self, index: int) -> tuple[int, ...]:
        move = [0] * self.width
        for column, value in self.entries(index):
            move[column] = value
        return tuple(move)

    def terms(self, index: int) -> tuple[Monomial, Monomial]:
        """Return the positive and the negative part of a move."""
        entries = list(self.entries(index))
        return tuple((j, e) for j, e in entries if e > 0), tuple(
            (j, -e) for j, e in entries if e < 0
        )

    def array(self) -> np.ndarray:
        """Return the moves as the rows of a NumPy array."""
        limits.require("matrix", len(self) * self.width, "the entries of the moves written out")
        dense = np.zeros((len(self), self.width), dtype=self.values.dtype)
        dense[np.repeat(np.arange(len(self)), np.diff(self.starts)), self.columns] = self.values
        return dense

    def select(self, chosen: np.ndarray) -> "Moves":
        """Return the moves that a mask selects."""
        lengths = np.diff(self.starts)
        kept = np.repeat(chosen, lengths)
        starts = np.concatenate([[0], np.cumsum(lengths[chosen])])
        return Moves(self.width, starts, self.columns[kept], self.values[kept])

    @cached_property
    def degrees(self) -> np.ndarray:
        """The degree of each move."""
        huge = largest(self.values) * self.width >= 2**62
        values = self.values.astype(object) if huge else self.values
        sides = (np.add.reduceat(np.maximum(s * values, 0), self.starts[:-1]) for s in (1, -1))
        return np.maximum(*sides)

    def tally(self) -> dict[int, int]:
        """Return the number of moves of each degree."""
        return dict(sorted(Counter(self.degrees.tolist()).items()))
