"""The claim that a count of solutions is at least some number, and perhaps at most another.

Simple solutions for some data stay for generic data. Each is found on a slice of the unknowns,
whose dimension must be that of the model: a smaller slice has critical points of its own.
"""

import math
import re
from fractions import Fraction
from typing import Any

from algkron import limits
from algkron.certificates import degrees, format, systems
from algkron.certificates.dimension import upper_bound
from algkron.certificates.enclosures import MOST_BITS, Datum, Enclosures, Point, apart
from algkron.certificates.format import Json, require
from algkron.certificates.rules import elementary
from algkron.certificates.systems import QUANTITIES, System
from algkron.errors import brief
from algkron.models.base import Model
from algkron.models.hierarchical import HIERARCHICAL
from algkron.models.listing import Listing
from algkron.programs import interpret

INFINITE = "infinite"


def floor(quantity: str) -> int:
    """Return the lower bound that needs no evidence."""
    return int(quantity in ("degree", "preimages"))


def ceiling(model: Model, quantity: str, system: System, rank: int) -> int | None:
    """Return an upper bound, if one is at hand, given that ψ has exactly this rank."""
    if rank in (0, len(system.image.outputs)) and quantity != "preimages":
        return 1  # The model is a point, or the whole space.
    if quantity == "ml_degree" and (table := model.fact(HIERARCHICAL)) and table.is_decomposable:
        return 1
    if quantity == "preimages" and rank < system.n:
        return None
    bounds = interpret.degrees(system.equations, system.n)  # Bézout's theorem
    return None if bounds is None else math.prod(max(bound, 1) for bound in bounds)


def _read_data(data: list[Any], count: int) -> list[Datum]:
    require(len(data) == count, f"the equations take {count} data")
    pattern = r"-?[0-9]{1,1000}(/[1-9][0-9]{0,999})?"
    for datum in data:
        pair = isinstance(datum, list) and len(datum) == 2
        exact = pair and all(isinstance(x, str) and re.fullmatch(pattern, x) for x in datum)
        require(exact, f'a datum must be two texts such as "-3/4", got {brief(datum)}')
    return [(Fraction(real), Fraction(imaginary)) for real, imaginary in data]


def _distinct(data: Any, where: str, bound: int, count: int) -> list[int]:
    found = format.indices(data, where, 1, bound).tolist()
    require(len(set(found)) == len(found) == count, f"{where} must be {count} different numbers")
    return found


def _read_point(data: Any, system: System, rank: int) -> Point:
    bits, parts, free, rows = format.fields(
        data, "a solution", bits=int, parts=list, free=list, rows=list
    )
    require(0 < bits <= MOST_BITS, f"a solution has from 1 to {MOST_BITS} bits")
    numbers = format.integers(parts, "a solution", 2)
    require(numbers.size == 2 * len(numbers) == 2 * system.n, f"a solution has {system.n} unknowns")
    free = _distinct(free, "the free unknowns", system.n, rank)
    rows = _distinct(rows, "a solution's rows", len(system.image.outputs), rank * system.critical)
    return Point(bits, numbers.tolist(), free, rows)


def _by_solutions(model: Model, quantity: str, evidence: Json) -> tuple[int, int | None]:
    _, above, rows, data, listed = format.fields(
        evidence, "the evidence", by=str, dimension=dict, rows=list, data=list, solutions=list
    )
    rank = upper_bound(model, above) + model.projective
    if quantity == "preimages" and len(listed) > 1:
        require(rank == model.size, "solutions count preimages only if the model fills its space")
    rows = _distinct(rows, "the rows", model.size, rank * floor(quantity))
    system = systems.system(model, quantity, rows)
    work = len(listed) * (len(system.linearised.kinds) + rank**3)
    limits.require("work", work, "the operations on balls")
    checker = Enclosures(system, _read_data(data, system.data_count))
    points = [_read_point(solution, system, rank) for solution in listed]
    keys = [checker.key(point, checker.box(point)) for point in points]
    require(len(apart(keys)) == len(keys), "two solutions may be the same, up to their labels")
    return len(keys), ceiling(model, quantity, system, rank) if keys else None


def _by_length(model: Model, evidence: Json) -> tuple[int, int | None]:
    """A point of a section shows that the upper bound on the dimension is the dimension."""
    _, below, above = format.fields(evidence, "the evidence", by=str, lower=dict, upper=dict)
    least = _by_solutions(model, "degree", below)[0]
    dimension = upper_bound(model, below["dimension"])
    return least, degrees.by_length(model, dimension, above) if least else None


def decomposition_steps(model: Model) -> Json:
    """Return the map from the unknowns to what a preimage consists of."""
    program = systems.decomposition(model)[0]
    return format.steps(Listing(program, ("x",) * program.parameter_count, False))


def _by_rank(model: Model, evidence: Json) -> float:
    """If the preimages have more dimensions than the image, each fibre has infinitely many."""
    _, above, prime, point = format.fields(
        evidence, "the evidence", by=str, dimension=dict, prime=int, point=list
    )
    below = {"by": "rank", "prime": prime, "point": point}
    rank = elementary.lower_bound(decomposition_steps(model), below)
    require(rank > upper_bound(model, above) + model.projective, "the fibre may be finite")
    return math.inf


def check(model: Model, claim: Json, evidence: Json) -> str:
    """Check a count, and return it in words."""
    require(set(claim) == {"quantity", "lower", "upper"}, "a count has quantity, lower and upper")
    quantity, lower, upper = claim["quantity"], claim["lower"], claim["upper"]
    known = isinstance(quantity, str) and quantity in QUANTITIES
    require(known, f"the quantity must be one of {', '.join(QUANTITIES)}")
    require(type(lower) is int or lower == INFINITE, f'lower must be an integer or "{INFINITE}"')
    require(type(upper) is int or upper is None, "upper must be an integer or null")
    least: float
    if evidence.get("by") == "rank" and quantity == "preimages":
        least, most = _by_rank(model, evidence), None
    elif quantity == "degree" and evidence.get("by") in list(degrees.EXACT):
        least = most = degrees.EXACT[evidence["by"]](model, evidence)
    elif quantity == "degree" and evidence.get("by") == "length":
        least, most = _by_length(model, evidence)
    elif quantity == "degree" and evidence.get("by") == "tropical":
        _, below = format.fields(evidence, "the evidence", by=str, lower=dict)
        least, most = degrees.by_tropicalisation(model)
        least = max(least, _by_solutions(model, quantity, below)[0] if below else 1)
    elif evidence.get("by") == "solutions":
        least, most = _by_solutions(systems.subject(model, quantity), quantity, evidence)
    else:
        require(evidence == {"by": "nothing"}, "this kind of evidence is unknown for the quantity")
        least, most = floor(quantity), None
    claimed = math.inf if lower == INFINITE else lower
    require(claimed <= least, f"the evidence proves the lower bound {least}, not {brief(lower)}")
    bounded = upper is None or (most is not None and most <= upper)
    require(bounded, f"the evidence does not prove the upper bound {brief(upper)}")
    if lower in (upper, INFINITE):
        return f"{QUANTITIES[quantity]} {lower}"
    return f"{QUANTITIES[quantity]} at least {brief(lower)}" + f", at most {brief(upper)}" * bool(
        upper
    )
