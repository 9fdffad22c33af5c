"""Independent draws from the conditional distribution of a decomposable model.

Along a junction tree, the cases' levels on each new clique are permuted within the strata of its
separator. No table is listed and no Markov basis is needed.
"""

import random
from math import prod
from typing import Any

import numpy as np

from algkron import limits, progress
from algkron.exact.sparse import distinct_rows
from algkron.inference.tests.sampling import DRAWS, Sample, in_parallel, require_kept, stream
from algkron.inference.tests.scores import Ordering, score
from algkron.models.junction import JunctionTree
from algkron.tables.sparse import Table

_BUDGET = 10**9  # steps of the kernel, of a few nanoseconds each
_FEWEST = 200
_BATCH = 25_000  # tables that NumPy draws at a time
_CHUNK = 3 * 10**7  # steps between two looks at Ctrl-C
_FEW_CELLS, _FEW_CASES = 20, 10**5  # up to which NumPy draws a two-way table about as fast


class _Urns:
    """The cliques' cells that hold cases, as `kernel.urns.sample` takes them."""

    def __init__(self, tree: JunctionTree, table: Table, listed: bool) -> None:
        sizes, rows, counts = tree.model.sizes, table.cells.astype(np.int64), table.counts
        strides = [prod(sizes[v + 1 :]) if listed else 0 for v in range(len(sizes))]
        cliques, links, strata, margins, factors, places = [], [], [], [], [], []
        cells_of_rows: list[np.ndarray] = []  # for each clique, the cell of each row of the data
        self.means, start, linked, counted = np.full(len(rows), float(table.total)), 0, 0, 0
        for number, (clique, separator) in enumerate(zip(tree.cliques, tree.separators)):
            new = [v for v in clique if v not in separator]
            found, cell_of_row = distinct_rows(rows[:, [*separator, *new]])
            margin = np.zeros(len(found), dtype=np.int64)
            np.add.at(margin, cell_of_row, counts)
            if uniform := list(tree.faces[number]) == [()]:
                limits.require("cells", sizes[new[0]], "the levels of a uniform variable")
                found, cell_of_row = np.arange(sizes[new[0]])[:, None], rows[:, new[0]]
                margin = np.ones(len(found), dtype=np.int64)
            stratum = distinct_rows(found[:, : len(separator)])[1]
            firsts = np.flatnonzero(np.diff(stratum, prepend=-1))
            factors.append(margin / np.add.reduceat(margin, firsts)[stratum])
            self.means *= factors[-1][cell_of_row]
            above = (
                cells_of_rows[tree.parents[number]] if separator else np.zeros(len(rows), dtype=int)
            )
            links.append(np.zeros(np.ptp(above) + 1, dtype=np.int64))
            links[-1][above - above.min()] = stratum[cell_of_row]
            link = linked - above.min()
            cliques.append([max(tree.parents[number], 0), counted, len(firsts), link, uniform])
            strata.append(start + firsts)
            margins.append(margin)
            places.append(found[:, len(separator) :] @ np.array([strides[v] for v in new]))
            cells_of_rows.append(start + cell_of_row)
            start, linked, counted = (
                start + len(found),
                linked + len(links[-1]),
                counted + len(firsts),
            )
        self.capacity = min(table.total, tree.model.size, prod(map(len, margins)))
        limits.require("entries", self.capacity * (len(cliques) + 6) // 4, "the words for one draw")
        parts: tuple[list[Any], ...] = links, [*strata, [start]], margins, factors, places
        self.margins = margins
        self.arrays = np.array(cliques, dtype=np.int64), *map(np.concatenate, parts)


def _is_small_two_way(tree: JunctionTree, urns: _Urns, total: int) -> bool:
    if len(tree.cliques) != 2 or tree.separators[1] or any(list(own) == [()] for own in tree.faces):
        return False
    return prod(len(own) - 1 for own in urns.margins) <= _FEW_CELLS and total <= _FEW_CASES


def _two_way_scores(urns: _Urns, kind: int, count: int, seed: int) -> np.ndarray:
    """Draw the cells one by one, each hypergeometric given those before it. No kernel is needed."""
    (rows, columns), rng = urns.margins, np.random.default_rng(seed)
    scores, total, left = np.zeros(count), rows.sum(), np.tile(columns[:, None], count)
    for row, below in zip(rows.tolist(), total - rows.cumsum()):
        wanted, others = np.full(count, row), left.sum(axis=0)
        for column, own in zip(columns.tolist(), left):
            others = others - own
            if not others.any():
                drawn = wanted
            else:
                drawn = rng.hypergeometric(own, others, wanted) if below else own.copy()
            own -= drawn
            wanted, low = wanted - drawn, int(drawn.min())
            terms = [score(kind, x, row * column / total) for x in range(low, drawn.max() + 1)]
            scores += np.array(terms)[drawn - low]
    return scores


def _by_the_kernel(
    urns: _Urns,
    table: Table,
    size: int,
    ordering: Ordering,
    steps: int | None,
    keep: bool,
    rng: random.Random,
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Return the statistics in batches, and the tables if they are kept."""
    from algkron.inference.tests.kernel.urns import sample

    listed = keep or ordering.function is not None

    def chunk(count: int, state: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
        scores = np.empty(count)
        tables = np.zeros((count, size) if listed else (0, 0), dtype=np.int64)
        work = sample(
            *urns.arrays, table.total, urns.capacity, ordering.kind, state, scores, tables
        )
        return scores, tables, work

    cost = chunk(1, stream(rng))[2] + listed * (size + 3000)
    count = steps or min(DRAWS, max(_BUDGET // cost, _FEWEST))
    count = require_kept(count, size, steps is None) if keep else count
    limits.require("work", count * cost // 2, "the work of the draws")
    length = max(1, min(_CHUNK // cost, count // 2, 2**21 // size if listed else count))
    jobs = [(min(length, count - start), stream(rng)) for start in range(0, count, length)]
    statistics, kept = [], []
    for scores, tables, _ in in_parallel(chunk, jobs):
        statistics.append(scores if ordering.function is None else ordering.apply(tables))
        kept += [tables] * keep
        progress.report(f"{sum(map(len, statistics)):,} of {count:,} draws")
    return statistics, kept


def draw(
    tree: JunctionTree,
    table: Table,
    ordering: Ordering,
    steps: int | None,
    keep: bool,
    rng: random.Random,
) -> Sample:
    """Draw `steps` tables, or by default as many as the budget allows."""
    model, listed = tree.model, keep or ordering.function is not None
    if listed:
        limits.require("entries", _FEWEST * model.size // 10, "a tenth of the cells of the draws")
    urns = _Urns(tree, table, listed)
    kept: list[np.ndarray] = []
    if not listed and _is_small_two_way(tree, urns, table.total):
        count = steps or DRAWS
        limits.require("work", 15 * count * _FEW_CELLS, "the work of the draws")
        jobs = [
            (urns, ordering.kind, min(_BATCH, count - start), rng.getrandbits(64))
            for start in range(0, count, _BATCH)
        ]
        statistics = list(in_parallel(_two_way_scores, jobs))
    else:
        statistics, kept = _by_the_kernel(urns, table, model.size, ordering, steps, keep, rng)
    if ordering.function is None:
        observed = sum(
            score(ordering.kind, *pair) for pair in zip(table.counts.tolist(), urns.means)
        )
    else:
        observed = ordering.apply(table.array().reshape(1, -1))[0]
    return Sample.independent(
        np.concatenate(statistics), observed, ordering, np.vstack(kept) if keep else None
    )
