"""Making an unknown of each quotient of a datum, as in the equations of a likelihood.

Where p is tiny by cancellation, Newton's method on u/p needs a start within p of the solution.
On q·p = u it does not, and there u and p may even pass through 0 together.
"""

from dataclasses import replace
from itertools import permutations

import numpy as np

from algkron.programs.interpret import graph_of, interpret
from algkron.programs.program import Builder, Program


def _quotients(equations: Program, n: int) -> dict[int, tuple[int, int]]:
    """Return the nodes u and p of each step u·p⁻¹, where u is a datum, perhaps plus something.

    The data follow the n unknowns.
    """
    graph, found = graph_of(equations), {}
    data = set(range(n, equations.parameter_count))
    shifted = {
        node
        for node, operands in enumerate(graph.operands)
        if len(operands) == 2 and node not in graph.products and data.intersection(operands)
    }
    for node in sorted(graph.products):
        for top, other in permutations(graph.operands[node]):
            if (top in data or top in shifted) and graph.exponents.get(other) == -1:
                found[node] = top, graph.operands[other][0]
    return found


def lift(equations: Program, n: int) -> tuple[Program, Program]:
    """Return the equations with more unknowns after the n, and the program of their values."""
    found = _quotients(equations, n)
    total = equations.parameter_count + len(found)
    builder = Builder(total)
    unknowns = {node: n + k for k, node in enumerate(found)}
    nodes = interpret(equations, builder, [*range(n), *range(n + len(found), total)], unknowns)
    ties = [
        builder.subtract(builder.multiply(unknowns[node], nodes[below]), nodes[datum])
        for node, (datum, below) in found.items()
    ]
    values = replace(equations, outputs=np.array(list(found), dtype=np.int64))
    return builder.finish([nodes[i] for i in equations.outputs.tolist()] + ties), values
