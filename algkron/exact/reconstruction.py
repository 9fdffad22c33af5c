"""Rational reconstruction from a very large modulus. It only proposes; the caller checks."""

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
