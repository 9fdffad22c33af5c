"""Proving that a system has a solution next to a point, in FLINT's ball arithmetic.

Let X be a box around x, and let every matrix M in an enclosure of the Jacobian of F on X be
invertible, with x − M⁻¹F(x) in X. Then F has a zero in X, by Brouwer's theorem, and the zero is
simple. So it moves with the data, and is there for generic data too.
"""

import copy
import operator
import random
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import isqrt
from typing import Any, NamedTuple

from flint import acb, acb_mat, arb, ctx, fmpq

from algkron.certificates.format import require
from algkron.certificates.systems import System
from algkron.errors import CertificateError
from algkron.exact.precision import rounded, working_bits, working_precision
from algkron.programs.program import ADD, CONSTANT, MULTIPLY, POWER, SUBTRACT, Program

MOST_BITS = 3000
DEGENERATE = "the map's Jacobian may drop rank"
_GUARD = 32  # bits of working precision beyond those of a point
_BINARY = {ADD: operator.add, SUBTRACT: operator.sub, MULTIPLY: operator.mul}

Datum = tuple[Fraction, Fraction]
"""A real and an imaginary part."""


class Point(NamedTuple):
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


class Evaluator:
    """Runs a program on balls."""

    def __init__(self, program: Program) -> None:
        self._program, self._outputs = program, program.outputs.tolist()
        self._steps = [(_BINARY.get(kind), kind, a, b) for kind, a, b in program.steps()]
        # An integer's ball is exact, so it serves at every precision.
        self._whole = {i: acb(n) for i, n in enumerate(program.numbers) if type(n) is int}

    def __call__(self, arguments: Iterable[acb]) -> list[acb]:
        """Enclose the outputs, or raise CertificateError if a denominator may be zero."""
        program, values, bits = self._program, list(arguments), working_bits()
        for binary, kind, left, right in self._steps:
            if binary:
                ctx.prec = bits  # as in `rounded`, without the cost of a call
                values.append(binary(values[left], values[right]))
            elif kind == CONSTANT:
                whole = self._whole.get(right)
                values.append(ball(program.numbers[right]) if whole is None else whole)
            elif kind == POWER:
                base, exponent = values[left], int(program.numbers[right])
                if exponent < 0:
                    base = rounded(operator.truediv, 1, base)
                    require(base.is_finite(), "a coordinate or a denominator may be zero")
                values.append(base if exponent == -1 else rounded(pow, base, abs(exponent)))
            elif not right:
                k = isqrt(len(program.matrices[left]))
                matrix = acb_mat(k, k, [values[i] for i in program.matrices[left]])
                eye = acb_mat(k, k, [int(i % (k + 1) == 0) for i in range(k * k)])
                values += _solved(matrix, eye, "a matrix that is inverted may be singular")
        return [values[i] for i in self._outputs]


def minor(entries: Sequence[acb], width: int, rows: Sequence[int], free: Sequence[int]) -> acb_mat:
    """Pick a square matrix from one that is listed row by row."""
    return acb_mat(len(rows), len(free), [entries[i * width + j] for i in rows for j in free])


class Enclosures:
    """Checks solutions of one system, with one choice of the data."""

    def __init__(self, system: System, data: Sequence[Datum]) -> None:
        self.system, self.data = system, data
        self.equations, self.linearised = map(Evaluator, (system.equations, system.linearised))
        self.features = Evaluator(system.features)
        self._tangents = Evaluator(system.tangents if system.critical else system.image)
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
        values = self.equations(centre(point) + data)
        rows = free if self.system.critical else range(len(values))
        matrix = minor(self.linearised(where + data)[len(values) :], self.system.n, rows, free)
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
            entries = self._tangents(box)[len(system.image.outputs) :]
            if system.critical:  # In any other, the equations' own Jacobian shows the rank.
                volume = rounded(minor(entries, system.n, point.rows, point.free).det)
                require(not volume.contains(0), f"{DEGENERATE} at a solution")
        return box

    def key(self, point: Point, box: list[acb]) -> acb:
        """Enclose a number that solutions share if they count as one."""
        with precision(point.bits):
            values, total = self.features(box), acb(0)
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
