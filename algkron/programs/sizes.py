"""Bounds on the degrees and coefficients of a program's nodes."""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import isqrt

import numpy as np

from algkron.errors import TooLargeError
from algkron.exact.growth import Growth, Size, size_of
from algkron.exact.inputs import MAX_BITS, Rational
from algkron.exact.rings import Array
from algkron.programs.circuit import Circuit
from algkron.programs.interpret import interpret
from algkron.programs.program import Program


def dry_run(circuit: Circuit, ring: Growth, point: Array, targets: np.ndarray) -> Array:
    """Charge the ring for some nodes of a program, and return a bound that holds for them."""
    ring.elements += (circuit.cost + len(point)) * len(targets)
    if not ring.bounding:
        return ring.filled(Size(), targets.shape)
    sizes, pole_degree, pole_bits = _sizes(circuit.program, size_of(point))
    ring.pole_degree += pole_degree
    ring.pole_bits += pole_bits
    return ring.filled(Size.largest({sizes[node] for node in targets.tolist()}), targets.shape)


class _Sizes:
    """Bounds on degrees and coefficients. The `ring` keeps count of the poles."""

    def __init__(self) -> None:
        self.ring = Growth()
        # Few different sizes occur, so each operation on them is done once.
        self.add = self.subtract = cache(lambda a, b: _checked(a.plus(b)))
        self.multiply = cache(lambda a, b: _checked(a.times(b)))

    def constant(self, value: Rational) -> Size:
        return size_of(self.ring.constants(np.array([value], dtype=object)))

    def power(self, a: Size, exponent: int) -> Size:
        return _checked(size_of(self.ring.power(self.ring.filled(a, (1,)), [exponent])))

    def inverse(self, entries: Sequence[Size]) -> list[Size]:
        order = isqrt(len(entries))
        matrix = self.ring.filled(Size.largest(entries), (order, order, 1))
        return [_checked(size_of(self.ring.inverse(matrix)))] * len(entries)


def _checked(size: Size) -> Size:
    if max(size).bit_length() > 2 * MAX_BITS:
        raise TooLargeError(f"too large: the map's degree has more than {MAX_BITS} bits")
    return size


@lru_cache(maxsize=2)  # Programs are equal only if they are the same object.
def _sizes(program: Program, parameter: Size) -> tuple[list[Size], int, int]:
    """Return each node's size, and the degree and the bits of the product of all poles."""
    algebra = _Sizes()
    sizes = interpret(program, algebra, [parameter] * program.parameter_count)
    return sizes, algebra.ring.pole_degree, algebra.ring.pole_bits
