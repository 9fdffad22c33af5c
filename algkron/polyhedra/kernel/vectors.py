"""Integer vectors: elimination without fractions, and a table that numbers different ones."""

import math

import numpy as np

from algkron.base.compiling import compiled

LARGEST = 2**30
"""No entry is larger, so that two products add up within a word."""


@compiled
def make_primitive(vector: np.ndarray) -> int:
    """Divide a vector by its content, and return the sign of its first entry that is not zero."""
    content, sign = 0, 0
    for i in range(len(vector) - 1, -1, -1):
        if vector[i]:
            content, sign = (
                (math.gcd(content, vector[i]) if content != 1 else 1),
                1 if vector[i] > 0 else -1,
            )
    for i in range(len(vector)):
        if content > 1:
            vector[i] //= content
        if abs(vector[i]) > 2**20:
            raise OverflowError
    return sign


@compiled
def slot(table: np.ndarray, rows: np.ndarray, vector: np.ndarray) -> int:
    """Return the place in `table` that holds the number of an equal row, or else −1."""
    code = 0
    for x in vector:
        code = (code ^ x) * 6364136223846793005 + 1442695040888963407
    place = (code >> 24) & (len(table) - 1)
    while table[place] >= 0:
        j = 0
        while j < len(vector) and rows[table[place], j] == vector[j]:
            j += 1
        if j == len(vector):
            break
        place = (place + 1) & (len(table) - 1)
    return place


@compiled
def eliminate(matrix: np.ndarray, count: int) -> int:
    """Clear the first columns, above and below; return the last pivot, or 0 if they are
    dependent.
    """
    previous, (height, width) = 1, matrix.shape
    for c in range(count):
        row = c
        while row < height and not matrix[row, c]:
            row += 1
        if row == height:
            return 0
        for j in range(c, width):
            matrix[row, j], matrix[c, j] = matrix[c, j], matrix[row, j]
        pivot = matrix[c, c]
        for i in range(height):
            factor = matrix[i, c]
            for j in range(c + 1, width if i != c and (factor or pivot != previous) else 0):
                value = pivot * matrix[i, j] - factor * matrix[c, j]
                matrix[i, j] = value * previous if abs(previous) == 1 else value // previous
                if abs(matrix[i, j]) > LARGEST:
                    raise OverflowError
        previous = pivot
    return previous


@compiled
def dual(rays: np.ndarray, cone: np.ndarray, work: np.ndarray, result: np.ndarray) -> None:
    """For k independent rays, write k functionals that are each positive on one and zero on the
    others, and then n − k that vanish on all. The entries of the latter are maximal minors.
    """
    k, n = len(cone), rays.shape[1]
    for i in range(n):
        for j in range(k):
            work[i, j] = rays[cone[j], i]
        for j in range(n):
            work[i, k + j] = i == j
    sign = 1 if eliminate(work, k) > 0 else -1
    for i in range(n):
        for j in range(n):
            result[i, j] = sign * work[i, k + j]


@compiled
def duals(rays: np.ndarray, cones: np.ndarray, first: int, out: np.ndarray) -> None:
    """Write the rows of each cone's `dual` from `first` on."""
    n = rays.shape[1]
    work, result = np.empty((n, n + cones.shape[1]), np.int64), np.empty((n, n), np.int64)
    for c in range(len(cones)):
        dual(rays, cones[c], work, result)
        for i in range(first, n):
            for j in range(n):
                out[c, i - first, j] = result[i, j]


@compiled
def independent(
    rays: np.ndarray, sums: np.ndarray, after: np.ndarray, cones: np.ndarray, marks: np.ndarray
) -> None:
    """Mark, for each sum i, the cones past `after[i]` whose rays are independent of its own."""
    n, k, d = rays.shape[1], sums.shape[1], cones.shape[1]
    work, result = np.empty((n, n + k), np.int64), np.empty((n, n), np.int64)
    images, small = np.empty((len(rays), n - k), np.int64), np.empty((n - k, d), np.int64)
    alive = np.empty(len(rays), np.bool_)
    for s in range(len(sums)):
        dual(rays, sums[s], work, result)
        for r in range(len(rays)):
            alive[r] = False
            for i in range(n - k):
                value = 0
                for j in range(n):
                    value += result[k + i, j] * rays[r, j]
                if abs(value) > LARGEST:
                    raise OverflowError
                images[r, i], alive[r] = value, alive[r] or value != 0
        for c in range(after[s] + 1, len(cones)):
            j = 0
            while j < d and alive[cones[c, j]]:
                for i in range(n - k):
                    small[i, j] = images[cones[c, j], i]
                j += 1
            marks[s, c] = j == d and eliminate(small, d) != 0
