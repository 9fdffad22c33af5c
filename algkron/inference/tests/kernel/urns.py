"""Independent draws along a junction tree; see `algkron.inference.tests.independent`.

A group is some cases that agree on the cliques so far. Each clique splits the groups.
"""

import numpy as np

from algkron.base.compiling import compiled
from algkron.inference.tests.kernel.lines import draw, score, uniform

Array = np.ndarray

LINE = 100
"""What one draw along a line costs, in cases drawn from an urn."""


@compiled
def _share(
    count: int, part: int, whole: int, free: bool, line: Array, floors: Array, state: Array
) -> int:
    """Draw how many of `count` cases fall in `part` of `whole` places; `free` ones are reused."""
    if part == whole or part == 0:
        return count if part else 0
    if free:
        start = count // whole
        line[0, 0], line[0, 1] = start, count - start
        return start + draw(line[0, :2], line[1, :2], floors[:2], -np.log(whole - 1.0), state)
    start = min(max(int(count * (part / whole)), count + part - whole, 0), count, part)
    line[0, 0], line[0, 1] = start, count - start
    line[0, 2], line[0, 3] = part - start, whole - part - count + start
    return start + draw(line[0], line[1], floors, 0.0, state)


@compiled
def sample(
    cliques: Array, links: Array, strata: Array, margins: Array, factors: Array, places: Array,
    total: int, capacity: int, kind: int, state: Array, scores: Array, tables: Array,
) -> int:  # fmt: skip
    """Fill `scores`, and `tables` if it has rows, with draws. Return the work that it took.

    A row of `cliques` is its parent, its first stratum, its number of strata, where its `links`
    start, less the parent's first cell, and whether it is uniform. Stratum s has the cells from
    `strata[s]` to `strata[s + 1]`, and a link leads from a cell of the parent to a stratum.
    """
    cells, sizes = np.zeros((capacity, len(cliques)), dtype=np.int32), np.empty(capacity, np.int64)
    means, order = np.empty(capacity), np.empty(capacity, dtype=np.int64)
    ends, left = np.empty(len(strata) + 1, dtype=np.int64), margins.copy()
    line, floors = np.ones((2, 4), dtype=np.int64), np.zeros(4)
    line[1, 1] = line[1, 2] = -1
    chosen, shares = np.empty(len(margins), dtype=np.int64), np.zeros(len(margins), dtype=np.int64)
    urn, work = np.empty(min(total, LINE * capacity), dtype=np.int32), 0
    for number in range(len(scores)):
        groups, sizes[0], means[0] = 1, total, total
        for k in range(len(cliques)):
            parent, first, count, link, free = cliques[k]
            for s in range(count + 1):
                ends[s] = 0
            for g in range(groups):
                ends[1 + (links[link + cells[g, parent]] if count > 1 else 0)] += 1
            for s in range(count):
                ends[s + 1] += ends[s]
            for g in range(groups):
                s = links[link + cells[g, parent]] if count > 1 else 0
                order[ends[s]], ends[s] = g, ends[s] + 1
            for s in range(count):
                begin, start, stop = (
                    ends[s - 1] if s else 0,
                    strata[first + s],
                    strata[first + s + 1],
                )
                whole = 0
                for cell in range(start, stop):
                    left[cell], whole = margins[cell], whole + margins[cell]
                cheap = not free and whole <= min(
                    len(urn), LINE * (ends[s] - begin - 1) * (stop - start - 1)
                )
                filled = 0
                for cell in range(start, stop if cheap else start):
                    for _ in range(margins[cell]):
                        urn[filled], filled = cell, filled + 1
                for g in order[begin : ends[s]]:
                    size, found = sizes[g], 0
                    if cheap or (free and size <= LINE * whole):
                        for _ in range(size):
                            at = int(uniform(state) * whole)
                            cell = start + at
                            if not free:
                                whole -= 1
                                cell, urn[at] = urn[at], urn[whole]
                            if shares[cell] == 0:
                                chosen[found], found = cell, found + 1
                            shares[cell] += 1
                        work += size
                    else:
                        rest = whole
                        for cell in range(start, stop):
                            if size == 0:
                                break
                            if size == rest and not free:
                                share = left[cell]
                            else:
                                share = _share(
                                    size, left[cell], rest, free > 0, line, floors, state
                                )
                                work += LINE
                            size, rest = size - share, rest - left[cell]
                            left[cell] -= 0 if free else share
                            if share:
                                chosen[found], shares[cell], found = cell, share, found + 1
                        whole -= 0 if free else sizes[g]
                    for i in range(found - 1, -1, -1):  # The first piece stays in the group's row.
                        piece, cell = groups if i else g, chosen[i]
                        for earlier in range(k if i else 0):
                            cells[piece, earlier] = cells[g, earlier]
                        cells[piece, k], sizes[piece], shares[cell] = cell, shares[cell], 0
                        means[piece], groups = means[g] * factors[cell], groups + (i > 0)
                    work += 4 + found * (2 + k // 8)
        scores[number] = 0
        for g in range(groups):
            scores[number] += score(kind, float(sizes[g]), means[g])
            if len(tables):
                at = 0
                for cell in cells[g]:
                    at += places[cell]
                tables[number, at] = sizes[g]
        work += 6 * groups
    return work
