"""Upper bound: c equations of the model have independent gradients at one of its points.

Then the codimension is at least c. An equation is a list of terms [coefficient, x₁, …, x_d]
in the coordinates' numbers, and is checked by exact substitution. An affine model that is
no cone has one more coordinate, which is 1.
"""

from typing import Any

import numpy as np

from algkron.certificates import format
from algkron.certificates.format import Json, require
from algkron.certificates.rules.substitution import Substitution
from algkron.ideals.rings import Form
from algkron.models.base import Model
from algkron.models.cone import Projectivised, cone, gradings

MAX_DEGREE = 400


def gradient(form: Form, values: list[int], prime: int) -> list[int]:
    """Return the gradient of a form at a point, modulo a prime."""
    result = [0] * len(values)
    for monomial, coefficient in form.items():
        for i, x in enumerate(monomial):
            term = coefficient
            for other in monomial[:i] + monomial[i + 1 :]:
                term = term * values[other] % prime
            result[x] = (result[x] + term) % prime
    return result


def written(forms: list[Form]) -> list[list[list[int]]]:
    """Return equations as a certificate holds them."""
    return [[[c, *monomial] for monomial, c in form.items()] for form in forms]


def vanishing(model: Model, equations: list[Any]) -> list[Form]:
    """Read equations, and check that they vanish on the model."""
    closure, forms = cone(model), []
    substitution = Substitution(closure, gradings(closure))
    for equation in equations:
        terms = format.integers(equation, "an equation", 2)
        require(terms.size and terms.shape[1] <= MAX_DEGREE, "an equation's degree is out of range")
        factors = format.indices(terms[:, 1:].tolist(), "an equation's factors", 2, closure.size)
        form = dict(zip(map(tuple, np.sort(factors).tolist()), terms[:, 0]))
        require(len(form) == len(terms), "an equation repeats a monomial")
        require(substitution.vanishes(form), "an equation does not vanish on the model")
        if form := {monomial: c for monomial, c in form.items() if c}:
            forms.append(form)
    return forms


def bound(model: Model, evidence: Json) -> int:
    """Return the upper bound on the dimension."""
    _, prime, values, equations = format.fields(
        evidence, "the equations", by=str, prime=int, point=list, equations=list
    )
    field, point = format.point(model, prime, values)
    coordinates = (
        (model if model.projective else Projectivised(model)).values(field, point).tolist()
    )
    rows = [gradient(form, coordinates, prime) for form in vanishing(model, equations)]
    return model.ambient - field.rank(np.array([[0] * len(coordinates), *rows]))
