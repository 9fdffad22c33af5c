"""Reducing one vector by a basis, and adding it to the basis."""

import numpy as np

from algkron.base.compiling import inlined, lean, lowest
from algkron.toric.kernel import trie
from algkron.toric.kernel.bits import ONE, ZERO, bit
from algkron.toric.kernel.store import COUNT, INPUT, NODES, THRESHOLDS, Basis, Terms, Work

REDUNDANT, TOO_LARGE = 0, 2


@inlined
def _add(terms: Terms, work: Work, entries: np.ndarray, start: int, end: int, factor: int) -> bool:
    """Add a multiple of some entries to r, with its masks and degree. Tell whether it stays
    small.
    """
    r, masks, grading, change, top = work.r, work.masks, terms.grading, 0, 0
    for e in range(np.uint64(start), np.uint64(end)):
        j = np.uint32(entries[e, 0])
        old, word, flag = r[j], np.uint32(j >> 6), bit(j)
        r[j] = new = old + factor * entries[e, 1]
        change, top = change + grading[j] * (max(new, 0) - max(old, 0)), max(top, abs(new))
        masks[0, word] = masks[0, word] & ~flag | (flag if new > 0 else ZERO)
        masks[1, word] = masks[1, word] & ~flag | (flag if new < 0 else ZERO)
    work.costs[len(terms.weights)] += change
    return top <= terms.largest


@inlined
def add_vector(basis: Basis, terms: Terms, work: Work, v: int, factor: int) -> bool:
    """Add a multiple of a vector of the basis to r. Tell whether it stays small."""
    for row in range(len(terms.weights)):
        work.costs[row] += factor * basis.costs[v, row]
    return _add(terms, work, basis.entries, basis.spans[v, 0], basis.spans[v + 1, 0], factor)


@inlined
def clear(work: Work) -> None:
    """Make r zero."""
    for word in range(work.masks.shape[1]):
        rest = work.masks[0, word] | work.masks[1, word]
        work.masks[0, word] = work.masks[1, word] = ZERO
        while rest:
            work.r[np.uint32(64 * word + lowest(rest))] = 0
            rest &= rest - ONE
    for row in range(len(work.costs)):
        work.costs[row] = 0


@lean
def load(terms: Terms, work: Work, entries: np.ndarray, start: int, end: int) -> None:
    """Make r the vector with these entries."""
    clear(work)
    _add(terms, work, entries, start, end, 1)
    for row in range(len(terms.weights)):
        for e in range(start, end):
            work.costs[row] += terms.weights[row, entries[e, 0]] * entries[e, 1]


@inlined
def leading_sign(terms: Terms, work: Work) -> int:
    """Return the sign of r's leading term, or 0 if r is zero where it counts."""
    for row in range(len(terms.weights)):
        if work.costs[row]:
            return 1 if work.costs[row] > 0 else -1
    first, least = -1, len(work.r)
    for word in range(work.masks.shape[1]):
        rest = work.masks[0, word] | work.masks[1, word]
        while rest:
            j = 64 * word + lowest(rest)
            rest &= rest - ONE
            if terms.ranks[np.uint32(j)] < least:
                first, least = j, terms.ranks[np.uint32(j)]
    return 0 if first < 0 else terms.tie if work.r[first] > 0 else -terms.tie


@inlined
def divisors(basis: Basis, work: Work, sign: int, most: int) -> int:
    """Find up to so many vectors whose leading terms divide r's term of this sign."""
    mask, hits = work.masks[int(sign < 0)], work.hits[:most]
    return trie.divisors(
        basis.nodes, basis.links, basis.spans, basis.entries, work.r, sign, mask, work.queue, hits
    )


@lean
def normal_form(basis: Basis, terms: Terms, work: Work, degree: int, sign: int) -> int:
    """Reduce r, and return the sign of its leading term, or REDUNDANT or TOO_LARGE.

    A drop below `degree` means that lower degrees account for r. With the `sign` 1, the
    positive term is known to lead, and is left alone.
    """
    # Rewriting either term is progress, so the order need only be asked at the end. `done` has a
    # bit for each term that nothing divides.
    side, done, weighted = 1, int(sign != 0), len(terms.weights) > 0
    while done != 3:
        if work.costs[len(terms.weights)] < degree:
            return REDUNDANT
        if done:
            side = -1 if done == 1 else 1
        else:
            side = -side if not (weighted and work.costs[0]) else 1 if work.costs[0] > 0 else -1
        if not divisors(basis, work, side, 1):
            done |= 1 if side > 0 else 2
            continue
        v, times = work.hits[0], terms.largest
        for e in range(basis.spans[v, 0], basis.spans[v, 1]):
            have, need = side * work.r[basis.entries[e, 0]], basis.entries[e, 1]
            times = 1 if have < 2 * need else min(times, have // need)
            if times == 1:
                break
        if not add_vector(basis, terms, work, v, -side * times):
            return TOO_LARGE
    for row in range(len(terms.caps)):
        total = 0
        for word in range(work.masks.shape[1]):
            rest = work.masks[0, word]
            while rest:
                j = 64 * word + lowest(rest)
                total, rest = total + terms.bounds[row, j] * work.r[j], rest & (rest - ONE)
        if total > terms.caps[row]:
            return REDUNDANT
    return sign or leading_sign(terms, work)


@lean
def reduce_pair(basis: Basis, terms: Terms, work: Work, degree: int, code: int) -> int:
    """Put a queued pair or input in normal form."""
    first, second = code >> 32, code & INPUT
    if second == INPUT:
        load(terms, work, basis.inputs, basis.input_starts[first], basis.input_starts[first + 1])
    else:
        clear(work)
        add_vector(basis, terms, work, first, 1)
        if not add_vector(basis, terms, work, second, -1):
            return TOO_LARGE
    return normal_form(basis, terms, work, degree, np.int64(0))


@inlined
def write(work: Work, sign: int, word: int, columns: np.uint64, out: np.ndarray, end: int) -> int:
    """Append the entries of sign·r in some columns of one word, and return the new end."""
    while columns:
        j = 64 * word + lowest(columns)
        out[end, 0], out[end, 1] = j, sign * work.r[np.uint32(j)]
        end, columns = end + 1, columns & (columns - ONE)
    return end


@inlined
def has_room(basis: Basis, width: int) -> bool:
    """Tell whether one more vector fits, and the pairs of one."""
    count = basis.state[COUNT]
    return (
        count < len(basis.links)
        and basis.spans[count, 0] + width <= len(basis.entries)
        and basis.state[NODES] + trie.room(width) <= len(basis.nodes)
    )


@lean
def append(basis: Basis, terms: Terms, work: Work, sign: int) -> None:
    """Make sign·r the next vector of the basis."""
    item, entries, lead = basis.state[COUNT], basis.entries, work.masks[2]
    end, words = basis.spans[item, 0], len(lead)
    for word in range(words):
        lead[word] = work.masks[int(sign < 0), word] & terms.counted[word]
        end = write(work, sign, word, lead[word], entries, end)
    basis.spans[item, 1] = middle = end
    for word in range(words):
        rest = (work.masks[0, word] | work.masks[1, word]) & ~lead[word]
        end = write(work, sign, word, rest, entries, end)
    basis.spans[item + 1, 0] = end
    plus = minus = squares = ZERO
    for e in range(basis.spans[item, 0], middle):
        j, value = entries[e, 0], entries[e, 1]
        plus, squares, level = plus | bit(j), squares | (bit(j) if value > 1 else ZERO), 0
        while level < terms.levels and THRESHOLDS[level] <= value:
            basis.slices[terms.levels * j + level, item >> 6] |= bit(item)
            level += 1
    for e in range(middle, end):
        minus |= bit(entries[e, 0]) if terms.grading[entries[e, 0]] else ZERO
    basis.plus[item], basis.minus[item], basis.squares[item] = plus, minus, squares
    for row in range(len(work.costs)):
        basis.costs[item, row] = work.costs[row] * (sign if row < len(terms.weights) else 1)
    basis.state[NODES] = trie.insert(basis.nodes, basis.links, basis.state[NODES], lead, item)
    basis.state[COUNT] += 1
