"""The summands of a mixture or a join, which are what a decomposition consists of."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from algkron.models.base import Model
from algkron.models.combinations import Join, Mixture
from algkron.models.facts import CONE
from algkron.models.kronecker import KRONECKER
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder, Program


class Summand(NamedTuple):
    """Nodes of a program: the `coordinates` of one summand, and the `parameters` of its `part`.

    Those start with the weight. In an affine combination, the coordinates end with it.
    """

    part: Model
    coordinates: list[int]
    parameters: list[int]


def is_sum(model: Model) -> bool:
    """Tell whether a model was made as a mixture or a join."""
    factors = model.fact(KRONECKER)
    return isinstance(model, Join) or bool(factors and factors.hidden.is_simplex)


def direct_parts(model: Model) -> Mapping[Model, int]:
    """Return the models that a mixture or a join was made of, with how often each occurs."""
    if isinstance(model, Join):
        return model.multiplicities
    component, count = as_mixture(model) or (model, 1)
    return {component: count}


def summand_models(model: Model) -> Counter[Model]:
    """Return the model of each summand, with how often it occurs. A sum of sums is one sum."""
    if not is_sum(model):
        return Counter([model])
    found: Counter[Model] = Counter()
    for part, count in direct_parts(model).items():
        for inner, times in summand_models(part).items():
            found[inner] += count * times
    return found


def summands(
    model: Model,
    builder: Builder,
    point: Sequence[int],
    write: Callable[[Model], Program],
    rescales: Callable[[Model], bool],
) -> list[Summand]:
    """Add a model's summands at a point to a program. A sum of sums counts as one sum."""
    one = builder.constant(1)

    def split(part: Model, own: Sequence[int], weight: int) -> list[Summand]:
        if not is_sum(part):
            values = outputs(write(part), builder, own)
            free = part.projective or rescales(part)
            scaled = [builder.multiply(weight, x) for x in values]
            return [
                Summand(part, [*scaled, builder.constant(0) if free else weight], [weight, *own])
            ]
        if isinstance(part, Join):
            pieces = [(p, [own[i] for i in span], w) for p, span, w in part.pieces]
            weights = [one if w is None else own[w] for *_, w in pieces]
            if not part.fact(CONE):
                weights[0] = reduce(builder.subtract, weights[1:], one)
        else:
            factors = part.fact(KRONECKER)
            assert factors is not None
            width = factors.shape[1]
            starts = range(0, len(own), width)
            pieces = [(factors.visible, list(own[i : i + width]), None) for i in starts]
            weights = [one] * len(pieces)
        return [
            found
            for (piece, nodes, _), share in zip(pieces, weights)
            for found in split(piece, nodes, builder.multiply(weight, share))
        ]

    return split(model, point, one)


def inner_mixture(model: Model) -> tuple[Model, int]:
    """Return a model and a number r, whose mixture has at most this model's dimension.

    A Kronecker model with positive hidden weights degenerates to the mixture of rank B copies of
    its visible model: see step 1 of the manual's ball bound. In a join, such numbers add up.
    """
    factors = model.fact(KRONECKER)
    if factors and min(factors.hidden.weights or [1]) > 0:
        return factors.visible, factors.hidden.rank
    if isinstance(model, Join) and model.projective:
        inner = [(*inner_mixture(part), count) for part, count in model.multiplicities.items()]
        if len({component for component, _, _ in inner}) == 1:
            return inner[0][0], sum(r * count for _, r, count in inner)
    return model, 1


def as_mixture(model: Model) -> tuple[Model, int] | None:
    """Return the component and the number of components, if the model was made as a mixture."""
    if isinstance(model, Mixture):
        return model.component, model.count
    factors = model.fact(KRONECKER)
    return (factors.visible, factors.hidden.size) if factors and factors.hidden.is_simplex else None


def cone_excess(component: Model) -> int:
    """Return 1, or 0 for an affine model that is its own cone: the dimension that the cone adds.

    The cone over a mixture is the sum of copies of the component's cone.
    """
    return int(component.projective or not component.fact(CONE))
