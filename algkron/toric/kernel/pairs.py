"""The pairs that a new vector u must form with the basis (Gebauer and Möller).

One pair is needed for each minimal quotient (v⁺ − u⁺)⁺ of the v whose leading terms meet u's, and
none if some v with that quotient is trivial: its other term meets u's on a graded column.

Most minimal quotients are powers of one variable. Each that turns up strikes its multiples from
the slices, 64 to a word. So few v are left to compare one by one.
"""

import numpy as np

from algkron.base.compiling import inlined, lean, lowest
from algkron.toric.kernel import trie
from algkron.toric.kernel.bits import ONE, ZERO, bit, length
from algkron.toric.kernel.store import THRESHOLDS, Basis, Quotients, Terms

NONE = 2**40
"""The cap of a column that no quotient is a power of."""

_BLOCK = 32
_ROWS = 48  # slices to strike with, at most


@inlined
def _is_trivial(basis: Basis, own: np.ndarray, u: int, v: int) -> bool:
    shared = basis.minus[u] & basis.minus[v] != ZERO
    if shared and len(own) > 64:
        for e in range(basis.spans[v, 1], basis.spans[np.int64(v) + 1, 0]):
            if own[basis.entries[e, 0]] < 0:
                return True
        return False
    return shared | (basis.plus[u] & basis.plus[v] == ZERO)


@inlined
def _divides(basis: Basis, own: np.ndarray, a: int, b: int) -> bool:
    """Tell whether the quotient of vector a divides that of vector b."""
    entries, other, end = basis.entries, basis.spans[b, 0], basis.spans[b, 1]
    for e in range(basis.spans[a, 0], basis.spans[a, 1]):
        j, value = entries[e, 0], entries[e, 1]
        if value > own[np.uint32(j)]:
            while other < end and entries[other, 0] < j:
                other += 1
            if other == end or entries[other, 0] != j or entries[other, 1] < value:
                return False
    return True


@inlined
def _survivors(
    basis: Basis, terms: Terms, room: Quotients, u: int, rows: int, start: int, words: int
) -> None:
    """Mark the v in some words that meet u, and lie in none of the first `rows`."""
    alive, slices, span, levels = room.alive, basis.slices, np.uint64(words), terms.levels
    enough = rows >= 12 and len(room.own) <= 64 and terms.graded  # Few that miss u are left.
    for k in range(span):
        alive[k] = ~ZERO if enough else ZERO
    last = basis.spans[u, 1] - 1
    for e in range(basis.spans[u, 0], 0 if enough else last + 1, 2):
        a = slices[levels * basis.entries[e, 0]][start:]
        b = slices[levels * basis.entries[min(e + 1, last), 0]][start:]
        for k in range(span):
            alive[k] |= a[k] | b[k]
    for i in range(0, rows, 4):
        a, b = slices[room.rows[i]][start:], slices[room.rows[min(i + 1, rows - 1)]][start:]
        c = slices[room.rows[min(i + 2, rows - 1)]][start:]
        d = slices[room.rows[min(i + 3, rows - 1)]][start:]
        for k in range(span):
            alive[k] &= ~(a[k] | b[k] | c[k] | d[k])


@lean
def _sweep(basis: Basis, terms: Terms, room: Quotients, u: int) -> tuple[int, int, np.uint64]:
    """Find the quotients in one variable, and list in `items` the v that may escape them.

    For each column in `singles`, `caps` has the least exponent of such a v, and `holders` that v,
    or −1 if one is trivial. Return the numbers of items and of singles, and a set of columns that
    are quotients and not in u.
    """
    own, caps, entries, plus = room.own, room.caps, basis.entries, basis.plus
    count = singles = rows = start = 0
    sure, outside, words, size = ZERO, ~plus[u], (u + 63) >> 6, 8
    while start < words:
        size = min(size, words - start)
        _survivors(basis, terms, room, u, rows, start, size)
        if 64 * (start + size) > u:
            room.alive[size - 1] &= bit(u) - ONE
        alive, used, k = room.alive, ZERO, ZERO
        for word in range(np.uint64(size)):  # Going through the bits then needs no branch.
            alive[used], room.words[used] = alive[word], start + np.int64(word)
            used += np.uint64(alive[used] != ZERO)
        while k < used:
            rest = alive[k]
            v, alive[k] = 64 * room.words[k] + lowest(rest), rest & (rest - ONE)
            k += np.uint64(rest & (rest - ONE) == ZERO)
            columns = plus[np.uint64(v)] & outside
            if columns & (columns - ONE):
                room.items[np.uint64(count)], room.masks[np.uint64(count)] = v, columns
                count += not columns & sure
                continue
            excesses = column = exponent = 0
            if len(own) <= 64 and not basis.squares[v]:
                column, exponent = lowest(columns), 1
            else:
                for e in range(np.uint64(basis.spans[v, 0]), np.uint64(basis.spans[v, 1])):
                    above = entries[e, 1] > own[np.uint32(entries[e, 0])]
                    excesses, column = excesses + above, entries[e, 0] if above else column
                    exponent = entries[e, 1] if above else exponent
            if excesses > 1:
                room.items[count], room.masks[count], count = v, columns, count + 1
            elif exponent < caps[column] or (
                exponent == caps[column] and room.holders[column] >= 0
            ):
                trivial = _is_trivial(basis, own, u, v)
                if caps[column] == NONE:
                    room.singles[singles], singles = column, singles + 1
                if (trivial if len(own) > 64 else exponent < caps[column]) and rows < _ROWS:
                    level = 0
                    while level < terms.levels and THRESHOLDS[level] < exponent:
                        level += 1
                    room.rows[rows] = terms.levels * column + level
                    rows += level < terms.levels
                caps[column], room.holders[column] = exponent, -1 if trivial else v
                sure |= bit(column) if exponent == 1 and len(own) <= 64 else ZERO
        start, size = start + size, min(2 * size, len(room.alive))
    return count, singles, sure


@inlined
def _quotient(basis: Basis, room: Quotients, share: int, v: int) -> np.uint64:
    """Return a quotient's mask, or nothing if a quotient in one variable divides it."""
    mask, capped = ZERO, False
    for e in range(np.uint64(basis.spans[v, 0]), np.uint64(basis.spans[v, 1])):
        j, value = np.uint32(basis.entries[e, 0]), basis.entries[e, 1]
        excess = max(value - max(room.own[j], 0), 0)
        filled = (ONE << np.uint64(min(length(excess), share))) - ONE
        mask, capped = mask | filled << np.uint64(share * j & 63), capped | (value >= room.caps[j])
    return ZERO if capped else mask


@inlined
def _next_subset(masks: np.ndarray, mask: np.uint64, start: int, count: int) -> int:
    """Find the next subset of a mask. Testing a block at once spares branches."""
    while start < count:
        hits, block = ZERO, masks[start:]
        for k in range(np.uint64(_BLOCK)):
            hits |= np.uint64(block[k] & ~mask == ZERO) << k
        if hits:
            return start + lowest(hits)
        start += _BLOCK
    return count


@lean
def _keep_minimal(basis: Basis, room: Quotients, u: int, total: int, sure: np.uint64) -> int:
    """Write to `good` the `items` that need a pair, and return their number.

    A quotient's mask has `share` bits for each column, filled to the exponent's logarithm. So one
    divides another only if its mask is a subset, and `masks` may understate it.
    """
    own, items, masks, good = room.own, room.items, room.masks, room.good
    share, narrow, count, goods = min(max(64 // len(own), 1), 16), len(own) <= 64, 0, 0
    for t in range(np.uint64(total)):  # These two loops have no branches to mispredict.
        items[np.uint64(count)], masks[np.uint64(count)] = items[t], masks[t]
        count += not masks[t] & sure
    for t in range(np.uint64(count)):
        good[np.uint64(goods)] = items[t]
        goods += not _is_trivial(basis, own, u, np.uint64(items[t]))
    if share > 1 and goods:
        total, count = count, 0
        for t in range(total):
            items[count], masks[count] = items[t], _quotient(basis, room, share, items[t])
            count += masks[count] != ZERO
    found, exact = 0, narrow and share == 1
    for i in range(count, count + _BLOCK):
        masks[i] = ~ZERO
    for t in range(goods):
        v = good[t]
        plain = exact and not basis.squares[v]
        mask = basis.plus[v] & ~basis.plus[u] if plain else _quotient(basis, room, share, v)
        i = _next_subset(masks, mask, 0, count) if mask else -1
        while 0 <= i < count:
            w = items[i]
            simple = exact and not basis.squares[w]
            if w != v and (simple or _divides(basis, own, w, v)):
                proper = simple and masks[i] != mask
                if (
                    proper
                    or w < v
                    or _is_trivial(basis, own, u, w)
                    or not _divides(basis, own, v, w)
                ):
                    k = i >> 3  # What divides one quotient is likely to divide the next.
                    items[i], masks[i], items[k], masks[k] = items[k], masks[k], w, masks[i]
                    break
            i = _next_subset(masks, mask, i + 1, count)
        good[found] = v
        found += i >= count
    return found


@lean
def partners(basis: Basis, terms: Terms, room: Quotients, u: int, out: np.ndarray, end: int) -> int:
    """Append a row for the queue for each pair of u with an earlier vector; return the new end.

    Meanwhile `own` holds u's leading term, and −1 on the graded columns of its other term.
    """
    own, entries, spans, sugar = room.own, basis.entries, basis.spans, 0
    for e in range(spans[u, 0], spans[u + 1, 0]):
        j = entries[e, 0]
        own[j] = entries[e, 1] if e < spans[u, 1] else -(terms.grading[j] > 0)
        sugar += terms.sugar[j] * max(own[j], 0)
    total, singles, sure = _sweep(basis, terms, room, u)
    count = _keep_minimal(basis, room, u, total, sure)
    for i in range(count + singles):
        v = room.good[i] if i < count else room.holders[room.singles[i - count]]
        if v >= 0:
            degree, sugar_degree = basis.costs[u, len(terms.weights)], sugar
            for e in range(spans[v, 0], spans[v, 1]):
                j = entries[e, 0]
                excess = max(entries[e, 1] - max(own[j], 0), 0)
                degree, sugar_degree = (
                    degree + terms.grading[j] * excess,
                    sugar_degree + terms.sugar[j] * excess,
                )
            out[end, 0] = (degree << terms.shift) + min(sugar_degree, (1 << terms.shift) - 1)
            out[end, 1], end = (u << 32) + v, end + 1
    for i in range(singles):
        room.caps[room.singles[i]] = NONE
    for e in range(spans[u, 0], spans[u + 1, 0]):
        own[entries[e, 0]] = 0
    return end


@lean
def retire(basis: Basis, terms: Terms, room: Quotients, mask: np.ndarray, u: int) -> None:
    """Let u stand in, as a partner and as a reducer, for the vectors whose leading terms it
    divides.
    """
    for v in range(u):
        if basis.plus[u] & ~basis.plus[v]:
            continue
        first = terms.levels * basis.entries[basis.spans[v, 0], 0]
        if basis.slices[first, v >> 6] & bit(v) and _divides(basis, room.own, u, v):
            for word in range(len(mask)):
                mask[word] = ZERO
            for e in range(basis.spans[v, 0], basis.spans[v, 1]):
                j = basis.entries[e, 0]
                basis.slices[terms.levels * j, v >> 6] &= ~bit(v)
                mask[j >> 6] |= bit(j)
            trie.remove(basis.nodes, basis.links, mask, v)
