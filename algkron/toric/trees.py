"""Minimal Markov bases of group-based trees, as toric fibre products along the inner edges.

A column gives each edge a label, and its monomial has one parameter for each edge's label. Whether
a tree splits at an edge is not assumed but counted, so only what does not split is completed.
"""

from collections.abc import Iterator

import numpy as np

from algkron.exact import lattices
from algkron.toric import markov, products
from algkron.toric.engine import Engine
from algkron.toric.products import Cells, Side


def _distinct(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first of each kind of column, in sorted order, and the kind of each."""
    _, firsts, kinds = np.unique(labels.T, axis=0, return_index=True, return_inverse=True)
    return firsts, kinds.ravel()


def minimal(labels: np.ndarray, ends: np.ndarray, engine: Engine) -> Cells:
    """Return a minimal Markov basis, given the labels of the edges and their two ends."""
    firsts, kinds = _distinct(labels)
    distinct, copies = labels[:, firsts], np.flatnonzero(firsts[kinds] != np.arange(len(kinds)))
    moves = {2: products.quadrics(distinct, len(firsts))} | _higher(distinct, ends, engine)
    linear = np.column_stack([firsts[kinds[copies]], copies])[:, :, None]
    return {1: linear} | {degree: firsts[cells] for degree, cells in moves.items()}


def _halves(ends: np.ndarray) -> Iterator[list[list[int]]]:
    """Yield the edges on the two sides of each inner edge. Both lists start with that edge."""
    for edge, (node, _) in enumerate(ends.tolist()):
        near, reached = [edge], [node]
        for own in reached:
            new = [e for e in np.flatnonzero((ends == own).any(axis=1)).tolist() if e not in near]
            near += new
            reached += [ends[e].sum() - own for e in new]
        if 1 < len(near) < len(ends):
            yield [near, [edge, *(e for e in range(len(ends)) if e not in near)]]


def _higher(labels: np.ndarray, ends: np.ndarray, engine: Engine) -> Cells:
    """Return the minimal moves of degree above 2, for columns that are distinct."""
    for halves in sorted(_halves(ends), key=lambda both: max(map(len, both))):
        halves.sort(key=len)  # Components are found on the left, which is the dearer.
        separator, parts = labels[halves[0][0]], [_distinct(labels[own]) for own in halves]
        counts = [np.bincount(separator[firsts]) for firsts, _ in parts]
        if counts[0] @ counts[1] != labels.shape[1]:
            continue
        sides, places = [], []
        for edges, (firsts, kinds), own in zip(halves, parts, counts):
            part = labels[edges][:, firsts]
            private = np.arange(len(firsts)) - (own.cumsum() - own)[part[0]]
            numbers = part[0] * own.max() + private
            margins = np.zeros((len(edges), len(own) * own.max()), dtype=np.int64)
            margins[:, numbers] = part
            moves = {d: numbers[cells] for d, cells in _higher(part, ends[edges], engine).items()}
            sides.append(Side(list(margins), own, moves))
            places.append(private[kinds])
        table = np.zeros((len(counts[0]), counts[0].max(), counts[1].max()), dtype=np.int64)
        table[separator, *places] = np.arange(labels.shape[1])
        return products.lifts(table, sides)

    rows = [own == label for own in labels for label in np.unique(own)]
    matrix = np.array(rows, dtype=np.int64)
    found = markov.minimal(lattices.kernel(matrix), matrix, None, engine)
    return {d: found.select(found.degrees == d).cells(d) for d in found.tally() if d > 2}
