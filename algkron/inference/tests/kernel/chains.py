"""A Markov chain on tables; see `algkron.inference.tests.chains`.

Move i adds `steps[starts[i]:starts[i + 1]]` to those `cells`.
"""

import numpy as np

from algkron.base.compiling import compiled
from algkron.inference.tests.kernel.lines import draw, extent, ratio, score, uniform

Array = np.ndarray

GIBBS = 25
"""What a draw along a move costs, in single steps."""


@compiled
def scatter(
    table: Array, starts: Array, cells: Array, steps: Array, count: int, state: Array
) -> None:
    """Go anywhere along each of `count` random moves, whatever the tables' chances."""
    counts, floors = np.empty(len(table), dtype=np.int64), np.zeros(len(table))
    for _ in range(count):
        move = int(uniform(state) * (len(starts) - 1))
        first, stop = starts[move], starts[move + 1]
        for j in range(first, stop):
            counts[j - first] = table[cells[j]]
        low, high = extent(counts, steps[first:stop], floors)
        t = min(low + int(uniform(state) * (high - low + 1)), high)
        for j in range(first, stop):
            table[cells[j]] += t * steps[j]


@compiled
def run(
    table: Array, last: Array, starts: Array, cells: Array, steps: Array, tilts: Array,
    wide: Array, floors: Array, fitted: Array, kind: int, probes: Array, thinning: int,
    checks: int, state: Array, records: Array, tables: Array,
) -> int:  # fmt: skip
    """Look at the table after every `thinning` steps; return how often it had no negative cell.

    Each such table is copied to `last`. Its score and its products with the `probes` add to the
    next row of `records`, and it goes in `tables` if that has rows. A `wide` move gets a draw
    along its whole line, and any other one Metropolis step. `floors` has an entry for each step.
    """
    counts, found = np.empty(len(table), dtype=np.int64), 0
    for _ in range(checks):
        for _ in range(thinning):
            pick = uniform(state) * (len(starts) - 1)
            move = int(pick)
            first, stop, t = starts[move], starts[move + 1], 1 if pick - move < 0.5 else -1
            if wide[move]:
                for j in range(first, stop):
                    counts[j - first] = table[cells[j]]
                t = draw(counts, steps[first:stop], floors[first:stop], tilts[move], state)
            else:
                top, bottom, simple = 1.0, 1.0, tilts[move] == 0 and stop - first <= 32
                for j in range(first, stop):
                    count, step = table[cells[j]], t * steps[j]
                    counts[j - first] = count
                    if step == 1:
                        bottom *= count + 1 if count >= 0 else floors[j]
                    elif step == -1:
                        top *= count if count > 0 else floors[j]
                    else:
                        simple = False
                if not simple:
                    own = steps[first:stop]
                    top, bottom = ratio(counts, own, floors[first:stop], tilts[move], 0, t), 1.0
                if uniform(state) * bottom >= top:
                    continue
            for j in range(first, stop):
                table[cells[j]] += t * steps[j]
        if table.min() >= 0:
            for cell in range(len(table)):
                last[cell] = count = table[cell]
                records[found, 0] += score(kind, float(count), fitted[cell])
                for i in range(len(probes)):
                    records[found, i + 1] += probes[i, cell] * (count - fitted[cell])
                if len(tables):
                    tables[found, cell] = count
            found += 1
    return found
