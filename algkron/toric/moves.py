"""Many integer vectors, stored by their nonzero entries."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from algkron import limits
from algkron.base.lazy import Lazy
from algkron.exact import lattices
from algkron.exact.sparse import largest
from algkron.ideals.text import Monomial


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

    @classmethod
    def stack(cls, parts: Sequence["Moves"]) -> "Moves":
        """Join some sequences of one width."""
        lengths = np.concatenate([[0], *(part.lengths for part in parts)])
        columns, values = zip(*((part.columns, part.values) for part in parts))
        return cls(parts[0].width, np.cumsum(lengths), *map(np.concatenate, (columns, values)))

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
        with limits.within_memory():
            dense = np.zeros((len(self), self.width), dtype=self.values.dtype)
        dense[np.repeat(np.arange(len(self)), self.lengths), self.columns] = self.values
        return dense

    def cells(self, degree: int) -> np.ndarray:
        """Undo `of_cells`, for moves whose terms all have this degree."""
        sides = (np.repeat(self.columns, np.maximum(sign * self.values, 0)) for sign in (1, -1))
        return np.stack([side.reshape(-1, degree) for side in sides], axis=1).astype(np.int64)

    @property
    def lengths(self) -> np.ndarray:
        """The number of nonzero entries of each move."""
        return self.starts[1:] - self.starts[:-1]

    def select(self, chosen: np.ndarray) -> "Moves":
        """Return the moves that a mask, or an array of their numbers, selects."""
        lengths = self.lengths[chosen]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        places = np.repeat(self.starts[:-1][chosen] - starts[:-1], lengths)
        places += np.arange(len(places))
        return Moves(self.width, starts, self.columns[places], self.values[places])

    def column(self, column: int) -> np.ndarray:
        """Return each move's entry in a column."""
        places, found = (
            np.flatnonzero(self.columns == column),
            np.zeros(len(self), self.values.dtype),
        )
        found[np.searchsorted(self.starts, places, "right") - 1] = self.values[places]
        return found

    def signed(self, signs: np.ndarray | int) -> "Moves":
        """Multiply each move by 1 or −1."""
        factors = (
            signs if isinstance(signs, int) else np.repeat(signs.astype(np.int8), self.lengths)
        )
        return Moves(self.width, self.starts, self.columns, self.values * factors)

    def less(self, factors: np.ndarray, vector: np.ndarray) -> "Moves":
        """Subtract a multiple of a vector from each move. The order changes."""
        if not (moving := factors != 0).any():
            return self
        changed = lattices.subtract_multiples(self.select(moving).array(), factors[moving], vector)
        return Moves.stack([self.select(~moving), Moves.of(changed)])

    def totals(self, terms: np.ndarray) -> np.ndarray:
        """Add up, move by move, a term for each entry. No move may be zero."""
        huge = terms.dtype != bool and largest(terms) * self.width >= 2**62
        return np.add.reduceat(terms, self.starts[:-1], dtype=object if huge else np.int64)

    def graded(self, grading: np.ndarray) -> np.ndarray:
        """Return the degree of each move's positive part."""
        plus = np.maximum(self.values, 0)
        if largest(plus) * largest(grading) >= 2**62 or grading.dtype == object:
            plus = plus.astype(object)
        plus *= grading[self.columns]
        return self.totals(plus)

    @cached_property
    def degrees(self) -> np.ndarray:
        """The degree of each move: the larger of its two terms' degrees."""
        plus = self.totals(np.maximum(self.values, 0))
        return np.maximum(plus, plus - self.totals(self.values))

    def ordered(self, keep_signs: bool = False, grading: np.ndarray | None = None) -> "Moves":
        """Make each first entry positive. Sort by any grading, by degree, and by falling
        entries.
        """
        if not len(self):
            return self
        own = (
            self if keep_signs else self.signed(np.where(self.values[self.starts[:-1]] > 0, 1, -1))
        )
        order = np.argsort(own._spelled(), kind="stable")
        for key in [own.degrees] + ([] if grading is None else [own.graded(grading)]):
            order = order[np.argsort(key[order], kind="stable")]
        return own.select(order)

    def _spelled(self) -> np.ndarray:
        """Return a string of bytes for each move, which sorts as its negated row would.

        So a positive entry comes before the end of a move, and that before a negative entry.
        """
        ranks, lengths = self.values, self.lengths
        if (top := largest(ranks)) > 2**20 or ranks.dtype == object:
            ranks, top = np.unique(ranks, return_inverse=True)[1], len(ranks)
        step, kind = 2 * top + 1, np.min_scalar_type((2 * self.width + 1) * (2 * top + 1))
        columns = self.columns.astype(kind)
        codes = np.where(self.values > 0, columns, 2 * self.width - columns) * step
        codes += (top - ranks).astype(kind)
        rows = np.full((len(self), lengths.max()), self.width * step, kind.newbyteorder(">"))
        rows[np.arange(rows.shape[1]) < lengths[:, None]] = codes
        return rows.view(f"S{rows[0].nbytes}").ravel()

    def tally(self) -> dict[int, int]:
        """Return the number of moves of each degree."""
        return dict(sorted(Counter(self.degrees.tolist()).items()))
