"""Rational reconstruction from a very large modulus. It only proposes; the caller checks."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from flint import fmpz

MARGIN = 24
"""Bits by which a reconstructed fraction is shorter than chance would make it."""

_LEADING_BITS = 960  # that Lehmer's algorithm looks at


def nearest_to_zero(residue: fmpz, modulus: fmpz) -> fmpz:
    """Return the integer of least absolute value that has a residue."""
    residue %= modulus
    return residue - modulus if 2 * residue > modulus else residue


def small_denominator(residue: fmpz, modulus: fmpz, longest: int) -> fmpz | None:
    """Return the d, of at most `longest` bits, of a fraction n/d ≡ residue with |n|·d ≪ modulus.

    Such a fraction shows as a large quotient in Euclid's algorithm. The quotients are found from
    the leading bits, as in Lehmer's algorithm.
    """
    larger, smaller = modulus, residue % modulus
    before, cofactor = fmpz(0), fmpz(1)
    while larger.bit_length() - smaller.bit_length() < MARGIN:
        if not smaller or cofactor.bit_length() > longest:
            return None
        shift = max(larger.bit_length() - min(_LEADING_BITS, 2 * longest + 8 * MARGIN), 0)
        x, y = int(larger >> shift), int(smaller >> shift)
        reliable = 1 << (x.bit_length() // 2 + 2 * MARGIN) if shift else 1
        a, b, c, d = 1, 0, 0, 1
        while y >= reliable and (quotient := x // y).bit_length() < MARGIN - 1:
            x, y = y, x - quotient * y
            a, b, c, d = c, d, a - quotient * c, b - quotient * d
        if b == 0:  # The very first quotient is nearly large enough.
            break
        larger, smaller = a * larger + b * smaller, c * larger + d * smaller
        before, cofactor = a * before + b * cofactor, c * before + d * cofactor
        if smaller < 0:
            smaller, cofactor = -smaller, -cofactor
        if larger < 0:
            larger, before = -larger, -before
        if larger < smaller:
            larger, smaller, before, cofactor = smaller, larger, cofactor, before
    return abs(cofactor)


def _joined(images: Sequence[tuple[int, Sequence[int]]]) -> tuple[list[fmpz], fmpz]:
    """Return numbers with the given residues, and the product of the primes."""
    if len(images) == 1:
        ((prime, residues),) = images
        return list(map(fmpz, residues)), fmpz(prime)
    left, first = _joined(images[: len(images) // 2])
    right, second = _joined(images[len(images) // 2 :])
    inverse = pow(first, -1, second)
    pairs = zip_longest(left, right, fillvalue=0)
    return [a + (b - a) * inverse % second * first for a, b in pairs], first * second


def reconstructed(
    images: Mapping[int, Sequence[Sequence[int]]],
) -> list[tuple[list[fmpz], fmpz]] | None:
    """Return the numerators and a denominator of each row of fractions, given them by prime.

    A row may leave out zeros at its end.
    """
    # The rows' sums fail at little cost while the primes are too few.
    sums, modulus = _joined([(prime, list(map(sum, rows))) for prime, rows in images.items()])
    denominators = []
    for total in sums:
        if (denominator := small_denominator(total, modulus, modulus.bit_length())) is None:
            return None
        denominators.append(denominator)

    found = []
    for k, denominator in enumerate(denominators):
        residues, _ = _joined([(prime, rows[k]) for prime, rows in images.items()])
        for residue in residues:
            factor = small_denominator(residue * denominator, modulus, modulus.bit_length())
            if factor is None:
                return None
            denominator *= factor
        found.append(([nearest_to_zero(r * denominator, modulus) for r in residues], denominator))
    return found
