"""The Macaulay matrix of one step of F4: some multiples of polynomials, and all their divisors."""

from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.base.arrays import grown
from algkron.base.budget import Budget
from algkron.ideals.engine.kernel import monomials as kernel
from algkron.ideals.engine.kernel.division import Rows
from algkron.ideals.engine.kernel.monomials import EXPANDED, HASHED, MONOMIALS, ROWS, Workspace
from algkron.ideals.engine.store import Store

_STEPS_PER_MICROSECOND = 100  # A step is the look-up of one entry's column.
_STEPS_PER_COLUMN = 40  # to find its divisor and its place


class Macaulay(NamedTuple):
    """Row r is a multiple of the polynomial `owners[r]`. The columns are decreasing `monomials`.

    `pivots` gives the row that divides each column, if any does.
    """

    owners: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    offsets: np.ndarray
    columns: np.ndarray
    monomials: np.ndarray
    pivots: np.ndarray

    def rows(self, values: np.ndarray) -> Rows:
        """Return the rows, given the residue of each term of the store."""
        return Rows(self.starts, self.lengths, self.offsets, self.columns, values)


class NewRows(NamedTuple):
    """A reduced echelon form: its rows' `lengths`, and their `columns` one row after another.

    Modulo the divisors, it spans the same space as the rows `sources` of the matrix.
    """

    lengths: np.ndarray
    columns: np.ndarray
    sources: np.ndarray


def build(
    store: Store,
    owners: np.ndarray,
    multipliers: np.ndarray,
    is_divisor: np.ndarray,
    divisors: np.ndarray,
    budget: Budget,
) -> Macaulay:
    """Return the matrix whose first rows are the `owners` times these rows of exponents.

    Its other rows are multiples of the `divisors`.
    """
    store.make_room(int(multipliers.max(initial=0)))
    while (own := _preprocessed(store, owners, multipliers, is_divisor, divisors, budget)) is None:
        store.make_room(store.capacity)

    height, width = own.counts[ROWS], own.counts[MONOMIALS]
    descending = store.descending(own.monomials[:width])
    places = np.empty(width, dtype=np.int32)
    places[descending] = np.arange(width, dtype=np.int32)
    columns = own.columns[: own.starts[height]]
    kernel.renumber(columns, places)
    return Macaulay(
        owners=own.owners[:height],
        starts=own.starts[:height],
        lengths=np.diff(own.starts[: height + 1]),
        offsets=store.starts[own.owners[:height]],
        columns=columns,
        monomials=own.monomials.take(descending, axis=0),
        pivots=own.pivots[descending],
    )


def _preprocessed(
    store: Store,
    owners: np.ndarray,
    multipliers: np.ndarray,
    is_divisor: np.ndarray,
    divisors: np.ndarray,
    budget: Budget,
) -> Workspace | None:
    """Return the filled workspace, or None if an exponent outgrew its field."""
    packed = store.packed(multipliers)
    none = np.zeros(0, dtype=np.int32)
    own = Workspace(
        counts=np.array([len(owners), 0, 0, 0, 0]),
        owners=owners,
        multipliers=packed,
        is_divisor=is_divisor,
        starts=np.zeros(1, dtype=np.int64),
        columns=none,
        monomials=packed[:0],
        pivots=none,
        slots=none,
    )
    longest = int(np.diff(store.starts[: store.count + 1]).max())
    masks = np.empty(len(divisors), dtype=np.uint64)
    status, paid = kernel.FULL, 0
    while status != kernel.DONE:
        if status == kernel.OVERFLOW:
            return None
        if status == kernel.FULL:
            own = _enlarged(own, longest)
        status = kernel.preprocess(own, store.supports, divisors, masks, store.guards, store.bits)
        steps = int(own.starts[own.counts[EXPANDED]] + _STEPS_PER_COLUMN * own.counts[MONOMIALS])
        budget.spend(20 + (steps - paid) // _STEPS_PER_MICROSECOND)
        paid = steps
    return own


def _roomier(size: int) -> int:
    """Small arrays grow faster than `grown` would make them, since each pause has its cost."""
    return size + min(size, 2**16)


def _enlarged(own: Workspace, longest: int) -> Workspace:
    """Make room for more rows, and for the entries and monomials of the longest one."""
    height = _roomier(int(own.counts[ROWS]) + 256)
    width = _roomier(int(own.counts[MONOMIALS]) + longest + 512)
    entries = _roomier(int(own.starts[own.counts[EXPANDED]]) + longest + 4096)
    # While an array grows it exists twice. A column has its accumulators and its sort keys too.
    words = 2 * entries + (height + width) * (6 * own.monomials.shape[1] + 24)
    limits.require("matrix", words, "the words in one matrix of a Gröbner basis")

    monomials = grown(own.monomials, width)
    slots = own.slots
    if len(slots) < 2 * len(monomials):
        slots = np.full(2 ** (2 * len(monomials)).bit_length(), kernel.EMPTY, dtype=np.int32)
        own.counts[HASHED] = 0
    return Workspace(
        counts=own.counts,
        owners=grown(own.owners, height),
        multipliers=grown(own.multipliers, height),
        is_divisor=grown(own.is_divisor, height),
        starts=grown(own.starts, height),
        columns=grown(own.columns, entries),
        monomials=monomials,
        pivots=grown(own.pivots, width),
        slots=slots,
    )
