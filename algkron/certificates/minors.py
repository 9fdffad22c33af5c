"""The minors of a matrix of polynomials, and row operations that keep their ideals."""

from functools import cache
from itertools import combinations
from math import comb

from algkron import limits, progress
from algkron.certificates.spans import coefficient_matrix
from algkron.exact import integers
from algkron.exact.functions import FunctionField
from algkron.ideals.rings import Polynomial

Matrix = list[list[Polynomial]]


def independent_rows(matrix: Matrix) -> Matrix:
    """Return a reduced basis over ℚ of the rows."""
    entries = [entry for row in matrix for entry in row]
    if not any(entries):
        return []
    coefficients, monomials = coefficient_matrix(entries)
    rows = integers.row_echelon(coefficients.reshape(len(matrix), -1)).rows
    context = entries[0].context()
    return [
        [context.from_dict({m: c for m, c in zip(monomials, own) if c}) for own in row]
        for row in rows.reshape(len(rows), len(matrix[0]), -1).tolist()
    ]


def without_constant_pivots(matrix: Matrix, functions: FunctionField) -> tuple[int, Matrix]:
    """Eliminate by each constant entry, and return their number with what is left."""
    count = 0
    while True:
        matrix = independent_rows(matrix)
        places = ((i, j) for i, row in enumerate(matrix) for j, x in enumerate(row) if x)
        place = next(((i, j) for i, j in places if matrix[i][j].is_constant()), None)
        if place is None:
            return count, matrix
        top = matrix.pop(place[0])
        pivot = top.pop(place[1])
        for row in matrix:
            below = row.pop(place[1])
            row[:] = [pivot * x - functions.times(below, y) for x, y in zip(row, top)]
        count += 1


def minors(matrix: Matrix, order: int, functions: FunctionField) -> list[Polynomial]:
    """Expand every minor along its last row, with the smaller ones shared."""
    height, width = len(matrix), len(matrix[0]) if matrix else 0
    count = comb(height, order) * comb(width, order)
    limits.require("cases", 5 * count, "five times the number of minors")

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Polynomial:
        total = functions.context.constant(0 if rows else 1)
        for place, j in enumerate(columns):
            if entry := matrix[rows[-1]][j]:
                smaller = minor(rows[:-1], columns[:place] + columns[place + 1 :])
                total += (-1) ** place * functions.times(entry, smaller)
        return total

    found: list[Polynomial] = []
    for rows in combinations(range(height), order):
        progress.report(f"minors: {len(found):,} of {count:,}")
        found += [minor(rows, columns) for columns in combinations(range(width), order)]
    return found
