"""Copying a program into a larger one, with the steps of its derivatives.

These are the forward and the reverse mode of automatic differentiation, with steps as values.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from math import isqrt
from typing import NamedTuple

from algkron.exact.inputs import Rational
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder, Program


def dot(builder: Builder, pairs: Iterable[tuple[int, int]]) -> int:
    """Add the products of some pairs of nodes."""
    return reduce(builder.add, (builder.multiply(a, b) for a, b in pairs), builder.constant(0))


def _slope(builder: Builder, base: int, exponent: int) -> int:
    """Return the derivative of a power by its base."""
    lowered = builder.power(base, exponent - 1)
    return builder.multiply(builder.constant(exponent), lowered)


def _sandwich(builder: Builder, outer: Sequence[int], middle: Mapping[int, int]) -> list[int]:
    """Return −B·M·B, the change of an inverse B. M is sparse, and all are listed row by row."""
    order, zero = isqrt(len(outer)), builder.constant(0)
    rows = defaultdict(list)
    for place, node in middle.items():
        rows[place // order].append((place % order, node))
    halves = {
        r: [
            builder.subtract(zero, dot(builder, ((x, outer[c * order + j]) for c, x in row)))
            for j in range(order)
        ]
        for r, row in rows.items()
    }
    return [
        dot(builder, ((outer[i * order + r], half[j]) for r, half in halves.items()))
        for i in range(order)
        for j in range(order)
    ]


class Dual(NamedTuple):
    """A node, and that of each partial derivative which is not plainly zero."""

    node: int
    gradient: dict[int, int]


class _Forward:
    """Dual numbers."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.zero = builder.constant(0)

    def constant(self, value: Rational) -> Dual:
        return Dual(self.builder.constant(value), {})

    def _linear(self, combine: Callable[[int, int], int], a: Dual, b: Dual) -> Dual:
        gradient = dict(a.gradient)
        for v, x in b.gradient.items():
            gradient[v] = combine(gradient.get(v, self.zero), x)
        return Dual(combine(a.node, b.node), gradient)

    def add(self, a: Dual, b: Dual) -> Dual:
        return self._linear(self.builder.add, a, b)

    def subtract(self, a: Dual, b: Dual) -> Dual:
        return self._linear(self.builder.subtract, a, b)

    def multiply(self, a: Dual, b: Dual) -> Dual:
        times = self.builder.multiply
        gradient = {v: times(x, b.node) for v, x in a.gradient.items()}
        for v, x in b.gradient.items():
            gradient[v] = self.builder.add(gradient.get(v, self.zero), times(x, a.node))
        return Dual(times(a.node, b.node), gradient)

    def power(self, a: Dual, exponent: int) -> Dual:
        slope = _slope(self.builder, a.node, exponent)
        gradient = {v: self.builder.multiply(x, slope) for v, x in a.gradient.items()}
        return Dual(self.builder.power(a.node, exponent), gradient)

    def inverse(self, entries: Sequence[Dual]) -> list[Dual]:
        nodes = self.builder.inverse([entry.node for entry in entries])
        block = [Dual(node, {}) for node in nodes]
        for v in sorted({v for entry in entries for v in entry.gradient}):
            change = {
                k: entry.gradient[v] for k, entry in enumerate(entries) if v in entry.gradient
            }
            for own, x in zip(block, _sandwich(self.builder, nodes, change)):
                own.gradient[v] = x
        return block


def pushed_forward(
    builder: Builder, program: Program, seeds: Sequence[dict[int, int]]
) -> list[Dual]:
    """Copy a program on the builder's first parameters, given the gradient of each of those."""
    return outputs(program, _Forward(builder), map(Dual, range(program.parameter_count), seeds))


def with_jacobian(program: Program, count: int) -> Program:
    """Return a program of the same outputs, and then their derivatives by the first parameters.

    Those are listed output by output.
    """
    builder = Builder(program.parameter_count)
    zero, one = builder.constant(0), builder.constant(1)
    seeds = [{i: one} if i < count else {} for i in range(program.parameter_count)]
    rows = pushed_forward(builder, program, seeds)
    derivatives = [row.gradient.get(i, zero) for row in rows for i in range(count)]
    return builder.finish([row.node for row in rows] + derivatives)


class _Taped:
    """A node, and its adjoint: the derivative by it of the function that is pulled back."""

    __slots__ = ("adjoint", "node")

    def __init__(self, node: int, zero: int) -> None:
        self.node = node
        self.adjoint = zero


class _Reverse:
    """Each step notes on the `tape` how it hands its adjoint back to its operands."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.zero = builder.constant(0)
        self.tape: list[Callable[[], None]] = []

    def give(self, value: _Taped, share: int) -> None:
        value.adjoint = self.builder.add(value.adjoint, share)

    def _step(self, node: int, *slopes: tuple[_Taped, int]) -> _Taped:
        """Add a step, given its derivative by each operand."""
        result = _Taped(node, self.zero)

        def hand_back() -> None:
            for operand, slope in slopes:
                if self.builder.values.get(slope) == -1:
                    operand.adjoint = self.builder.subtract(operand.adjoint, result.adjoint)
                else:
                    self.give(operand, self.builder.multiply(result.adjoint, slope))

        self.tape.append(hand_back)
        return result

    def constant(self, value: Rational) -> _Taped:
        return self._step(self.builder.constant(value))

    def add(self, a: _Taped, b: _Taped) -> _Taped:
        one = self.builder.constant(1)
        return self._step(self.builder.add(a.node, b.node), (a, one), (b, one))

    def subtract(self, a: _Taped, b: _Taped) -> _Taped:
        plus, minus = self.builder.constant(1), self.builder.constant(-1)
        return self._step(self.builder.subtract(a.node, b.node), (a, plus), (b, minus))

    def multiply(self, a: _Taped, b: _Taped) -> _Taped:
        return self._step(self.builder.multiply(a.node, b.node), (a, b.node), (b, a.node))

    def power(self, a: _Taped, exponent: int) -> _Taped:
        slope = _slope(self.builder, a.node, exponent)
        return self._step(self.builder.power(a.node, exponent), (a, slope))

    def inverse(self, entries: Sequence[_Taped]) -> list[_Taped]:
        nodes, order = self.builder.inverse([x.node for x in entries]), isqrt(len(entries))
        block = [_Taped(node, self.zero) for node in nodes]

        def hand_back() -> None:
            transposed = [nodes[j * order + i] for i in range(order) for j in range(order)]
            middle = {k: x.adjoint for k, x in enumerate(block) if x.adjoint != self.zero}
            for entry, share in zip(entries, _sandwich(self.builder, transposed, middle)):
                self.give(entry, share)

        self.tape.append(hand_back)
        return block


def pulled_back(builder: Builder, program: Program, weights: Sequence[int]) -> list[int]:
    """Return Jᵀw for a program on the builder's first parameters, and constant weights w."""
    algebra = _Reverse(builder)
    arguments = [_Taped(i, algebra.zero) for i in range(program.parameter_count)]
    for output, weight in zip(outputs(program, algebra, arguments), weights):
        algebra.give(output, weight)
    for hand_back in reversed(algebra.tape):
        hand_back()
    return [argument.adjoint for argument in arguments]
