"""The simplex method in exact arithmetic: slow, and always right."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from algkron import limits


class Optimum(NamedTuple):
    """A primal solution x, and a dual solution y with Aᵀy ≥ c and b·y = c·x."""

    primal: list[Fraction]
    dual: list[Fraction]


def maximize(a: np.ndarray, b: Sequence[int], c: Sequence[int]) -> Optimum | None:
    """Maximise c·x over integers' A x = b ≥ 0, x ≥ 0; None if infeasible. It must be bounded."""
    height, width = a.shape
    limits.require("entries", (height + 2) * (width + height + 1), "the entries of an exact LP")
    # The tableau is kept in integers: its true entries are these over `scale`.
    table = np.zeros((height + 2, width + height + 1), dtype=object)
    table[:height] = np.column_stack([a, np.eye(height, dtype=int), np.array(b, dtype=object)])
    table[height, :width] = [-cost for cost in c]
    table[-1] = -table[:height].sum(axis=0)  # Phase one drives the artificial variables to 0.
    basis, scale = list(range(width, width + height)), 1

    def pivot(row: int, column: int) -> None:
        nonlocal table, scale
        kept = table[row] * (1 if table[row, column] > 0 else -1)
        table = (table * kept[column] - np.outer(table[:, column], kept)) // scale
        table[row], basis[row], scale = kept, column, kept[column]

    def optimise(objective: int) -> None:
        while (improving := np.flatnonzero(table[objective, :width] < 0)).size:  # Bland's rule
            column = int(improving[0])
            rows = [i for i in range(height) if table[i, column] > 0]
            ratios = [(Fraction(table[i, -1], table[i, column]), basis[i], i) for i in rows]
            pivot(min(ratios)[2], column)

    optimise(height + 1)
    if table[-1, -1]:
        return None
    for row in range(height):
        if basis[row] >= width and (usable := np.flatnonzero(table[row, :width])).size:
            pivot(row, int(usable[0]))
    optimise(height)
    values = dict(zip(basis, table[:height, -1]))
    return Optimum(
        [Fraction(values.get(j, 0), scale) for j in range(width)],
        [Fraction(y, scale) for y in table[height, width:-1]],
    )
