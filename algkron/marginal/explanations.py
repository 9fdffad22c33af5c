"""Saying in a table's own labels why a face leaves states out."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from algkron.base.budget import Budget
from algkron.models.hierarchical import MARGINS, Hierarchical
from algkron.models.junction import JunctionTree
from algkron.models.toric import Toric
from algkron.models.variables import Face
from algkron.tables.sparse import Table

Cell = tuple[Face, tuple[int, ...]]
_FORCED = 200  # events listed that no empty margin explains


def labelled(
    table: Table, variables: Sequence[int], levels: Sequence[int]
) -> tuple[tuple[Any, Any], ...]:
    """Return a marginal cell as (variable, label) pairs."""
    names = list(table.levels)
    return tuple((names[v], table.levels[names[v]][level]) for v, level in zip(variables, levels))


def _phrase(table: Table, cell: Cell) -> str:
    names = table.printed_names
    terms = [f"{names[v]} = {label}" for v, (_, label) in zip(cell[0], labelled(table, *cell))]
    return " and ".join([", ".join(terms[:-1]), terms[-1]] if len(terms) > 1 else terms)


def _empty_margins(model: Hierarchical, table: Table) -> Iterator[Cell]:
    """Yield the empty marginal cells that lie in no larger empty one."""
    for face in model.faces[1:]:
        filled = np.zeros([model.sizes[v] for v in face], dtype=bool)
        filled[tuple(table.cells[:, face].T)] = True
        minimal = ~filled
        for axis in range(len(face)):
            minimal &= filled.any(axis=axis, keepdims=True)
        yield from ((face, tuple(levels)) for levels in np.argwhere(minimal).tolist())


def explain(
    model: Toric, table: Table, tree: JunctionTree | None, surviving: np.ndarray
) -> Iterator[str]:
    """Yield the empty margins, and then the other events that the margins rule out."""
    whole = model.fact(MARGINS)
    empty = list(_empty_margins(whole, table)) if whole else []
    sizes = model.states.levels
    if tree is None:
        blocks = [(tuple(range(len(sizes))), model.states.array(), surviving)]
        empty = [(f, x) for f, x in empty if (blocks[0][1][:, f] == x).all(axis=1).any()]
    else:
        masks = ((clique, surviving[tree.cells(i)]) for i, clique in enumerate(tree.cliques))
        blocks = [
            (c, tree.model.induced(c).states.array(), mask) for c, mask in masks if not mask.all()
        ]
    yield from (f"no case has {_phrase(table, cell)}" for cell in empty)
    known = list(empty)
    budget = Budget(_FORCED)
    for variables, states, alive in blocks:
        column = {v: i for i, v in enumerate(variables)}

        def inside(
            cell: Cell, states: np.ndarray = states, column: dict[int, int] = column
        ) -> np.ndarray:
            return (states[:, [column[v] for v in cell[0]]] == cell[1]).all(axis=1)

        unexplained = ~alive
        for cell in (cell for cell in known if column.keys() >= set(cell[0])):
            unexplained &= ~inside(cell)
        while unexplained.any():
            if not budget.affords(1):
                yield "the margins rule out further events"
                return
            levels = dict(zip(variables, states[unexplained.argmax()].tolist()))
            for v in variables:  # Drop every condition that is not needed.
                wider = {w: level for w, level in levels.items() if w != v}
                if not (inside((tuple(wider), tuple(wider.values()))) & alive).any():
                    levels = wider
            known.append((tuple(levels), tuple(levels.values())))
            unexplained &= ~inside(known[-1])
            yield f"the margins together rule out {_phrase(table, known[-1])}"
