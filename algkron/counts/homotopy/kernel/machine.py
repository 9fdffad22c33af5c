"""The interpreter, and Gaussian elimination, on eight lanes. The last cell is for scratch."""

import numpy as np

from algkron.base.compiling import compiled
from algkron.counts.homotopy.instructions import (
    COPY,
    MINUS,
    MINUS_PRODUCT,
    PLUS,
    PLUS_PRODUCT,
    RECIPROCAL,
    TIMES,
)
from algkron.counts.homotopy.kernel.lanes import (
    load,
    minus,
    minus_product,
    plus,
    plus_product,
    reciprocal,
    store,
    times,
    widest,
    zero,
)
from algkron.counts.homotopy.stepping import LANES

_PIVOT = 0.01  # A pivot is kept if its square is this share of the largest.


@compiled
def get(memory: np.ndarray, cell: int, lane: int) -> complex:
    """Read one lane of a cell."""
    return complex(memory[cell, lane], memory[cell, LANES + lane])


@compiled
def put(memory: np.ndarray, cell: int, lane: int, value: complex) -> None:
    """Write one lane of a cell."""
    memory[cell, lane], memory[cell, LANES + lane] = value.real, value.imag


@compiled
def solve(memory: np.ndarray, start: int, order: int, width: int, used: int) -> None:
    """In a block [M | B] whose rows are `width` apart, turn the columns up to `used` into M⁻¹B."""
    scratch = len(memory) - 1
    for c in range(order):
        top, largest = start + c * width, zero()
        for r in range(c, order):
            largest = widest(largest, load(memory, start + r * width + c))
        store(memory, scratch, largest)
        for lane in range(LANES):
            row, enough = top, _PIVOT * memory[scratch, lane]
            while row < start + (order - 1) * width and (
                memory[row + c, lane] ** 2 + memory[row + c, LANES + lane] ** 2 < enough
            ):
                row, enough = row + width, 0.99 * memory[scratch, lane]
            for j in range(c, used if row != top else c):
                for k in (lane, LANES + lane):
                    memory[top + j, k], memory[row + j, k] = memory[row + j, k], memory[top + j, k]
        inverse = reciprocal(load(memory, top + c))
        for j in range(top + c + 1, top + used):
            store(memory, j, times(load(memory, j), inverse))
        for row in range(top + width, start + order * width, width):
            factor = load(memory, row + c)
            for j in range(c + 1, used):
                rest = minus_product(load(memory, row + j), factor, load(memory, top + j))
                store(memory, row + j, rest)
    for r in range(order - 2, -1, -1):
        row = start + r * width
        for j in range(order, used):
            rest = load(memory, row + j)
            for c in range(r + 1, order):
                rest = minus_product(
                    rest, load(memory, row + c), load(memory, start + c * width + j)
                )
            store(memory, row + j, rest)


@compiled
def run(memory: np.ndarray, rows: np.ndarray) -> None:
    """Carry out instructions."""
    for i in range(len(rows)):
        operation, target, a, b = rows[i, 0], rows[i, 1], rows[i, 2], rows[i, 3]
        if operation == TIMES:
            store(memory, target, times(load(memory, a), load(memory, b)))
        elif operation == PLUS_PRODUCT:
            total = plus_product(load(memory, rows[i, 4]), load(memory, a), load(memory, b))
            store(memory, target, total)
        elif operation == MINUS_PRODUCT:
            total = minus_product(load(memory, rows[i, 4]), load(memory, a), load(memory, b))
            store(memory, target, total)
        elif operation == PLUS:
            store(memory, target, plus(load(memory, a), load(memory, b)))
        elif operation == MINUS:
            store(memory, target, minus(load(memory, a), load(memory, b)))
        elif operation == COPY:
            store(memory, target, load(memory, a))
        elif operation == RECIPROCAL:
            store(memory, target, reciprocal(load(memory, a)))
        else:
            start, order = np.int64(target), np.int64(a)
            for r in range(order):
                for c in range(order):
                    store(memory, start + (2 * r + 1) * order + c, zero())
                for lane in range(LANES):
                    memory[start + (2 * r + 1) * order + r, lane] = 1.0
            solve(memory, start, order, 2 * order, 2 * order)


@compiled
def evaluate(
    memory: np.ndarray, rows: np.ndarray, first: int, points: np.ndarray, outputs: np.ndarray
) -> None:
    """Fill in a row of `outputs` for each row of `points`."""
    for start in range(0, len(points), LANES):
        count = min(LANES, len(points) - start)
        for lane in range(count):
            for i in range(points.shape[1]):
                put(memory, first + i, lane, points[start + lane, i])
        run(memory, rows)
        for lane in range(count):
            for i in range(outputs.shape[1]):
                outputs[start + lane, i] = get(memory, i, lane)
