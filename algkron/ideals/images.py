"""The ideal of a small model, by eliminating its parameters."""

from flint import fmpz_mat

from algkron.errors import TooLargeError
from algkron.exact import integers
from algkron.exact.functions import FunctionField
from algkron.ideals import groebner
from algkron.ideals.rings import Polynomial, moved, ring
from algkron.models.base import Model
from algkron.models.facts import CONE

VARIABLES, _DEGREE = 24, 100


def _linear_span(polynomials: list[Polynomial]) -> tuple[list[int], list[list[int]]]:
    """Return the first independent ones among some polynomials, and the relations of all."""
    tables = [f.to_dict() for f in polynomials]
    monomials = list({monomial for table in tables for monomial in table})
    matrix = fmpz_mat(len(monomials), len(tables), [t.get(m, 0) for m in monomials for t in tables])
    kernel, nullity = matrix.nullspace()
    kept = integers.row_echelon(integers.from_flint(matrix)).pivots.tolist()
    return kept, integers.from_flint(kernel).T[:nullity].tolist()


def image(model: Model) -> list[Polynomial]:
    """Return generators of a model's ideal, or raise TooLargeError.

    Only coordinates that span the others take part in the elimination.
    """
    n, m = model.parameter_count, model.size
    if n >= VARIABLES:
        raise TooLargeError(f"too large: elimination takes fewer than {VARIABLES} parameters")
    functions = FunctionField(n)
    values = list(model.values(functions, functions.unknowns()))
    unit = [] if model.projective else list(functions.constants([1]))
    independent, relations = _linear_span(functions.without_denominators([*unit, *values]))
    kept, terms = [x - len(unit) for x in independent[len(unit) :]], ring(m).gens()
    linear = [sum(c * x for c, x in zip(row, [*[1] * len(unit), *terms])) for row in relations]
    degrees = [
        int(max(values[x].top.total_degree(), values[x].bottom.total_degree())) for x in kept
    ]
    if n + len(kept) > VARIABLES or max(degrees, default=0) > _DEGREE:
        raise TooLargeError(
            f"too large: elimination takes at most {VARIABLES} parameters and independent "
            f"coordinates together, of degree at most {_DEGREE}"
        )
    if not kept:
        return linear
    count, scaled = 2 + n + len(kept), model.projective and not model.fact(CONE)
    inverse, scale, *others = ring(count).gens()
    graph, poles, places = [], ring(count).constant(1), {i: 2 + i for i in range(n)}
    for x, coordinate in zip(kept, others[n:]):
        top, bottom = (moved(f, places, count) for f in (values[x].top, values[x].bottom))
        graph.append(coordinate * bottom - (scale * top if scaled else top))
        poles *= bottom / bottom.gcd(poles)
    if not poles.is_constant():  # Rabinowitsch's trick keeps the denominators from vanishing.
        graph.append(inverse * poles - 1)
    grading = [1] * (2 + n) + [max(degrees) + 1 if scaled else max(d, 1) for d in degrees]
    found = groebner.eliminate(graph, 2 + n, tuple(grading)).polynomials
    return linear + [moved(f, dict(enumerate(kept)), m) for f in found]
