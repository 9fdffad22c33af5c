"""Jacobi's method for a symmetric eigenproblem, on one thread."""

import math

import numpy as np

from algkron.base.compiling import compiled


@compiled
def diagonalise(matrix: np.ndarray, vectors: np.ndarray) -> None:
    """Rotate a matrix until it is diagonal to rounding; the rows of `vectors` turn with it."""
    order, largest, turned = len(matrix), 0.0, True
    for p in range(order):
        for q in range(order):
            largest = max(largest, abs(matrix[p, q]))
    while turned:
        turned = False
        for p in range(order):
            for q in range(p + 1, order):
                off, first, second = matrix[p, q], matrix[p, p], matrix[q, q]
                if not abs(off) > 1e-16 * largest:
                    continue
                turned, ratio = True, (second - first) / (2 * off)
                tangent = math.copysign(1.0, ratio) / (abs(ratio) + math.sqrt(1 + ratio * ratio))
                cosine = 1 / math.sqrt(1 + tangent * tangent)
                sine = tangent * cosine
                for k in range(order):
                    a, b = matrix[p, k], matrix[q, k]
                    matrix[p, k], matrix[q, k] = cosine * a - sine * b, sine * a + cosine * b
                    a, b = vectors[p, k], vectors[q, k]
                    vectors[p, k], vectors[q, k] = cosine * a - sine * b, sine * a + cosine * b
                matrix[p, p], matrix[q, q] = first - tangent * off, second + tangent * off
                matrix[p, q] = matrix[q, p] = 0.0
                for k in range(order):
                    matrix[k, p], matrix[k, q] = matrix[p, k], matrix[q, k]
