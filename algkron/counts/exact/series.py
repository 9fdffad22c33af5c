"""The number of solutions for generic data, from one power series modulo a prime.

Take a random point, and data for which it is a solution. Along a random line through those data,
Newton's method gives the solution as a power series in t. The count is the degree, in y, of the
minimal polynomial of a separating function y(t). The sizes of the map's constants play no part.
"""

import operator
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import isqrt

import numpy as np
from flint import nmod_poly

from algkron import progress
from algkron.base.budget import Budget
from algkron.certificates.systems import System, selected
from algkron.counts.exact.approximants import algebraic_degree
from algkron.counts.exact.slices import Slice
from algkron.errors import PoleError
from algkron.exact.fields import WordField, random_field
from algkron.exact.inputs import Rational
from algkron.exact.modular import matmul
from algkron.exact.series import Series, SeriesRing
from algkron.programs.circuit import Circuit
from algkron.programs.derivatives import with_jacobian
from algkron.programs.evaluation import evaluate
from algkron.programs.interpret import graph_of, outputs
from algkron.programs.program import Program

_FIRST_ORDER = 48
_SHAPE = 2  # The degree in t tends to be so many times the count.
_STARTS = 5  # that may be special, before the system is taken for degenerate


class _SeriesAlgebra:
    """Runs a program on truncated series."""

    add, subtract, multiply = map(staticmethod, (operator.add, operator.sub, operator.mul))

    def __init__(self, ring: SeriesRing) -> None:
        self._ring = ring

    def constant(self, value: Rational) -> Series:
        return self._ring.element(value.numerator, value.denominator)

    def power(self, a: Series, exponent: int) -> Series:
        return (a if exponent > 0 else self.constant(1) / a) ** abs(exponent)

    def inverse(self, entries: Sequence[Series]) -> list[Series]:
        order = isqrt(len(entries))
        return list(self._ring.inverse(self._ring.array(entries).reshape(order, order, 1)).flat)


def _products(program: Program) -> int:
    """Return about how many products of two long series a program takes."""
    graph = graph_of(program)
    long = sum(not graph.constants.keys() & set(graph.operands[node]) for node in graph.products)
    inverses = sum(isqrt(len(matrix)) ** 3 for matrix in program.matrices)
    return long + 3 * len(graph.exponents) + inverses + len(program.kinds) // 10


class _Branch:
    """One solution along a line of data, as power series that are lengthened on demand."""

    def __init__(
        self, system: System, own: Slice, function: Program, rng: random.Random, budget: Budget
    ) -> None:
        field = random_field(rng)
        self.prime, self._budget = field.prime, budget
        fixed = field.random(rng, system.n)[:, 0].tolist()
        self._rank = len(own.free)
        self._equations = own.restrict(system.equations, fixed)
        if system.critical:
            self._equations = selected(self._equations, own.free)
        self._linearised = with_jacobian(self._equations, self._rank)
        self._function = own.restrict(function, fixed)
        self._cost = (
            _products(self._equations) + (_products(self._linearised) + self._rank**3 // 3) // 2
        )

        point = [fixed[i] for i in own.free]
        data = self._data_for(point, system, field, rng)
        direction = field.random(rng, system.affine)[:, 0].tolist() + [0] * (
            len(data) - system.affine
        )
        self._data = [nmod_poly([a, b], self.prime) for a, b in zip(data, direction)]
        self._point = [nmod_poly([x], self.prime) for x in point]
        self._length = 1

    def _data_for(
        self, point: list[int], system: System, field: WordField, rng: random.Random
    ) -> list[int]:
        """Return random data for which a point is a solution. The equations are affine in some."""
        rest = field.random(rng, system.data_count - system.affine)[:, 0].tolist()
        count = self._equations.parameter_count
        program = with_jacobian(self._equations, self._rank + system.affine)
        at = np.array([*point, *[0] * system.affine, *rest]).reshape(count, 1)
        values = evaluate(Circuit(program), field, at, np.arange(len(program.outputs)))
        slopes = values[self._rank :].reshape(self._rank, -1)[:, self._rank :]
        kernel = field.kernel(np.column_stack([slopes, values[: self._rank]]))
        *data, scale = matmul(field.random(rng, len(kernel)).T, kernel, field.prime)[0].tolist()
        if not scale:
            raise PoleError("the point is special")
        return [x * pow(scale, -1, field.prime) % field.prime for x in data] + rest

    def _run(self, program: Program, length: int, with_data: bool = True) -> list[Series]:
        ring = SeriesRing(self.prime, length)
        arguments = ring.column([*self._point, *(self._data if with_data else [])])[:, 0]
        return outputs(program, _SeriesAlgebra(ring), arguments)

    def _extend(self, length: int) -> None:
        if length <= self._length:
            return
        self._extend((length + 1) // 2)
        self._budget.spend(self._cost * (3 + length * length.bit_length() // 160))
        progress.report(f"exact count: a power series of {length:,} terms")
        known = self._length
        short = SeriesRing(self.prime, length - known)
        errors = [value.poly.right_shift(known) for value in self._run(self._equations, length)]
        jacobian = short.array(self._run(self._linearised, length - known)[self._rank :])
        steps = short.solve(np.hstack([jacobian.reshape(self._rank, -1), short.column(errors)]))
        for i, step in enumerate(steps):
            self._point[i] -= step.poly.left_shift(known)
        self._length = length

    def degree(self, top: int, order: int) -> int | None:
        """Return the count, if it is at most `top` and so many terms show it."""
        cost = order * (8 + (top + 1) * order // 1500)
        self._budget.require(cost)
        self._extend(order)
        self._budget.spend(cost)
        (y,) = self._run(self._function, order, with_data=False)
        return algebraic_degree(y.poly, top, order)


def counts(
    system: System,
    own: Slice,
    function: Program,
    rng: random.Random,
    budget: Budget,
) -> Iterator[int]:
    """Yield the count at one prime after another."""
    order = _FIRST_ORDER
    failures = 0
    while failures < _STARTS:
        failures += 1
        with suppress(PoleError, ZeroDivisionError):
            branch = _Branch(system, own, function, rng, budget)
            while (found := branch.degree(isqrt(order // _SHAPE), order)) is None:
                order += order // 2
            failures = 0
            yield found
