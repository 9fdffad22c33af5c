"""Running a program on any ring, and differentiating it."""

from collections.abc import Sequence
from math import isqrt
from typing import Any

import numpy as np

from algkron.exact.fields import WordField
from algkron.exact.growth import Growth
from algkron.exact.inputs import Rational
from algkron.exact.rings import Array, Ring
from algkron.exact.tape import Tape
from algkron.programs.circuit import Circuit, Layer, Plan
from algkron.programs.interpret import Undefined, outputs
from algkron.programs.program import ADD, CONSTANT, MULTIPLY, POWER, Program
from algkron.programs.sizes import dry_run

_ADJOINTS = 2**23  # entries held at once in a backward pass
_OVERHEAD = 10_000  # operations on machine words that cost as much as the calls for one layer


def evaluate(circuit: Circuit, ring: Ring, point: Array, wanted: np.ndarray) -> Array:
    """Return the outputs numbered `wanted`, at a column of parameters."""
    targets = circuit.program.outputs[wanted]
    if isinstance(ring, Growth):
        return dry_run(circuit, ring, point, targets)
    if not isinstance(ring, Tape):
        return _forward(circuit, ring, point, targets)[targets]
    base = ring.base
    values = _forward(circuit, base, point.value, targets)

    def backward(adjoint: Array) -> None:
        gradients = _Backward(circuit, base, values).gradients(targets)
        ring.give(point, gradients if _is_one(adjoint) else base.mul(gradients, adjoint[None]))

    return ring.record(values[targets], [point], backward)


def _is_one(array: Array) -> bool:
    return array.dtype != object and bool((array == 1).all())


def _square(entries: Array) -> Array:
    return entries.reshape(isqrt(len(entries)), isqrt(len(entries)), -1)


def _forward(circuit: Circuit, ring: Ring, point: Array, targets: np.ndarray) -> Array:
    """Return an array with the value of each node that the targets need."""
    program = circuit.program
    values = np.empty(len(program.kinds), dtype=point.dtype)
    values[: program.parameter_count] = point[:, 0]
    for layer in circuit.plan(circuit.needed(targets)).layers:
        operands = values[layer.operands]
        if layer.kind == CONSTANT:
            values[layer.nodes] = ring.constants(circuit.numbers[program.right[layer.nodes]])
        elif layer.kind == ADD:
            values[layer.nodes] = ring.sums(_signed(ring, layer, operands), layer.starts)
        elif layer.kind == MULTIPLY:
            values[layer.nodes] = ring.mul(operands[::2], operands[1::2])
        elif layer.kind == POWER:
            values[layer.nodes] = ring.power(operands, circuit.exponents(layer.nodes))
        else:
            for first, matrix in zip(layer.nodes, np.split(operands, layer.starts[1:])):
                values[first : first + len(matrix)] = ring.inverse(_square(matrix)).ravel()
    return values


def _signed(ring: Ring, layer: Layer, terms: Array) -> Array:
    if layer.negated.any():
        terms[layer.negated] = ring.scale(terms[layer.negated], -1)
    return terms


class _Backward:
    """Reverse-mode differentiation, with a column of adjoints for each target."""

    def __init__(self, circuit: Circuit, ring: Ring, values: Array) -> None:
        self.circuit, self.ring, self.values = circuit, ring, values
        self._zero = ring.constants([0])
        self._places = np.empty(len(values), dtype=np.int64)

    def gradients(self, targets: np.ndarray) -> Array:
        """Return the gradients of some nodes as columns. Heavy sums join by the chain rule."""
        circuit, ring = self.circuit, self.ring
        count, heavy = circuit.program.parameter_count, circuit.heavy
        heavy = heavy[np.isin(heavy, circuit.needed(targets))] if len(heavy) else heavy
        partial = self._by_halves(targets, circuit.needed(targets, heavy), heavy)
        if not len(heavy):
            return partial
        inner = self._by_halves(heavy, circuit.needed(heavy), heavy[:0])
        return ring.add(
            partial[:count], ring.matmul(inner[:, :, None], partial[count:, :, None])[:, :, 0]
        )

    def _by_halves(self, targets: np.ndarray, nodes: np.ndarray, given: np.ndarray) -> Array:
        """Return the derivatives by the parameters and the given nodes.

        Targets that share few nodes are cheaper apart, since a column is zero on the others'.
        """
        circuit, half = self.circuit, len(targets) // 2
        cheap = 200 if self.values.dtype == object else 10 * _OVERHEAD
        if half and len(nodes) * len(targets) > cheap:
            first = circuit.needed(targets[:half], given)
            if 4 * len(first) < 3 * len(nodes):
                second = circuit.needed(targets[half:], given)
                sides = (targets[:half], first), (targets[half:], second)
                return np.hstack([self._by_halves(*side, given) for side in sides])
        plan = circuit.plan(nodes, given)
        leaves = np.concatenate([np.arange(circuit.program.parameter_count), given])
        width = max(1, _ADJOINTS // plan.cost)
        columns = (targets[start : start + width] for start in range(0, len(targets), width))
        return np.hstack([self._sweep(plan, chunk, leaves) for chunk in columns])

    def _sweep(self, plan: Plan, targets: np.ndarray, leaves: np.ndarray) -> Array:
        ring, places = self.ring, self._places
        places[leaves] = spare = len(plan.nodes)  # A last row stays zero.
        for layer in plan.layers:
            if layer.kind > POWER:
                for first, count in zip(layer.nodes, _counts(layer)):
                    places[first : first + count] = spare
        places[plan.nodes] = np.arange(spare)
        adjoints = np.broadcast_to(self._zero, (spare + 1, len(targets))).copy()
        adjoints[places[targets], np.arange(len(targets))] = ring.ones(len(targets))
        for layer in reversed(plan.layers):
            if layer.kind != CONSTANT:
                order = np.argsort(layer.operands, kind="stable")
                rows = places[layer.operands[order]]
                starts = np.flatnonzero(np.diff(rows, prepend=-1))
                shares = self._shares(layer, adjoints, order)
                shares = shares if len(starts) == len(rows) else ring.sums(shares, starts)
                adjoints[rows[starts]] = ring.add(adjoints[rows[starts]], shares)
        return adjoints[places[leaves]]

    def _shares(self, layer: Layer, adjoints: Array, order: np.ndarray) -> Array:
        """Return what the layer's nodes pass to each of their operands, in the given order."""
        ring, values, places = self.ring, self.values, self._places
        if layer.kind > POWER:
            blocks = []
            for first, count in zip(layer.nodes, _counts(layer)):
                turned = _square(values[first : first + count]).transpose(1, 0, 2)
                product = ring.matmul(_square(adjoints[places[first : first + count]]), turned)
                blocks.append(ring.matmul(ring.scale(turned, -1), product).reshape(count, -1))
            return np.vstack(blocks)[order]
        shares = adjoints[np.repeat(places[layer.nodes], _counts(layer))[order]]
        if layer.kind == ADD:
            return _signed(ring, layer._replace(negated=layer.negated[order]), shares)
        if layer.kind == MULTIPLY:
            return ring.mul(shares, values[layer.operands[order ^ 1], None])
        exponents = self.circuit.exponents(layer.nodes)
        lowered = ring.power(values[layer.operands], exponents - 1)
        return ring.mul(shares, ring.mul(lowered, ring.constants(exponents))[order, None])


def _counts(layer: Layer) -> np.ndarray:
    return np.diff(layer.starts, append=len(layer.operands))


class _Residues:
    """Arrays of residues."""

    def __init__(self, field: WordField) -> None:
        self.field = field
        self.add, self.multiply, self.power = field.add, field.mul, field.power

    def constant(self, value: Rational) -> Array:
        return self.field.constants(np.array([value], dtype=object))

    def subtract(self, a: Array, b: Array) -> Array:
        return self.field.add(a, -b)

    def inverse(self, entries: Sequence[Array]) -> list[Array]:
        raise Undefined


def at_many(program: Program, field: WordField, points: np.ndarray) -> np.ndarray:
    """Return the outputs at each column of residues, for a program that inverts no matrix."""
    algebra: Any = _Residues(field)
    return np.array(
        [np.broadcast_to(x, points.shape[1]) for x in outputs(program, algebra, points)]
    )
