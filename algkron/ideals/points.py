"""The complex points of an ideal over ℚ that has finitely many, as users see them."""

import decimal
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import Any, Literal, NamedTuple, SupportsComplex, overload

from flint import acb, arb

from algkron import limits, progress
from algkron.base.aliases import Name
from algkron.base.results import Result
from algkron.base.typeset import counted
from algkron.ideals import finite, reading, roots
from algkron.ideals.rings import Basis

_SHOWN = 24  # points that are printed
_GUARD = 12  # bits past the digits that are asked for


class Coordinate(NamedTuple):
    """A complex number in decimals."""

    real: Decimal
    imag: Decimal

    def __str__(self) -> str:
        real, imag = _written(self.real), f"{_written(self.imag.copy_abs())}*I".removeprefix("1*")
        if not self.imag:
            return real
        if not self.real:
            return imag if self.imag > 0 else f"-{imag}"
        return f"{real} {'+' if self.imag > 0 else '-'} {imag}"


def _written(number: Decimal) -> str:
    return f"{number:f}" if -7 < number.adjusted() < 15 else f"{number:e}"


@cache
def _numbers(digits: int) -> Any:
    """Return a copy of mpmath with its own precision, since the shared one would round them."""
    import mpmath

    context = mpmath.mp.clone()
    context.dps = digits
    return context


class Values(Mapping[Name, SupportsComplex]):
    """A point's coordinates as mpmath's numbers. A key is a SymPy symbol, or its name."""

    def __init__(self, point: "Solution") -> None:
        self._point = point

    def __len__(self) -> int:
        return len(self._point.coordinates)

    def __iter__(self) -> Iterator[Name]:
        return map(reading.symbol, self._point.coordinates)

    def __getitem__(self, variable: Name) -> SupportsComplex:
        context = _numbers(self._point.digits)
        parts = (part.as_integer_ratio() for part in self._point.coordinates[str(variable)])
        real, imag = (context.fdiv(top, bottom) for top, bottom in parts)
        return real if self._point.is_real else context.mpc(real, imag)

    def __repr__(self) -> str:
        listed = (f"{name}: {value}" for name, value in self._point.coordinates.items())
        return f"{{{', '.join(listed)}}}"


@dataclass(frozen=True, repr=False)
class Solution:
    """A point. `is_real` and `multiplicity` are exact, and the `values` have so many `digits`."""

    coordinates: dict[str, Coordinate] = field(hash=False)
    is_real: bool
    multiplicity: int
    digits: int

    @property
    def values(self) -> Values:
        """The coordinates by variable."""
        return Values(self)

    def __repr__(self) -> str:
        listed = ", ".join(f"{name} = {value}" for name, value in self.coordinates.items())
        return listed + (f" (multiplicity {self.multiplicity})" if self.multiplicity > 1 else "")


@dataclass(frozen=True, repr=False)
class Solutions(Result, Sequence[Solution]):
    """All the distinct complex points, the real ones first."""

    value: tuple[Solution, ...]
    status: Literal["proved"] = field(default="proved", init=False)

    @overload
    def __getitem__(self, key: int) -> Solution: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Solution]: ...
    def __getitem__(self, key: int | slice) -> Solution | Sequence[Solution]:
        return self.value[key]

    def __len__(self) -> int:
        return len(self.value)

    @property
    def real(self) -> tuple[Solution, ...]:
        """The real points."""
        return tuple(point for point in self.value if point.is_real)

    @property
    def summary(self) -> str:
        """How many points there are."""
        if not self.value:
            return "No solution (proved)"
        total = sum(point.multiplicity for point in self.value)
        repeats = f"; {total:,} with multiplicities" if total > len(self) else ""
        return f"{counted(len(self), 'point')} (proved): {len(self.real):,} real{repeats}"

    def _details(self) -> list[str]:
        return [*map(repr, self.value[:_SHOWN]), *(["..."] if len(self) > _SHOWN else [])]


def _in_decimals(part: arb, digits: int) -> Decimal:
    if part.contains(0):
        return Decimal(0)
    mantissa, exponent = map(int, part.mid().man_exp())
    context = decimal.Context(digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    top, bottom = mantissa << max(exponent, 0), 1 << max(-exponent, 0)
    return context.divide(top, bottom).normalize(context)


def _coordinate(ball: acb, digits: int) -> Coordinate | None:
    """Round a ball, if it is small enough. A part is 0 if it may be, and is negligible anyway."""
    bits = 10 * digits // 3 + _GUARD
    parts = ball.real, ball.imag
    if ball.rel_accuracy_bits() < bits:
        return None
    if any(part.rel_accuracy_bits() < bits and not part.contains(0) for part in parts):
        return None
    return Coordinate(*(_in_decimals(part, digits) for part in parts))


def _rounded_points(
    own: roots.Representation, digits: int
) -> list[tuple[tuple[Coordinate, ...], bool]]:
    """Raise the precision until every coordinate has its digits."""
    bits = 4 * digits + 64 + 2 * own.factor.degree()
    while True:
        limits.require("bits", bits, "the bits of the working precision")
        progress.report(f"solving: {own.factor.degree():,} roots to {bits:,} bits")
        found = []
        for balls, is_real in own.points(bits):
            point = tuple(filter(None, (_coordinate(ball, digits) for ball in balls)))
            if len(point) < len(balls):
                break
            found.append((point, is_real))
        else:
            return found
        bits *= 2


def solve(basis: Basis, names: Sequence[str], digits: int) -> Solutions:
    """Return the points of a grevlex basis, with enough digits to tell them all apart."""
    if basis.leads and not any(basis.leads[0]):
        return Solutions(())
    if not names:
        return Solutions((Solution({}, True, 1, digits),))
    orbits = finite.orbits(basis)
    representations = roots.representations(orbits)
    while True:
        found = [
            (point, is_real, orbit.multiplicity)
            for orbit, own in zip(orbits, representations)
            for point, is_real in _rounded_points(own, digits)
        ]
        if len({point for point, *_ in found}) == len(found):
            break
        digits += digits // 2 + 1
    found.sort(key=lambda entry: (not entry[1], entry[0]))
    return Solutions(
        tuple(
            Solution(dict(zip(names, point)), is_real, multiplicity, digits)
            for point, is_real, multiplicity in found
        )
    )
