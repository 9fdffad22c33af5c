"""A straight-line program over ℚ, and the builder that shares its equal steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt

import numpy as np

from algkron import limits
from algkron.errors import InputError
from algkron.exact import inputs
from algkron.exact.inputs import Rational
from algkron.programs.expressions import number_power

PARAMETER, CONSTANT, ADD, SUBTRACT, MULTIPLY, POWER, INVERSE = range(7)

_KEPT = 10**5  # Shorter programs are run many times over, and their steps take little memory.


@dataclass(frozen=True, eq=False)
class Program:
    """Nodes that each depend on earlier ones only. The parameters come first.

    By its kind, node i is:
    - CONSTANT: numbers[right[i]];
    - ADD, SUBTRACT, MULTIPLY: that of the nodes left[i] and right[i];
    - POWER: node left[i] to the integer power numbers[right[i]];
    - INVERSE: entry right[i] of the inverse of matrices[left[i]].

    A matrix lists its nodes row by row, and the entries of its inverse are consecutive nodes.
    """

    parameter_count: int
    kinds: np.ndarray
    left: np.ndarray
    right: np.ndarray
    numbers: tuple[Rational, ...]
    matrices: tuple[tuple[int, ...], ...]
    outputs: np.ndarray

    def steps(self) -> list[tuple[int, int, int]]:
        """Return the kind, left and right of each node after the parameters."""
        return self._kept_steps if len(self.kinds) <= _KEPT else self._listed_steps()

    def _listed_steps(self) -> list[tuple[int, int, int]]:
        columns = (self.kinds, self.left, self.right)
        return list(zip(*(column[self.parameter_count :].tolist() for column in columns)))

    _kept_steps = cached_property(_listed_steps)

    def uses(self) -> np.ndarray:
        """Return how often each node is an operand or an output."""
        binary = (self.kinds >= ADD) & (self.kinds <= MULTIPLY)
        used = [self.left[binary | (self.kinds == POWER)], self.right[binary], self.outputs]
        used += map(np.array, self.matrices)
        return np.bincount(np.concatenate(used), minlength=len(self.kinds))

    def inverted(self, node: int) -> tuple[int, ...]:
        """Return the matrix whose inverse starts at this node, or nothing if none does."""
        starts = self.kinds[node] == INVERSE and not self.right[node]
        return self.matrices[self.left[node]] if starts else ()


class Builder:
    """Adds steps to a program; each method returns a node's number. So it is an `Algebra`.

    A step that exists is used again, and constants are folded. Nothing is expanded.
    """

    def __init__(self, parameter_count: int) -> None:
        self._room = limits.get("steps")
        limits.require("steps", parameter_count, "the steps of the program")
        self.parameter_count = parameter_count
        self._kinds = [PARAMETER] * parameter_count
        self._left, self._right = [0] * parameter_count, [0] * parameter_count
        self._known: dict[int, int] = {}
        self._numbers: dict[Rational, int] = {}
        self._matrices: dict[tuple[int, ...], int] = {}
        self.values: dict[int, Rational] = {}
        """The value of each node that is a constant."""

    def _node(self, kind: int, left: int, right: int, key: int) -> int:
        node = self._known.setdefault(key, count := len(self._kinds))
        if node == count:
            if count >= self._room:
                limits.require("steps", limits.get("steps") + 1, "the steps, at the least,")
            self._kinds.append(kind)
            self._left.append(left)
            self._right.append(right)
        return node

    def _ordered(self, kind: int, left: int, right: int) -> int:
        return self._node(kind, left, right, left << 43 | right << 3 | kind)

    def _number(self, value: Rational) -> int:
        return self._numbers.setdefault(value, len(self._numbers))

    def constant(self, value: Rational) -> int:
        """Add an exact number."""
        value = inputs.rational(value, "a constant of the map")
        node = self._ordered(CONSTANT, 0, self._number(value))
        self.values[node] = value
        return node

    def add(self, a: int, b: int) -> int:
        """Add two nodes."""
        values = self.values
        if a in values and b in values:
            return self.constant(values[a] + values[b])
        if values.get(a) == 0:
            return b
        if values.get(b) == 0:
            return a
        return self._node(ADD, a, b, (a << 43 | b << 3 if a < b else b << 43 | a << 3) | ADD)

    def subtract(self, a: int, b: int) -> int:
        """Subtract node `b` from node `a`."""
        values = self.values
        if a in values and b in values:
            return self.constant(values[a] - values[b])
        return a if values.get(b) == 0 else self._ordered(SUBTRACT, a, b)

    def multiply(self, a: int, b: int) -> int:
        """Multiply two nodes."""
        values = self.values
        if a in values or b in values:
            if a in values and b in values:
                return self.constant(values[a] * values[b])
            number, other = (a, b) if a in values else (b, a)
            if values[number] in (0, 1):
                return other if values[number] else number
        key = a << 43 | b << 3 if a < b else b << 43 | a << 3
        return self._node(MULTIPLY, a, b, key | MULTIPLY)

    def divide(self, a: int, b: int) -> int:
        """Divide node `a` by node `b`."""
        return self.multiply(a, self.power(b, -1))

    def power(self, a: int, exponent: int) -> int:
        """Raise a node to an integer power."""
        if a in self.values:
            return self.constant(number_power(self.values[a], exponent))
        if exponent in (0, 1):
            return a if exponent else self.constant(1)
        return self._ordered(POWER, a, self._number(exponent))

    def inverse(self, entries: Sequence[int]) -> list[int]:
        """Invert a square matrix of nodes. Both are listed row by row."""
        order, key = isqrt(len(entries)), tuple(entries)
        if order**2 != len(entries) or not order:
            raise InputError(f"{len(entries)} entries make no square matrix")
        if key not in self._matrices:
            self._room -= order**3 // 64  # Elimination is that much cheaper than single steps.
        number = self._matrices.setdefault(key, len(self._matrices))
        return [self._ordered(INVERSE, number, place) for place in range(len(entries))]

    def finish(self, outputs: Sequence[int]) -> Program:
        """Return the program of these nodes, without the steps that they do not need."""
        kinds, left, right, matrices = self._kinds, self._left, self._right, list(self._matrices)
        live = bytearray(len(kinds))
        for node in [*range(self.parameter_count), *outputs]:
            live[node] = True
        for node in range(len(kinds) - 1, self.parameter_count - 1, -1):
            if live[node] and (kind := kinds[node]) != CONSTANT:
                if kind == INVERSE:
                    first, entries = node - right[node], matrices[left[node]]
                    live[first] = True
                    if node == first:
                        for entry in [*entries, *range(first, first + len(entries))]:
                            live[entry] = True
                    continue
                live[left[node]] = True
                if kind != POWER:
                    live[right[node]] = True
        kept = np.frombuffer(live, dtype=bool)
        place = np.cumsum(kept) - 1
        kind_of, first_of, second_of = (
            np.array(column, dtype=np.int64)[kept] for column in (kinds, left, right)
        )
        binary, inverted = (kind_of >= ADD) & (kind_of <= MULTIPLY), kind_of == INVERSE
        first_of[binary | (kind_of == POWER)] = place[first_of[binary | (kind_of == POWER)]]
        second_of[binary] = place[second_of[binary]]
        used, first_of[inverted] = np.unique(first_of[inverted], return_inverse=True)
        return Program(
            self.parameter_count,
            kind_of,
            first_of,
            second_of,
            tuple(self._numbers),
            tuple(tuple(place[list(matrices[i])].tolist()) for i in used),
            place[list(outputs)],
        )
