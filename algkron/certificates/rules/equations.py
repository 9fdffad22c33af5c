"""Upper bound: c equations of the model have independent gradients at one of its points.

By the Jacobian criterion, the codimension is then at least c.

An equation is a list of terms [coefficient, x₁, …, x_d]
in the coordinates' numbers, and is checked by exact substitution. An affine model that is
no cone has one more coordinate, which is 1.
"""

from collections.abc import Iterable

import numpy as np

from algkron.certificates import format
from algkron.certificates.evidence import UpperBound
from algkron.certificates.format import require
from algkron.certificates.rules.substitution import Substitution
from algkron.ideals.rings import Form
from algkron.models.base import Model
from algkron.models.cone import Projectivised, cone, gradings

MAX_DEGREE = 400  # Horner's rule recurses once for each factor of a term.

Terms = list[list[int]]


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


def as_terms(forms: list[Form]) -> list[Terms]:
    """Return equations as a certificate holds them."""
    return [[[c, *monomial] for monomial, c in form.items()] for form in forms]


def vanishing(model: Model, equations: list[Terms]) -> list[Form]:
    """Read equations, and check that they vanish on the model."""
    closure = cone(model)
    substitution = Substitution(closure, gradings(closure))
    forms = []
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


def all_vanish(model: Model, forms: Iterable[Form]) -> bool:
    """Tell whether some polynomials vanish on a model. A variable past its coordinates is 1."""
    closure = cone(model)
    substitution, one = Substitution(closure, gradings(closure)), model.size

    def on_the_cone(form: Form) -> Form:
        if closure.size == model.size:
            return {tuple(x for x in m if x != one): c for m, c in form.items()}
        top = max(map(len, form), default=0)
        return {(*m, *[one] * (top - len(m))): c for m, c in form.items()}

    return all(substitution.vanishes(on_the_cone(form)) for form in forms)


class Equations(UpperBound, by="equations"):
    """The gradients are taken at the image of a `point`, modulo a `prime`."""

    prime: int
    point: list[int]
    equations: list[Terms]

    def bound(self, model: Model) -> int:
        field, point = format.point(model, self.prime, self.point)
        closure = model if model.projective else Projectivised(model)
        coordinates = closure.values(field, point).tolist()
        forms = vanishing(model, self.equations)
        rows = [gradient(form, coordinates, self.prime) for form in forms]
        return model.ambient - field.rank(np.array([[0] * len(coordinates), *rows]))
