"""Finding the cones of one wall that hold a point.

A node of the tree is a functional, and its children hold the cones above, below and across it. So
a search visits two of the three. A leaf lists cones, and each has a signed functional for a facet.
"""

import math
from typing import NamedTuple

import numpy as np

from algkron.base.compiling import compiled
from algkron.polyhedra.kernel.vectors import dual, make_primitive, slot

_LEAF, _CANDIDATES, _SAMPLE = 4, 40, 100


class Forest(NamedTuple):
    """The trees of all walls. Wall h, with the normal `normals[h]`, is the image of the wall at
    `roots[h]` under the permutation `group[moves[h]]`.

    A row of `nodes` is a functional and its first child, or −1 less a first cone, and an end. An
    entry of `facets` is twice a functional, plus 1 if it is negative on the cone.
    """

    normals: np.ndarray
    roots: np.ndarray
    moves: np.ndarray
    group: np.ndarray
    nodes: np.ndarray
    facets: np.ndarray
    functionals: np.ndarray
    weights: np.ndarray


@compiled
def describe(
    rays: np.ndarray,
    cones: np.ndarray,
    gale: np.ndarray,
    normal: np.ndarray,
    table: np.ndarray,
    functionals: np.ndarray,
    facets: np.ndarray,
    indices: np.ndarray,
) -> int:
    """Number the facets of a wall's cones, and find each cone's lattice index. Return how many
    functionals there are. Each has an entry for each state, and 0 where the normal starts.
    """
    n, size, count, lead = rays.shape[1], len(normal), 0, 0
    while not normal[lead]:
        lead += 1
    work, result = np.empty((n, 2 * n - 1), np.int64), np.empty((n, n), np.int64)
    vector = np.empty(size, np.int64)
    for c in range(len(cones)):
        dual(rays, cones[c], work, result)
        indices[c] = 0
        for j in range(n):
            indices[c] = math.gcd(indices[c], result[n - 1, j])
        for f in range(n - 1):
            for x in range(size):
                vector[x] = 0
            for j in range(n):
                for x in range(size):
                    vector[x] += result[f, j] * gale[j, x]
            first = vector[lead]
            for x in range(size):
                vector[x] = normal[lead] * vector[x] - first * normal[x]
            sign = make_primitive(vector)
            for x in range(size):
                vector[x] *= sign
            place = slot(table, functionals, vector)
            if table[place] < 0:
                for x in range(size):
                    functionals[count, x] = vector[x]
                table[place], count = count, count + 1
            facets[c, f] = 2 * table[place] + (sign < 0)
    return count


@compiled
def _side(signs: np.ndarray, masks: np.ndarray, f: int, c: int) -> int:
    """Return 0 for a cone above a functional, 1 for one below, and 2 for one across."""
    above = below = np.uint64(0)
    for k in range(masks.shape[1]):
        above, below = above | signs[f, 0, k] & masks[c, k], below | signs[f, 1, k] & masks[c, k]
    return 0 if not below else 2 if above else 1


@compiled
def plant(
    facets: np.ndarray, signs: np.ndarray, masks: np.ndarray, order: np.ndarray, nodes: np.ndarray
) -> int:
    """Build a tree, sorting `order` by its leaves, and return the number of nodes.

    `masks` has each cone's rays as bits, and `signs` those above and below each functional.
    """
    nodes[0, 0], nodes[0, 1], count, done, draw = -1, len(order), 1, 0, 1
    tally, sides, spare = np.zeros(3, np.int64), np.empty(len(order), np.int8), order.copy()
    while done < count:
        start, stop = -1 - nodes[done, 0], nodes[done, 1]
        best, least, sample = -1, 1e18, min(stop - start, _SAMPLE)
        for _ in range(min(_CANDIDATES, 3 * (stop - start)) if stop - start > _LEAF else 0):
            draw = draw * 48271 % 2147483647
            f = facets[order[start + draw % (stop - start)], (draw >> 16) % facets.shape[1]] >> 1
            tally[0] = tally[1] = tally[2] = 0
            for k in range(sample):
                tally[_side(signs, masks, f, order[start + k * (stop - start) // sample])] += 1
            # The cones across are searched for every point, and are the hardest to split further.
            cost = 1.6 * tally[2] + (tally[0] ** 2 + tally[1] ** 2) / (tally[0] + tally[1] + 1e-9)
            if max(tally[0], tally[1], tally[2]) < sample and cost < least:
                best, least = f, cost
        if best >= 0 and count + 3 <= len(nodes):
            nodes[done, 0], nodes[done, 1], end = best, count, start
            for k in range(start, stop):
                spare[k], sides[k] = order[k], _side(signs, masks, best, order[k])
            for side in range(3):
                nodes[count, 0] = -1 - end
                for k in range(start, stop):
                    if sides[k] == side:
                        order[end], end = spare[k], end + 1
                nodes[count, 1], count = end, count + 1
        done += 1
    return count


@compiled
def _sign(functionals: np.ndarray, f: int, point: np.ndarray, levels: int, radix: int) -> int:
    """Return a functional's sign at a point. `point[level]` lists digits in base `radix`, the
    highest first, and a level counts only where those before it give 0.
    """
    for level in range(levels):
        total = 0
        for digit in range(point.shape[1]):
            if digit and abs(total) > 2**61 // radix:  # The later digits cannot outweigh that.
                break
            total *= radix
            for x in range(point.shape[2]):
                total += functionals[f, x] * point[level, digit, x]
        if total:
            return 1 if total > 0 else -1
    return 0


@compiled
def weight_at(
    forest: Forest, wall: int, point: np.ndarray, levels: int, radix: int, stack: np.ndarray
) -> int:
    """Add the weights of the cones that hold a point, or return −1 if it is on a boundary."""
    nodes, facets, functionals = forest.nodes, forest.facets, forest.functionals
    stack[0], height, total = forest.roots[wall], 1, 0
    while height:
        height -= 1
        first, second = nodes[stack[height], 0], nodes[stack[height], 1]
        if first >= 0:
            sign = _sign(functionals, first, point, levels, radix)
            if not sign:
                return -1
            if height + 2 > len(stack):
                raise OverflowError
            stack[height], stack[height + 1], height = second + 2, second + (sign < 0), height + 2
        for c in range(-1 - first if first < 0 else second, second):
            k = 0
            while k < facets.shape[1]:
                sign = _sign(functionals, facets[c, k] >> 1, point, levels, radix)
                if not sign:
                    return -1
                if (sign < 0) != facets[c, k] & 1:
                    break
                k += 1
            total += forest.weights[c] if k == facets.shape[1] else 0
    return total


@compiled
def cross(
    forest: Forest,
    walls: np.ndarray,
    times: np.ndarray,
    start: np.ndarray,
    digits: np.ndarray,
    radix: int,
    found: np.ndarray,
) -> None:
    """Find the signed weight of each of some walls, where the way from `start` to an end crosses.

    The end is given by its `digits`. Both are moved by (ε, ε², …), which settles every tie. If the
    walls come with rising `times`, the work stops after the first that have a weight.
    """
    size, last, stop = len(start), len(digits) - 1, np.inf
    point, stack = np.empty((size + 1, len(digits), size), np.int64), np.empty(4096, np.int64)
    heights = np.empty(len(digits), np.int64)
    for i, wall in enumerate(walls):
        if len(times) and times[i] > stop:
            return
        normal, move, a = forest.normals[wall], forest.group[forest.moves[wall]], 0
        for x in range(size):
            a += normal[x] * start[x]
        sign = 1 if a >= 0 else -1
        for k in range(len(digits)):
            heights[k] = 0
            for x in range(size):
                heights[k] += normal[x] * digits[k, x]
            for x in range(size):
                point[0, k, move[x]] = sign * (a * digits[k, x] - heights[k] * start[x])
        weight = weight_at(forest, wall, point, np.int64(1), radix, stack)
        if weight < 0:
            for y in range(size):
                for k in range(len(digits)):
                    for x in range(size):
                        gap = digits[k, x] - (start[x] if k == last else 0)
                        point[1 + y, k, move[x]] = sign * normal[y] * gap
                    point[1 + y, k, move[y]] += sign * ((a if k == last else 0) - heights[k])
            weight = weight_at(forest, wall, point, size + 1, radix, stack)
        found[i] = sign * weight
        if weight and len(times):
            stop = min(stop, times[i] * (1 + 1e-9) + 1e-300)
