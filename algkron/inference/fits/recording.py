"""A map with no subtraction, recorded once and then run on the logarithms of its parameters.

In logarithms nothing underflows, however long a sequence is, and the only step that is not linear
is a sum. So the gradient and the Hessian are exact and cheap.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from algkron.base.budget import Budget, Limited
from algkron.errors import InputError
from algkron.exact.rings import Array, Ring

_LOG_ZERO = -1e100  # finite, so that a sum of zeros has derivatives
_TANGENTS = 2**24  # floats held at once for a Hessian, unless one direction needs more


class Recorder(Ring):
    """A ring whose elements are the numbers of nodes. The first `count` are the parameters.

    Two more inputs follow: the constants 1 and e, whose logarithms are 0 and 1.
    """

    def __init__(self, count: int, limited: bool = True) -> None:
        self.count = count
        what = "the terms of the likelihood, at the least,"
        self.edges = Limited("entries", what) if limited else Budget()
        self.point = np.arange(count).reshape(count, 1)
        self.nodes = count + 2
        self.steps: list[tuple[bool, np.ndarray, np.ndarray, np.ndarray]] = []

    def _record(self, soft: bool, terms: Sequence[Array] | Array, weights: Any = 1.0) -> Array:
        """Return nodes that combine `terms` along the first axis; factors of 1 are left out."""
        if not isinstance(terms, np.ndarray):
            terms = np.broadcast_arrays(*terms)
        shape = terms[0].shape
        self.edges.spend(len(terms) * math.prod(shape))
        sources = np.asarray(terms).reshape(len(terms), -1).T
        factors = np.broadcast_to(np.reshape(weights, (-1, 1)), sources.shape)
        used = np.ones(sources.shape, bool) if soft else (sources != self.count) & (factors != 0)
        lengths = used.sum(axis=1)
        new = (lengths > 1) | ((lengths == 1) & (factors[:, 0] != 1))
        result = np.full(len(sources), self.count, dtype=np.int32)
        result[(lengths == 1) & ~new] = sources[used & ((lengths == 1) & ~new)[:, None]]
        result[new] = np.arange(self.nodes, self.nodes + new.sum())
        self.nodes += int(new.sum())
        used &= new[:, None]
        self.steps.append((soft, lengths[new], sources[used].astype(np.uint32), factors[used]))
        return result.reshape(shape)

    def constants(self, values: Any) -> Array:
        exact = np.asarray(values).astype(object)
        if (exact < 0).any():
            raise InputError("a weight is negative, so no distribution is in the model")
        logs = [
            math.log(q.numerator) - math.log(q.denominator) if q else _LOG_ZERO for q in exact.flat
        ]
        return self._record(False, np.full((1, *exact.shape), self.count + 1), logs)

    def add(self, a: Array, b: Array) -> Array:
        return self._record(True, (a, b))

    def mul(self, a: Array, b: Array) -> Array:
        return self._record(False, (a, b))

    def sum(self, a: Array) -> Array:
        return self._record(True, a)

    def product(self, a: Array) -> Array:
        return self._record(False, a)

    def power(self, a: Array, exponents: Any) -> Array:
        a, exponents = np.broadcast_arrays(a, exponents)
        self.edges.require(a.size)  # before the exponents are copied
        return self._record(False, a[None], exponents.astype(float))

    def take(self, a: Array, index: np.ndarray) -> Array:
        self.edges.spend(index.size * math.prod(a.shape[1:-1]) // 2)
        return super().take(a, index)

    def inverse(self, a: Array) -> Array:
        raise InputError("the inverse of a matrix may be negative, so it gives no distribution")


class Circuit:
    """What a recorder holds, ready to run. `values` and `adjoints` have an entry for each node."""

    def __init__(self, recorder: Recorder) -> None:
        from algkron.inference.fits.kernel import posynomials

        self._kernel, self.count = posynomials, recorder.count
        none = np.zeros(0, dtype=np.uint32)
        inputs = (False, np.zeros(self.count + 2, dtype=np.int64), none, np.zeros(0))
        soft, lengths, sources, weights = zip(inputs, *recorder.steps)
        self.soft = np.repeat(soft, list(map(len, lengths)))
        self.starts = np.concatenate([[0], *lengths]).cumsum().astype(np.uint32)
        self.sources, self.weights = np.concatenate(sources), np.concatenate(weights)
        self.values, self.adjoints = np.zeros((2, recorder.nodes))
        self.values[self.count + 1] = 1

    def run(self, logs: np.ndarray) -> np.ndarray:
        """Return the logarithm of every node, given those of the parameters."""
        self.values[: self.count] = logs
        self._kernel.forward(
            self.soft, self.starts, self.sources, self.weights, self.values, self.count + 2
        )
        return self.values

    def gradient(self, outputs: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """After `run`, differentiate the combination of some nodes with these coefficients."""
        self.adjoints = np.bincount(outputs, shares, len(self.values)).astype(float, copy=False)
        self._kernel.backward(self.starts, self.sources, self.weights, self.adjoints)
        return self.adjoints[: self.count]

    def hessian(self) -> np.ndarray:
        """After `gradient`, differentiate again."""
        count, nodes = self.count, len(self.values)
        rounds = -(-count // max(1, min(16, _TANGENTS // (2 * nodes))))
        rows, space = [], np.empty((2, nodes, -(-count // rounds)))
        tangents, changes = space
        for block in np.array_split(np.arange(count), rounds):
            space.fill(0)
            tangents[block, np.arange(len(block))] = 1
            self._kernel.curvatures(
                self.soft, self.starts, self.sources, self.weights, self.adjoints, tangents, changes
            )
            rows.append(changes[:count, : len(block)].T.copy())
        return np.vstack(rows)
