"""A program as instructions for the kernel, which has one array of cells for its memory."""

from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

import numpy as np

from algkron.errors import TooLargeError, brief
from algkron.exact.inputs import Rational
from algkron.programs.interpret import graph_of, interpret
from algkron.programs.program import Program

TIMES, PLUS_PRODUCT, MINUS_PRODUCT, PLUS, MINUS, COPY, RECIPROCAL, INVERT = range(8)
"""An instruction is a row (operation, target, a, b, c); a fused product is c ± a·b.

INVERT takes the block [M | ·] of order a that starts at the target, and fills in the inverse.
"""

_RANGE = 10**100  # of a constant, so that a product of three is still a float


class Code(NamedTuple):
    """The cells hold the outputs, the parameters from `first` on, and then the `constants`."""

    rows: np.ndarray
    constants: np.ndarray
    first: int
    cells: int


def _constant(number: Rational) -> float:
    if number and not 1 / _RANGE < max(number, -number) < _RANGE:
        raise TooLargeError(
            f"too large: paths are tracked in floats, and the constant {brief(number)} is outside "
            "their range of 1e-100 to 1e100; rescale the map"
        )
    return float(number)


class _Value:
    """A node's `cell`, and its `uses` that are still to come. A `kept` cell is never freed.

    A product that is used once has only its `factors` until then, so that a sum can fuse it.
    """

    __slots__ = ("cell", "factors", "kept", "uses")

    def __init__(self, cell: int, uses: int, kept: bool = False) -> None:
        self.cell = cell
        self.uses = uses
        self.kept = kept
        self.factors: tuple[_Value, _Value] | None = None


class _Assembler:
    """The algebra that gives each node a cell, and takes it back after the node's last use."""

    def __init__(self, program: Program, places: Sequence[int], first: int) -> None:
        uses = program.uses()
        np.subtract.at(uses, program.outputs, 1)  # An output is copied as soon as it is known.
        self.rows: list[tuple[int, int, int, int, int]] = []
        self.constants: list[float] = []
        self._next_constant = first + program.parameter_count
        self.cells = self._next_constant + len(graph_of(program).constants)
        self._spare: list[int] = []
        self._node = 0  # the number of the next node
        self._uses: list[int] = uses.tolist()
        self._copies: dict[int, list[int]] = {}
        for node, place in zip(program.outputs.tolist(), places):
            self._copies.setdefault(node, []).append(place)

    def value(self, cell: int, kept: bool = False) -> _Value:
        """Put the next node in a cell, and copy it to any outputs that it is."""
        node = self._node
        self._node += 1
        self.rows += [(COPY, place, cell, 0, 0) for place in self._copies.get(node, ())]
        if not self._uses[node] and not kept:
            self._spare.append(cell)
        return _Value(cell, self._uses[node], kept)

    def _fresh(self) -> int:
        if self._spare:
            return self._spare.pop()
        self.cells += 1
        return self.cells - 1

    def _emit(self, operation: int, *operands: _Value) -> int:
        """Add an instruction, and return the cell of its result."""
        for operand in operands:
            self._compute(operand)
        a, b, c, *_ = *map(self._take, operands), 0
        self.rows.append((operation, target := self._fresh(), a, b, c))
        return target

    def _compute(self, value: _Value) -> None:
        if value.factors:
            value.cell, value.factors = self._emit(TIMES, *value.factors), None

    def _take(self, value: _Value) -> int:
        """Return a value's cell for one of its uses."""
        value.uses -= 1
        if not value.uses and not value.kept:
            self._spare.append(value.cell)
        return value.cell

    def constant(self, number: Rational) -> _Value:
        self.constants.append(_constant(number))
        return self.value(self._next_constant + len(self.constants) - 1, kept=True)

    def add(self, a: _Value, b: _Value) -> _Value:
        if a.factors and not b.factors:
            a, b = b, a
        return self.value(
            self._emit(PLUS_PRODUCT, *b.factors, a) if b.factors else self._emit(PLUS, a, b)
        )

    def subtract(self, a: _Value, b: _Value) -> _Value:
        if b.factors:
            return self.value(self._emit(MINUS_PRODUCT, *b.factors, a))
        return self.value(self._emit(MINUS, a, b))

    def multiply(self, a: _Value, b: _Value) -> _Value:
        if self._uses[self._node] != 1 or self._node in self._copies:
            return self.value(self._emit(TIMES, a, b))
        self._node += 1
        self._compute(a)
        self._compute(b)
        product = _Value(-1, uses=1)
        product.factors = a, b
        return product

    def power(self, a: _Value, exponent: int) -> _Value:
        """Square and multiply. The base is read throughout, so the target is another cell."""
        self._compute(a)
        target = self._fresh()
        source = base = self._take(a)
        for bit in bin(abs(exponent))[3:]:
            self.rows.append((TIMES, target, source, source, 0))
            if bit == "1":
                self.rows.append((TIMES, target, target, base, 0))
            source = target
        if exponent < 0:
            self.rows.append((RECIPROCAL, target, source, 0, 0))
        return self.value(target)

    def inverse(self, entries: Sequence[_Value]) -> list[_Value]:
        order, block = isqrt(len(entries)), self.cells
        self.cells += 2 * len(entries)
        cells = [block + place + place // order * order for place in range(len(entries))]
        for cell, entry in zip(cells, entries):
            self._compute(entry)
            self.rows.append((COPY, cell, self._take(entry), 0, 0))
        self.rows.append((INVERT, block, order, 0, 0))
        return [self.value(cell + order, kept=True) for cell in cells]


def assemble(program: Program, places: Sequence[int], first: int) -> Code:
    """Return instructions that write the outputs to `places`, all before the cell `first`."""
    assembler = _Assembler(program, places, first)
    parameters = [assembler.value(first + i, kept=True) for i in range(program.parameter_count)]
    interpret(program, assembler, parameters)
    rows = np.array(assembler.rows, dtype=np.int32).reshape(-1, 5)
    return Code(rows, np.array(assembler.constants, dtype=np.float64), first, assembler.cells)
