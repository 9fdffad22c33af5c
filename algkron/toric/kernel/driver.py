"""Prepares arrays for the compiled loops, and gives them more room when they ask."""

from collections.abc import Callable

import numpy as np

from algkron import limits
from algkron.exact.sparse import largest
from algkron.toric.kernel import completion, pairs, search, trie
from algkron.toric.kernel.bits import DONE, FULL, LARGEST, OVERFLOW
from algkron.toric.order import Order

Report = Callable[[int, int], None]

_WEIGHT = 2**29  # bounds the sum of a row of weights, so that a key fits in int64
_CHUNK = 20_000


class Overflow(Exception):
    """The numbers are too large for the compiled loops."""


def _narrow(array: np.ndarray, bound: int) -> np.ndarray:
    if largest(array) > bound:
        raise Overflow
    return np.ascontiguousarray(array, dtype=np.int32)


def _grown(array: np.ndarray, needed: int, axis: int = 0) -> np.ndarray:
    """Return the array, doubled with zeros until it is at least this long."""
    while array.shape[axis] < needed:
        array = np.concatenate([array, np.zeros_like(array)], axis=axis)
    return array


def _checked(status: int) -> int:
    if status == OVERFLOW:
        raise Overflow
    return status


def complete(moves: np.ndarray, order: Order, report: Report) -> np.ndarray:
    """Return the reduced Gröbner basis, given moves that generate the lattice's ideal."""
    width, length = moves.shape[1], len(order.columns)
    layout = np.concatenate([order.columns, np.setdiff1d(np.arange(width), order.columns)])
    inputs = _narrow(moves, LARGEST).take(layout, axis=1)
    weights = np.vstack([order.weights, order.grading])[:, layout]
    if largest(abs(weights.astype(object)).sum(axis=1)) > _WEIGHT:
        raise Overflow
    weights, grading = _narrow(weights[:-1], _WEIGHT), _narrow(weights[-1, :length], _WEIGHT)

    sugar = order.sugar[order.columns]
    sugar = _narrow(np.maximum(sugar // (largest(sugar) * length // _WEIGHT + 1), 1), _WEIGHT)
    shift = 62 - (int(grading.sum()) * LARGEST).bit_length()
    plus, minus = (np.maximum(sign * inputs[:, :length], 0) for sign in (1, -1))
    sweetness = np.maximum(plus @ sugar.astype(np.int64), minus @ sugar.astype(np.int64))
    keys = (plus @ grading.astype(np.int64) << shift) + np.minimum(sweetness, (1 << shift) - 1)
    ranked = np.argsort(keys, kind="stable")  # A sorted array is a heap.
    heap = np.column_stack([keys[ranked], (ranked << 32) + completion.INPUT])
    words, state = (length + 63) // 64, np.array([0, len(heap), 1])
    vectors, links = np.zeros((64, width), dtype=np.int32), np.zeros(64, dtype=np.int64)
    supports, nodes = np.zeros((64, words), np.uint64), np.zeros((64, words + 2), np.uint64)
    slices = np.zeros(((pairs.LEVELS + 1) * length + 1, 1), dtype=np.uint64)
    tops, stack = np.zeros(length, dtype=np.int64), trie.new_stack(length)
    status = FULL
    while status != DONE:
        count, queued, used = state.tolist()
        report(count, width)
        room = max(count, len(inputs)) + 1
        vectors, links, supports = (_grown(array, room) for array in (vectors, links, supports))
        slices = _grown(slices, len(vectors) // 64, axis=1)
        limits.require("matrix", 4 * queued, "the words in the queue of pairs")
        heap = _grown(heap, queued + 2 * room)
        nodes = _grown(nodes, max(used, 4 * room) + trie.room(length))
        tables = vectors, supports, nodes, links
        terms = grading, weights, order.tie, sugar, shift
        status = completion.advance(state, inputs, heap, *tables, slices, tops, *terms, stack)
        _checked(status)

    basis = vectors[: state[completion.COUNT]].copy()
    needed = np.zeros(len(basis), dtype=bool)
    for start in range(0, len(basis), _CHUNK):
        part = slice(start, start + _CHUNK)
        _checked(completion.interreduce(start, basis[part], needed[part], *tables, length, stack))
    return basis[needed].take(np.argsort(layout), axis=1)


def minimise(given: np.ndarray, candidates: np.ndarray, report: Report) -> np.ndarray:
    """Return the indices of the candidates that are needed; see `reference.minimise`."""
    moves = np.vstack([_narrow(given, LARGEST), _narrow(candidates, LARGEST)])
    width, state = moves.shape[1], np.array([0, 0, 1])
    kept = np.arange(len(moves)) < len(given)
    steps, links = np.zeros((2 * len(moves), width), np.int32), np.zeros(2 * len(moves), np.int64)
    nodes = np.zeros((8 * len(moves) + 2 * trie.room(width), (width + 63) // 64 + 2), np.uint64)
    points, stack = np.zeros((1024, width), dtype=np.int32), trie.new_stack(width)
    while (
        status := _checked(search.advance(state, moves, kept, steps, nodes, links, points, stack))
    ) != DONE:
        report(state[search.STEPS] // 2, width)
        if (wanted := state[search.NODES] + 2 * trie.room(width)) > len(nodes):
            nodes = _grown(nodes, wanted)
        elif status == FULL:
            limits.require("matrix", 2 * points.size, "the entries of the points in one fibre")
            points = _grown(points, len(points) + 1)
    return np.flatnonzero(kept[len(given) :])
