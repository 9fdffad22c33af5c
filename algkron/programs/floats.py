"""Running a program in floats, at many points at once, with its first and second derivatives.

The derivatives are by the complex step: for a rational f and a tiny h, the imaginary part of
f(x + ih) is h·f′(x). Nothing is subtracted, so that is as accurate as f itself.
"""

from collections.abc import Iterator
from functools import cached_property
from math import isqrt

import numpy as np

from algkron.errors import InputError
from algkron.programs.circuit import Circuit, Layer
from algkron.programs.derivatives import pulled_back
from algkron.programs.interpret import outputs
from algkron.programs.program import ADD, CONSTANT, MULTIPLY, POWER, Builder, Program

_STEP = 1e-40
_HELD = 2**21  # values of nodes at one time


def _power(bases: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    """Raise each row by squaring. NumPy's own method would lose a tiny imaginary part."""
    bases = np.where(exponents[:, None] < 0, 1 / bases, bases) if exponents.min() < 0 else bases
    result, left = np.ones_like(bases), abs(exponents)
    while True:
        result = np.where((left % 2 == 1)[:, None], result * bases, result)
        if not (left := left // 2).any():
            return result
        bases = bases * bases


def _inverses(entries: np.ndarray) -> np.ndarray:
    """Invert the matrix in each column. A singular one gives NaN."""
    order = isqrt(len(entries))
    matrices = entries.T.reshape(-1, order, order).copy()
    is_singular = ~np.isfinite(np.linalg.slogdet(matrices)[1])
    matrices[is_singular] = np.eye(order)
    inverses = np.linalg.inv(matrices)
    inverses[is_singular] = np.nan
    return inverses.reshape(entries.T.shape).T


class FloatMap:
    """A program's map. Points are rows, and a pole gives NaN or an infinity."""

    def __init__(self, program: Program) -> None:
        self.program, self.count = program, program.parameter_count
        circuit = Circuit(program)
        layers = circuit.plan(circuit.needed(program.outputs)).layers
        self._layers = [(layer, self._numbers(circuit, layer)) for layer in layers]

    def _numbers(self, circuit: Circuit, layer: Layer) -> np.ndarray:
        """Return a layer's constants, its exponents, or the signs of its terms."""
        if layer.kind == POWER:
            return circuit.exponents(layer.nodes)
        if layer.kind != CONSTANT:
            return np.where(layer.negated, -1.0, 1.0)[:, None]
        try:
            return circuit.numbers[self.program.right[layer.nodes]].astype(float)[:, None]
        except OverflowError:
            raise InputError("a constant of the map is past 1e308, so floats lose it") from None

    def nodes(self, points: np.ndarray) -> np.ndarray:
        """Return a row for each node of the program, and a column for each point."""
        values = np.zeros((len(self.program.kinds), len(points)), dtype=points.dtype)
        values[: self.count] = points.T
        for layer, numbers in self._layers:
            operands = values[layer.operands]
            if layer.kind == CONSTANT:
                values[layer.nodes] = numbers
            elif layer.kind == ADD:
                values[layer.nodes] = np.add.reduceat(numbers * operands, layer.starts)
            elif layer.kind == MULTIPLY:
                values[layer.nodes] = operands[::2] * operands[1::2]
            elif layer.kind == POWER:
                values[layer.nodes] = _power(operands, numbers)
            else:
                for first, matrix in zip(layer.nodes, np.split(operands, layer.starts[1:])):
                    values[first : first + len(matrix)] = _inverses(matrix)
        return values

    def _batches(self, points: np.ndarray) -> Iterator[np.ndarray]:
        length = _HELD // len(self.program.kinds) + 1
        return (points[start : start + length] for start in range(0, len(points) or 1, length))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Return a row of outputs for each point."""
        return np.vstack([self.nodes(own)[self.program.outputs].T for own in self._batches(points)])

    def jacobians(self, points: np.ndarray, count: int | None = None) -> np.ndarray:
        """Differentiate by the first parameters. The axes are (point, parameter, output)."""
        count = self.count if count is None else count
        moved = points[:, None, :] + 1j * _STEP * np.eye(count, self.count)
        slopes = self(moved.reshape(len(points) * count, self.count)).imag / _STEP
        return slopes.reshape(len(points), count, len(self.program.outputs))

    @cached_property
    def _with_gradient(self) -> "FloatMap":
        """The outputs, and then the gradient of their combination with given weights."""
        builder = Builder(self.count + len(self.program.outputs))
        gradient = pulled_back(builder, self.program, range(self.count, builder.parameter_count))
        return FloatMap(
            builder.finish([*outputs(self.program, builder, range(self.count)), *gradient])
        )

    def derivatives(self, points: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the Jacobians, and the Hessian of each point's weighted sum of the outputs."""
        both = self._with_gradient.jacobians(np.hstack([points, weights]), self.count)
        return both[:, :, : weights.shape[1]], both[:, :, weights.shape[1] :]
