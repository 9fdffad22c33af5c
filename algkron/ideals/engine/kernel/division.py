"""Division and Gaussian elimination of sparse rows, modulo a prime p below 2³¹.

Several rows are divided at once, one in each lane of a dense accumulator. So each entry of a
divisor is read once for all of them, and costs one vector instruction. The cells are kept in
[0, p²) and are reduced only when their column's turn comes.

No compiled function here returns an array. To hand one back, numba runs Python code, and crashes if
Ctrl-C has been pressed meanwhile.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from algkron.base.arrays import grown
from algkron.base.compiling import lean

LANES = 8
NO_PIVOT = -1
_BUFFER = 2**16  # entries of results, beyond what one block of rows can have


class Rows(NamedTuple):
    """Sparse rows, each with its leading column first. Smaller columns are larger monomials.

    A row has its length's worth of `columns` from its start, and of `values` from its offset.
    So all the multiples of a polynomial share its coefficients.
    """

    starts: np.ndarray
    lengths: np.ndarray
    offsets: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    def select(self, chosen: np.ndarray | slice) -> "Rows":
        """Return some of the rows, without copying their entries."""
        return Rows(self.starts[chosen], self.lengths[chosen], self.offsets[chosen], *self[3:])

    def tails(self) -> "Rows":
        """Return the rows without their leading entries."""
        return Rows(self.starts + 1, self.lengths - 1, self.offsets + 1, *self[3:])


class Accumulator(NamedTuple):
    """The `cells` by column and lane, and which columns are `touched`. Both are zero between uses.

    `live` has room for a list of columns, and `factors` for a residue in each lane. The one entry
    of `work` counts the entries of divisors that were read. Results pass through `columns` and
    `values`.
    """

    cells: np.ndarray
    touched: np.ndarray
    live: np.ndarray
    factors: np.ndarray
    work: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def accumulator(width: int) -> Accumulator:
    """Return an accumulator for so many columns."""
    memory = np.zeros((width + 1) * LANES, dtype=np.int64)
    first = -memory.ctypes.data % 64 // 8  # A column's cells should not straddle cache lines.
    return Accumulator(
        memory[first : first + width * LANES].reshape(width, LANES),
        np.zeros(width + -width % 8, dtype=np.uint8),
        np.empty(width, dtype=np.int32),
        np.zeros(LANES, dtype=np.uint32),
        np.zeros(1, dtype=np.int64),
        np.empty(width * LANES + _BUFFER, dtype=np.int32),
        np.empty(width * LANES + _BUFFER, dtype=np.uint32),
    )


@intrinsic
def _subtract_multiples(
    context: Any, cells: Any, touched: Any, factors: Any, columns: Any, values: Any, square: Any
) -> Any:
    """Do for each entry of a row, in each lane: cell −= factor · value, and add p² if negative.

    numba does not turn a loop over the lanes into vector instructions, so this is LLVM's code.
    """

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        cells, touched, factors, columns, values = (
            target.make_array(kind)(target, builder, array)
            for kind, array in zip(signature.args[:5], args)
        )
        word = ir.IntType(64)
        wide = ir.VectorType(word, LANES)
        narrow = ir.VectorType(ir.IntType(32), LANES)
        zero = ir.Constant(wide, None)

        def in_each_lane(number: Any) -> Any:
            first = builder.insert_element(zero, number, ir.IntType(32)(0))
            return builder.shuffle_vector(first, zero, ir.Constant(narrow, None))

        def entry(array: Any, index: Any) -> Any:
            return builder.zext(builder.load(builder.gep(array.data, [index])), word)

        multipliers = builder.load(builder.bitcast(factors.data, narrow.as_pointer()), align=4)
        multipliers = builder.zext(multipliers, wide)
        squares = in_each_lane(args[5])
        with cgutils.for_range(builder, columns.nitems) as loop:
            column = entry(columns, loop.index)
            address = builder.gep(cells.data, [builder.mul(column, word(LANES))])
            address = builder.bitcast(address, wide.as_pointer())
            products = builder.mul(multipliers, in_each_lane(entry(values, loop.index)))
            rest = builder.sub(builder.load(address, align=8), products)
            is_negative = builder.icmp_signed("<", rest, zero)
            builder.store(builder.select(is_negative, builder.add(rest, squares), rest), address, 8)
            builder.store(ir.IntType(8)(1), builder.gep(touched.data, [column]))
        return target.get_dummy_value()

    return types.void(cells, touched, factors, columns, values, square), generate


@lean
def inverse(residue: int, prime: int) -> int:
    """Return the inverse of a nonzero residue, by Euclid's algorithm."""
    larger, smaller = prime, residue
    before, cofactor = 0, 1
    while smaller > 1:
        quotient = larger // smaller
        larger, smaller = smaller, larger - quotient * smaller
        before, cofactor = cofactor, before - quotient * cofactor
    return cofactor % prime


@lean
def _divide_block(
    dividends: Rows,
    first: int,
    divisors: Rows,
    pivots: np.ndarray,
    prime: int,
    keep_quotients: bool,
    own: Accumulator,
) -> int:
    """Divide the rows from `first` on, one to a lane, and return how many columns are live.

    What is left in a column with a pivot is the quotient by that divisor, if those are kept.
    """
    cells, touched, live, factors, work = own[:5]
    leftmost = len(touched)
    for lane in range(min(LANES, len(dividends.starts) - first)):
        row = first + lane
        for k in range(dividends.lengths[row]):
            column = dividends.columns[dividends.starts[row] + k]
            cells[column, lane] = dividends.values[dividends.offsets[row] + k]
            touched[column] = 1
            leftmost = min(leftmost, column)

    count = 0
    eights = touched.view(np.uint64)
    for eight in range(leftmost // 8, len(eights)):
        if eights[eight] == 0:
            continue
        for column in range(8 * eight, 8 * eight + 8):
            if touched[column] == 0:
                continue
            touched[column] = 0
            is_zero = True
            for lane in range(LANES):
                if cells[column, lane] != 0:
                    cells[column, lane] = np.uint64(cells[column, lane]) % np.uint64(prime)
                factors[lane] = cells[column, lane]
                is_zero &= factors[lane] == 0
            if is_zero:
                continue
            row = pivots[column]
            if row == NO_PIVOT or keep_quotients:
                live[count] = column
                count += 1
            else:
                for lane in range(LANES):
                    cells[column, lane] = 0
            if row != NO_PIVOT:
                start, offset = divisors.starts[row], divisors.offsets[row]
                length = divisors.lengths[row]
                columns = divisors.columns[start + 1 : start + length]
                values = divisors.values[offset + 1 : offset + length]
                _subtract_multiples(cells, touched, factors, columns, values, prime * prime)
                work[0] += length + 20
    return count


@lean
def _divide_some(
    dividends: Rows,
    first: int,
    divisors: Rows,
    pivots: np.ndarray,
    prime: int,
    keep_quotients: bool,
    own: Accumulator,
    lengths: np.ndarray,
) -> int:
    """Divide rows from `first` on while there is room for the results; return the next."""
    cells, columns, values = own.cells, own.columns, own.values
    used = 0
    while first < len(lengths) and used + cells.size < len(columns):
        count = _divide_block(dividends, first, divisors, pivots, prime, keep_quotients, own)
        for lane in range(min(LANES, len(lengths) - first)):
            start = used
            for column in own.live[:count]:
                columns[used] = column
                values[used] = cells[column, lane]
                used += cells[column, lane] != 0
                cells[column, lane] = 0
            lengths[first + lane] = used - start
        first += LANES
    return first


def divide(
    dividends: Rows,
    divisors: Rows,
    pivots: np.ndarray,
    prime: int,
    keep_quotients: bool,
    own: Accumulator,
) -> Rows:
    """Return the remainder of each dividend, and in the pivots' columns its quotients if kept.

    `pivots` gives for each column the monic divisor that starts there, or NO_PIVOT.
    """
    lengths = np.zeros(len(dividends.starts), dtype=np.int64)
    columns, values = [own.columns[:0]], [own.values[:0]]
    first = 0
    while first < len(lengths):
        last = _divide_some(dividends, first, divisors, pivots, prime, keep_quotients, own, lengths)
        used = lengths[first:last].sum()
        columns.append(own.columns[:used].copy())
        values.append(own.values[:used].copy())
        first = last
    starts = lengths.cumsum() - lengths
    if len(columns) == 2:
        return Rows(starts, lengths, starts, columns[1], values[1])
    return Rows(starts, lengths, starts, np.concatenate(columns), np.concatenate(values))


@lean
def _eliminate_some(
    rows: Rows,
    found: Rows,
    sources: np.ndarray,
    counts: np.ndarray,
    pivots: np.ndarray,
    prime: int,
    own: Accumulator,
) -> None:
    """Go on while `found` has room. The `counts` are of the rows done, the rank and its entries."""
    cells, factors, columns, values = own.cells, own.factors, found.columns, found.values
    modulus = np.uint64(prime)
    first, rank, used = counts[0], counts[1], counts[2]
    while first < len(rows.starts) and used + cells.size < len(columns):
        count = _divide_block(rows, first, found, pivots, prime, first < 0, own)
        for lane in range(LANES):
            start = used
            for column in own.live[:count]:
                if cells[column, lane] != 0:
                    columns[used] = column
                    values[used] = np.uint64(cells[column, lane]) % modulus
                    used += values[used] != 0
                    cells[column, lane] = 0
            if used == start:
                continue

            scale = np.uint64(inverse(np.int64(values[start]), prime))
            for k in range(start, used):
                values[k] = values[k] * scale % modulus
            found.starts[rank] = start
            found.lengths[rank] = used - start
            pivots[columns[start]] = rank
            sources[rank] = first + lane
            rank += 1

            for other in range(LANES):  # The later lanes have not yet met this pivot.
                factors[other] = np.uint64(cells[columns[start], other]) % modulus
            _subtract_multiples(
                cells, own.touched, factors, columns[start:used], values[start:used], prime * prime
            )
        for column in own.live[:count]:
            own.touched[column] = 0
        first += LANES
    counts[0], counts[1], counts[2] = first, rank, used


def eliminate(
    rows: Rows, pivots: np.ndarray, prime: int, own: Accumulator
) -> tuple[Rows, np.ndarray]:
    """Return monic rows in echelon form, and the number of the row that each came from.

    `pivots` is room to work in: it is all NO_PIVOT before and after.
    """
    starts, lengths, sources = np.empty((3, len(rows.starts)), dtype=np.int64)
    counts = np.zeros(3, dtype=np.int64)
    columns, values = own.columns, own.values
    while counts[0] < len(rows.starts):
        room = int(counts[2]) + own.cells.size + 1
        columns, values = grown(columns, room), grown(values, room)
        found = Rows(starts, lengths, starts, columns, values)
        _eliminate_some(rows, found, sources, counts, pivots, prime, own)
    _, rank, used = counts.tolist()
    starts = starts[:rank]
    pivots[columns[starts]] = NO_PIVOT
    echelon = Rows(starts, lengths[:rank], starts, columns[:used].copy(), values[:used].copy())
    return echelon, sources[:rank]
