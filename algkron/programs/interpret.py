"""The one walk over a straight-line program.

Whatever is computed of a program, step by step, is its value in some algebra: its degrees, its
weights, its text, its value on balls, or a copy of it in a `Builder`. Only `Circuit` reads the
steps otherwise, since it treats whole layers of them at once as arrays.

>>> from algkron.programs.source import read
>>> outputs(read("#1 = a*b + 1; #1^2, a", ["a", "b"]), Degrees(), [1, 1])
[4, 1]
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple, Protocol, TypeVar

from algkron.exact.inputs import Rational
from algkron.programs.program import ADD, CONSTANT, MULTIPLY, POWER, SUBTRACT, Program

T = TypeVar("T")


class Algebra(Protocol[T]):
    """What each kind of step means. The methods are called in the order of the steps."""

    def constant(self, value: Rational, /) -> T: ...

    def add(self, a: T, b: T, /) -> T: ...

    def subtract(self, a: T, b: T, /) -> T: ...

    def multiply(self, a: T, b: T, /) -> T: ...

    def power(self, a: T, exponent: int, /) -> T: ...

    def inverse(self, entries: Sequence[T], /) -> Sequence[T]:
        """Invert a square matrix. It and its inverse are listed row by row."""


class Undefined(Exception):
    """An algebra has no value for a step, as a quotient has no degree."""


def interpret(
    program: Program,
    algebra: Algebra[T],
    arguments: Iterable[T],
    given: Mapping[int, T] | None = None,
    needed: Container[int] | None = None,
) -> list[T]:
    """Return the value of each node, given those of the parameters.

    A step that is `given` a value is not computed. Nor is one that is not `needed`, if only some
    are; its value is None.
    """
    values: list[Any] = list(arguments)
    add, subtract, multiply = algebra.add, algebra.subtract, algebra.multiply
    inverses: dict[int, Sequence[T]] = {}
    for kind, left, right in program.steps():
        if given and len(values) in given:
            value: Any = given[len(values)]
        elif needed is not None and len(values) not in needed:
            value = None
        elif kind == MULTIPLY:
            value = multiply(values[left], values[right])
        elif kind == ADD:
            value = add(values[left], values[right])
        elif kind == SUBTRACT:
            value = subtract(values[left], values[right])
        elif kind == CONSTANT:
            value = algebra.constant(program.numbers[right])
        elif kind == POWER:
            value = algebra.power(values[left], int(program.numbers[right]))
        else:
            if left not in inverses:
                inverses[left] = algebra.inverse([values[i] for i in program.matrices[left]])
            value = inverses[left][right]
        values.append(value)
    return values


def outputs(program: Program, algebra: Algebra[T], arguments: Iterable[T]) -> list[T]:
    """Return the values of a program's outputs."""
    values = interpret(program, algebra, arguments)
    return [values[i] for i in program.outputs.tolist()]


class Degrees:
    """Bounds on the degrees of polynomials."""

    def constant(self, value: Rational) -> int:
        return 0

    def add(self, a: int, b: int) -> int:
        return max(a, b)

    subtract = add

    def multiply(self, a: int, b: int) -> int:
        return a + b

    def power(self, a: int, exponent: int) -> int:
        if exponent < 0:
            raise Undefined
        return a * exponent

    def inverse(self, entries: Sequence[int]) -> list[int]:
        raise Undefined


def degrees(program: Program, unknowns: int) -> list[int] | None:
    """Bound each output's degree in the first parameters, unless the program divides."""
    try:
        return outputs(
            program, Degrees(), (int(i < unknowns) for i in range(program.parameter_count))
        )
    except Undefined:
        return None


class Graph(NamedTuple):
    """What each node is computed from, and which nodes are constants, powers and products.

    Every entry of an inverse has the whole matrix as its operands.
    """

    operands: list[tuple[int, ...]]
    constants: dict[int, Rational]
    exponents: dict[int, int]
    products: set[int]


class _Edges:
    """The value of a node is its own number."""

    def __init__(self, parameter_count: int) -> None:
        self.graph = Graph([()] * parameter_count, {}, {}, set())
        self._numbers = count(parameter_count)

    def _node(self, *operands: int) -> int:
        self.graph.operands.append(operands)
        return next(self._numbers)

    add = subtract = _node

    def multiply(self, a: int, b: int) -> int:
        node = self._node(a, b)
        self.graph.products.add(node)
        return node

    def constant(self, value: Rational) -> int:
        node = self._node()
        self.graph.constants[node] = value
        return node

    def power(self, a: int, exponent: int) -> int:
        node = self._node(a)
        self.graph.exponents[node] = exponent
        return node

    def inverse(self, entries: Sequence[int]) -> list[int]:
        self.graph.operands.extend([tuple(entries)] * len(entries))
        return [next(self._numbers) for _ in entries]


def graph_of(program: Program) -> Graph:
    """Return the graph of a program."""
    edges = _Edges(program.parameter_count)
    interpret(program, edges, range(program.parameter_count))
    return edges.graph
