"""Proving that a system has a solution next to a point, by the interval Newton test.

Let X be a box around x, and let every matrix M in an enclosure of the Jacobian of F on X be
invertible, with x − M⁻¹F(x) in X. Then F has a zero in X, by Brouwer's theorem, and the zero is
simple. So it moves with the data, and is there for generic data too. The enclosures are FLINT's
complex balls.
"""

import copy
import operator
import random
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import isqrt
from typing import Any

from flint import acb, acb_mat, arb, ctx, fmpq

from algkron.base.cores import is_only_thread
from algkron.certificates.evidence import Record
from algkron.certificates.format import require
from algkron.certificates.systems import System
from algkron.errors import CertificateError
from algkron.exact.inputs import Rational
from algkron.exact.precision import rounded, working_bits, working_precision
from algkron.programs.interpret import outputs
from algkron.programs.program import Program

MOST_BITS = 3000
DEGENERATE = "the map's Jacobian may drop rank"
_GUARD = 32  # bits of working precision beyond those of a point

Datum = tuple[Fraction, Fraction]
"""A real and an imaginary part."""


class Point(Record):
    """Unknowns whose real and imaginary parts are `parts` over 2^`bits`.

    Those not listed as `free` are held fixed. On the others, the coordinates `rows` of ψ have
    an invertible Jacobian; only a critical system needs them.
    """

    bits: int
    parts: list[list[int]]
    free: list[int]
    rows: list[int]


def precision(bits: int) -> Any:
    """Set FLINT's precision for the work on points of so many bits."""
    return working_precision(bits + _GUARD)


def ball(real: Fraction | int, imaginary: Fraction | int = 0) -> acb:
    """Enclose a number."""
    return acb(*(rounded(arb, fmpq(x.numerator, x.denominator)) for x in (real, imaginary)))


def centre(point: Point) -> list[acb]:
    """Return the unknowns, exactly."""
    exponent = -point.bits
    return [
        acb(arb((real, exponent)), arb((imaginary, exponent))) for real, imaginary in point.parts
    ]


def _solved(matrix: acb_mat, right: acb_mat, problem: str) -> list[acb]:
    try:
        return list(rounded(matrix.solve, right).entries())
    except ZeroDivisionError:
        raise CertificateError(problem) from None


class _Balls:
    """Ball arithmetic. Each operation sets the precision as `rounded` does, without that call."""

    def __init__(self) -> None:
        self.bits = working_bits()

    def constant(self, value: Rational) -> acb:
        return acb(value) if type(value) is int else ball(value)

    def add(self, a: acb, b: acb) -> acb:
        ctx.prec = self.bits
        return a + b

    def subtract(self, a: acb, b: acb) -> acb:
        ctx.prec = self.bits
        return a - b

    def multiply(self, a: acb, b: acb) -> acb:
        ctx.prec = self.bits
        return a * b

    def power(self, a: acb, exponent: int) -> acb:
        if exponent < 0:
            a = rounded(operator.truediv, 1, a)
            require(a.is_finite(), "a coordinate or a denominator may be zero")
        return a if exponent == -1 else rounded(pow, a, abs(exponent))

    def inverse(self, entries: Sequence[acb]) -> list[acb]:
        k = isqrt(len(entries))
        identity = acb_mat(k, k, [int(i % (k + 1) == 0) for i in range(k * k)])
        return _solved(
            acb_mat(k, k, entries), identity, "a matrix that is inverted may be singular"
        )


class _UndisturbedBalls(_Balls):
    """With no other thread to change the precision it is set once, which is faster."""

    add, subtract, multiply = operator.add, operator.sub, operator.mul  # type: ignore[assignment]

    def __init__(self) -> None:
        ctx.prec = working_bits()


def enclose(program: Program, arguments: Iterable[acb]) -> list[acb]:
    """Enclose a program's outputs, or raise CertificateError if a denominator may be zero."""
    return outputs(program, _UndisturbedBalls() if is_only_thread() else _Balls(), arguments)


def minor(entries: Sequence[acb], width: int, rows: Sequence[int], free: Sequence[int]) -> acb_mat:
    """Pick a square matrix from one that is listed row by row."""
    return acb_mat(len(rows), len(free), [entries[i * width + j] for i in rows for j in free])


class Enclosures:
    """Checks solutions of one system, with one choice of the data."""

    def __init__(self, system: System, data: Sequence[Datum]) -> None:
        self.system, self.data = system, data
        self._balls: dict[int, list[acb]] = {}
        draw, length = random.Random(0).getrandbits, len(system.features.outputs) // system.blocks
        self._forms = [[draw(30) for _ in range(length)] for _ in range(2)]

    def with_data(self, data: Sequence[Datum]) -> "Enclosures":
        """Return a checker of the same system for other data."""
        other = copy.copy(self)
        other.data, other._balls = data, {}
        return other

    def data_balls(self, bits: int) -> list[acb]:
        """Enclose the data, for points of so many bits."""
        if bits not in self._balls:
            with precision(bits):
                self._balls[bits] = [ball(*datum) for datum in self.data]
        return self._balls[bits]

    def newton_step(self, point: Point, where: list[acb]) -> list[acb]:
        """Enclose M⁻¹F(x) for every value M of the Jacobian on `where`, by the free unknowns."""
        data, free = self.data_balls(point.bits), point.free
        values = enclose(self.system.equations, centre(point) + data)
        rows = free if self.system.critical else range(len(values))
        matrix = minor(
            enclose(self.system.linearised, where + data)[len(values) :], self.system.n, rows, free
        )
        right = acb_mat(len(free), 1, [values[i] for i in rows])
        return _solved(matrix, right, "a solution is not shown to be simple")

    def box(self, point: Point) -> list[acb]:
        """Return a box around the point that holds a solution, or raise CertificateError.

        Its radius has two thirds of the point's bits.
        """
        system, radius = self.system, arb((1, -(2 * point.bits // 3)))
        with precision(point.bits):
            box, spread = centre(point), acb(arb(0, radius), arb(0, radius))
            for i in point.free:
                box[i] = rounded(operator.add, box[i], spread)
            steps = self.newton_step(point, box)
            inside = all(rounded(abs, step) < radius for step in steps)
            require(inside, "a point is off the equations")
            program = system.tangents if system.critical else system.image
            entries = enclose(program, box)[len(system.image.outputs) :]
            if system.critical:  # In any other, the equations' own Jacobian shows the rank.
                volume = rounded(minor(entries, system.n, point.rows, point.free).det)
                require(not volume.contains(0), f"{DEGENERATE} at a solution")
        return box

    def key(self, point: Point, box: list[acb]) -> acb:
        """Enclose a number that solutions share if they count as one."""
        with precision(point.bits):
            values, total = enclose(self.system.features, box), acb(0)
            for start in range(0, len(values), length := max(len(self._forms[0]), 1)):
                block = values[start : start + length]
                first, second = (rounded(sum, map(operator.mul, block, f)) for f in self._forms)
                total = rounded(sum, [first, rounded(operator.mul, second, second)], total)
        return total if total.is_finite() else acb(arb(0, "inf"), arb(0, "inf"))


def apart(keys: Sequence[acb]) -> list[int]:
    """Return the places of some of the balls that are disjoint, and of all if they all are."""
    with precision(MOST_BITS):
        ends = sorted((rounded(key.real.lower), i) for i, key in enumerate(keys))
        kept, near = list[int](), list[int]()
        for low, i in ends:
            near = [j for j in near if not rounded(keys[j].real.upper) < low]
            if not any(keys[i].overlaps(keys[j]) for j in near):
                kept.append(i)
                near.append(i)
    return sorted(kept)
