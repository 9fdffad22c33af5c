"""A function y of a system's unknowns that tells its solutions apart.

Along a line of data, with the parameter t, the solutions form an irreducible curve. The count is
the degree of t on it. The exact count and the trace test look at its image in the (t, y) plane.
"""

import random
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from algkron.certificates.systems import System
from algkron.exact import lattices
from algkron.models.base import Model
from algkron.models.summands import as_mixture, is_sum
from algkron.models.toric import TORIC
from algkron.programs.derivatives import dot
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder, Program

_UNIT = 2**18  # The coefficients are multiples of its inverse. No prime that is used divides it.


def separating_function(
    system: System, is_cone: bool, rng: random.Random, used: Sequence[int] | None = None
) -> Program:
    """Return the sum, over the blocks of features, of one quotient of two random linear forms.

    On a cone, the direction of a block is enough. Forms with no constant term then give y a lower
    degree on the curve, which is what both methods pay for. So does leaving out the entries of
    a block that follow from the `used` ones.
    """
    builder = Builder(system.n)
    features = outputs(system.features, builder, range(system.n))
    length = len(features) // system.blocks
    used = range(length) if used is None else used
    forms = [
        [
            builder.constant(Fraction(rng.randint(-_UNIT, _UNIT), _UNIT))
            for _ in range(len(used) + 1)
        ]
        for _ in range(2)
    ]
    quotients = []
    for block in range(system.blocks):
        entries = [*(features[block * length + i] for i in used), builder.constant(1 - is_cone)]
        top, bottom = (dot(builder, zip(form, entries)) for form in forms)
        quotients.append(builder.divide(top, bottom))
    return builder.finish([reduce(builder.add, quotients)])


def determining_coordinates(model: Model) -> list[int] | None:
    """Return the first coordinates of a mixture's toric component that determine its point.

    Those are the ones whose exponents generate the whole lattice: three for a Veronese surface.
    """
    mixture = as_mixture(model)
    toric = mixture and not is_sum(mixture[0]) and mixture[0].projective and mixture[0].fact(TORIC)
    if not toric:
        return None
    columns = toric.matrix.T
    used = [0]
    for j in range(1, len(columns)):
        if not lattices.contains(lattices.span(columns[used]), columns[j : j + 1]):
            used.append(j)
    return used
