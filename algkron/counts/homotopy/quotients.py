"""Making an unknown of each quotient of a datum, as in the equations of a likelihood.

Where p is tiny by cancellation, Newton's method on u/p needs a start within p of the solution.
On q·p = u it does not, and there u and p may even pass through 0 together.
"""

from dataclasses import replace

import numpy as np

from algkron.programs.derivatives import Copy
from algkron.programs.program import MULTIPLY, POWER, Builder, Program


def lift(equations: Program, n: int) -> tuple[Program, Program]:
    """Return the equations with more unknowns after the n, and the program of their values."""
    count, found = equations.parameter_count, dict[int, tuple[int, int]]()
    for i, (kind, *operands) in enumerate(equations.steps(), count):
        datum, other = sorted(operands)
        power = kind == MULTIPLY and n <= datum < count and equations.kinds[other] == POWER
        if power and equations.numbers[equations.right[other]] == -1:
            found[i] = datum, int(equations.left[other])
    builder, given = Builder(count + len(found)), {i: n + k for k, i in enumerate(found)}
    arguments = [*range(n), *range(n + len(found), count + len(found))]
    copy = Copy(builder, equations, arguments, given)
    ties = [
        builder.subtract(builder.multiply(given[i], copy.nodes[below]), copy.nodes[datum])
        for i, (datum, below) in found.items()
    ]
    values = replace(equations, outputs=np.array(list(found), dtype=np.int64))
    return builder.finish(copy.outputs + ties), values
