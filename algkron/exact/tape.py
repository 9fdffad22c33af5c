"""Reverse-mode differentiation over any ring, with no division of its own.

Entries along the last axis never mix, so one backward pass yields a separate gradient
for every state.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from algkron.exact.rings import Array, Ring


class Node:
    """An array that remembers how it was computed."""

    __slots__ = ("adjoint", "live", "tape", "value")

    def __init__(self, tape: "Tape", value: Array, live: bool) -> None:
        self.tape, self.value, self.live = tape, value, live
        self.adjoint: Array = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.value.shape)

    def reshape(self, *shape: int) -> "Node":
        tape, before = self.tape, self.shape[:-1]
        return tape.record(
            self.value.reshape(*shape),
            [self],
            lambda g: tape.give(self, g.reshape(*before, tape.width)),
        )

    def transpose(self, *axes: int) -> "Node":
        tape = self.tape
        return tape.record(
            self.value.transpose(*axes),
            [self],
            lambda g: tape.give(self, g.transpose(*np.argsort(axes))),
        )

    def __getitem__(self, key: Any) -> "Node":
        return self.tape.record(self.value[key], [self], lambda g: self.tape.give_at(self, key, g))


class Tape(Ring):
    """The ring `base`, with every operation recorded for a batch of `width` states."""

    def __init__(self, base: Ring, width: int) -> None:
        self.base, self.width = base, width
        self._steps: list[tuple[Node, Callable[[Array], None]]] = []
        self._zero = base.constants([0])

    def record(
        self, value: Array, inputs: Sequence[Node], backward: Callable[[Array], None]
    ) -> Node:
        """Wrap a result; `backward` passes its adjoint on to the inputs."""
        node = Node(self, value, any(source.live for source in inputs))
        if node.live:
            self._steps.append((node, backward))
        return node

    def give(self, node: Node, adjoint: Array) -> None:
        """Add to a node's adjoint, summing over the axes along which it was broadcast."""
        for axis, length in enumerate(node.shape[:-1]):
            if length != adjoint.shape[axis]:
                adjoint = np.expand_dims(self.base.sum(np.moveaxis(adjoint, axis, 0)), axis)
        node.adjoint = (
            adjoint.copy() if node.adjoint is None else self.base.add(node.adjoint, adjoint)
        )

    def give_at(self, node: Node, key: Any, adjoint: Array) -> None:
        """Add to the distinct entries `key` of a node's adjoint."""
        if node.adjoint is None:
            node.adjoint = self.zeros(node)
            node.adjoint[key] = adjoint
        else:
            node.adjoint[key] = self.base.add(node.adjoint[key], adjoint)

    def zeros(self, node: Node) -> Array:
        """Return a zero adjoint for a node."""
        return np.broadcast_to(self._zero, (*node.shape[:-1], self.width)).copy()

    def run_backward(self, output: Node) -> None:
        """Propagate from a one-dimensional output, freeing the record on the way."""
        output.adjoint = self.base.ones(self.width)
        while self._steps:
            node, backward = self._steps.pop()
            if node.adjoint is not None:
                backward(node.adjoint)
                node.adjoint = None

    def constants(self, values: Any) -> Node:
        return Node(self, self.base.constants(values), live=False)

    def add(self, a: Node, b: Node) -> Node:
        def backward(g: Array) -> None:
            for term in (a, b):
                if term.live:
                    self.give(term, g)

        return self.record(self.base.add(a.value, b.value), [a, b], backward)

    def mul(self, a: Node, b: Node) -> Node:
        def backward(g: Array) -> None:
            for factor, other in ((a, b), (b, a)):
                if factor.live:
                    self.give(factor, self.base.mul(g, other.value))

        return self.record(self.base.mul(a.value, b.value), [a, b], backward)

    def power(self, a: Node, exponents: Any) -> Node:
        base, exponents = self.base, np.asarray(exponents)

        def backward(g: Array) -> None:
            if exponents.min() >= 0 and exponents.max() <= 1:
                self.give(a, np.where(exponents == 1, g, self._zero))
                return
            lowered = base.power(a.value, np.where(exponents == 0, 0, exponents - 1))
            self.give(a, base.mul(g, base.mul(lowered, base.constants(exponents))))

        return self.record(base.power(a.value, exponents), [a], backward)

    def sum(self, a: Node) -> Node:
        return self.record(
            self.base.sum(a.value),
            [a],
            lambda g: self.give(a, np.broadcast_to(g, (a.shape[0], *g.shape))),
        )

    def matmul(self, a: Node, b: Node) -> Node:
        def backward(g: Array) -> None:
            if a.live:
                self.give(a, self.base.matmul(g, b.value.transpose(1, 0, 2)))
            if b.live:
                self.give(b, self.base.matmul(a.value.transpose(1, 0, 2), g))

        return self.record(self.base.matmul(a.value, b.value), [a, b], backward)

    def inverse(self, a: Node) -> Node:
        base, value = self.base, self.base.inverse(a.value)

        def backward(g: Array) -> None:
            turned = value.transpose(1, 0, 2)
            self.give(a, base.matmul(base.scale(turned, -1), base.matmul(g, turned)))

        return self.record(value, [a], backward)

    def take(self, a: Node, index: np.ndarray) -> Node:
        def backward(g: Array) -> None:
            repeats = not np.diff(np.sort(index, axis=0), axis=0).all()
            for rows in [slice(i, i + 1) for i in range(len(index))] if repeats else [slice(None)]:
                key = (index[rows], ..., np.arange(self.width))
                self.give_at(a, key, np.moveaxis(g[rows], -1, 1))

        return self.record(self.base.take(a.value, index), [a], backward)

    def concatenate(self, arrays: Sequence[Node]) -> Node:
        def backward(g: Array) -> None:
            start = 0
            for part in arrays:
                if part.live:
                    self.give(part, g[start : start + part.shape[0]])
                start += part.shape[0]

        return self.record(self.base.concatenate([a.value for a in arrays]), arrays, backward)


def differentiate(
    function: Callable[[Ring, Array], Array], ring: Ring, point: Array, width: int
) -> tuple[Array, Array]:
    """Return a function's `width` values, and their gradients as columns."""
    tape = Tape(ring, width)
    start = Node(tape, point, live=True)
    output = function(tape, start)
    tape.run_backward(output)
    gradients = tape.zeros(start) if start.adjoint is None else start.adjoint
    return np.broadcast_to(output.value, (width,)), gradients
