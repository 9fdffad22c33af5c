"""A few known variables on which a parameter depends algebraically.

With the parameter they are a circuit of the algebraic matroid, which the gradients at a random
point represent. Its polynomial has few variables, so it can be interpolated at a high degree.
"""

from collections.abc import Sequence

import numpy as np

from algkron.exact import integers
from algkron.exact.fields import WordField


def small_circuits(
    field: WordField, gradients: np.ndarray, known: Sequence[int], targets: Sequence[int]
) -> list[list[int]]:
    """Return some known variables for each target, given the gradient of each variable as a row."""
    simplest = sorted(known, key=lambda x: np.count_nonzero(gradients[x]))
    tableau = field.row_echelon(gradients[[*simplest, *targets]].T)
    basis = integers.pivots(tableau)
    circuits = []
    for column in tableau[:, len(simplest) :].T:
        places = _shrunk(field, tableau[:, : len(simplest)], basis.copy(), column)
        circuits.append(sorted(simplest[place] for place in places if place < len(simplest)))
    return circuits


def _shrunk(
    field: WordField, tableau: np.ndarray, basis: np.ndarray, target: np.ndarray
) -> list[int]:
    """Exchange one element of the basis at a time, as long as the target then needs fewer.

    A column that is proportional to the target in several rows can stand for all of those.
    """
    while (used := np.flatnonzero(target)).size:
        ratios = field.mul(tableau[used], field.power(target[used], -1)[:, None])
        replaced = (ratios[:, None] == ratios).sum(axis=0) * (ratios != 0)
        brought = 1 + np.count_nonzero(tableau[target == 0], axis=0)
        place, column = np.unravel_index((replaced - brought).argmax(), replaced.shape)
        if replaced[place, column] <= brought[column]:
            break
        row, both = used[place], np.column_stack([tableau, target])
        pivot = field.mul(both[row], field.power(both[row, [column]], -1))
        both = field.add(both, -field.mul(both[:, [column]], pivot))
        both[row], basis[row] = pivot, column
        tableau, target = both[:, :-1], both[:, -1]
    return basis[used].tolist()
