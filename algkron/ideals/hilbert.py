"""The Hilbert series of the quotient by a monomial ideal."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import comb, prod
from typing import NamedTuple

import numpy as np
from flint import fmpz_mpoly, fmpz_poly

from algkron import limits
from algkron.ideals.orders import Weights, ones
from algkron.ideals.rings import Exponents, ring

_T = ring(1).gen(0)  # Numerators are sparse, since degrees may be huge.
_ZERO = 0 * _T
_MOST_MIXED = 24  # generators that are no powers; with more, a mere bound is not worth its upkeep


class Series(NamedTuple):
    """Σ hᵢ tⁱ over (1 − t)^`dimension`, in lowest terms. The unit ideal has the dimension −1."""

    dimension: int
    numerator: tuple[int, ...]


def minimal_generators(monomials: np.ndarray) -> np.ndarray:
    """Return the rows of exponents that no other divides."""
    rest, kept = monomials[np.argsort(monomials.sum(axis=1), kind="stable")], []
    while len(rest):
        kept.append(rest[0])
        rest = rest[~(rest >= rest[0]).all(axis=1)]
    return np.array(kept).reshape(-1, monomials.shape[1])


def numerator(start: np.ndarray, grading: Weights) -> fmpz_mpoly:
    """Return the series times Π (1 − t^weight), given minimal generators as rows of exponents.

    For a power p of a variable, N(I) = N(I + p) + t^deg p · N(I : p).
    """
    weights = np.array(grading, dtype=np.int64)
    total, work = _ZERO, 0
    waiting = [(start, _ZERO + 1)]
    while waiting:
        monomials, factor = waiting.pop()
        work += 2000 * (len(monomials) + 5)
        limits.require("work", work // 4, "the work of a Hilbert series, at the least,")
        counts = (monomials > 0).sum(axis=0)
        apart = ~(monomials[:, counts > 1] > 0).any(axis=1)
        factor *= complete_intersection((monomials[apart] @ weights).tolist())
        monomials = monomials[~apart]
        if not len(monomials):
            total += factor
            continue
        variable = int(counts.argmax())
        column = monomials[:, variable]
        mixed = np.sort(column[(column > 0) & (column < monomials.sum(axis=1))])
        power = int(mixed[len(mixed) // 2])
        pivot = power * (np.arange(len(counts)) == variable)
        waiting.append((np.vstack([monomials[column < power], pivot]), factor))
        shifted = factor * _T ** (power * grading[variable])
        waiting.append((minimal_generators(np.maximum(monomials - pivot, 0)), shifted))
    return total


def complete_intersection(degrees: Iterable[int]) -> fmpz_mpoly:
    """Return the numerator for a regular sequence of these degrees."""
    return prod(((1 - _T**d) ** count for d, count in Counter(degrees).items()), start=_ZERO + 1)


class Bound:
    """Says how many new leading monomials a homogeneous ideal can still have in a degree.

    The `goal` is the ideal's numerator, or else that of a complete intersection with the degrees of
    its generators. The second is a bound until the first degree in which the two differ: in a ring
    with more variables, general forms are a regular sequence, and span no less than special ones.
    """

    def __init__(self, goal: fmpz_mpoly, grading: Weights, is_exact: bool) -> None:
        self._grading = grading
        self._is_exact = is_exact
        self._surplus: fmpz_mpoly | None = 1 - goal
        self._numerators: dict[bytes, fmpz_mpoly] = {}

    def add(self, degree: int, colon: np.ndarray) -> None:
        """Add a monomial m of some degree to the leading ideal M, given generators of M : m."""
        if self._surplus is None:
            return
        key = colon.tobytes()
        if key not in self._numerators:
            if not self._is_exact and ((colon > 0).sum(axis=1) > 1).sum() > _MOST_MIXED:
                self._surplus = None
                return
            self._numerators[key] = numerator(colon, self._grading)
        self._surplus -= _T**degree * self._numerators[key]

    def room(self, degree: int) -> int | None:
        """Return the bound, if there is one, once all the lower degrees are complete."""
        if self._surplus is None:
            return None
        if self._surplus.is_zero():
            return 0
        (lowest,) = self._surplus.monomial(len(self._surplus) - 1)
        if lowest < degree:
            self._surplus = None
            return None
        return int(self._surplus[(degree,)])


def series(leads: Sequence[Exponents], count: int) -> Series:
    """Return the series for the minimal generators of a monomial ideal in `count` variables."""
    limits.require("entries", sum(map(max, zip(*leads))), "the degree of the Hilbert series")
    sparse = numerator(np.array(leads, dtype=np.int64).reshape(-1, max(count, 1)), ones(count))
    if sparse.is_zero():
        return Series(-1, ())
    top = fmpz_poly([])
    for (degree,), coefficient in sparse.terms():
        top[degree] = coefficient
    while top(1) == 0:
        top, count = top // fmpz_poly([1, -1]), count - 1
    return Series(count, tuple(map(int, top.coeffs())))


def length(leads: Sequence[Exponents], count: int) -> int:
    """Return how many monomials are outside a monomial ideal, given that they are finitely many.

    The numerator is their series times (1 − t)ⁿ, so its n-th derivative at 1 gives their number.
    """
    top = numerator(np.array(leads, dtype=np.int64).reshape(-1, count), ones(count))
    return (-1) ** count * sum(int(c) * comb(int(d), count) for (d,), c in top.terms())
