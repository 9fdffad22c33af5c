"""The volume of a lattice polytope, by walking through a regular triangulation.

Random heights on the points lift them to a polytope whose lower facets are simplices. Each is a
basis of a linear program, and its neighbours are one pivot of the dual simplex method away.
Floats choose each pivot, and integers confirm that the new basis is a lower facet.
"""

import random
from collections.abc import Iterator

import numpy as np

from algkron import limits, progress
from algkron.exact import integers, lattices
from algkron.exact.sparse import largest

_BATCH = 2**19  # entries of the tableaux that are pivoted at once

Batch = tuple[np.ndarray, np.ndarray]
"""Some bases, and their tableaux."""


class _Tie(Exception):
    """The heights are not generic, or floats chose wrongly."""


def _first_tableau(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return independent columns B, and |det B|·B⁻¹A in the lattice that the columns generate."""
    rows, denominator = integers.row_echelon(points)
    echelon = rows.astype(object)
    # In these coordinates B is d·I, so the lattice's determinant gives B's index in it.
    covolume = abs(int(integers.to_flint(lattices.span(echelon.T)).det()))
    index = abs(denominator) ** len(rows) // covolume
    return integers.pivots(echelon), echelon * index // denominator


def _entering(tableaux: np.ndarray, exactly: bool) -> np.ndarray:
    """Return the column that enters for each row of each tableau, or −1 at the boundary."""
    rows, costs = tableaux[:, :-1], tableaux[:, -1:]
    below = np.where(rows < 0, -rows, 1)
    if exactly:
        shift = 2 * largest(below).bit_length() + 1  # Different quotients stay different.
        ratios = (costs.astype(object) << shift) // below
    else:
        ratios = costs.astype(float) / below.astype(float)
    ratios = np.where(rows < 0, ratios, ratios.max() * 2 + 1)
    return np.where((rows < 0).any(axis=2), ratios.argmin(axis=2), -1)


def _pivoted(
    tableaux: np.ndarray, volumes: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Take one pivot in each tableau, without fractions."""
    if 2 * largest(tableaux[:, :-1]) * largest(tableaux) >= 2**63:
        tableaux = tableaux.astype(object)
    every = np.arange(len(tableaux))
    row, column = tableaux[every, rows], tableaux[every, :, columns]
    pivots = row[every, columns][:, None, None]
    result = (column[:, :, None] * row[:, None] - tableaux * pivots) // volumes[:, None, None]
    result[every, rows] = -row
    return result


def _neighbours(
    batch: Batch, volumes: np.ndarray, sources: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> Iterator[Batch]:
    """Yield, in batches, what some pivots in the tableaux at `sources` lead to."""
    bases, tableaux = batch
    step = max(1, _BATCH // tableaux[0].size)
    for start in range(0, len(sources), step):
        own, row, column = (x[start : start + step] for x in (sources, rows, columns))
        others = bases[own]
        others[np.arange(len(own)), row] = column
        yield others, _pivoted(tableaux[own], volumes[own], row, column)


def _walk(basis: np.ndarray, start: np.ndarray, rng: random.Random, exactly: bool) -> int:
    rank, count = start.shape
    bits = 100 if exactly else 38
    heights = [0 if j in basis else 1 + rng.getrandbits(bits) for j in range(count)]
    first = np.vstack([start, np.array(heights, dtype=object) * start[0, basis[0]]])
    # A batch is pivoted only when its turn comes, so the stack holds one batch for each level.
    waiting: list[Iterator[Batch]] = [iter([(basis[None], lattices.narrowed(first)[None])])]
    seen, held, total = {np.sort(basis).tobytes()}, [0], 0
    while waiting:
        if (batch := next(waiting[-1], None)) is None:
            waiting.pop()
            held.pop()
            continue
        bases, tableaux = batch
        if ((tableaux[:, -1] > 0).sum(axis=1) != count - rank).any():
            raise _Tie
        volumes = tableaux[np.arange(len(bases)), 0, bases[:, 0]]
        total += sum(volumes.tolist())
        entering = _entering(tableaux, exactly or tableaux.dtype == object)
        sources, rows = np.nonzero(entering >= 0)
        others = bases[sources]
        others[np.arange(len(rows)), rows] = columns = entering[sources, rows]
        fresh = []
        for k, key in enumerate(map(bytes, np.sort(others))):
            if key not in seen:
                seen.add(key)
                fresh.append(k)
        limits.require("cases", len(seen), "the simplices of a triangulation, at the least,")
        limits.require(
            "work", 4 * len(seen) * start.size, "the work of a triangulation, at the least,"
        )
        progress.report(f"volume: {len(seen):,} simplices")
        waiting.append(_neighbours(batch, volumes, sources[fresh], rows[fresh], columns[fresh]))
        held.append(tableaux.size)
        limits.require("matrix", 4 * sum(held), "four times the tableaux of a triangulation")
    return total


def volume(points: np.ndarray) -> int:
    """Return the normalised volume of the hull of some columns, in the lattice that they generate.

    The rows must span a row of ones.
    """
    distinct = np.array(list(dict.fromkeys(map(tuple, points.T.tolist()))), dtype=object).T
    basis, start = _first_tableau(distinct)
    rng, exactly = random.Random(0), False
    while True:
        try:
            return _walk(basis, start, rng, exactly)
        except _Tie:
            exactly = True
