"""Paths in many digits, for data or solutions whose sizes floats cannot hold together."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import log1p

from flint import acb, arb

from algkron.certificates.enclosures import (
    Datum,
    Enclosures,
    Point,
    ball,
    centre,
    enclose,
    precision,
)
from algkron.counts.homotopy.quotients import lift
from algkron.errors import CertificateError
from algkron.exact.precision import rounded
from algkron.programs.program import Builder

_STEPS = 400
_SHORTEST = Fraction(1, 2**60)  # step, as a share of what is left of the way


def nearest(x: arb, bits: int) -> int:
    """Return a ball's midpoint as a whole number of units of 2^−bits."""
    mantissa, exponent = map(int, x.mid().man_exp())
    return mantissa << exponent + bits if exponent + bits >= 0 else mantissa >> -exponent - bits


def _at(point: Point, values: Sequence[acb]) -> Point:
    return replace(
        point, parts=[[nearest(x, point.bits) for x in (z.real, z.imag)] for z in values]
    )


def _relative(move: acb, value: acb) -> arb:
    size = rounded(operator.add, rounded(abs, value), 2**-40)
    return rounded(operator.truediv, rounded(abs, move), size).mid()


def _extrapolated(last: acb, earlier: acb, power: float) -> acb:
    """Return last · (last / earlier)^power."""
    if last == 0 or earlier == 0:
        return last
    ratio = rounded(operator.truediv, last, earlier)
    return rounded(operator.mul, last, rounded(pow, ratio, power))


def newton(checker: Enclosures, point: Point, bits: int, digits: int, patience: int = 0) -> Point:
    """Run Newton's method until a step is below 2^−`digits`, or raise CertificateError.

    After the first `patience` steps, each must be at most half the last.
    """
    with precision(bits):
        point, last = _at(replace(point, bits=bits), centre(point)), arb(1)
        for taken in range(14):
            x = centre(point)
            moves = [move.mid() for move in checker.newton_step(point, x)]
            size = max(_relative(move, x[i]) for i, move in zip(point.free, moves))
            if not size < last:
                break
            for i, move in zip(point.free, moves):
                x[i] = rounded(operator.sub, x[i], move)
            point, last = (
                _at(point, x),
                rounded(operator.truediv, size, 2) if taken >= patience else arb(4),
            )
            if size < arb((1, -digits)):
                return point
    raise CertificateError("Newton's method does not converge")


def approach(
    checker: Enclosures, points: Iterable[Point], start: Sequence[Datum], least: Fraction
) -> Iterator[Point]:
    """Carry solutions from the data `start` to the checker's, and yield those that arrive."""
    system = checker.system
    equations, quotients = lift(system.equations, system.n)
    builder = Builder(total := system.n + len(quotients.outputs))
    unknowns = builder.finish(range(total))
    lifted = Enclosures(replace(system, image=unknowns, equations=equations), checker.data)
    for point in points:
        with suppress(CertificateError):
            with precision(point.bits):
                more = enclose(quotients, centre(point) + [ball(*datum) for datum in start])
                whole = _at(point, centre(point) + more)
                whole = replace(whole, free=[*point.free, *range(system.n, total)])
            end = _carried(lifted, whole, start, least)
            yield replace(end, parts=end.parts[: system.n], free=point.free)


def _carried(checker: Enclosures, point: Point, start: Sequence[Datum], least: Fraction) -> Point:
    """The share of the way that is left shrinks geometrically, and from `least` it jumps to 0."""
    bits = 192 + 4 * least.denominator.bit_length()
    left, ratio, earlier = Fraction(1), Fraction(1, 2), None
    for _ in range(_STEPS):
        share = left * ratio if left > least else Fraction(0)
        data = [
            (a + share * (c - a), b + share * (d - b))
            for (a, b), (c, d) in zip(checker.data, start)
        ]
        guess = point
        if earlier is not None and share:  # Each unknown goes like a power of what is left.
            with precision(bits):
                power = log1p(share / left - 1) / log1p(left / earlier[0] - 1)
                pairs = zip(centre(point), centre(earlier[1]))
                guess = _at(point, [_extrapolated(z, w, power) for z, w in pairs])
        try:
            found = newton(
                checker.with_data(data), guess, bits, 60, patience=4 * (ratio > Fraction(7, 8))
            )
        except CertificateError:
            if not share or 1 - ratio < _SHORTEST:
                raise
            ratio = (1 + ratio) / 2
            continue
        if not share:
            return found
        earlier, point, left, ratio = (
            (left, point),
            found,
            share,
            max(2 * ratio - 1, ratio / 2, Fraction(1, 8)),
        )
    raise CertificateError("the path takes too many steps")
