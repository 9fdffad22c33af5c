"""The coefficients of one run of F4 over ℚ, and the proof of each step.

A step asks for the reduced echelon form N of some rows S, modulo the divisors R.

1. One prime finds the rank, and which rows of S are needed. Only those are replayed at further
   primes, until N can be reconstructed.
2. Each row s of S is proved to lie in the span of R and N. Its quotients are lifted to integers
   with d·s ≡ Σ xⱼ·gⱼ modulo the product of the primes. If both sides are too small to differ by a
   multiple of that product, they are equal.
3. The rank over ℚ is at least that modulo the first prime, so S spans no less than N does.

So N is right, and the whole run is exactly F4 over ℚ, whether or not the input is homogeneous. If
the first prime was unlucky, the proof fails, and the step starts again with other primes.
"""

from bisect import bisect_right
from collections.abc import Callable
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from algkron import limits, progress
from algkron.base.arrays import grown
from algkron.base.budget import Budget
from algkron.base.cores import cores, share
from algkron.errors import TooLargeError
from algkron.ideals.engine import lifting
from algkron.ideals.engine.elimination import Echelon, Eliminator
from algkron.ideals.engine.kernel import radix
from algkron.ideals.engine.kernel.division import LANES, NO_PIVOT, Rows
from algkron.ideals.engine.lifting import Integers, Lifter, Residues
from algkron.ideals.engine.macaulay import Macaulay, NewRows

T = TypeVar("T")

_FEWEST_PRIMES = 2
_ROUND = 200_000  # microseconds of work between chances for Ctrl-C
_WORTH_A_THREAD = 50  # microseconds for each prime; shorter jobs only queue for the interpreter
_CHECKED_AT_ONCE = 2**22  # residues of quotients
_DIGITS_PER_MICROSECOND = 20_000  # products of a digit and a weight


class _Unlucky(Exception):
    """The first prime has misled the step."""


class _Batch(NamedTuple):
    """Polynomials that came together, from the polynomial `first` and the term `offset` on."""

    first: int
    offset: int
    starts: np.ndarray
    owners: np.ndarray
    coefficients: Integers


class _Image:
    """The polynomials modulo a prime, made monic. It is useless if a leading term vanishes."""

    def __init__(self, prime: int) -> None:
        self.prime = prime
        self.is_useless = False
        self.values = np.zeros(0, dtype=np.uint32)
        self.leads = np.zeros(0, dtype=np.uint32)
        self.inverses = np.zeros(0, dtype=np.uint32)
        self._known = 0

    def catch_up(self, batches: list[_Batch]) -> None:
        """Reduce the polynomials that have been added since the last call."""
        if self._known == len(batches):
            return
        last = batches[-1]
        self.values = grown(self.values, last.offset + len(last.owners))
        self.leads = grown(self.leads, last.first + len(last.starts))
        self.inverses = grown(self.inverses, last.first + len(last.starts))
        for batch in batches[self._known :]:
            values = self.values[batch.offset : batch.offset + len(batch.owners)]
            radix.residues(*batch.coefficients, self.prime, values)
            own = slice(batch.first, batch.first + len(batch.starts))
            self.leads[own] = self.inverses[own] = values[batch.starts]
            self.is_useless |= not self.leads[own].all()
            radix.invert(self.inverses[own], self.prime)
            radix.scale(values, self.inverses[own], batch.owners, self.prime)
        self._known = len(batches)


class Rationals:
    """Holds an integer for each term of the store, and their images modulo many primes."""

    def __init__(self) -> None:
        self._batches: list[_Batch] = []
        self._heights = np.zeros(0, dtype=np.int64)  # bounds on the bits of each polynomial
        self._terms = 0
        self._attempt = 0
        self._images: list[_Image] = []

    def add(self, polynomials: list[list[int]]) -> None:
        """Add the coefficients of some polynomials, each with the leading one first."""
        heights = [max(c.bit_length() for c in coefficients) for coefficients in polynomials]
        flat = [c for coefficients in polynomials for c in coefficients]
        limits.require("matrix", len(flat) * max(heights) // 16, "the words of the coefficients")
        self._append(Integers.of(flat), np.array(list(map(len, polynomials))), np.array(heights))

    def _append(self, coefficients: Integers, lengths: np.ndarray, heights: np.ndarray) -> None:
        starts = np.cumsum(lengths) - lengths
        owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self._batches.append(_Batch(len(self._heights), self._terms, starts, owners, coefficients))
        self._heights = np.concatenate([self._heights, heights])
        self._terms += len(owners)

    def coefficients(self, terms: slice) -> list[int]:
        """Return those of one polynomial."""
        batch = self._batches[bisect_right(self._batches, terms.start, key=lambda b: b.offset) - 1]
        return batch.coefficients.numbers(
            slice(terms.start - batch.offset, terms.stop - batch.offset)
        )

    def finish(self) -> None:
        """Free the images, once only the coefficients are wanted."""
        self._images = []

    def echelon(
        self, matrix: Macaulay, dividends: np.ndarray, most: int | None, budget: Budget
    ) -> NewRows:
        """Find the reduced echelon form of some rows' remainders, and add its coefficients.

        The rank is known to be at `most` this.
        """
        before = len(self._batches), len(self._heights), self._terms
        while True:
            try:
                return self._proved_echelon(matrix, dividends, most, budget)
            except _Unlucky:
                del self._batches[before[0] :]
                self._heights = self._heights[: before[1]]
                self._terms = before[2]
                self._attempt += 1
                self._images = []

    def _proved_echelon(
        self, matrix: Macaulay, dividends: np.ndarray, most: int | None, budget: Budget
    ) -> NewRows:
        image = self._first_image()
        found = Eliminator(matrix).echelon(dividends, image.values, image.prime, most, budget)
        new = NewRows(found.leads[:0], found.leads[:0], found.sources)
        if len(found.leads):
            first, offset = len(self._heights), self._terms
            new = self._reconstruct(matrix, found, budget)
            matrix = _with_pivots(matrix, new, first, offset)
        # Where the rank cannot be higher, the other rows depend on those that were needed.
        self._prove_spanned(
            matrix, np.sort(found.sources) if len(found.leads) == most else dividends, budget
        )
        return new

    def _places(self, numbers: np.ndarray) -> int:
        """Return how many digits the longest coefficient of some polynomials has."""
        return int(self._heights[numbers].max()) // radix.BITS + 1

    def _image(self, place: int) -> _Image:
        moduli = lifting.primes(self._attempt)
        if place >= len(moduli):
            raise TooLargeError("too large: a Gröbner basis has coefficients of a million bits")
        limits.require("matrix", 2 * place * self._terms, "the residues of a Gröbner basis")
        while len(self._images) <= place:
            self._images.append(_Image(int(moduli[len(self._images)])))
        return self._images[place]

    def _first_image(self) -> _Image:
        for place in count():
            image = self._image(place)
            image.catch_up(self._batches)
            if not image.is_useless:
                return image
        raise AssertionError

    def _at_primes(
        self, job: Callable[[Eliminator, _Image], T], eliminators: list[Eliminator], budget: Budget
    ) -> Callable[[int], list[tuple[_Image, T]]]:
        """Return a function that gives the results of a job at so many primes, the first ones."""
        results: list[tuple[_Image, T]] = []
        places = count()
        work = _ROUND  # for one prime; it is not known before the first

        def run(thread: int, chosen: np.ndarray) -> list[tuple[_Image, T]]:
            images = [self._images[place] for place in chosen.tolist()]
            for image in images:
                image.catch_up(self._batches)
            return [(i, job(eliminators[thread], i)) for i in images if not i.is_useless]

        def first(wanted: int) -> list[tuple[_Image, T]]:
            nonlocal work
            while len(results) < wanted:
                size = min(wanted - len(results), cores() * max(_ROUND // work, 1))
                chosen = np.array([next(places) for _ in range(size)])
                self._image(int(chosen[-1]))
                is_long = work > _WORTH_A_THREAD
                hands = share(run, chosen, hand=2) if is_long else [run(0, chosen)]
                results.extend(result for hand in hands for result in hand)
                spent = sum(eliminator.take_work() for eliminator in eliminators)
                work = spent // size + 1
                budget.spend(spent + 50 * size)
            return results

        return first

    def _reconstruct(self, matrix: Macaulay, found: Echelon, budget: Budget) -> NewRows:
        """Replay the needed rows until their echelon form lifts to ℚ, and add its coefficients."""
        sources = np.sort(found.sources)
        leads = found.leads.tolist()

        def replay(eliminator: Eliminator, image: _Image) -> Rows | None:
            if image is pilot:
                return found.tails
            own = eliminator.echelon(sources, image.values, image.prime)
            if own.leads.tolist() == leads:
                return own.tails
            if len(own.leads) == len(leads) and own.leads.tolist() < leads:
                raise _Unlucky  # Over ℚ each lead is at least as large as at any prime.
            return None

        pilot = self._first_image()
        results = self._at_primes(replay, _eliminators(matrix), budget)
        lifter = Lifter()
        # A fraction takes twice the digits of its numerator, and those seldom shrink.
        wanted = max(2 * self._places(matrix.owners[sources]) - 1, _FEWEST_PRIMES)
        lifted = None
        while lifted is None:
            progress.report(f"Gröbner basis: lifting {len(leads):,} rows from {wanted:,} primes")
            agreeing = [(image, tails) for image, tails in results(wanted) if tails is not None]
            rows = Residues.of([tails for _, tails in agreeing], [i.prime for i, _ in agreeing])
            # With the leading 1 as an entry, its numerator is the leading coefficient.
            rows = Residues(
                rows.starts + np.arange(len(rows.starts)),
                np.insert(rows.columns, rows.starts[:-1], found.leads),
                np.insert(rows.values, rows.starts[:-1], 1, axis=1),
                rows.primes,
            )
            lifted = _lifted(lifter, rows, budget)
            wanted = _more(wanted)

        places = int(lifted.bits.max()) // radix.BITS + 1
        digits = lifted.numerators.digits[:places].copy()
        if not digits[:, rows.starts[:-1]].any(axis=0).all():
            raise _Unlucky
        lengths = np.diff(rows.starts)
        heights = np.maximum.reduceat(lifted.bits, rows.starts[:-1])
        self._append(Integers(digits, rows.primes[:places]), lengths, heights)
        return NewRows(lengths, rows.columns, found.sources)

    def _prove_spanned(self, matrix: Macaulay, dividends: np.ndarray, budget: Budget) -> None:
        """Prove that some rows are combinations of the pivots over ℚ, or raise `_Unlucky`."""
        eliminators, lifter = _eliminators(matrix), Lifter()
        primes = 2 * self._places(matrix.owners) - 1
        first = 0
        size = LANES * max(_CHECKED_AT_ONCE // (4 * LANES * primes * len(matrix.owners)), 1)
        while first < len(dividends):
            progress.report(f"Gröbner basis: proving {first:,} of {len(dividends):,} rows")
            chosen = dividends[first : first + size]
            rows = self._prove_some(chosen, eliminators, lifter, primes, budget)
            first += size
            primes = len(rows.primes)
            size = min(8 * size, size * _CHECKED_AT_ONCE // rows.values.size)
            size = max(size - size % LANES, LANES)

    def _prove_some(
        self,
        chosen: np.ndarray,
        eliminators: list[Eliminator],
        lifter: Lifter,
        primes: int,
        budget: Budget,
    ) -> Residues:
        """Prove it for a few rows, from so many primes on. Return the quotients' residues."""
        matrix = eliminators[0].matrix
        owners = matrix.owners[chosen]
        pivot_owners = matrix.owners[matrix.pivots].astype(np.int32)

        def divide(eliminator: Eliminator, image: _Image) -> Rows:
            quotients = eliminator.quotients(chosen, image.values, image.prime)
            if matrix.pivots[quotients.columns].min() == NO_PIVOT:  # There is a remainder.
                raise _Unlucky
            # The images are monic, and the identity is about the integer polynomials.
            rows = np.repeat(np.arange(len(chosen), dtype=np.int32), quotients.lengths)
            radix.scale(quotients.values, image.leads[owners], rows, image.prime)
            divisors = pivot_owners[quotients.columns]
            radix.scale(quotients.values, image.inverses, divisors, image.prime)
            return quotients

        results = self._at_primes(divide, eliminators, budget)
        while True:
            known = results(primes)
            rows = Residues.of([own for _, own in known], [image.prime for image, _ in known])
            lifted = _lifted(lifter, rows, budget)
            if lifted is None:
                primes = _more(primes)
                continue
            left = np.array([d.bit_length() for d in lifted.denominators]) + self._heights[owners]
            right = lifted.bits + self._heights[pivot_owners[rows.columns]]
            summands = int(np.diff(rows.starts).max()) + 1
            bits = int(max(left.max(), right.max())) + summands.bit_length()
            missing = bits + 1 - lifting.product(rows.primes).bit_length()
            if missing <= 0:
                return rows
            primes += missing // radix.BITS + 1 + primes // 32


def _eliminators(matrix: Macaulay) -> list[Eliminator]:
    """Return one for each thread, which then takes whole primes."""
    return [Eliminator(matrix, threads=1) for _ in range(cores())]


def _more(primes: int) -> int:
    return primes + primes // 3 + 1


def _lifted(lifter: Lifter, rows: Residues, budget: Budget) -> lifting.Lifted | None:
    limits.require("matrix", 6 * rows.values.size, "the residues of one matrix of a Gröbner basis")
    lifted = lifter.lift(rows)
    entries = 100 if lifted is None else 100 + len(rows.columns)
    budget.spend(
        200 + entries * (len(rows.primes) + 100) * len(rows.primes) // (2 * _DIGITS_PER_MICROSECOND)
    )
    return lifted


def _with_pivots(matrix: Macaulay, new: NewRows, first: int, offset: int) -> Macaulay:
    """Add new rows as pivots. They are the polynomials from `first` and the term `offset` on."""
    starts = np.cumsum(new.lengths) - new.lengths
    numbers = np.arange(len(starts))
    pivots = matrix.pivots.copy()
    pivots[new.columns[starts]] = len(matrix.owners) + numbers
    return matrix._replace(
        owners=np.concatenate([matrix.owners, first + numbers]),
        starts=np.concatenate([matrix.starts, len(matrix.columns) + starts]),
        lengths=np.concatenate([matrix.lengths, new.lengths]),
        offsets=np.concatenate([matrix.offsets, offset + starts]),
        columns=np.concatenate([matrix.columns, new.columns]),
        pivots=pivots,
    )
