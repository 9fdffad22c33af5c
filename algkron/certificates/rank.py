"""The checker's own rank modulo a prime, apart from the search's tuned elimination.

A slip in `exact.echelon` would otherwise both find a false rank and confirm it. Small matrices go
to FLINT. Large ones are halved recursively, so that the work is in exact matrix products.
"""

import numpy as np

from algkron.exact.fields import WordField
from algkron.exact.modular import matmul, remainder

_FLINT_ENTRIES = 250_000  # Past this, handing the entries to FLINT costs more than products do.


def rank(matrix: np.ndarray, field: WordField) -> int:
    """Return the rank of a matrix of residues."""
    if matrix.size <= _FLINT_ENTRIES:
        return field.rank(matrix)
    half = (len(matrix) + 1) // 2
    pivots, top = _reduce(matrix[:half], field.prime)
    rest = _clear(matrix[half:], pivots, top, field.prime)
    return len(pivots) + rank(np.delete(rest, pivots, axis=1), field)


def _clear(rows: np.ndarray, pivots: list[int], basis: np.ndarray, prime: int) -> np.ndarray:
    """Subtract from `rows` what makes them zero in the pivot columns of a reduced basis."""
    return remainder(rows - matmul(rows[:, pivots], basis, prime), prime)


def _reduce(rows: np.ndarray, prime: int) -> tuple[list[int], np.ndarray]:
    """Return pivot columns, and a basis of the row space that is the identity on them."""
    if not rows.any():
        return [], rows[:0]
    if len(rows) == 1:
        pivot = int(np.flatnonzero(rows)[0])
        return [pivot], remainder(rows * pow(int(rows[0, pivot]), -1, prime), prime)
    half = len(rows) // 2
    first, top = _reduce(rows[:half], prime)
    second, bottom = _reduce(_clear(rows[half:], first, top, prime), prime)
    return first + second, np.vstack([_clear(top, second, bottom, prime), bottom])
