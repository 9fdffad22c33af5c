"""A program as instructions for the kernel, which has one array of cells for its memory."""

from collections import Counter
from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

import numpy as np

from algkron.errors import TooLargeError, brief
from algkron.exact.inputs import Rational
from algkron.programs.program import (
    ADD,
    CONSTANT,
    INVERSE,
    MULTIPLY,
    POWER,
    SUBTRACT,
    Program,
)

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


class _Assembler:
    """Gives each node a cell, and takes it back after the node's last use."""

    def __init__(self, program: Program, places: Sequence[int], first: int) -> None:
        self.program, self.rows = program, list[tuple[int, int, int, int, int]]()
        self.steps = dict(enumerate(program.steps(), program.parameter_count))
        fixed = [*range(program.parameter_count)]
        fixed += [i for i, (kind, *_) in self.steps.items() if kind == CONSTANT]
        self.cell = {node: first + k for k, node in enumerate(fixed)}
        self.kept, self.count, self.spare = set(fixed), first + len(fixed), list[int]()
        self.constants = [
            _constant(program.numbers[self.steps[i][2]]) for i in fixed[program.parameter_count :]
        ]
        self.copies: dict[int, list[int]] = {}
        for node, place in zip(program.outputs.tolist(), places):
            self.copies.setdefault(node, []).append(place)
        self.uses = Counter(j for i in self.steps for j in self._operands(i))
        self.fused: dict[int, int] = {}  # by a sum, the product that it alone uses
        for i, (kind, left, right) in self.steps.items():
            for j in (right, left) if kind == ADD else (right,) if kind == SUBTRACT else ():
                if program.kinds[j] == MULTIPLY and self.uses[j] == 1 and j not in self.copies:
                    self.fused.setdefault(i, j)
        for node in fixed:
            self._deliver(node)

    def _operands(self, i: int) -> tuple[int, ...]:
        kind, left, right = self.steps[i]
        if kind == INVERSE:
            return () if right else self.program.matrices[left]
        return () if kind == CONSTANT else (left,) if kind == POWER else (left, right)

    def _fresh(self) -> int:
        self.count += not self.spare
        return self.spare.pop() if self.spare else self.count - 1

    def _take(self, node: int) -> int:
        """Return a node's cell for one of its uses."""
        self.uses[node] -= 1
        if not self.uses[node] and node not in self.kept:
            self.spare.append(self.cell[node])
        return self.cell[node]

    def _deliver(self, node: int) -> None:
        self.rows += [(COPY, place, self.cell[node], 0, 0) for place in self.copies.get(node, ())]
        if not self.uses[node] and node not in self.kept:
            self.spare.append(self.cell[node])

    def _power(self, i: int, base: int, exponent: int) -> None:
        self.cell[i] = target = self._fresh()
        source = base = self._take(base)
        for bit in bin(abs(exponent))[3:]:
            self.rows.append((TIMES, target, source, source, 0))
            self.rows += [(TIMES, target, target, base, 0)] * (bit == "1")
            source = target
        self.rows += [(RECIPROCAL, target, source, 0, 0)] * (exponent < 0)

    def _inverse(self, first: int, entries: Sequence[int]) -> None:
        order, block = isqrt(len(entries)), self.count
        self.count += 2 * len(entries)
        for place, entry in enumerate(entries):
            cell = block + place + place // order * order
            self.rows.append((COPY, cell, self._take(entry), 0, 0))
            self.cell[first + place] = cell + order
            self.kept.add(first + place)
        self.rows.append((INVERT, block, order, 0, 0))

    def run(self) -> None:
        inside = set(self.fused.values())
        for i, (kind, left, right) in self.steps.items():
            if kind == CONSTANT or i in inside:
                continue
            if kind == POWER:
                self._power(i, left, int(self.program.numbers[right]))
            elif kind != INVERSE:
                if (j := self.fused.get(i)) is None:
                    operation = {ADD: PLUS, SUBTRACT: MINUS, MULTIPLY: TIMES}[kind]
                    a, b, c = self._take(left), self._take(right), 0
                else:
                    operation = PLUS_PRODUCT if kind == ADD else MINUS_PRODUCT
                    a, b, c = map(self._take, (*self.steps[j][1:], left + right - j))
                self.cell[i] = self._fresh()
                self.rows.append((operation, self.cell[i], a, b, c))
            elif not right:
                self._inverse(i, self.program.matrices[left])
            self._deliver(i)


def assemble(program: Program, places: Sequence[int], first: int) -> Code:
    """Return instructions that write the outputs to `places`, all before the cell `first`."""
    assembler = _Assembler(program, places, first)
    assembler.run()
    rows = np.array(assembler.rows, dtype=np.int32).reshape(-1, 5)
    return Code(rows, np.array(assembler.constants, dtype=np.float64), first, assembler.count)
