"""Exact linear algebra on integer matrices, through FLINT."""

from math import gcd
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat

from algkron.exact.inputs import integer_array


def to_flint(matrix: np.ndarray) -> fmpz_mat:
    """Convert a two-dimensional integer array."""
    return fmpz_mat(*matrix.shape, matrix.ravel().tolist())


def from_flint(matrix: fmpz_mat) -> np.ndarray:
    """Convert back, to int64 where that is safe."""
    entries = list(map(int, matrix.entries()))
    return integer_array(entries).reshape(matrix.nrows(), matrix.ncols())


def rank(matrix: np.ndarray) -> int:
    """Return the rank over ℚ."""
    return int(to_flint(matrix).rank())


def pivots(echelon: np.ndarray) -> np.ndarray:
    """Return the column of the first nonzero entry in each row."""
    return (echelon != 0).argmax(axis=1) if echelon.size else np.zeros(0, dtype=int)


class RowEchelon(NamedTuple):
    """The nonzero `rows` of a reduced row echelon form, times their common `denominator`."""

    rows: np.ndarray
    denominator: int

    @property
    def pivots(self) -> np.ndarray:
        """The first columns that are independent."""
        return pivots(self.rows)


def row_echelon(matrix: np.ndarray) -> RowEchelon:
    """Eliminate over ℚ, without fractions."""
    scaled, denominator, count = to_flint(matrix).rref()
    return RowEchelon(from_flint(scaled)[:count], int(denominator))


def common_rows(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return integer rows that span the intersection of two row spaces over ℚ."""
    kernel, nullity = to_flint(np.vstack([first, second]).T).nullspace()
    combinations = from_flint(kernel)[: len(first), :nullity].T
    rows = from_flint(to_flint(combinations) * to_flint(first)).tolist()
    return integer_array([[x // gcd(*row) for x in row] for row in rows if any(row)])
