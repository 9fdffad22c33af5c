"""Moves for a chain: a Markov basis where that is within reach, and basic moves elsewhere."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, product
from math import comb, prod
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.errors import TooLargeError
from algkron.exact import integers, lattices
from algkron.exact.sparse import largest
from algkron.marginal.paths import expand
from algkron.models.hierarchical import HIERARCHICAL, MARGINS, Hierarchical
from algkron.models.toric import Toric
from algkron.models.variables import Face
from algkron.toric import markov_basis

_BASIS_CELLS = 48  # up to this many cells of the face, its Markov basis is tried
_SPLIT_CELLS = 256  # and so many of a hierarchical model that splits into smaller ones
_BASIS_ENTRIES = 200_000  # of the moves, past which that attempt is given up
_BASIC = 2 * 10**6  # entries of the basic moves; past that they are a sample
_REDUCED = 300  # cells up to which a reduced basis of the lattice is added


class Pool(NamedTuple):
    """Move i adds `steps[starts[i]:starts[i + 1]]` to those `cells` of the face."""

    starts: np.ndarray
    cells: np.ndarray
    steps: np.ndarray
    connected: bool


Block = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The length of each of some moves, and their cells and steps."""


def _sparse(rows: np.ndarray) -> Block:
    rows = rows[abs(rows).max(axis=1, initial=0) < 2**20].astype(np.int64)
    places = np.nonzero(rows)
    return np.count_nonzero(rows, axis=1), places[1], rows[places]


def _markov(model: Toric, alive: np.ndarray) -> Block | None:
    whole = model.fact(HIERARCHICAL)
    splits = whole and model.size <= _SPLIT_CELLS and whole.decomposition() is not None
    if not splits and (alive.sum() > _BASIS_CELLS or largest(model.matrix) > 100):
        return None
    with suppress(TooLargeError), limits.set_to(matrix=_BASIS_ENTRIES, entries=_BASIS_ENTRIES):
        if splits or alive.all():
            moves = markov_basis(model).moves.array()
            moves = moves[~moves[:, ~alive].any(axis=1)][:, alive]
        else:
            moves = markov_basis(model.matrix[:, alive]).moves.array()
        return _sparse(moves) if largest(moves) < 2**20 else None
    return None


def _nonfaces(model: Hierarchical) -> list[Face]:
    """Return the smallest sets of variables that do not interact."""
    faces, varying = set(model.faces), [v for v, size in enumerate(model.sizes) if size > 1]
    wider = ((*face, v) for face in model.faces for v in varying if not face or v > face[-1])
    return [s for s in wider if s not in faces and faces.issuperset(combinations(s, len(s) - 1))]


def _basic(model: Toric, alive: np.ndarray, rng: np.random.Generator) -> Iterator[Block]:
    """Yield the alternating cubes on two levels of each variable of a smallest non-face."""
    whole = model.fact(MARGINS)
    if whole is None or whole.size > limits.get("entries"):
        return
    places = np.full(whole.size, -1)
    places[whole.states.indices(model.states.array()[alive])] = np.arange(alive.sum())
    nonfaces = _nonfaces(whole)
    for variables in nonfaces:
        own = [whole.sizes[v] for v in variables]
        grid = np.moveaxis(places.reshape(whole.sizes), variables, range(len(own))).reshape(
            *own, -1
        )
        shape = [*(comb(size, 2) for size in own), grid.shape[-1]]
        room = _BASIC // (len(nonfaces) << len(own)) + 1
        if prod(shape) <= room:
            *pairs, rest = np.indices(shape).reshape(len(shape), -1)
            levels = [np.array(np.triu_indices(n, 1))[:, pair] for n, pair in zip(own, pairs)]
        else:
            rest, firsts = (
                rng.integers(shape[-1], size=room),
                [rng.integers(n, size=room) for n in own],
            )
            levels = [
                np.array([x, (x + rng.integers(1, n, size=room)) % n]) for n, x in zip(own, firsts)
            ]
        corners = list(product((0, 1), repeat=len(own)))
        cells = np.column_stack(
            [grid[(*(x[c] for x, c in zip(levels, at)), rest)] for at in corners]
        )
        cells = cells[(cells >= 0).all(axis=1)]
        signs = np.tile([(-1) ** sum(corner) for corner in corners], len(cells))
        yield np.full(len(cells), len(corners)), cells.ravel(), signs


def _fundamental(matrix: np.ndarray, fitted: np.ndarray) -> Block:
    """Return a move for each cell outside a basis of full cells, which alone make up for it."""
    order = np.argsort(-fitted, kind="stable")
    echelon, denominator = integers.row_echelon(matrix[:, order])
    pivots = integers.pivots(echelon)
    rank = len(pivots)
    free = np.setdiff1d(np.arange(len(order)), pivots)
    rows = np.column_stack([-echelon[:, free].T, np.full(len(free), denominator)])
    rows = rows // np.gcd.reduce(rows, axis=1)[:, None]
    small = abs(rows).max(axis=1) < 2**20
    lengths, places, steps = _sparse(rows)
    owners = expand(np.zeros(len(lengths), dtype=np.int64), lengths)[0]
    columns = np.where(places == rank, free[small][owners], pivots[np.minimum(places, rank - 1)])
    return lengths, order[columns], steps


def find(model: Toric, fitted: np.ndarray, rng: np.random.Generator) -> Pool:
    """Return moves on the cells whose fitted value is positive."""
    alive = fitted > 0
    limits.require("entries", 4 * model.parameter_count * model.size, "four times the statistics")
    if (basis := _markov(model, alive)) is not None:
        blocks = [basis]
    else:
        matrix = model.matrix[:, alive]
        blocks = [*_basic(model, alive, rng), _fundamental(matrix, fitted[alive])]
        if alive.sum() <= _REDUCED:
            blocks.append(_sparse(lattices.reduced(lattices.kernel(matrix))))
    lengths, cells, steps = (np.concatenate(part).astype(np.int64) for part in zip(*blocks))
    return Pool(np.concatenate([[0], np.cumsum(lengths)]), cells, steps, basis is not None)
