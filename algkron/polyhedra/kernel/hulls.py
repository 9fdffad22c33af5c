"""Double description, and the search through a polytope's vertices that calls it for each.

Normaliz and cddlib take milliseconds to start on a cone, and there are tens of thousands.
"""

from typing import NamedTuple

import numpy as np

from algkron.base.compiling import compiled
from algkron.polyhedra.kernel.trees import Forest, weight_at
from algkron.polyhedra.kernel.vectors import make_primitive, slot

FULL = -1
_GUESSES = 6  # lengths of an edge at which a known vertex is looked for


@compiled
def _dot(rows: np.ndarray, i: int, others: np.ndarray, j: int) -> int:
    total = 0
    for x in range(rows.shape[1]):
        total += rows[i, x] * others[j, x]
    if abs(total) > 2**40:
        raise OverflowError
    return total


@compiled
def _combine(target: np.ndarray, a: int, first: np.ndarray, b: int, second: np.ndarray) -> None:
    for x in range(len(target)):
        target[x] = a * first[x] - b * second[x]
    make_primitive(target)


@compiled
def _are_adjacent(zeros: np.ndarray, count: int, p: int, q: int, words: int, least: int) -> bool:
    """Tell whether no third ray is tight wherever two are. Their common set goes to the last
    row.
    """
    last, size = len(zeros) - 1, 0
    for k in range(words):
        zeros[last, k] = bits = zeros[p, k] & zeros[q, k]
        while bits and size < least:
            bits, size = bits & (bits - 1), size + 1
    for r in range(count if size >= least else 0):
        k = 0
        while k < words and zeros[r, k] & zeros[last, k] == zeros[last, k]:
            k += 1
        if k == words and r != p and r != q:
            return False
    return size >= least


@compiled
def extreme_rays(
    rows: np.ndarray, lines: np.ndarray, rays: np.ndarray, zeros: np.ndarray, values: np.ndarray
) -> tuple[int, int]:
    """Cut the span of `lines` by rows·r ≥ 0, and return the numbers of rays and of lines left.

    Row i is tight on ray r if bit i % 60 of `zeros[r, i // 60]` is set. With no room it is FULL.
    """
    count, left, words = 0, len(lines), len(rows) // 60 + 1
    for i in range(len(rows)):
        word, bit, p = i // 60, 1 << i % 60, 0
        for r in range(count):
            values[r] = _dot(rays, r, rows, i)
        while p < left and not _dot(lines, p, rows, i):
            p += 1
        if p < left:  # A line becomes a ray, and everything else slides along it onto the plane.
            height, left = _dot(lines, p, rows, i), left - 1
            for x in range(rays.shape[1]):
                rays[count, x], lines[p, x] = (
                    lines[p, x] * (1 if height > 0 else -1),
                    lines[left, x],
                )
            for q in range(left):
                _combine(lines[q], abs(height), lines[q], _dot(lines, q, rows, i), rays[count])
            for r in range(count):
                _combine(rays[r], abs(height), rays[r], values[r], rays[count])
                zeros[r, word] |= bit
            for k in range(words):
                zeros[count, k] = 2**60 - 1 if k < word else bit - 1 if k == word else 0
            count += 1
            continue
        end = count
        for q in range(count):
            for p in range(count if values[q] < 0 else 0):
                if values[p] > 0 and _are_adjacent(
                    zeros, count, p, q, words, len(lines) - left - 2
                ):
                    if end + len(lines) + 1 >= len(rays):
                        return FULL, left
                    _combine(rays[end], values[p], rays[q], values[q], rays[p])
                    for k in range(words):
                        zeros[end, k] = zeros[len(zeros) - 1, k]
                    values[end], end = 0, end + 1
        count = 0
        for r in range(end):
            if values[r] >= 0:
                for x in range(rays.shape[1]):
                    rays[count, x] = rays[r, x]
                for k in range(words):
                    zeros[count, k] = zeros[r, k] | (bit if k == word and not values[r] else 0)
                count += 1
    return count, left


class Found(NamedTuple):
    """The least vertex of each orbit, with the orbit's size, and a `table` to look it up in.

    It was reached along an edge: `inner` selects that edge, and `back` points along it. `counts`
    holds how many are known, and how many of those are done.
    """

    vertices: np.ndarray
    sizes: np.ndarray
    inner: np.ndarray
    back: np.ndarray
    table: np.ndarray
    counts: np.ndarray


@compiled
def least_image(vertex: np.ndarray, group: np.ndarray, image: np.ndarray) -> tuple[int, int]:
    """Write the least image of a vertex. Return an element that gives it, and the orbit's size."""
    best, fixing = 0, 0
    for g in range(len(group)):
        x = 0
        while x < len(vertex) and vertex[group[g, x]] == vertex[group[best, x]]:
            x += 1
        if x == len(vertex):
            fixing += 1
        elif vertex[group[g, x]] < vertex[group[best, x]]:
            best, fixing = g, 1
    for x in range(len(vertex)):
        image[x] = vertex[group[best, x]]
    return best, len(group) // fixing


@compiled
def _tight(planes: np.ndarray, vertex: np.ndarray, slacks: np.ndarray, rows: np.ndarray) -> int:
    """List the inequalities that are tight at a vertex. Each column of `planes` ends in a
    constant.
    """
    size, count = len(vertex), 0
    for i in range(planes.shape[1]):
        slacks[i] = planes[size, i]
    for x in range(size):
        entry, row = np.int32(vertex[x]), planes[x]
        for i in range(planes.shape[1] if entry else 0):
            slacks[i] += entry * row[i]
    for i in range(planes.shape[1]):
        if slacks[i] == 0:
            if count == len(rows):
                raise OverflowError
            for x in range(size):
                rows[count, x] = planes[x, i]
            count += 1
    return count


@compiled
def explore(
    forest: Forest,
    walls: np.ndarray,
    divisor: int,
    planes: np.ndarray,
    span: np.ndarray,
    found: Found,
    steps: int,
    near: np.ndarray,
) -> int:
    """Find the neighbours of so many more vertices, if the known inequalities give their edges.

    At a vertex where they allow a direction that is no edge, stop. Then `near` has the edges there
    and last that direction, and their number is returned. `walls` is the table of the normals.
    """
    size, group, counts = planes.shape[0] - 1, forest.group, found.counts
    rows, slacks = np.empty((1200, size), np.int64), np.empty(planes.shape[1], np.int32)
    rays, zeros = np.empty((len(near), size), np.int64), np.empty((len(near), 21), np.int64)
    values, stack = np.empty(len(near), np.int64), np.empty(4096, np.int64)
    other, image, inner = (
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
    )
    point = np.zeros((size + 1, 1, size), np.int64)
    for x in range(size):
        point[1 + x, 0, x] = 1
    for _ in range(steps):
        if counts[1] == counts[0] or counts[0] + len(near) > len(found.vertices):
            break
        vertex, lines = found.vertices[counts[1]], span.copy()
        tight = _tight(planes, vertex, slacks, rows)
        count, left = extreme_rays(rows[:tight], lines, rays, zeros, values)
        if count == FULL:
            raise OverflowError
        edges, bad = 0, lines[0] if left else rays[0]
        for r in range(0 if left else count):
            length = 0
            for guess in range(1, _GUESSES + 1):
                for x in range(size):
                    other[x] = vertex[x] + guess * rays[r, x]
                if other.min() < 0:
                    break
                least_image(other, group, image)
                if found.table[slot(found.table, found.vertices, image)] >= 0:
                    length = guess
                    break
            if not length:
                for x in range(size):
                    image[x], inner[x] = rays[r, x], 0
                sign = make_primitive(image)
                for x in range(size):
                    image[x] *= sign
                    for i in range(tight):
                        inner[x] += rows[i, x] * (zeros[r, i // 60] >> i % 60 & 1)
                wall = walls[slot(walls, forest.normals, image)]
                if wall >= 0:
                    for x in range(size):
                        point[0, 0, group[forest.moves[wall], x]] = inner[x]
                    length = weight_at(forest, wall, point, size + 1, np.int64(1), stack) // divisor
                if not length:
                    bad = rays[r]
                    continue
                for x in range(size):
                    other[x] = vertex[x] + length * rays[r, x]
                g, orbit = least_image(other, group, image)
                place = slot(found.table, found.vertices, image)
                if found.table[place] < 0:
                    new = counts[0]
                    found.table[place], found.sizes[new], counts[0] = new, orbit, new + 1
                    for x in range(size):
                        found.vertices[new, x] = image[x]
                        found.inner[new, x], found.back[new, x] = (
                            inner[group[g, x]],
                            -rays[r, group[g, x]],
                        )
            for x in range(size):
                near[edges, x] = rays[r, x]
            edges += 1
        if left or edges < count:
            for x in range(size):
                near[edges, x] = bad[x]
            return edges + 1
        counts[1] += 1
    return 0


@compiled
def index_rows(rows: np.ndarray, table: np.ndarray) -> None:
    """Enter different rows in an empty table."""
    for i in range(len(rows)):
        table[slot(table, rows, rows[i])] = i
