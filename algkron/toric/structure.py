"""Minimal Markov bases of hierarchical models, from their structure where they have one."""

from collections.abc import Callable
from functools import cache
from itertools import combinations
from math import comb, prod

import numpy as np

from algkron import limits
from algkron.models.hierarchical import Hierarchical
from algkron.models.variables import Face
from algkron.toric import markov, products
from algkron.toric.engine import Engine
from algkron.toric.problem import Problem
from algkron.toric.products import Cells, Side

Solver = Callable[[tuple[int, ...], tuple[Face, ...], int], Cells]


def minimal(model: Hierarchical, engine: Engine) -> Cells:
    """Return a minimal Markov basis. Only irreducible parts go through a completion."""
    model = model.induced([v for v, size in enumerate(model.sizes) if size > 1])

    @cache  # The parts of a regular graph, such as the squares of a ladder, recur.
    def moves(sizes: tuple[int, ...], facets: tuple[Face, ...], lowest: int) -> Cells:
        return _moves(Hierarchical(sizes, facets), lowest, moves, engine)

    try:
        return moves(model.sizes, model.facets, 1) if model.sizes else {}
    finally:
        moves.cache_clear()  # It refers to itself, and would hold its arrays until a collection.


def _moves(model: Hierarchical, lowest: int, of_part: Solver, engine: Engine) -> Cells:
    """Return the moves of degree at least `lowest`, which is 1 or 3."""
    variables = range(len(model.sizes))
    shared = [v for v in model.covered if all(v in facet for facet in model.facets)]
    uniform = [v for v in variables if v not in model.covered]
    if shared or uniform:
        kept = [v for v in model.covered if v not in shared]
        part = model.induced(kept)
        inner = of_part(part.sizes, part.facets, lowest) if kept else {}
        return _copies(_table(model, shared, kept, uniform), inner)
    cut, cycle = model.decomposition(), _binary_cycle(model)
    if cut is None and cycle is None:
        found = _completed(model, engine)
        return {degree: cells for degree, cells in found.items() if degree >= lowest}
    quadrics = {2: products.quadrics(model.margin_cells(), model.size)} if lowest <= 2 else {}
    if cut is not None:
        return quadrics | _fibre_product(model, *cut, of_part)
    return quadrics | {4: _quartics(cycle or [])}


def _table(model: Hierarchical, *groups: list[int]) -> np.ndarray:
    """Return the numbers of the cells, with one axis for each group of variables."""
    shape = [prod(model.sizes[v] for v in group) for group in groups]
    order = [v for group in groups for v in group]
    return np.arange(model.size).reshape(model.sizes).transpose(order).reshape(shape)


def _copies(table: np.ndarray, inner: Cells) -> Cells:
    """Copy the moves to each slice, and join the cells that differ in uniform variables."""
    limits.require("entries", len(table) * sum(map(len, inner.values())), "the number of moves")
    moves = {d: table[:, cells, 0].reshape(-1, 2, d) for d, cells in inner.items()}
    if table.shape[2] > 1:
        ends = np.broadcast_arrays(table[:, :, :1], table[:, :, 1:])
        moves[1] = np.stack(ends, axis=-1).reshape(-1, 2, 1)
    return moves


def _completed(model: Hierarchical, engine: Engine) -> Cells:
    problem = Problem(model)
    moves = markov.minimal(problem.basis, problem.hints, None, engine)
    return {degree: moves.select(moves.degrees == degree).cells(degree) for degree in moves.tally()}


def _fibre_product(
    model: Hierarchical, separator: list[int], left: list[int], right: list[int], of_part: Solver
) -> Cells:
    """Lift the moves of degree above 2 from the two sides of a complete separator."""
    table, sides = _table(model, separator, left, right), []
    for own, count in zip((left, right), table.shape[1:]):
        part = model.induced(separator + own)
        moves = of_part(part.sizes, part.facets, 3)
        sides.append(Side(list(part.margin_cells()), np.full(len(table), count), moves))
    return products.lifts(table, sides)


def _binary_cycle(model: Hierarchical) -> list[int] | None:
    """Return the variables in their order around the graph, if that is one cycle of bits."""
    count, facets = len(model.sizes), model.facets
    if set(model.sizes) != {2} or set(map(len, facets)) != {2} or len(facets) != count:
        return None
    order = [0]
    for v in order:
        neighbours = [sum(facet) - v for facet in facets if v in facet]
        if len(neighbours) != 2:
            return None
        order += [u for u in neighbours if u not in order][:1]
    return order if len(order) == count else None


def _quartics(order: list[int]) -> np.ndarray:
    """Return the moves that a binary cycle needs beside its quadrics.

    Keep three edges, and on each other one fix whether its ends agree. What is left is a triangle,
    with its one move. Develin and Sullivant bound the degree by 4 in Markov Bases of Binary Graph
    Models.
    """
    count, bits = len(order), 1 << (len(order) - 1 - np.array(order))
    limits.require("entries", comb(count, 3) << (count - 3), "the number of moves")
    cells, moves = np.arange(2**count), []
    for i, j, k in combinations(range(count), 3):
        a, b = bits[i:j].sum(), bits[j:k].sum()
        c = cells[-1] - a - b
        patterns = cells[cells & bits[[i, j, k]].sum() == 0]
        moves.append(patterns[:, None, None] ^ [[0, a + b, a + c, b + c], [a, b, c, a + b + c]])
    return np.concatenate(moves)
