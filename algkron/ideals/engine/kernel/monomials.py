"""Symbolic preprocessing: finding a divisor for each monomial that a division can meet.

A monomial is a row of 64-bit words, cut into fields of 8, 16 or 32 bits for its exponents. The top
bit of each field is a guard, which stays clear. So a product is a sum of words, and one subtraction
compares all the fields of a word. A hash only chooses where to look; equality is tested in full.
"""

from typing import NamedTuple

import numpy as np

from algkron.base.compiling import compiled, inlined, lean, lowest
from algkron.ideals.engine.kernel.division import NO_PIVOT

DONE, PAUSED, FULL, OVERFLOW = range(4)
"""Why `preprocess` returned. After PAUSED, or FULL once it has more room, it carries on."""

ROWS, EXPANDED, MONOMIALS, SEARCHED, HASHED = range(5)
"""The entries of `Workspace.counts`. A row is expanded once its columns are listed."""

EMPTY = -1
_ZERO, _ONE = np.uint64(0), np.uint64(1)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴/φ, whose multiples spread well
_BLOCK = 64  # masks that are tested together, one for each bit of a word
_STEPS = 20_000_000  # between chances for Ctrl-C


class Supports(NamedTuple):
    """The monomials of polynomial i are `pool[terms[starts[i] : starts[i + 1]]]`, largest first."""

    pool: np.ndarray
    terms: np.ndarray
    starts: np.ndarray


class Workspace(NamedTuple):
    """A matrix under construction, whose columns are numbered as its `monomials` turn up.

    A row is a polynomial, its owner, times a multiplier. If it `is_divisor`, it becomes the pivot
    of its leading column. `slots` is the hash table of the monomials.
    """

    counts: np.ndarray
    owners: np.ndarray
    multipliers: np.ndarray
    is_divisor: np.ndarray
    starts: np.ndarray
    columns: np.ndarray
    monomials: np.ndarray
    pivots: np.ndarray
    slots: np.ndarray


@inlined
def _mask(monomials: np.ndarray, row: int, guards: np.uint64, bits: int) -> np.uint64:
    """Return a word whose bits each say that some exponent reaches some threshold.

    The mask of a divisor has no bit that the monomial's lacks.
    """
    words = monomials.shape[1]
    ones = guards >> np.uint64(bits - 1)
    mask = _ZERO
    shift = 0
    for w in range(words):
        rest = monomials[row, w] | guards
        for _ in range(max(bits // words, 1)):
            rest -= ones
            mask |= (rest & guards) >> np.uint64(shift & (bits - 1))
            shift += 1
    return mask


@inlined
def _mixed(key: np.uint64, word: np.uint64) -> np.uint64:
    product = (key ^ word) * _GOLDEN
    return product ^ (product >> np.uint64(32))


@lean
def preprocess(
    own: Workspace,
    supports: Supports,
    basis: np.ndarray,
    masks: np.ndarray,
    guards: np.uint64,
    bits: int,
) -> int:
    """Add rows until each monomial that a leading one of the `basis` divides has a pivot.

    The first divisor in the list is taken. `masks` is room for a word for each.
    """
    counts, owners, multipliers, is_divisor, starts, columns, monomials, pivots, slots = own
    pool, terms, term_starts = supports
    words = pool.shape[1]
    last_slot = np.uint64(len(slots) - 1)  # Their number is a power of two.

    for known in range(counts[HASHED], counts[MONOMIALS]):  # after the table has grown
        key = _ZERO
        for w in range(words):
            key = _mixed(key, monomials[known, w])
        slot = _mixed(key, _ZERO) & last_slot
        while slots[slot] != EMPTY:
            slot = (slot + _ONE) & last_slot
        slots[slot] = known
    counts[HASHED] = counts[MONOMIALS]

    for i in range(len(basis)):
        masks[i] = _mask(pool, terms[term_starts[basis[i]]], guards, bits)

    steps = 0
    while steps < _STEPS:
        row = counts[EXPANDED]
        if row < counts[ROWS]:
            first = term_starts[owners[row]]
            length = term_starts[owners[row] + 1] - first
            start = starts[row]
            count = counts[MONOMIALS]
            if start + length > len(columns) or count + length > len(monomials):
                return FULL
            for k in range(length):
                term = np.uint32(terms[np.uint64(first + k)])
                key = _ZERO
                for w in range(words):
                    key = _mixed(key, pool[term, w] + multipliers[row, w])
                slot = _mixed(key, _ZERO) & last_slot
                while slots[slot] != EMPTY:
                    other = np.uint32(slots[slot])
                    w = 0
                    while w < words and monomials[other, w] == pool[term, w] + multipliers[row, w]:
                        w += 1
                    if w == words:
                        break
                    slot = (slot + _ONE) & last_slot
                if slots[slot] == EMPTY:
                    for w in range(words):
                        monomials[count, w] = pool[term, w] + multipliers[row, w]
                        if monomials[count, w] & guards != _ZERO:
                            return OVERFLOW
                    pivots[count] = NO_PIVOT
                    slots[slot] = count
                    count += 1
                columns[np.uint64(start + k)] = slots[slot]
            if is_divisor[row]:
                pivots[columns[start]] = row
            starts[row + 1] = start + length
            counts[MONOMIALS] = counts[HASHED] = count
            counts[EXPANDED] += 1
            steps += length
            continue

        column = counts[SEARCHED]
        if column == counts[MONOMIALS]:
            return DONE
        if row + 1 >= len(owners):
            return FULL
        counts[SEARCHED] += 1
        if pivots[column] != NO_PIVOT:
            continue
        absent = ~_mask(monomials, column, guards, bits)
        steps += len(basis) // 32
        for first in range(0, len(basis), _BLOCK):
            block = masks[first : first + _BLOCK]
            candidates = _ZERO
            for i in range(len(block)):  # With no branch, this loop takes vector instructions.
                candidates |= np.uint64(block[i] & absent == _ZERO) << np.uint64(i)
            while candidates != _ZERO:
                divisor = basis[first + lowest(candidates)]
                lead = terms[term_starts[divisor]]
                divides = guards
                for w in range(words):
                    divides &= (monomials[column, w] | guards) - pool[lead, w]
                    multipliers[row, w] = monomials[column, w] - pool[lead, w]
                if divides == guards:
                    owners[row] = divisor
                    is_divisor[row] = True
                    counts[ROWS] += 1
                    break
                candidates &= candidates - _ONE
            if candidates != _ZERO:
                break
    return PAUSED


@compiled
def renumber(columns: np.ndarray, places: np.ndarray) -> None:
    """Replace each column by its place. NumPy would make a copy of twice the size."""
    for k in range(len(columns)):
        columns[k] = places[np.uint32(columns[k])]
