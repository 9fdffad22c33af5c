"""One column of a Graver basis: the irreducible sums of vectors with opposite signs there.

Vectors become active in order of their norm on the old columns. A reducible sum has a summand of
at most half its norm, and those are all active by then. So a sum is tested once, for good.

A mask has `share` bits for each sign of each old column, filled up to the entry's size.
"""

from typing import NamedTuple

import numpy as np

from algkron.base.compiling import inlined, lean
from algkron.toric.kernel import queue
from algkron.toric.kernel.bits import (
    DONE,
    FULL,
    LARGEST,
    ONE,
    OVERFLOW,
    PAUSED,
    UNPAIRED,
    ZERO,
    bit,
)

COUNT, QUEUED, ACTIVE, PAIRED, RISING, FALLING = range(6)  # the entries of `state`
NORM, HEIGHT, CODE, VECTOR = range(4)  # the columns of `facts` and of `active`
RULES = 128
_SHARED = 10**5  # pairs that pay for threads


class Pool(NamedTuple):
    """Vectors by their `entries`, with `facts`: the norm, the entry in `column`, and a hash.

    `table` finds the new ones by that hash, which is linear. `active` and `masks` are in order of
    activation. `sides` lists the places there of the rising and of the falling vectors, and
    `fronts` the first words of their masks. `places` numbers the old columns, and is −1 elsewhere.
    If the bounds are `symmetric`, every vector comes with its negative.
    """

    state: np.ndarray
    starts: np.ndarray
    entries: np.ndarray
    facts: np.ndarray
    table: np.ndarray
    heap: np.ndarray
    active: np.ndarray
    masks: np.ndarray
    sides: np.ndarray
    fronts: np.ndarray
    places: np.ndarray
    factors: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    column: int
    share: int
    symmetric: bool


class Room(NamedTuple):
    """One thread's sum `r` with its `mask`, and the bits that rule out a second summand.

    A rule is what one reducer asks of that summand: the bits `needs`, and a height in `ranges`.
    """

    r: np.ndarray
    mask: np.ndarray
    barred: np.ndarray
    needs: np.ndarray
    ranges: np.ndarray


@inlined
def _first_bit(pool: Pool, j: int, value: int) -> int:
    return (2 * pool.places[j] + (value < 0)) * pool.share


@inlined
def _fill(pool: Pool, mask: np.ndarray, j: int, value: int) -> None:
    first = _first_bit(pool, j, value)
    filled = (ONE << np.uint64(min(abs(value), pool.share))) - ONE
    mask[first >> 6] |= filled << np.uint64(first & 63)


@inlined
def _scatter(pool: Pool, r: np.ndarray, v: int, sign: int) -> None:
    for e in range(pool.starts[v], pool.starts[v + 1]):
        r[np.uint32(pool.entries[e, 0])] += sign * pool.entries[e, 1]


@inlined
def _is_below(pool: Pool, r: np.ndarray, v: int) -> bool:
    """Tell whether a vector lies between 0 and r on the old columns."""
    for e in range(pool.starts[v], pool.starts[v + 1]):
        j, value = np.uint32(pool.entries[e, 0]), pool.entries[e, 1]
        if pool.places[j] >= 0 and (r[j] < value if value > 0 else r[j] > value):
            return False
    return True


@inlined
def _slot(pool: Pool, r: np.ndarray, norm: int, code: int) -> int:
    """Return the place in the table of a vector equal to r, or else of a −1."""
    table, facts = pool.table, pool.facts
    slot = (code >> 20) & (len(table) - 1)
    while table[slot] >= 0:
        v = table[slot]
        same = facts[v, CODE] == code and facts[v, NORM] == norm
        if same and facts[v, HEIGHT] == r[pool.column] and _is_below(pool, r, v):
            break
        slot = (slot + 1) & (len(table) - 1)
    return slot


@lean
def enter(pool: Pool, first: int, stop: int, queued: bool) -> None:
    """Find the facts of some vectors, and either queue them or put them in the table."""
    for v in range(first, stop):
        norm = height = code = 0
        for e in range(pool.starts[v], pool.starts[v + 1]):
            j, value = pool.entries[e, 0], pool.entries[e, 1]
            norm, code = norm + abs(value) * (pool.places[j] >= 0), code + pool.factors[j] * value
            height = value if j == pool.column else height
        pool.facts[v, NORM], pool.facts[v, HEIGHT], pool.facts[v, CODE] = norm, height, code
        if queued:
            queue.push(pool.heap, pool.state[QUEUED], norm, v)
            pool.state[QUEUED] += 1
        else:
            slot = (code >> 20) & (len(pool.table) - 1)
            while pool.table[slot] >= 0:
                slot = (slot + 1) & (len(pool.table) - 1)
            pool.table[slot] = v


@inlined
def _reducer(pool: Pool, room: Room, norm: int) -> np.int64:
    """Return the place of an active vector of at most half this norm that reduces r, or −1."""
    height, first, second = room.r[pool.column], ~room.mask[0], ~room.mask[1]
    low, high, active, masks = min(height, 0), max(height, 0), pool.active, pool.masks
    for g in range(np.uint64(pool.state[ACTIVE])):
        if 2 * active[g, NORM] > norm:
            break
        if masks[g, 0] & first | masks[g, 1] & second or not low <= active[g, HEIGHT] <= high:
            continue
        if _is_below(pool, room.r, active[g, VECTOR]):
            return np.int64(g)
    return np.int64(-1)


@inlined
def _learn(pool: Pool, room: Room, a: int, g: int, rule: int) -> bool:
    """Write down when g reduces a sum with u, which r holds. Tell whether that made a rule."""
    needs, v, count, last = room.needs[rule], pool.active[g, VECTOR], 0, 0
    for word in range(len(needs)):
        needs[word] = ZERO
    for e in range(pool.starts[v], pool.starts[v + 1]):
        j, value = pool.entries[e, 0], pool.entries[e, 1]
        excess = abs(value) - abs(room.r[j]) if pool.places[j] >= 0 else 0
        if excess > pool.share:
            return False
        if excess > 0:
            count, last = count + 1, _first_bit(pool, j, value) + excess - 1
            needs[last >> 6] |= bit(last)
    own, height = pool.active[a, HEIGHT], pool.active[g, HEIGHT]
    room.ranges[rule, 0] = height - own if height > 0 else -2 * LARGEST
    room.ranges[rule, 1] = height - own if height < 0 else 2 * LARGEST
    if count == 1 and not height:
        room.barred[last >> 6] |= bit(last)
    return count > 1 or height != 0


@inlined
def _is_ruled_out(pool: Pool, room: Room, b: int, rules: int) -> bool:
    mask, needs, ranges, height = pool.masks[b], room.needs, room.ranges, pool.active[b, HEIGHT]
    for word in range(1, len(mask)):
        if mask[word] & room.barred[word]:
            return True
    first, second = ~mask[0], ~mask[1]
    for i in range(np.uint64(rules)):
        if needs[i, 0] & first | needs[i, 1] & second or not ranges[i, 0] <= height <= ranges[i, 1]:
            continue
        word = 2
        while word < len(mask) and not needs[i, word] & ~mask[word]:
            word += 1
        if word == len(mask):
            k = i >> ONE  # A rule that has served is likely to serve again.
            for word in range(len(mask) if i > 3 else 0):
                needs[i, word], needs[k, word] = needs[k, word], needs[i, word]
            for side in range(2 if i > 3 else 0):
                ranges[i, side], ranges[k, side] = ranges[k, side], ranges[i, side]
            return True
    return False


@lean
def _sums_with(pool: Pool, room: Room, a: int, out: np.ndarray, end: int) -> int:
    """Append the pairs of the active vector a whose sums are new and irreducible."""
    active, r, side, rules = pool.active, room.r, int(pool.active[a, HEIGHT] > 0), 0
    u, fronts = active[a, VECTOR], pool.fronts[side]
    if not active[a, HEIGHT] or (pool.symmetric and not side):
        return end
    for word in range(len(room.barred)):
        room.barred[word] = ZERO
    for e in range(pool.starts[u], pool.starts[u + 1]):
        if pool.places[pool.entries[e, 0]] >= 0:
            _fill(pool, room.barred, pool.entries[e, 0], -pool.entries[e, 1])
    _scatter(pool, r, u, 1)
    barred = room.barred[0]
    for k in range(np.uint64(pool.state[RISING + side])):
        if fronts[k] & barred or _is_ruled_out(pool, room, pool.sides[side, k], rules):
            continue
        b, inside, g = pool.sides[side, k], True, -1
        v, norm = active[b, VECTOR], active[a, NORM] + active[b, NORM]
        for word in range(len(room.mask)):
            room.mask[word] = pool.masks[a, word]
        for e in range(pool.starts[v], pool.starts[v + 1]):
            j = np.uint32(pool.entries[e, 0])
            r[j] += pool.entries[e, 1]
            if pool.places[j] >= 0:
                _fill(pool, room.mask, j, r[j])
                inside &= pool.lower[j] <= r[j] <= pool.upper[j]
        if inside and pool.table[_slot(pool, r, norm, active[a, CODE] + active[b, CODE])] < 0:
            g = _reducer(pool, room, norm)
            if g < 0:
                out[end, 0], out[end, 1], end = u, v, end + 1
        _scatter(pool, r, v, -1)
        if g >= 0 and _learn(pool, room, a, g, rules):
            rules = rules + 1 if rules + 1 < RULES else RULES // 2
        barred = room.barred[0]
    _scatter(pool, r, u, -1)
    return end


@lean
def sum_up(pool: Pool, room: Room, out: np.ndarray, items: np.ndarray) -> tuple[np.int64, np.int64]:
    """List the pairs of some active vectors, while they fit. Return how many of each there were."""
    done = end = np.int64(0)
    while done < len(items) and end + pool.state[ACTIVE] <= len(out):
        done, end = done + 1, _sums_with(pool, room, items[done], out, end)
    return done, end


@lean
def absorb(pool: Pool, r: np.ndarray, pairs: np.ndarray) -> int:
    """Add and queue new sums while there is room. Return how many were dealt with, or −1."""
    state, entries, facts, starts = pool.state, pool.entries, pool.facts, pool.starts
    for i in range(len(pairs)):
        count, u, v = state[COUNT], pairs[i, 0], pairs[i, 1]
        if count + 2 > len(facts) or starts[count] + 2 * len(r) > len(entries):
            return i
        _scatter(pool, r, u, 1)
        _scatter(pool, r, v, 1)
        slot = _slot(pool, r, facts[u, NORM] + facts[v, NORM], facts[u, CODE] + facts[v, CODE])
        for copy in range(1 + pool.symmetric if pool.table[slot] < 0 else 0):
            end = starts[count + copy]
            for j in range(len(r)):
                if abs(r[j]) > LARGEST:
                    return -1
                entries[end, 0], entries[end, 1] = j, r[j] * (1 - 2 * copy)
                end += r[j] != 0
            starts[count + copy + 1], state[COUNT] = end, count + copy + 1
        _scatter(pool, r, u, -1)
        _scatter(pool, r, v, -1)
        for queued in (True, False):
            enter(pool, count, state[COUNT], queued)
    return len(pairs)


@inlined
def _activate(pool: Pool) -> None:
    state, v, a = pool.state, pool.heap[0, 1], pool.state[ACTIVE]
    queue.drop_least(pool.heap, state[QUEUED])
    state[QUEUED], state[ACTIVE], pool.active[a, VECTOR] = state[QUEUED] - 1, a + 1, v
    for fact in range(VECTOR):
        pool.active[a, fact] = pool.facts[v, fact]
    for e in range(pool.starts[v], pool.starts[v + 1]):
        if pool.places[pool.entries[e, 0]] >= 0:
            _fill(pool, pool.masks[a], pool.entries[e, 0], pool.entries[e, 1])
    if pool.facts[v, HEIGHT]:
        side = int(pool.facts[v, HEIGHT] < 0)
        k = state[RISING + side]
        pool.sides[side, k], pool.fronts[side, k] = a, pool.masks[a, 0]
        state[RISING + side] += 1


@lean
def advance(pool: Pool, room: Room, spare: np.ndarray) -> int:
    """Activate vectors and add their sums, for a fraction of a second."""
    state, effort = pool.state, 0
    while effort < 3 * 10**7:
        if state[PAIRED] == state[ACTIVE]:
            if not state[QUEUED]:
                return DONE
            norm, rising = pool.heap[0, 0], state[RISING]
            while state[QUEUED] and pool.heap[0, 0] == norm:
                _activate(pool)
            if state[RISING] - rising > 16 and (state[RISING] - rising) * state[FALLING] > _SHARED:
                return UNPAIRED
        found = _sums_with(pool, room, state[PAIRED], spare, np.int64(0))
        done = absorb(pool, room.r, spare[:found])
        if done < found:  # This vector's sums are then found again.
            return OVERFLOW if done < 0 else FULL
        effort += 10 + (state[FALLING] if pool.active[state[PAIRED], HEIGHT] else 0)
        state[PAIRED] += 1
    return PAUSED
