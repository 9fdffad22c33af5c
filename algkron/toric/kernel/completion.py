"""Buchberger's algorithm on vectors, one key of the queue at a time, in slices short enough for
Ctrl-C.

The pairs of one key are reduced, and then the new vectors are paired. `advance` does both while
they are few. Otherwise threads share `sift` and `pair_up`, which only read the basis.
"""

import numpy as np

from algkron.base.compiling import inlined, lean
from algkron.toric.kernel import pairs, queue, reduction, trie
from algkron.toric.kernel.bits import CROWDED, DONE, FULL, OVERFLOW, PAUSED, UNPAIRED
from algkron.toric.kernel.reduction import REDUNDANT, TOO_LARGE
from algkron.toric.kernel.store import COUNT, KEY, PAIRED, QUEUED, Basis, Quotients, Terms, Work

_STREAK, _PAIRING = 40, 60_000  # pairs of one key, and products of counts, that pay for threads


@inlined
def _sugar(terms: Terms, work: Work) -> int:
    plus = minus = 0
    for j in range(len(work.r) if terms.shift else 0):
        plus, minus = (
            plus + terms.sugar[j] * max(work.r[j], 0),
            minus + terms.sugar[j] * min(work.r[j], 0),
        )
    return max(plus, -minus)


@lean
def _pairs_of(
    basis: Basis, terms: Terms, work: Work, room: Quotients, u: int, out: np.ndarray, end: int
) -> int:
    """Append u's pairs. One near its degree is reduced at once: most vanish, and need no room. The
    others then wait by the sugar of what is left of them.
    """
    for i in range(end, pairs.partners(basis, terms, room, u, out, end)):
        key, code = out[i, 0], out[i, 1]
        degree = key >> terms.shift
        if degree <= basis.costs[u, len(terms.weights)] + terms.near:
            if reduction.reduce_pair(basis, terms, work, degree, code) == REDUNDANT:
                continue
            key = (degree << terms.shift) + min(_sugar(terms, work), (1 << terms.shift) - 1)
        out[end, 0], out[end, 1], end = key, code, end + 1
    return end


@lean
def pair_up(
    basis: Basis, terms: Terms, work: Work, room: Quotients, out: np.ndarray, items: np.ndarray
) -> tuple[np.int64, np.int64]:
    """List the pairs of some vectors, while they fit. Return the numbers of vectors and of
    pairs.
    """
    done = end = np.int64(0)
    while done < len(items) and end + items[done] <= len(out):
        done, end = done + 1, _pairs_of(basis, terms, work, room, items[done], out, end)
    return done, end


@lean
def advance(basis: Basis, terms: Terms, work: Work, room: Quotients, spare: np.ndarray) -> int:
    """Work through the queue for a fraction of a second."""
    state, heap, effort, streak = basis.state, basis.heap, 0, 0
    while effort < 3 * 10**6:
        count, paired, queued = state[COUNT], state[PAIRED], state[QUEUED]
        if not reduction.has_room(basis, len(work.r)) or queued + count > len(heap):
            return FULL
        if paired < count and not (queued and heap[0, 0] == state[KEY]):
            if count - paired > 12 and (count - paired) * (count + 1000) > _PAIRING:
                return UNPAIRED
            found = _pairs_of(basis, terms, work, room, paired, spare, np.int64(0))
            queue.push_all(heap, queued, spare[:found])
            if not terms.graded:
                pairs.retire(basis, terms, room, work.masks[2], paired)
            state[PAIRED], state[QUEUED], state[KEY] = paired + 1, queued + found, -1
            effort += 100 + count // 8
        elif queued:
            key, code = heap[0, 0], heap[0, 1]
            streak, state[KEY] = streak + 1 if key == state[KEY] else 0, key
            if streak > _STREAK and queued > 15 and heap[15, 0] == key:
                return CROWDED
            queue.drop_least(heap, queued)
            state[QUEUED], effort = queued - 1, effort + 30
            sign = reduction.reduce_pair(basis, terms, work, key >> terms.shift, code)
            if sign == TOO_LARGE:
                return OVERFLOW
            if sign:
                reduction.append(basis, terms, work, sign)
        else:
            return DONE
    return PAUSED


@lean
def _emit(work: Work, sign: int, starts: np.ndarray, out: np.ndarray, count: int) -> None:
    """Write sign·r as vector number `count` of a list."""
    end = starts[count]
    for word in range(work.masks.shape[1]):
        end = reduction.write(work, sign, word, work.masks[0, word] | work.masks[1, word], out, end)
    starts[count + 1] = end


@lean
def sift(
    basis: Basis, terms: Terms, work: Work, codes: np.ndarray, starts: np.ndarray, out: np.ndarray
) -> int:
    """List the normal forms of some pairs of the current key. Return how many, or −1 on
    overflow.
    """
    count = 0
    for code in codes:
        sign = reduction.reduce_pair(basis, terms, work, basis.state[KEY] >> terms.shift, code)
        if sign == TOO_LARGE:
            return -1
        if sign:
            _emit(work, sign, starts, out, count)
            count += 1
    return count


@lean
def absorb(basis: Basis, terms: Terms, work: Work, starts: np.ndarray, found: np.ndarray) -> int:
    """Add sifted vectors while there is room. Return how many were dealt with, or −1 on overflow.

    What has been added since has their degree. So in a positive grading it divides a leading term
    only if it has the same one.
    """
    for i in range(len(starts) - 1):
        if not reduction.has_room(basis, len(work.r)):
            return i
        reduction.load(terms, work, found, starts[i], starts[i + 1])
        sign, degree = np.int64(1), basis.state[KEY] >> terms.shift
        if (
            not terms.graded
            or basis.nodes[trie.find(basis.nodes, work.masks[0], terms.counted), -1]
        ):
            sign = reduction.normal_form(basis, terms, work, degree, np.int64(0))
        if sign == TOO_LARGE:
            return -1
        if sign:
            reduction.append(basis, terms, work, sign)
    return len(starts) - 1


@lean
def interreduce(
    basis: Basis, terms: Terms, work: Work, items: np.ndarray, starts: np.ndarray, out: np.ndarray
) -> int:
    """List the minimal ones of some vectors, with reduced tails. Return how many, or −1."""
    count, sign = 0, np.int64(1)
    for v in items:
        reduction.clear(work)
        reduction.add_vector(basis, terms, work, v, 1)
        if terms.graded or (reduction.divisors(basis, work, sign, 2) == 1 and work.hits[0] == v):
            if reduction.normal_form(basis, terms, work, np.int64(0), sign) == TOO_LARGE:
                return -1
            _emit(work, sign, starts, out, count)
            count += 1
    return count
