"""Linear algebra modulo one prime, paid for from a budget, and the way back to small fractions.

Each price is about the microseconds that the step takes.
"""

from fractions import Fraction
from math import lcm

import numpy as np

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


def _pay_to_eliminate(matrix: np.ndarray, budget: Budget) -> None:
    budget.spend(10 + matrix.size * (0.2 + min(matrix.shape) / 2000))


def rank(matrix: np.ndarray, budget: Budget) -> int:
    """Return the rank."""
    _pay_to_eliminate(matrix, budget)
    return FIELD.rank(matrix)


def independent(rows: np.ndarray, budget: Budget) -> list[int]:
    """Return the rows that are not in the span of earlier ones."""
    _pay_to_eliminate(rows, budget)
    return FIELD.pivots(rows.T)


def kernel(matrix: np.ndarray, budget: Budget) -> np.ndarray:
    """Return the reduced basis of the kernel, as rows."""
    _pay_to_eliminate(matrix, budget)
    basis = FIELD.kernel(matrix)
    nullity, width = basis.shape
    budget.spend(nullity * ((width - nullity) / 2 + width / 200))  # for reading it from FLINT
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
