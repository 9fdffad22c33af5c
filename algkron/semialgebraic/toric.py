"""A distribution is in a toric model if its support is feasible, and its binomials vanish there."""

from fractions import Fraction
from math import log, prod

import numpy as np

from algkron import limits
from algkron.exact import lattices
from algkron.exact.sparse import Sparse, largest
from algkron.ideals import text
from algkron.models.hierarchical import HIERARCHICAL
from algkron.models.toric import Toric
from algkron.polyhedra import cones
from algkron.semialgebraic.verdicts import Verdict
from algkron.toric.binomials import Binomials
from algkron.toric.moves import Moves


def decide(toric: Toric, values: np.ndarray) -> Verdict:
    """A hierarchical model has a parameter for each cell of each margin, and any other its own."""
    toric.require_positive()
    limits.require("columns", toric.size, "the number of states")
    table, names, support = toric.fact(HIERARCHICAL), toric.coordinate_names(), values > 0
    stated = (table or toric).potentials()
    matrix = toric.matrix if stated is None else stated
    zeros = ~matrix[:, support].any(axis=1) & (matrix >= 0).all(axis=1)
    unexplained = np.flatnonzero(~support & ~matrix[zeros].any(axis=0))
    if len(unexplained):
        name, face = names[unexplained[0]], cones.split(Sparse.of(matrix), support)
        if stated is not None or face.inside[~support].any():
            return Verdict(False, f"{name} = 0, yet every parameter in it must be positive")
    kernel = lattices.reduced(lattices.kernel(matrix[:, support]))
    basis = np.zeros((len(kernel), toric.size), dtype=kernel.dtype)
    basis[:, support] = kernel
    bits = largest(basis) * largest(values).bit_length() if len(basis) else 0
    limits.require("bits", bits, "the bits in a power of a probability")
    for binomial in Binomials(Moves.of(basis), toric.weights):
        if sum(c * prod(int(values[x]) ** e for x, e in monomial) for c, monomial in binomial):
            return Verdict(False, f"the equation {text.polynomial(binomial, names)} = 0 fails")
    if len(unexplained):
        return Verdict(None, "it is a limit of the model, whose parameters have baseline levels")
    weights, total = toric.weights or [1] * toric.size, sum(values.tolist())
    ratios = [Fraction(int(values[x]), total) / weights[x] for x in np.flatnonzero(support)]
    logs = [log(ratio.numerator) - log(ratio.denominator) for ratio in ratios]
    with np.errstate(over="ignore"):
        point = np.exp(np.linalg.lstsq(matrix[:, support].T.astype(float), logs)[0]) * ~zeros
    reason = "its support is feasible, and the model's binomials vanish"
    if not (table and table.facets):
        return Verdict(True, reason, {"point": point})
    shapes = [[table.sizes[v] for v in facet] for facet in table.facets]
    parts = np.split(point, np.cumsum(list(map(prod, shapes)))[:-1])
    return Verdict(
        True, reason, {"potentials": [p.reshape(shape) for p, shape in zip(parts, shapes)]}
    )
