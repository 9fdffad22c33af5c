"""The linear algebra of F4 modulo one prime, in batches that threads share and Ctrl-C can stop."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.base.budget import Budget
from algkron.base.cores import cores, share
from algkron.ideals.engine.kernel import division
from algkron.ideals.engine.kernel.division import LANES, NO_PIVOT, Accumulator, Rows
from algkron.ideals.engine.macaulay import Macaulay

ENTRIES_PER_MICROSECOND = 1000
"""How many entries of divisors a core subtracts from all lanes, roughly."""

LONGEST_BATCH = 4 * 10**8
"""Entries of divisors, at most, that are read between two chances for Ctrl-C."""

_WORTH_A_THREAD = 10**5  # entries of divisors


class Echelon(NamedTuple):
    """A reduced echelon form, as each monic row's leading column and its tail, in order.

    Modulo the divisors, it spans the same space as the rows `sources` of the matrix.
    """

    leads: np.ndarray
    tails: Rows
    sources: np.ndarray


def stacked(parts: Sequence[Rows]) -> Rows:
    """Join sets of rows whose entries lie one row after another, as the kernel returns them."""
    if len(parts) == 1:
        return parts[0]
    entries = sum(len(part.columns) for part in parts)
    limits.require("matrix", 4 * entries, "the words in the remainders of a Gröbner basis")
    lengths = np.concatenate([part.lengths for part in parts])
    starts = np.cumsum(lengths) - lengths
    columns = np.concatenate([part.columns for part in parts])
    return Rows(starts, lengths, starts, columns, np.concatenate([part.values for part in parts]))


class Eliminator:
    """Divides rows of one matrix, on as many as `threads` threads."""

    def __init__(self, matrix: Macaulay, threads: int | None = None) -> None:
        self.matrix = matrix
        width = len(matrix.monomials)
        self._accumulators: dict[int, Accumulator] = {0: division.accumulator(width)}
        self._threads = threads or cores()
        self._no_pivots = np.full(width, NO_PIVOT, dtype=np.int32)

    def take_work(self) -> int:
        """Return the microseconds of work since the last call, roughly."""
        entries = 0
        for own in self._accumulators.values():
            entries += int(own.work[0])
            own.work[0] = 0
        return 20 + entries // ENTRIES_PER_MICROSECOND

    def _divided(
        self, dividends: Rows, divisors: Rows, pivots: np.ndarray, prime: int, keep: bool = False
    ) -> Rows:
        blocks = -(-len(dividends.starts) // LANES)
        threads = min(self._threads, blocks, blocks * len(divisors.columns) // _WORTH_A_THREAD)
        if threads <= 1:
            return division.divide(dividends, divisors, pivots, prime, keep, self._accumulators[0])

        def divide(thread: int, _: np.ndarray) -> Rows:
            if thread not in self._accumulators:
                self._accumulators[thread] = division.accumulator(len(pivots))
            first, last = (LANES * (blocks * k // threads) for k in (thread, thread + 1))
            part = dividends.select(slice(first, last))
            return division.divide(part, divisors, pivots, prime, keep, self._accumulators[thread])

        return stacked(share(divide, np.arange(threads), hand=1)[:threads])

    def quotients(self, chosen: np.ndarray, values: np.ndarray, prime: int) -> Rows:
        """Divide some rows. A column holds the quotient by its pivot, or else the remainder."""
        rows = self.matrix.rows(values)
        return self._divided(rows.select(chosen), rows, self.matrix.pivots, prime, keep=True)

    def echelon(
        self,
        chosen: np.ndarray,
        values: np.ndarray,
        prime: int,
        most: int | None = None,
        budget: Budget | None = None,
    ) -> Echelon:
        """Return the reduced echelon form of some rows' remainders. Stop at the rank `most`."""
        rows = self.matrix.rows(values)
        longest = LANES * max(LONGEST_BATCH // len(rows.columns), self._threads)
        pivots = self._no_pivots.copy()
        found: Rows | None = None
        sources: list[int] = []
        first = 0
        # The step within a batch has one thread, so batches start small unless there is only one.
        size = longest if self._threads == 1 else 8 * LANES
        while first < len(chosen) and (most is None or len(sources) < most):
            batch = chosen[first : first + size]
            rests = self._divided(rows.select(batch), rows, self.matrix.pivots, prime)
            if found is not None:
                rests = self._divided(rests, found, pivots, prime)
            new, origins = division.eliminate(rests, self._no_pivots, prime, self._accumulators[0])
            pivots[new.columns[new.starts]] = len(sources) + np.arange(len(origins))
            sources += batch[origins].tolist()
            found = new if found is None else stacked([found, new])

            first += size
            size = min(longest, max(size, first // (4 * LANES) * 2 * LANES))
            if budget is not None:
                budget.spend(self.take_work())

        assert found is not None
        leads = found.columns[found.starts]
        in_order = np.argsort(leads)
        tails = found.select(in_order).tails()
        size = LANES * max(LONGEST_BATCH // max(len(found.columns), 1), self._threads)
        parts = [
            self._divided(tails.select(slice(first, first + size)), found, pivots, prime)
            for first in range(0, max(len(leads), 1), size)
        ]
        return Echelon(leads[in_order], stacked(parts), np.array(sources, dtype=np.int64))
