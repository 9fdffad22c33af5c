"""Many large integers at once, as digits in a mixed radix, and their residues modulo primes.

Column e of `digits` stands for d₀ + d₁r₀ + d₂r₀r₁ + …. The radices and primes are below 2²⁸, and
the digits lie within ±2²⁷, so that 250 products can be added in a machine word. A small integer of
either sign has zeros for its top digits.
"""

import numpy as np

from algkron.base.compiling import compiled, inlined, lean
from algkron.ideals.engine.kernel.division import inverse

BITS = 28
_SUMMANDS = 248
_TILE = 1024  # integers whose sums stay in the nearest cache


@inlined
def _balanced(number: np.int64, prime: int) -> np.int64:
    """Return the residue nearest to zero, modulo a prime above 2²⁷.

    Floats give the quotient to within 1, which lets a loop use vector instructions. Whatever the
    quotient is, the result is congruent to the number.
    """
    rest = number - np.int64(np.rint(number * (1.0 / prime))) * prime
    rest = rest - prime if 2 * rest > prime else rest
    return rest + prime if 2 * rest < -prime else rest


@compiled
def residues(digits: np.ndarray, radices: np.ndarray, prime: int, out: np.ndarray) -> np.int64:
    """Set `out` to the integers' residues in [0, p), and return that of the radices' product."""
    places = len(digits)
    weights = np.empty(places, dtype=np.int32)
    weight = np.int64(1)
    for j in range(places):
        weights[j] = weight
        weight = weight * radices[j] % prime

    sums = np.empty(_TILE, dtype=np.int64)
    for first in range(0, len(out), _TILE):
        size = min(_TILE, len(out) - first)
        for e in range(size):
            sums[e] = 0
        for j in range(places):
            row = digits[j, first : first + size]
            factor = np.int64(weights[j])
            for e in range(size):
                sums[e] += np.int64(row[e]) * factor
            if j % _SUMMANDS == _SUMMANDS - 1:
                for e in range(size):
                    sums[e] = _balanced(sums[e], prime)
        target = out[first : first + size]
        for e in range(size):
            rest = _balanced(sums[e], prime)
            target[e] = rest + prime if rest < 0 else rest
    return weight


@compiled
def mixed_radix(wanted: np.ndarray, primes: np.ndarray, digits: np.ndarray) -> None:
    """Set the digits of the integers that have a row of `wanted` residues for each prime.

    This is Garner's algorithm for the Chinese remainder theorem. The primes are the radices.
    """
    so_far = np.empty(wanted.shape[1], dtype=np.uint32)
    for place in range(len(primes)):
        prime = primes[place]
        weight = residues(digits[:place], primes, prime, so_far)
        factor = np.int64(np.uint32(inverse(weight, prime)))
        row, goal = digits[place], wanted[place]
        for e in range(len(row)):
            row[e] = _balanced((np.int64(goal[e]) - np.int64(so_far[e])) * factor, prime)


@lean
def scale(values: np.ndarray, factors: np.ndarray, groups: np.ndarray, prime: int) -> None:
    """Multiply each residue by the factor of its group."""
    for e in range(len(values)):
        rest = _balanced(np.int64(values[e]) * np.int64(factors[np.uint32(groups[e])]), prime)
        values[e] = rest + prime if rest < 0 else rest


@lean
def invert(values: np.ndarray, prime: int) -> None:
    """Replace each nonzero residue by its inverse."""
    for e in range(len(values)):
        values[e] = inverse(np.int64(values[e]), prime)


@lean
def combine(
    values: np.ndarray, starts: np.ndarray, weights: np.ndarray, primes: np.ndarray, out: np.ndarray
) -> None:
    """List for each prime the sums of each sparse row's entries, with each row of small weights."""
    for place in range(len(primes)):
        for r in range(len(starts) - 1):
            row = values[place, starts[r] : starts[r + 1]]
            for c in range(len(weights)):
                own = weights[c, starts[r] : starts[r + 1]]
                total = np.int64(0)
                for e in range(len(row)):
                    total += np.int64(row[e]) * np.int64(own[e])
                out[place, r * len(weights) + c] = total % primes[place]


@lean
def bit_lengths(digits: np.ndarray, out: np.ndarray) -> None:
    """Set `out` to a b for each integer, such that its absolute value is below 2ᵇ."""
    for e in range(len(out)):
        place = len(digits) - 1
        while place > 0 and digits[place, e] == 0:
            place -= 1
        # The lower digits add less than half a unit of the top one.
        top = abs(digits[place, e])
        out[e] = BITS * place
        while top:
            out[e] += 1
            top >>= 1
