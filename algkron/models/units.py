"""The independent groups of variables in a toric model, over which a score splits."""

from typing import NamedTuple

import numpy as np

from algkron.exact import lattices
from algkron.models.hierarchical import Hierarchical
from algkron.models.toric import Toric
from algkron.models.veronese import SegreVeronese


class Unit(NamedTuple):
    """Some `positions` of a state, and the `rows` of the matrix that depend on them alone.

    `matrix` holds those rows, with a column for each of the unit's `states`.
    """

    positions: list[int]
    rows: list[int]
    states: np.ndarray
    matrix: np.ndarray


def units(model: Toric) -> list[Unit]:
    """Split a model into units that share out all its rows and positions."""
    if isinstance(model, Hierarchical):
        number = {v: i for i, (group, _) in enumerate(model.groups) for v in group}
        rows: list[list[int]] = [[] for _ in model.groups]
        for face, span in zip(model.faces[1:], model.face_rows[1:]):
            rows[number[face[0]]] += span
        found = [Unit([], [0], np.zeros((1, 0), dtype=np.int64), np.ones((1, 1), dtype=np.int64))]
        for (group, part), own in zip(model.groups, rows):
            found.append(Unit(list(group), own, part.states.array(), part.matrix[1:]))
        return found
    found, position, row = [], 0, 0
    for piece in model.independent_parts() if isinstance(model, SegreVeronese) else [model]:
        states, matrix = piece.states.array(), piece.matrix
        positions = list(range(position, position := position + states.shape[1]))
        found.append(Unit(positions, list(range(row, row := row + len(matrix))), states, matrix))
    return found


def winners(unit: Unit, fields: np.ndarray) -> np.ndarray:
    """Mark, for each column of `fields`, the unit's states with the highest score.

    `fields` is an integer array with a row for each row of the whole matrix.
    """
    scores = lattices.product(unit.matrix.T, fields[unit.rows])
    return np.asarray(scores == scores.max(axis=0))
