"""Bounds on a map that its parameters can rescale. They hold where the coordinates sum to 1."""

from functools import reduce
from typing import NamedTuple

from algkron.counts.exact.fibres import expanded
from algkron.errors import InputError
from algkron.ideals.rings import Polynomial
from algkron.inference.fits.bounds import Interval
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder, Program


class Slice(NamedTuple):
    """The sum is 1 where the parameter `solved` is what a `program` makes of the others."""

    solved: int
    program: Program
    interval: Interval

    def write(self, builder: Builder, point: list[int]) -> tuple[list[int], list[int]]:
        """Return the point on the slice, and values that its bounds keep nonnegative."""
        (value,) = outputs(self.program, builder, point)
        low, high = self.interval
        walls = [] if low is None else [builder.subtract(value, builder.constant(low))]
        walls += [] if high is None else [builder.subtract(builder.constant(high), value)]
        return [value if i == self.solved else x for i, x in enumerate(point)], walls


def _written(f: Polynomial, builder: Builder) -> int:
    total = builder.constant(0)
    for exponents, coefficient in f.terms():
        powers = (builder.power(i, int(e)) for i, e in enumerate(exponents) if e)
        term = reduce(builder.multiply, powers, builder.constant(int(coefficient)))
        total = builder.add(total, term)
    return total


def _sum_less_one(program: Program) -> Polynomial:
    """Return an equation for the sum to be 1. Of a sum such as (p + q)², the root is taken."""
    builder = Builder(program.parameter_count)
    values = outputs(program, builder, range(program.parameter_count))
    (total,) = expanded(builder.finish([reduce(builder.add, values)]))
    if total.bottom.is_constant():
        constant, parts = total.top.factor_squarefree()
        if len(parts) == 1 and constant == total.bottom and min(parts[0][0].coeffs()) > 0:
            return parts[0][0] - 1
    return total.top - total.bottom


def slice_of(program: Program, intervals: list[Interval], names: list[str]) -> Slice:
    """Solve for a parameter that is not fixed, with no division and few bounds if possible."""
    equation = _sum_less_one(program)
    linear = [i for i, e in enumerate(equation.degrees()) if e == 1 and not intervals[i].is_point]
    if not linear:
        raise InputError(
            "the parameters can rescale the map, so bounds hold where its coordinates sum to 1; "
            f"but that cannot be solved for any of {', '.join(names[:8])}. Write the map with one "
            "parameter less"
        )

    def awkwardness(i: int) -> tuple[bool, int]:
        return not equation.derivative(i).is_constant(), 2 - intervals[i].count(None)

    solved = min(linear, key=awkwardness)
    slope, builder = equation.derivative(solved), Builder(len(intervals))
    rest = slope * equation.context().gen(solved) - equation
    value = builder.divide(_written(rest, builder), _written(slope, builder))
    return Slice(solved, builder.finish([value]), intervals[solved])
