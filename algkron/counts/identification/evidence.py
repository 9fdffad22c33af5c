"""Choosing the point of a chain, and finding the other solutions there."""

import random
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from algkron.certificates import systems
from algkron.certificates.rules import conjugates
from algkron.certificates.rules.chains import Chain, coefficients, graph
from algkron.certificates.rules.equations import as_terms
from algkron.certificates.rules.identification import Identification
from algkron.errors import CertificateError, PoleError, TooLargeError
from algkron.exact.fields import WordField, off_the_poles
from algkron.ideals.rings import Form, value_at
from algkron.models.base import Model

# Points that are tried for one where a chain has all its solutions. By Chebotarev's theorem, a
# polynomial of degree d with one known root splits at one point in (d − 1)! or more.
_POINTS = 300
_MOST_SOLUTIONS = 1000


def chain_of(model: Model, equations: dict[int, Form], rng: random.Random) -> Chain:
    """Return some equations as evidence, at a random point that suits them."""
    leading = [coefficients(form, model.size + t)[-1] for t, form in equations.items()]

    def at_a_point(field: WordField) -> Chain:
        point = field.random(rng, systems.unknowns(model))
        values = graph(model).values(field, point).tolist()
        if not point.all() or not all(value_at(form, values) % field.prime for form in leading):
            raise PoleError("the point is special")
        terms = as_terms(list(equations.values()))
        return Chain(list(equations), terms, field.prime, point[:, 0].tolist())

    return off_the_poles(at_a_point, rng)


def _solutions(model: Model, equations: dict[int, Form], chain: Chain) -> Iterator[np.ndarray]:
    """Yield the unknowns of each solution of a chain, modulo its prime."""
    field = WordField(chain.prime)
    first = graph(model).values(field, np.array(chain.point)[:, None])
    branches = [first.tolist()]
    for parameter, form in equations.items():
        x = model.size + parameter
        polynomial = coefficients(form, x)
        branches = [
            [*values[:x], int(root), *values[x + 1 :]]
            for values in branches[:_MOST_SOLUTIONS]
            if (f := conjugates.univariate(polynomial, values, chain.prime)).degree() > 0
            for root, _ in f.roots()
        ]
    for values in branches:
        point = np.array(values[model.size : -1], dtype=np.int64)[:, None]
        if systems.is_scaled(model):
            k = int(np.flatnonzero(first)[0])
            scale = field.mul(first[[k]], field.power(model.values(field, point)[[k]], -1))
            point = np.vstack([point, scale])
        yield point


def with_conjugates(
    model: Model, equations: dict[int, Form], upper: int, rng: random.Random
) -> Identification | None:
    """Return checked evidence that there are as many preimages as the `upper` bound, if found."""
    for _ in range(_POINTS):
        chain = chain_of(model, equations, rng)
        field = WordField(chain.prime)
        with suppress(PoleError):
            points = {
                conjugates.features(model, field, point): point[:, 0].tolist()
                for point in _solutions(model, equations, chain)
            }
            points.pop(conjugates.features(model, field, np.array(chain.point)[:, None]), None)
            if 1 + len(points) == upper:
                with suppress(CertificateError, TooLargeError):  # The bound may not be sharp.
                    conjugates.count(model, chain, list(points.values()))
                    return Identification(chain, list(points.values()), None)
                return None
    return None
