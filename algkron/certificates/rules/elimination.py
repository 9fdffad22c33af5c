"""The degree from the model's ideal, which the checker computes by elimination.

Write the Hilbert series of the initial ideal as h(t)/(1 − t)^d in lowest terms. The degree is h(1).
"""

from algkron.certificates.evidence import CountBounds
from algkron.ideals import groebner, hilbert, images, rings
from algkron.models.base import Model


class Elimination(CountBounds, by="elimination"):
    """The model itself is all the evidence."""

    def bounds(self, model: Model, quantity: str) -> tuple[int, int]:
        basis = groebner.basis(rings.tidy(images.image(model)))
        degree = sum(hilbert.series(basis.leads, model.size).numerator)
        return degree, degree
