"""Linear algebra modulo one prime, and the way back to small fractions."""

from fractions import Fraction
from math import lcm

import numpy as np
from flint import nmod_mat

from algkron.base.budget import Budget
from algkron.exact import modular
from algkron.exact.fields import WordField

PRIME = 2**31 - 1
FIELD = WordField(PRIME)


def product(left: np.ndarray, right: np.ndarray, budget: Budget) -> np.ndarray:
    """Multiply two matrices."""
    sizes = left.size + right.size + len(left) * right.shape[1]
    budget.spend(60 + sizes / 30 + left.size * right.shape[1] / 4000)
    return modular.matmul(left, right, PRIME)


def _flint(matrix: np.ndarray, budget: Budget) -> nmod_mat:
    budget.spend(10 + matrix.size * (0.2 + min(matrix.shape) / 2000))
    return nmod_mat(*matrix.shape, matrix.ravel().tolist(), PRIME)


def rank(matrix: np.ndarray, budget: Budget) -> int:
    """Return the rank."""
    return int(_flint(matrix, budget).rank())


def _reduced(matrix: np.ndarray, budget: Budget) -> tuple[nmod_mat, list[int]]:
    echelon, count = _flint(matrix, budget).rref()
    pivots, column = [], 0
    for row in range(count):
        while not int(echelon[row, column]):
            column += 1
        pivots.append(column)
    return echelon, pivots


def independent(rows: np.ndarray, budget: Budget) -> list[int]:
    """Return the rows that are not in the span of earlier ones."""
    return _reduced(rows.T, budget)[1]


def kernel(matrix: np.ndarray, budget: Budget) -> np.ndarray:
    """Return the reduced basis of the kernel, as rows."""
    echelon, pivots = _reduced(matrix, budget)
    free = sorted(set(range(matrix.shape[1])).difference(pivots))
    budget.spend(len(free) * (len(pivots) / 2 + matrix.shape[1] / 200))
    basis = np.zeros((len(free), matrix.shape[1]), dtype=np.int64)
    for vector, column in zip(basis, free):
        vector[pivots] = [-int(echelon[row, column]) % PRIME for row in range(len(pivots))]
        vector[column] = 1
    return basis


def lifted(vector: np.ndarray) -> dict[int, int] | None:
    """Read residues as small fractions, and return those without denominators, by position."""
    entries: dict[int, Fraction] = {}
    for i in np.flatnonzero(vector).tolist():
        if (number := modular.reconstruct(int(vector[i]), PRIME)) is None:
            return None
        entries[i] = number
    scale = lcm(*(number.denominator for number in entries.values()))
    return {i: int(number * scale) for i, number in entries.items()}
