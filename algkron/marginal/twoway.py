"""The number of two-way tables with given margins, by dynamic programming over the rows.

With a variable x_j for each column, the rows with the sum r have the generating function h_r, the
sum of all monomials of degree r. The count is the coefficient of x^columns in the product of these.
By Lagrange's interpolation formula,

    h_r = Σ_i x_i^r Π_{j ≠ i} 1 / (1 − x_j / x_i).

The state is an array over the partial sums of the columns so far. There, x_a / x_b with a < b
moves one step along the axes a, …, b − 1. So a division by 1 − x_a / x_b is a running sum, and the
cost of a row does not depend on r.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import comb, prod

import numpy as np
from flint import fmpz

from algkron import limits, progress

_COPIES = 4  # of the array that are held at once
_CALL = 500  # entries that cost as much as one call of NumPy


def _shifted(array: np.ndarray, steps: Sequence[int]) -> np.ndarray:
    """Multiply by a monomial, and drop what leaves the array."""
    result = np.zeros_like(array)
    kept = tuple(slice(max(size - step, 0)) for size, step in zip(array.shape, steps))
    result[tuple(slice(step, None) for step in steps)] = array[kept]
    return result


def _divide(array: np.ndarray, a: int, b: int, modulus: int) -> None:
    """Divide by 1 − x_a / x_b, in place."""
    if b == a + 1:
        np.cumsum(array, axis=a, out=array)
    else:
        layers = np.moveaxis(array, range(a, b), range(b - a))
        later, earlier = (slice(1, None),) * (b - a - 1), (slice(-1),) * (b - a - 1)
        for t in range(1, len(layers)):
            layers[t][later] += layers[t - 1][earlier]
    array %= modulus


def _with_row(array: np.ndarray, r: int, modulus: int) -> np.ndarray:
    """Multiply by h_r. For j > i, the factor is expanded as −(x_i/x_j) / (1 − x_i/x_j)."""
    last, total = array.ndim, np.zeros_like(array)
    for i in range(last + 1):
        steps = [r + last - axis if axis >= i else 0 for axis in range(last)]
        if any(step >= size for step, size in zip(steps, array.shape)):
            continue
        term = _shifted(array, steps)
        for j in (j for j in range(last + 1) if j != i):
            _divide(term, min(i, j), max(i, j), modulus)
        total += (-1) ** (last - i) * term
    return total % modulus


def _shape(columns: Sequence[int]) -> list[int]:
    return [total + 1 for total in accumulate(columns[:-1])]


def _primes(rows: Sequence[int], columns: Sequence[int]) -> Iterator[int]:
    """Yield primes whose product exceeds the count, so small that no running sum overflows."""
    left = min(
        prod(comb(total + len(others) - 1, total) for total in sorted(own)[:-1])
        for own, others in ((rows, columns), (columns, rows))
    )
    candidate = 2**62 // (sum(columns) + len(columns))
    while left:
        candidate -= 1
        if fmpz(candidate).is_prime():
            left //= candidate
            yield candidate


def _cost(rows: Sequence[int], columns: Sequence[int]) -> int:
    return len(rows) * len(columns) ** 2 * (prod(_shape(columns)) + _CALL * sum(columns[:-2]))


def count(rows: Sequence[int], columns: Sequence[int]) -> int | None:
    """Return the number of tables, or None if that is past the limits."""
    rows, columns = (sorted(filter(None, own)) for own in (rows, columns))
    if len(rows) == 1 or len(columns) == 1:
        return 1
    rows, columns = min((rows, columns), (columns, rows), key=lambda pair: _cost(*pair))
    shape = _shape(columns)
    if _COPIES * prod(shape) > limits.get("matrix") or _cost(rows, columns) > limits.get("work"):
        return None
    primes = list(_primes(rows, columns))
    if len(primes) * _cost(rows, columns) > limits.get("work"):
        return None

    found, product = 0, 1
    for prime in primes:
        array = np.zeros(shape, dtype=np.int64)
        array.flat[0] = 1
        for number, r in enumerate(rows, 1):
            progress.report(f"row {number} of {len(rows)}, modulo {len(primes)} primes in turn")
            array = _with_row(array, r, prime)
        # The Chinese remainder theorem.
        found += product * ((int(array.flat[-1]) - found) * pow(product, -1, prime) % prime)
        product *= prime
    return found
