"""A count is at least the number of simple solutions for any one choice of data.

By the implicit function theorem, simple solutions stay for generic data. Each is enclosed in
interval arithmetic (see `enclosures`), on a slice of the unknowns. The slice must have the model's
dimension, since a smaller one has critical points of its own. A solution there also shows that
this dimension is reached, and then Bézout's theorem, or a volume, bounds the count from above.
"""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from algkron import limits
from algkron.certificates import format, systems
from algkron.certificates.enclosures import MOST_BITS, Datum, Enclosures, Point, apart
from algkron.certificates.evidence import CountBounds, UpperBound
from algkron.certificates.format import require
from algkron.certificates.rules.floor import floor
from algkron.certificates.rules.volume import volume
from algkron.certificates.systems import QUANTITIES, System
from algkron.errors import TooLargeError, brief
from algkron.models.base import Model
from algkron.models.hierarchical import HIERARCHICAL
from algkron.models.monomials import as_toric
from algkron.programs import interpret

_SIMPLICES = 20_000  # of a volume, which take about a second


class SimpleSolutions(CountBounds, by="solutions"):
    """The `solutions` for some complex rational `data`, and an upper bound on the `dimension`.

    The equations of a section or a fibre are about the coordinates `rows`.
    """

    dimension: UpperBound
    rows: list[int]
    data: list[list[str]]
    solutions: list[Point]

    quantities = tuple(QUANTITIES)

    def bounds(self, model: Model, quantity: str) -> tuple[int, int | None]:
        model = systems.subject(model, quantity)
        rank = self.dimension.bound(model) + model.projective
        count = len(self.solutions)
        if quantity == "preimages" and count > 1:
            require(
                rank == model.size, "solutions count preimages only if the model fills its space"
            )
        rows = _distinct(self.rows, "the rows", model.size, rank * floor(quantity))
        system = systems.system(model, quantity, rows)
        work = count * (len(system.linearised.kinds) + rank**3)
        limits.require("work", work, "the operations on balls")
        checker = Enclosures(system, _read_data(self.data, system.data_count))
        for point in self.solutions:
            _check_shape(point, system, rank)
        keys = [checker.key(point, checker.box(point)) for point in self.solutions]
        require(len(apart(keys)) == count, "two solutions may be the same, up to their labels")
        bound = ceiling(model, quantity, system, rank) if count else None
        return count, None if bound is None else bound.value

    def has_weights(self, weights: Sequence[Fraction]) -> bool:
        """Tell whether the data of a weighted distance end with these weights."""
        data = _read_data(self.data, 2 * len(weights))
        return data[len(weights) :] == [(weight, 0) for weight in weights]


class Ceiling(NamedTuple):
    """An upper bound on a count, and its `reason` in words."""

    value: int
    reason: str


def _ceilings(model: Model, quantity: str, system: System, rank: int) -> Iterator[Ceiling]:
    if rank in (0, len(system.image.outputs)) and quantity != "preimages":
        yield Ceiling(1, "The model is a point or fills its space")
        return
    if quantity == "ml_degree" and (table := model.fact(HIERARCHICAL)) and table.is_decomposable:
        ratio = "with an estimate that is a ratio of products of margins"
        yield Ceiling(1, f"The model is decomposable, {ratio}")
        return
    if quantity == "preimages" and rank < system.n:
        return
    if (bounds := interpret.degrees(system.equations, system.n)) is not None:
        product = math.prod(max(bound, 1) for bound in bounds)
        yield Ceiling(product, "Bézout's theorem applies to these equations")
    if quantity == "ml_degree" and (degree := _toric_degree(model)) is not None:
        reason = (
            "The coordinates are monomials, so by Birch's theorem the critical points lie on a "
            "linear section of a toric variety, whose degree is the volume of its polytope"
        )
        yield Ceiling(degree, reason)


def _toric_degree(model: Model) -> int | None:
    with suppress(TooLargeError), limits.set_to(cases=min(_SIMPLICES, limits.get("cases"))):
        toric = as_toric(model)
        return None if toric is None else volume(toric)
    return None


def ceiling(model: Model, quantity: str, system: System, rank: int) -> Ceiling | None:
    """Return the best upper bound at hand, given that ψ has exactly this rank."""
    return min(_ceilings(model, quantity, system, rank), default=None)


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


def _check_shape(point: Point, system: System, rank: int) -> None:
    require(0 < point.bits <= MOST_BITS, f"a solution has from 1 to {MOST_BITS} bits")
    numbers = format.integers(point.parts, "a solution", 2)
    require(numbers.size == 2 * len(numbers) == 2 * system.n, f"a solution has {system.n} unknowns")
    _distinct(point.free, "the free unknowns", system.n, rank)
    _distinct(point.rows, "a solution's rows", len(system.image.outputs), rank * system.critical)
