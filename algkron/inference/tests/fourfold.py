"""The exact tails of a 2 × 2 table, at any count.

The tables are a + t, b − t, c − t, d + t. Each statistic is convex in t, so the extreme tables
are two tails. Their ends are found in ball arithmetic, and each is summed outward by ratios.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import isqrt
from operator import mul, sub

import numpy as np
from flint import arb, fmpq

from algkron.exact.precision import rounded, working_precision
from algkron.inference.tests.scores import DEVIANCE, PEARSON

_SMOOTH = 10**5  # From this standard deviation on, a tail is an integral to within rounding.
_NEGLIGIBLE = 50  # Terms this far below the first, in logarithms, are left out.


def _log_factorials(numbers: Iterable[int | Fraction]) -> arb:
    """Return the logarithm of the product of the factorials."""
    arguments = [rounded(arb, fmpq(x.numerator, x.denominator) + 1) for x in numbers]
    return rounded(sum, map(arb.lgamma, arguments))


class _Line:
    """The tables with the margins of one, by their first cell."""

    def __init__(self, a: int, b: int, c: int, d: int) -> None:
        self.row, self.column, self.rest, self.total = a + b, a + c, d - a, a + b + c + d
        self.low, self.high = max(0, -self.rest), min(self.row, self.column)
        margins = self.row, self.column, c + d, b + d
        self.scale = rounded(sub, _log_factorials(margins), _log_factorials([self.total]))
        self.spread = isqrt(int(np.prod(np.array(margins, dtype=object))) // self.total**3)

    def cells(self, x: int | Fraction) -> list[int | Fraction]:
        return [x, self.row - x, self.column - x, self.rest + x]

    def log_chance(self, x: int | Fraction) -> arb:
        return rounded(sub, self.scale, _log_factorials(self.cells(x)))

    def statistic(self, kind: int, x: int) -> arb | Fraction:
        if kind == PEARSON:
            return abs(x - Fraction(self.row * self.column, self.total))
        if kind == DEVIANCE:
            cells = [arb(cell) for cell in self.cells(x) if cell]
            return rounded(sum, map(mul, map(arb.log, cells), cells))
        return _log_factorials(self.cells(x))

    def tail(self, start: int, step: int) -> arb:
        """Return the chance of `start` and all beyond it, on a side where the terms fall."""
        first = self.log_chance(start)
        if self.spread >= _SMOOTH and min(self.cells(start)) > 100 * self.spread:
            return rounded(mul, self._integral(start, step, first), rounded(first.exp))
        total, level, left = 1.0, 0.0, self.high - start if step > 0 else start - self.low
        while left and level > -_NEGLIGIBLE:
            count = min(left, 10 * min(self.spread, _SMOOTH) + 100)
            a, b, c, d = map(float, self.cells(start))
            (falling, rising), k = ((b, c), (a, d))[::step], np.arange(count)
            ratios = (
                (falling[0] - k) / (rising[0] + k + 1) * ((falling[1] - k) / (rising[1] + k + 1))
            )
            levels = level + np.cumsum(np.log(ratios))
            total, level = total + np.exp(levels).sum(), levels[-1]
            start, left = start + step * count, left - count
        return rounded(mul, arb(float(total)), rounded(first.exp))

    def _integral(self, start: int, step: int, first: arb) -> arb:
        """Euler-Maclaurin from the midpoint, with Gauss-Legendre panels, relative to `first`."""
        slope = float(rounded(sub, first, self.log_chance(start + step)))
        width = self.spread / (1 + abs(slope) * self.spread)
        nodes, weights = np.polynomial.legendre.leggauss(12)
        total = -slope / 24
        for panel in range(_NEGLIGIBLE):
            places = (start + step * Fraction(u) for u in (panel + (nodes + 1) / 2) * width - 0.5)
            terms = np.exp([float(rounded(sub, self.log_chance(x), first)) for x in places])
            total += width / 2 * float(weights @ terms)
        return arb(total)


def _first(holds: Callable[[int], bool], start: int, stop: int) -> int:
    """Return the least integer of a range from which on something holds, or else `stop`."""
    while start < stop:
        middle = (start + stop) // 2
        start, stop = (start, middle) if holds(middle) else (middle + 1, stop)
    return start


def tail(table: list[int], kind: int) -> tuple[float, int]:
    """Return the p-value of the counts a, b, c, d, and the number of tables."""
    # At this precision, balls that still overlap are ties.
    with working_precision(256 + 4 * sum(table).bit_length()):
        line = _Line(*table)
        observed, tables = line.statistic(kind, table[0]), line.high - line.low + 1

        def is_extreme(x: int) -> bool:
            return not line.statistic(kind, x) < observed

        def is_rising(x: int) -> bool:
            return not line.statistic(kind, x + 1) < line.statistic(kind, x)

        centre = _first(is_rising, line.low, line.high)
        if is_extreme(centre):
            return 1.0, tables
        below = _first(lambda x: not is_extreme(x), line.low, centre) - 1
        above = _first(is_extreme, centre, line.high + 1)
        ends = [(x, step) for x, step in ((below, -1), (above, 1)) if line.low <= x <= line.high]
        return min(float(rounded(sum, [line.tail(x, step) for x, step in ends])), 1.0), tables
