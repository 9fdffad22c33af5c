"""Values and derivatives of a recorded circuit, in logarithms.

Node n has the edges from `starts[n]` to `starts[n + 1]`, and an input has none. A node is the
combination of its sources with the edges' `weights` or, if `soft[n]`, the logarithm of the sum of
their exponentials. A soft node's weights are overwritten by its partial derivatives.
"""

import math

import numpy as np

from algkron.base.compiling import compiled


@compiled
def forward(
    soft: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    values: np.ndarray,
    inputs: int,
) -> None:
    """Fill in `values`, whose first `inputs` are given."""
    for node in range(inputs, len(soft)):
        first, last, total = starts[node], starts[node + 1], 0.0
        if soft[node]:
            top = values[sources[first]]
            for edge in range(first, last):
                if values[sources[edge]] > top:
                    top = values[sources[edge]]
            for edge in range(first, last):
                gap = values[sources[edge]] - top
                weights[edge] = math.exp(gap) if gap else 1.0
                total += weights[edge]
            for edge in range(first, last):
                weights[edge] /= total
            values[node] = top + math.log(total)
        else:
            for edge in range(first, last):
                total += weights[edge] * values[sources[edge]]
            values[node] = total


@compiled
def backward(
    starts: np.ndarray, sources: np.ndarray, weights: np.ndarray, adjoints: np.ndarray
) -> None:
    """Pass the outputs' `adjoints` down to every node, after `forward`."""
    for node in range(len(adjoints) - 1, -1, -1):
        adjoint = adjoints[node]
        for edge in range(starts[node], starts[node + 1]):
            adjoints[sources[edge]] += weights[edge] * adjoint


@compiled
def curvatures(
    soft: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    adjoints: np.ndarray,
    tangents: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Differentiate both passes along the inputs' `tangents`, with a column for each direction.

    The rest of `tangents` and all of `changes`, which gets those of the adjoints, start at zero.
    """
    width = tangents.shape[1]
    for node in range(len(soft)):
        for edge in range(starts[node], starts[node + 1]):
            source, weight = sources[edge], weights[edge]
            for k in range(width):
                tangents[node, k] += weight * tangents[source, k]
    for node in range(len(soft) - 1, -1, -1):
        bend = adjoints[node] if soft[node] else 0.0
        for edge in range(starts[node], starts[node + 1]):
            source, weight = sources[edge], weights[edge]
            for k in range(width):
                gap = tangents[source, k] - tangents[node, k]
                changes[source, k] += weight * (changes[node, k] + bend * gap)
