"""From residues to rows of fractions: Chinese remainders and rational reconstruction.

Only one denominator is reconstructed for each row, from a few random sums of its entries. Whatever
comes out is congruent to the row times that denominator. Whether it is the true row is for the
caller to prove.
"""

from collections.abc import Sequence
from functools import cache
from math import isqrt
from typing import NamedTuple

import numpy as np
from flint import fmpz

from algkron.base.cores import cores, share
from algkron.exact.reconstruction import MARGIN, nearest_to_zero, small_denominator
from algkron.ideals.engine.kernel import radix
from algkron.ideals.engine.kernel.division import Rows

_WINDOW = 2**21  # numbers that one list of primes is sieved from; it holds about 108,000
_PROBES = 3  # random sums for each row
_BYTES = 3  # in a digit of an integer that comes from Python
_CACHED_DIGITS = 2**19  # that one thread works on at a time


@cache
def primes(attempt: int) -> np.ndarray:
    """Return primes between 2²⁷ and 2²⁸. No two of the first 64 attempts share any."""
    low = 2**radix.BITS - _WINDOW * (attempt % 64 + 1)
    is_small_prime = np.ones(isqrt(2**radix.BITS), dtype=bool)
    is_prime = np.ones(_WINDOW, dtype=bool)
    for factor in range(2, len(is_small_prime)):
        if is_small_prime[factor]:
            is_small_prime[factor * factor :: factor] = False
            is_prime[-low % factor :: factor] = False
    return (low + np.flatnonzero(is_prime))[::-1].copy()


class Integers(NamedTuple):
    """Integers as the columns of `digits`, in the mixed radix that `kernel.radix` describes."""

    digits: np.ndarray
    radices: np.ndarray

    @staticmethod
    def of(numbers: Sequence[int | fmpz]) -> "Integers":
        """Convert Python's or FLINT's integers."""
        places = max(number.bit_length() for number in numbers) // (8 * _BYTES) + 1
        raw = b"".join(int(n).to_bytes(places * _BYTES, "little", signed=True) for n in numbers)
        parts = np.frombuffer(raw, dtype=np.uint8).reshape(len(numbers), places, _BYTES)
        digits = parts @ (256 ** np.arange(_BYTES, dtype=np.int32))
        base = 256**_BYTES
        digits[:, -1] -= base * (2 * digits[:, -1] >= base)  # the sign, in two's complement
        return Integers(np.ascontiguousarray(digits.T), np.full(places, base, dtype=np.int64))

    @staticmethod
    def with_residues(residues: np.ndarray, moduli: np.ndarray) -> "Integers":
        """Return the integers nearest to zero that have a row of residues for each prime."""
        places, count = residues.shape
        digits = np.empty((places, count), dtype=np.int32)
        size = max(min(_CACHED_DIGITS // places, -(-count // cores())), 512)

        def convert(_: int, firsts: np.ndarray) -> None:
            for first in firsts.tolist():
                wanted = np.ascontiguousarray(residues[:, first : first + size])
                part = np.empty(wanted.shape, dtype=np.int32)
                radix.mixed_radix(wanted, moduli, part)
                digits[:, first : first + size] = part

        firsts = np.arange(0, count, size)
        for start in range(0, len(firsts), 2 * cores()):  # Between rounds, Ctrl-C is heard.
            share(convert, firsts[start : start + 2 * cores()], hand=2)
        return Integers(digits, moduli)

    def residues(self, prime: int) -> np.ndarray:
        """Return the integers modulo a prime."""
        out = np.empty(self.digits.shape[1], dtype=np.uint32)
        radix.residues(self.digits, self.radices, prime, out)
        return out

    def bit_lengths(self) -> np.ndarray:
        """Return a b for each integer, such that its absolute value is below 2ᵇ.

        The digits must be the balanced ones that `with_residues` gives.
        """
        out = np.empty(self.digits.shape[1], dtype=np.int64)
        radix.bit_lengths(self.digits, out)
        return out

    def numbers(self, chosen: slice | np.ndarray = slice(None)) -> list[int]:
        """Convert some to Python's integers, by joining neighbouring digits again and again."""
        digits, radices = self.digits[:, chosen].astype(np.int64), self.radices
        while len(digits) > 1:
            if len(digits) % 2:
                digits = np.vstack([digits, np.zeros_like(digits[:1])])
                radices = np.append(radices, 1)
            digits = (digits[::2] + digits[1::2] * radices[::2, None]).astype(object)
            radices = (radices[::2] * radices[1::2]).astype(object)
        return digits[0].tolist()


class Residues(NamedTuple):
    """Sparse rows modulo several primes. Row r has the entries from `starts[r]` to `starts[r + 1]`.

    `values` has a row for each of the `primes`.
    """

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    primes: np.ndarray

    @staticmethod
    def of(images: Sequence[Rows], moduli: Sequence[int]) -> "Residues":
        """Align the rows that each prime gave. An entry is missing where its residue is zero."""
        lengths, columns = images[0].lengths, images[0].columns
        pattern = lengths.tobytes(), columns.tobytes()
        is_odd = [(own.lengths.tobytes(), own.columns.tobytes()) != pattern for own in images]
        if not any(is_odd):
            values = np.array([own.values for own in images])
        else:
            keys = [_keys(images[0]), *(_keys(own) for own, odd in zip(images, is_odd) if odd)]
            union = np.unique(np.concatenate(keys))
            usual = np.searchsorted(union, keys[0])
            values = np.zeros((len(images), len(union)), dtype=np.uint32)
            for row, own, odd in zip(values, images, is_odd):
                row[np.searchsorted(union, _keys(own)) if odd else usual] = own.values
            lengths = np.bincount(union >> 32, minlength=len(lengths))
            columns = (union & 0xFFFFFFFF).astype(np.int32)
        starts = np.concatenate([[0], np.cumsum(lengths)])
        return Residues(starts, columns, values, np.array(moduli, dtype=np.int64))

    @property
    def rows(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))


def _keys(rows: Rows) -> np.ndarray:
    return np.repeat(np.arange(len(rows.lengths)) << 32, rows.lengths) + rows.columns


def product(numbers: np.ndarray) -> fmpz:
    """Multiply many numbers, by halves."""
    if len(numbers) <= 32:
        return fmpz(np.prod(numbers.astype(object), initial=1))
    return product(numbers[: len(numbers) // 2]) * product(numbers[len(numbers) // 2 :])


class Lifted(NamedTuple):
    """A denominator for each row, and the `numerators` of all the entries, with their `bits`."""

    denominators: list[fmpz]
    numerators: Integers
    bits: np.ndarray


class Lifter:
    """Lifts the rows of one matrix. Their denominators are alike, so each hints at the next."""

    def __init__(self) -> None:
        self._hint = fmpz(1)

    def _denominator(self, residue: fmpz, modulus: fmpz, known: fmpz) -> fmpz | None:
        """Return the least multiple of `known` that makes a residue small."""
        residue = residue * known % modulus
        if nearest_to_zero(residue, modulus).bit_length() + MARGIN < modulus.bit_length():
            return known
        guess = self._hint // self._hint.gcd(known)
        everything = modulus.bit_length()
        # The hint is most often right but for a small factor, which is quickly found.
        attempts = [(guess, everything // 16), (1, everything), (guess, everything)]
        for start, longest in attempts if guess > 1 else attempts[1:2]:
            if rest := small_denominator(residue * start, modulus, longest):
                found = start * rest
                numerator = nearest_to_zero(residue * found, modulus)
                found = known * found // found.gcd(numerator)
                if found.bit_length() + MARGIN < everything:
                    if self._hint % found:
                        self._hint = found if start == 1 else self._hint.lcm(found)
                    return found
        return None

    def _denominators(self, rows: Residues, modulus: fmpz) -> list[fmpz] | None:
        """Return the denominators of some random sums of each row's entries."""
        count = len(rows.starts) - 1
        rng = np.random.default_rng(len(rows.primes))
        weights = rng.integers(1, 128, (_PROBES, len(rows.columns)), dtype=np.uint8)
        found = []
        for first, last in ((0, 1), (1, count)):  # Most failures show in the first row.
            sums = np.empty((len(rows.primes), (last - first) * _PROBES), dtype=np.uint32)
            radix.combine(rows.values, rows.starts[first : last + 1], weights, rows.primes, sums)
            probes = Integers.with_residues(sums, rows.primes).numbers()
            for row in range(last - first):
                denominator: fmpz | None = fmpz(1)
                for probe in probes[row * _PROBES : (row + 1) * _PROBES]:
                    if not (denominator := self._denominator(fmpz(probe), modulus, denominator)):
                        return None
                found.append(denominator)
        return found

    def lift(self, rows: Residues) -> Lifted | None:
        """Return integer rows that are much shorter than the modulus, or None if there are none."""
        modulus = product(rows.primes)
        denominators = self._denominators(rows, modulus)
        if denominators is None:
            return None
        owners = rows.rows
        numerators = _scaled(rows.values, denominators, owners, rows.primes)
        bits = numerators.bit_lengths()

        # A sum may lose a small factor of the denominator by chance. An entry then shows it.
        while len(long := np.flatnonzero(bits + MARGIN // 2 > modulus.bit_length())):
            failed, firsts = np.unique(owners[long], return_index=True)
            for row, entry in zip(failed.tolist(), numerators.numbers(long[firsts])):
                factor = small_denominator(fmpz(entry), modulus, modulus.bit_length())
                if factor is None or factor == 1:
                    return None
                denominators[row] *= factor
                if denominators[row] > modulus:
                    return None
            again = np.flatnonzero(np.isin(owners, failed))
            values = np.ascontiguousarray(rows.values[:, again])
            mended = _scaled(values, denominators, owners[again], rows.primes)
            numerators.digits[:, again] = mended.digits
            bits[again] = mended.bit_lengths()
        return Lifted(denominators, numerators, bits)


def _scaled(
    values: np.ndarray, denominators: list[fmpz], owners: np.ndarray, moduli: np.ndarray
) -> Integers:
    """Multiply each entry by its row's denominator, and take the integer nearest to zero."""
    factors = Integers.of(denominators)
    values = values.copy()
    for row, prime in zip(values, moduli.tolist()):
        radix.scale(row, factors.residues(prime), owners, prime)
    return Integers.with_residues(values, moduli)
