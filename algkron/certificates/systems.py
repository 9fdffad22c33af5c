"""The equations whose solutions a count is of, as programs.

The unknowns are the parameters of a map ψ onto the model, or onto the cone over a projective one.
If the model cannot rescale itself, its scale is one more unknown, the last. Stored certificates
depend on the order of the unknowns and of the data.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations_with_replacement, product
from math import isqrt

import numpy as np

from algkron import limits
from algkron.certificates.rescaling import has_own_scale, rescales
from algkron.errors import InputError, TooLargeError
from algkron.exact import inputs, lattices
from algkron.exact.fields import WordField, off_the_poles
from algkron.exact.functions import FunctionField
from algkron.models.base import Model
from algkron.models.summands import is_sum, summands
from algkron.models.written import read_projectively, written_out
from algkron.programs import weights
from algkron.programs.derivatives import dot, pulled_back, with_jacobian
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder, Program

QUANTITIES = {
    "ml_degree": "ML degree",
    "gaussian_ml_degree": "Gaussian ML degree",
    "ed_degree": "ED degree",
    "generic_ed_degree": "generic ED degree",
    "degree": "degree",
    "preimages": "preimages",
}


@dataclass(frozen=True, eq=False)
class System:
    """Programs of n unknowns x, of which the `equations` also take the data.

    `image` gives ψ(x). The equations are affine in the first `affine` data. A `critical` system
    is a gradient, with an equation for each unknown. Two solutions count as one if `features`
    gives them the same `blocks` of equal length, in any order.
    """

    image: Program
    equations: Program
    affine: int
    critical: bool
    features: Program
    blocks: int = 1

    @property
    def n(self) -> int:
        """The number of unknowns."""
        return self.image.parameter_count

    @property
    def data_count(self) -> int:
        """The number of data."""
        return self.equations.parameter_count - self.n

    @cached_property
    def linearised(self) -> Program:
        """The equations, and then their Jacobian."""
        return with_jacobian(self.equations, self.n)

    @cached_property
    def tangents(self) -> Program:
        """ψ, and then its Jacobian."""
        return with_jacobian(self.image, self.n)


def subject(model: Model, quantity: str) -> Model:
    """Return the model as a quantity reads it: a discrete likelihood sees only proportions."""
    if quantity != "ml_degree" or model.projective:
        return model
    require_small(model)
    return read_projectively(model)


def is_scaled(model: Model) -> bool:
    """Tell whether the scale is an unknown."""
    return model.projective and not has_own_scale(model)


def unknowns(model: Model) -> int:
    """Return the number of unknowns."""
    return model.parameter_count + is_scaled(model)


def cone_map(model: Model) -> Program:
    """Return ψ."""
    count, scaled = model.parameter_count, is_scaled(model)
    builder = Builder(count + scaled)
    values = outputs(written_out(model).program, builder, range(count))
    return builder.finish([builder.multiply(count, x) for x in values] if scaled else values)


def selected(program: Program, kept: Sequence[int]) -> Program:
    """Keep some of a program's outputs."""
    builder = Builder(program.parameter_count)
    values = outputs(program, builder, range(program.parameter_count))
    return builder.finish([values[i] for i in kept])


def random_values(model: Model, rng: random.Random) -> tuple[int, np.ndarray]:
    """Return a prime, and the coordinates at three random points modulo it, as rows."""

    def values(field: WordField) -> tuple[int, np.ndarray]:
        points = (field.random(rng, model.parameter_count) for _ in range(3))
        return field.prime, np.array([model.values(field, point) for point in points])

    return off_the_poles(values, rng, 31)


def support(model: Model) -> list[int]:
    """Return the coordinates that are not identically zero. The others are expanded, to be sure."""
    present = np.array(random_values(model, random.Random(repr(model)))[1].any(axis=0))
    if len(absent := np.flatnonzero(~present)):
        functions = FunctionField(model.parameter_count)
        values = model.compute(functions, functions.unknowns(), model.states.at(absent))
        present[absent] = [value != 0 for value in np.broadcast_to(values, len(absent))]
    return np.flatnonzero(present).tolist()


def covariance_cells(model: Model) -> tuple[int, list[int]]:
    """Return the order of a covariance matrix, and the coordinate of each entry i ≤ j."""
    levels = model.states.levels
    if len(levels) == 2 and model.size == levels[0] ** 2 == levels[1] ** 2:
        pairs = combinations_with_replacement(range(levels[0]), 2)
        return levels[0], [i * levels[0] + j for i, j in pairs]
    order = isqrt(2 * model.size)
    if order * (order + 1) != 2 * model.size:
        raise InputError(
            "a Gaussian model lists the entries i ≤ j row by row, or is a from_function that "
            f"returns a square matrix; a list of {model.size} coordinates is neither"
        )
    return order, list(range(model.size))


def _start(image: Program, data: int) -> tuple[Builder, list[int], range]:
    """Return a builder on the unknowns and then the data, the nodes of ψ, and those of the data."""
    n = image.parameter_count
    builder = Builder(n + data)
    return builder, outputs(image, builder, range(n)), range(n, n + data)


def likelihood(model: Model) -> System:
    """The gradient of Σ uₓ log ψₓ − Σ ψₓ on the cone, whose zeros have Σ ψₓ = Σ uₓ."""
    image = selected(cone_map(model), support(model))
    builder, psi, data = _start(image, len(image.outputs))
    ratios = map(builder.divide, data, psi)
    gradient = pulled_back(
        builder, image, [builder.subtract(x, builder.constant(1)) for x in ratios]
    )
    return System(image, builder.finish(gradient), len(data), True, image)


def _concentration(image: Program, place: dict[tuple[int, ...], int], order: int) -> Program:
    """Return the entries of the inverse of the covariance, which may be at hand already."""
    cells, nodes = list(product(range(order), repeat=2)), image.outputs.tolist()
    entries = image.inverted(nodes[0])
    if len(entries) == len(cells) and all(
        nodes[place[i, j]] == nodes[0] + i * order + j
        and entries[i * order + j] == entries[j * order + i]
        for i, j in combinations_with_replacement(range(order), 2)
    ):
        return replace(image, outputs=np.array(entries))
    builder, psi, _ = _start(image, 0)
    return builder.finish(builder.inverse([psi[place[cell]] for cell in cells]))


def gaussian_likelihood(model: Model) -> System:
    """The gradient of tr(KS) − log det K, where K is the inverse of ψ. The data are those of S."""
    order, coordinates = covariance_cells(model)
    image = selected(cone_map(model), coordinates)
    place: dict[tuple[int, ...], int] = {
        c: k for k, c in enumerate(combinations_with_replacement(range(order), 2))
    }
    place |= {(j, i): k for (i, j), k in place.items()}
    builder, psi, data = _start(image, len(coordinates))
    gaps = list(map(builder.subtract, data, psi))
    factors = [gaps[place[cell]] for cell in product(range(order), repeat=2)]
    gradient = pulled_back(builder, _concentration(image, place, order), factors)
    return System(image, builder.finish(gradient), len(data), True, image)


def distance(model: Model, weighted: bool) -> System:
    """The gradient of Σ wₓ (uₓ − ψₓ)². The data are u, and then any weights."""
    image, m = cone_map(model), model.size
    builder, psi, data = _start(image, m + m * weighted)
    gaps = list(map(builder.subtract, data, psi))
    gradient = pulled_back(
        builder, image, list(map(builder.multiply, gaps, data[m:])) if weighted else gaps
    )
    return System(image, builder.finish(gradient), m, True, image)


def read_weights(size: int, weights: object) -> list[inputs.Rational]:
    """Read the weights of a distance, one for each coordinate."""
    found = inputs.tensor(weights, "the weights").ravel().tolist()
    if len(found) != size:
        raise InputError(f"there are {len(found)} weights for {size} coordinates")
    if not all(found):
        raise InputError("one of the weights is zero; leave that coordinate out instead")
    return found


def with_last_data(system: System, values: Sequence[inputs.Rational]) -> System:
    """Make constants of the last data."""
    count = system.equations.parameter_count - len(values)
    builder = Builder(count)
    nodes = [*range(count), *map(builder.constant, values)]
    return replace(system, equations=builder.finish(outputs(system.equations, builder, nodes)))


def section(model: Model, rows: Sequence[int]) -> System:
    """ψ[rows] + R·ψ[others] = u. The data are u, and then R row by row."""
    image, others = cone_map(model), sorted(set(range(model.size)).difference(rows))
    builder, psi, data = _start(image, len(rows) * (1 + len(others)))
    factors, equations = iter(data[len(rows) :]), []
    for u, row in zip(data, rows):
        mixed = dot(builder, ((next(factors), psi[i]) for i in others))
        equations.append(builder.subtract(u, builder.add(psi[row], mixed)))
    return System(image, builder.finish(equations), len(rows), False, image)


def scale_weights(model: Model) -> tuple[list[int], int]:
    """Return coprime weights on the unknowns that only rescale a projective model, and the degree.

    They are zero if the scale is an unknown itself, or the model is affine.
    """
    if is_scaled(model) or not model.projective:
        return [0] * unknowns(model), 1
    if (found := weights.scaling(written_out(model).program)) is None:
        raise TooLargeError("too large: no weights were found that show how the map rescales")
    return found


def decomposition(model: Model) -> tuple[Program, int]:
    """Return the program of a sum's summands and their number, or else that of the unknowns."""
    builder = Builder(n := unknowns(model))
    if not is_sum(model):
        return builder.finish(range(n)), 1
    found = summands(model, builder, range(n), lambda p: written_out(p).program, rescales)
    return builder.finish([x for summand in found for x in summand.coordinates]), len(found)


def fibre(model: Model, rows: Sequence[int]) -> System:
    """ψ[rows] = u. Solutions differ by their summands, or by the monomials that the scale keeps."""
    image, (features, blocks) = cone_map(model), decomposition(model)
    if not is_sum(model) and any(scale := scale_weights(model)[0]):
        builder = Builder(len(scale))
        one, basis = builder.constant(1), lattices.kernel(inputs.integer_array([scale])).tolist()
        powers = (map(builder.power, range(len(scale)), row) for row in basis)
        features = builder.finish([one, *(reduce(builder.multiply, row) for row in powers)])
    builder, psi, data = _start(image, len(rows))
    equations = [builder.subtract(u, psi[row]) for u, row in zip(data, rows)]
    return System(image, builder.finish(equations), len(rows), False, features, blocks)


def require_small(model: Model) -> None:
    """Refuse a model that is too large for its solutions to be counted."""
    limits.require("unknowns", model.parameter_count, "the unknowns of the equations")
    entries = model.size * (model.parameter_count + 1)
    limits.require("steps", 40 * entries, "the steps of the equations and their derivatives")


def system(model: Model, quantity: str, rows: Sequence[int]) -> System:
    """Return the equations for one of the `QUANTITIES`. Only a section and a fibre have `rows`."""
    require_small(model)
    if quantity == "ml_degree":
        return likelihood(model)
    if quantity == "gaussian_ml_degree":
        if model.projective:
            raise InputError("a Gaussian model is affine, and this one is projective")
        return gaussian_likelihood(model)
    if quantity in ("ed_degree", "generic_ed_degree"):
        return distance(model, quantity != "ed_degree")
    return section(model, rows) if quantity == "degree" else fibre(model, rows)
