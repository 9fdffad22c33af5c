"""Primes, and exact products of integer matrices modulo a word-sized number."""

import random
from fractions import Fraction
from math import gcd, isqrt

import numpy as np
from flint import fmpz

EXACT = 2**53
"""float64 adds and multiplies integers without rounding while they stay within this."""

WORD = 2**31
"""Below this modulus, the product of two residues fits in int64."""


def random_prime(rng: random.Random, bits: int) -> int:
    """Draw uniformly from the primes that have exactly `bits` bits."""
    while True:
        candidate = rng.randrange(2 ** (bits - 1) + 1, 2**bits, 2)
        if fmpz(candidate).is_prime():
            return candidate


def prime_count(bits: int) -> int:
    """Return a lower bound on the number of primes that have exactly `bits` >= 12 bits.

    From x/ln x < π(x) < 1.25506 x/ln x, that number exceeds 2^(bits-1) * 0.63/(bits ln 2).
    """
    return 2 ** (bits - 1) * 9 // (10 * bits)


def primitive_root(prime: int) -> int:
    """Return the least generator of the multiplicative group."""
    cofactors = [(prime - 1) // int(q) for q, _ in fmpz(prime - 1).factor()]
    return next(g for g in range(1, prime) if all(pow(g, c, prime) != 1 for c in cofactors))


def remainder(values: np.ndarray, modulus: int) -> np.ndarray:
    """Reduce int64 entries to 0..modulus-1. NumPy vectorises `//` but not `%`."""
    return values % modulus if values.size < 512 else values - values // modulus * modulus


def matmul(left: np.ndarray, right: np.ndarray, modulus: int) -> np.ndarray:
    """Multiply int64 matrices, or stacks of them, whose entries lie in 0..modulus-1."""
    if modulus >= WORD:
        raise ValueError("the modulus does not fit in a word")
    if modulus <= 2**21:
        return _product(left, right, modulus**2, modulus)
    halves = [(left >> 16, left & 0xFFFF), (right >> 16, right & 0xFFFF)]
    high, cross, crossed, low = (
        _product(a, b, 2**32, modulus) for a in halves[0] for b in halves[1]
    )
    upper = remainder((high << 16) + cross + crossed, modulus)
    return remainder((upper << 16) + low, modulus)


def _product(left: np.ndarray, right: np.ndarray, term: int, modulus: int) -> np.ndarray:
    """Multiply through BLAS, adding only as many products below `term` as stay exact."""
    step = EXACT // term
    total = None
    for start in range(0, max(left.shape[-1], 1), step):
        a = left[..., start : start + step].astype(np.float64, order="C")
        b = right[..., start : start + step, :].astype(np.float64, order="C")
        part = (a @ b).astype(np.int64)
        total = remainder(part if total is None else total + part, modulus)
    assert total is not None
    return total


def reconstruct(residue: int, modulus: int) -> Fraction | None:
    """Return the fraction with terms below √(modulus/2) that has this residue, if any."""
    bound = isqrt(modulus // 2)
    previous, top, before, bottom = modulus, residue % modulus, 0, 1
    while top > bound:
        quotient = previous // top
        previous, top = top, previous - quotient * top
        before, bottom = bottom, before - quotient * bottom
    return Fraction(top, bottom) if abs(bottom) <= bound and gcd(top, bottom) == 1 else None
